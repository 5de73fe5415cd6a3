#include "fft/transforms.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

namespace tessera::test {
namespace {

using detail::FftKind;
using Value = std::complex<double>;

template <class R>
class Transforms : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Transforms, Reals);

// Entry k of the transform, by its definition.
Value direct_sum(const std::vector<Value>& x, std::size_t k, bool forward) {
  const long double angle = (forward ? -2 : 2) * std::numbers::pi_v<long double> / x.size();
  std::complex<long double> sum;
  for (std::size_t j = 0; j < x.size(); ++j)
    sum += std::complex<long double>(x[j]) * std::polar(1.0L, angle * (j * k % x.size()));
  return Value(sum);
}

// All n entries that a column stands for.
template <class R>
std::vector<Value> entries_of(const std::complex<R>* column, std::size_t n, bool real, bool is_spectrum) {
  std::vector<Value> x(n);
  for (std::size_t i = 0; i < n; ++i) {
    if (real && !is_spectrum) {
      x[i] = reinterpret_cast<const R*>(column)[i];
    } else {
      x[i] = real && 2 * i > n ? std::conj(column[n - i]) : column[i];
    }
  }
  return x;
}

template <class R>
using Transform = void (*)(FftKind, detail::FftColumns<R>);

template <class R>
void check_transform(Transform<R> transform, FftKind kind, std::size_t n, std::size_t cols) {
  SCOPED_TRACE(testing::Message() << n << " x " << cols << ", forward " << kind.forward);
  const std::size_t rows = kind.real ? n / 2 + 1 : n;
  const std::size_t ld = rows + 1;
  std::mt19937 generator(1);
  std::normal_distribution<R> normal;
  std::vector<std::complex<R>> before(ld * cols);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const bool is_own_conjugate = kind.real && !kind.forward && i % ld % (rows - 1) == 0;
    before[i] = {normal(generator), is_own_conjugate ? 0 : normal(generator)};
  }
  std::vector<std::complex<R>> after = before;
  transform(kind, {after.data(), rows, cols, ld});

  const double tolerance = 16 * std::sqrt(static_cast<double>(n)) * std::numeric_limits<R>::epsilon();
  for (std::size_t j = 0; j < cols; ++j) {
    EXPECT_EQ(after[j * ld + rows], before[j * ld + rows]) << "between the columns";
    const std::vector<Value> x = entries_of(&before[j * ld], n, kind.real, !kind.forward);
    const std::vector<Value> y = entries_of(&after[j * ld], n, kind.real, kind.forward);
    for (const std::size_t k : {std::size_t{0}, j % n, n / 3, n / 2, n - 1 - j % n})
      EXPECT_LT(std::abs(y[k] - direct_sum(x, k, kind.forward)), tolerance) << k << ", " << j;
  }
}

// Fifteen columns fill vectors of every width, and leave one over.
template <class R>
void check_lengths(bool real, std::initializer_list<std::size_t> lengths) {
  std::vector<Transform<R>> transforms{detail::portable::transform_columns<R>};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    transforms.push_back(detail::avx2::transform_columns<R>);
#endif
  for (const auto transform : transforms) {
    for (const std::size_t n : lengths) {
      for (const bool forward : {true, false})
        check_transform(transform, {forward, real}, n, n < 3000 ? 15 : 1);
    }
  }
}

TYPED_TEST(Transforms, OfComplexColumnsMatchTheDefinition) {
  check_lengths<TypeParam>(false, {1, 2, 8, 15, 77, 131, 1280, 2048, 8 * 263, 10125, 81920});
}

TYPED_TEST(Transforms, OfRealColumnsMatchTheDefinition) {
  check_lengths<TypeParam>(true, {2, 4, 30, 2 * 137, 1152, 20480});
}

}  // namespace
}  // namespace tessera::test
