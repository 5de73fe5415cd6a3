#include "fft/transforms.hpp"

#include <ducc0/fft/fft1d_impl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <ducc0/infra/threading.cc>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace tessera::detail::TESSERA_INSTRUCTION_SET {
namespace {

namespace ducc = ::DUCC0_NAMESPACE;
using std::size_t;

template <class Plan, auto... options>
std::shared_ptr<const Plan> cached_plan(size_t length) {
  constexpr size_t most_plans = 32;
  static std::mutex mutex;
  // Never destroyed, because workers may outlast static objects.
  static auto& plans = *new std::map<size_t, std::shared_ptr<const Plan>>;
  const std::scoped_lock lock(mutex);
  if (const auto found = plans.find(length); found != plans.end()) return found->second;
  auto plan = std::make_shared<const Plan>(length, options...);
  if (plans.size() >= most_plans) plans.clear();
  return plans[length] = std::move(plan);
}

// malloc maps a large block afresh every time, and faulting it in by small pages is slow.
template <class T>
ducc::aligned_array<T> workspace(size_t count) {
  constexpr size_t always_mapped = size_t{32} << 20;
  ducc::aligned_array<T> array(count);
  if (size_t bytes = count * sizeof(T); bytes >= always_mapped) {
    void* start = array.data();
    std::align(static_cast<size_t>(getpagesize()), 1, start, bytes);
    madvise(start, bytes, MADV_HUGEPAGE);
  }
  return array;
}

template <class R, size_t lanes>
struct VectorOf {
  using Type = typename ducc::simd_select<R, lanes>::type;
};
template <class R>
struct VectorOf<R, 1> {
  using Type = R;
};

// Puts `count` numbers of each column into its lane.
template <size_t lanes, class R, class Vector>
void gather(const R* columns, size_t ld, size_t count, Vector* vectors) {
  for (size_t i = 0; i < count; ++i) {
    vectors[i] = [&]<size_t... lane>(std::index_sequence<lane...>) {
      return std::bit_cast<Vector>(std::array<R, lanes>{columns[lane * ld + i]...});
    }(std::make_index_sequence<lanes>{});
  }
}

template <size_t lanes, class R, class Vector>
void scatter(const Vector* vectors, size_t count, R* columns, size_t ld) {
  for (size_t i = 0; i < count; ++i) {
    const auto values = std::bit_cast<std::array<R, lanes>>(vectors[i]);
#pragma GCC unroll 16
    for (size_t lane = 0; lane < lanes; ++lane) columns[lane * ld + i] = values[lane];
  }
}

// One step of decimation in frequency turns a long column into a shorter one for each lane. That is faster
// than ducc0's own way with a single column, and such columns are most of a solve with one right-hand side.
template <class R>
class SplitPlan {
 public:
  using Vector = ducc::native_simd<R>;
  using Complex = ducc::Cmplx<Vector>;
  static constexpr size_t lanes = Vector::size();

  static bool suits(size_t n) { return lanes > 1 && n % lanes == 0 && n >= 2048; }

  explicit SplitPlan(size_t n) : shorter_(n / lanes), twiddles_(n / lanes) {
    const ducc::UnityRoots<R, ducc::Cmplx<R>> roots(n);
    const auto powers = [&](size_t exponent) {
      std::array<ducc::Cmplx<R>, lanes> values;
      for (size_t lane = 0; lane < lanes; ++lane) values[lane] = roots[lane * exponent % n];
      Complex result;
      gather<lanes>(&values[0].r, 2, 2, &result.r);
      return result;
    };
    for (size_t q = 0; q < lanes; ++q) butterfly_[q] = powers(q * n / lanes);
    for (size_t i = 0; i < n / lanes; ++i) twiddles_[i] = powers(i);
  }

  void transform(bool forward, FftColumns<R> columns) const {
    auto work = workspace<Complex>(shorter_.length() + shorter_.bufsize());
    for (size_t j = 0; j < columns.cols; ++j) {
      std::complex<R>* const x = columns.data + j * columns.ld;
      forward ? transform_column<true>(x, work.data()) : transform_column<false>(x, work.data());
    }
  }

 private:
  template <bool forward>
  void transform_column(std::complex<R>* x, Complex* work) const {
    const size_t m = shorter_.length();
    for (size_t i = 0; i < m; ++i) {
      const auto entry = [&](size_t q) { return Complex(x[q * m + i].real(), x[q * m + i].imag()); };
      Complex sum = entry(0);
#pragma GCC unroll 16
      for (size_t q = 1; q < lanes; ++q) sum += entry(q).template special_mul<forward>(butterfly_[q]);
      work[i] = sum.template special_mul<forward>(twiddles_[i]);
    }
    const Complex* const y = shorter_.exec(work, work + m, R{1}, forward);
    for (size_t k = 0; k < m; ++k) scatter<lanes>(&y[k].r, 2, reinterpret_cast<R*>(x + k * lanes), 2);
  }

  ducc::pocketfft_c<R> shorter_;
  std::array<Complex, lanes> butterfly_;
  ducc::aligned_array<Complex> twiddles_;
};

template <size_t lanes, class R>
void transform_complex(bool forward, FftColumns<R> columns) {
  using Vector = typename VectorOf<R, lanes>::Type;
  const size_t n = columns.rows;
  const size_t ld = 2 * columns.ld;
  const auto plan = cached_plan < ducc::pocketfft_c<R>, lanes == 1 > (n);
  auto work = workspace<ducc::Cmplx<Vector>>(n + plan->bufsize());
  for (size_t j = 0; j < columns.cols; j += lanes) {
    R* const x = reinterpret_cast<R*>(columns.data) + j * ld;
    gather<lanes>(x, ld, 2 * n, reinterpret_cast<Vector*>(work.data()));
    const auto* const y = plan->exec(work.data(), work.data() + n, R{1}, forward);
    scatter<lanes>(reinterpret_cast<const Vector*>(y), 2 * n, x, ld);
  }
}

// ducc0 leaves out the imaginary parts of the first and the last entry, which are zero.
template <size_t lanes, class R>
void transform_real(bool forward, FftColumns<R> columns) {
  using Vector = typename VectorOf<R, lanes>::Type;
  const size_t n = 2 * (columns.rows - 1);
  const size_t ld = 2 * columns.ld;
  const size_t gap_before = forward ? 0 : 1;
  const auto plan = cached_plan < ducc::pocketfft_r<R>, lanes == 1 > (n);
  auto work = workspace<Vector>(n + plan->bufsize());
  for (size_t j = 0; j < columns.cols; j += lanes) {
    R* const x = reinterpret_cast<R*>(columns.data) + j * ld;
    gather<lanes>(x, ld, 1, work.data());
    gather<lanes>(x + 1 + gap_before, ld, n - 1, work.data() + 1);
    const Vector* const y = plan->exec(work.data(), work.data() + n, R{1}, forward);
    scatter<lanes>(y, 1, x, ld);
    scatter<lanes>(y + 1, n - 1, x + 2 - gap_before, ld);
    if (!forward) continue;
    for (size_t lane = 0; lane < lanes; ++lane) x[lane * ld + 1] = x[lane * ld + n + 1] = 0;
  }
}

// A column in each lane is faster than one column after another, but takes workspace for all of them.
template <size_t lanes, class R>
void transform_in_lanes(FftKind kind, FftColumns<R> columns) {
  constexpr size_t most_bytes = size_t{16} << 20;
  if constexpr (lanes == 1 || ducc::simd_exists<R, lanes>) {
    const size_t count = columns.cols / lanes * lanes;
    if (count > 0 && (lanes == 1 || lanes * columns.rows * sizeof(*columns.data) <= most_bytes)) {
      columns.cols -= count;
      const FftColumns<R> last{columns.data + columns.cols * columns.ld, columns.rows, count, columns.ld};
      kind.real ? transform_real<lanes>(kind.forward, last) : transform_complex<lanes>(kind.forward, last);
    }
  }
  if constexpr (lanes > 1) transform_in_lanes<lanes / 2>(kind, columns);
}

}  // namespace

template <class R>
void transform_columns(FftKind kind, FftColumns<R> columns) {
  if (columns.rows <= 1) return;
  if (!kind.real && SplitPlan<R>::suits(columns.rows))
    return cached_plan<SplitPlan<R>>(columns.rows)->transform(kind.forward, columns);
  transform_in_lanes<ducc::native_simd<R>::size()>(kind, columns);
}
template void transform_columns(FftKind, FftColumns<float>);
template void transform_columns(FftKind, FftColumns<double>);

}  // namespace tessera::detail::TESSERA_INSTRUCTION_SET
