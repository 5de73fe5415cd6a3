// The chase on a CPU. Its blocks are too small for calls to BLAS to pay.
#include <array>
#include <functional>
#include <utility>

#include "codelets/spectral/chase_job.hpp"
#include "codelets/spectral/team.hpp"
#include "codelets/vectorized.hpp"
#include "codelets/vendor.hpp"

namespace tessera::detail::cpu {
namespace {

template <Scalar T>
struct BandBlock {
  const BandColumns<T>* band;
  Index top;
  Index left;
  Index rows;
  Index cols;

  [[nodiscard]] Number<T>* column(Index j) const { return band->at(top, left + j); }
};

template <class Value>
void add_multiple(Index length, Value factor, const Value* __restrict x, Value* __restrict y) {
  for (Index i = 0; i < length; ++i) y[i] = y[i] + factor * x[i];
}

// H = I − tau v vᴴ
template <Scalar T>
class ShortReflector {
  using Value = Number<T>;

 public:
  // Becomes the H for which Hᴴ x is real and zero below its first entry, and returns that entry.
  template <class Entry>
  Value aim(Index length, const Entry& x) {
    length_ = length;
    for (Index i = 0; i < length; ++i) v_.data()[i] = x(i);
    T* const entries = reinterpret_cast<T*>(v_.data());
    routine<T>(LAPACKE_slarfg_work, LAPACKE_dlarfg_work, LAPACKE_clarfg_work, LAPACKE_zlarfg_work)(
        narrow(length), entries, entries + 1, 1, reinterpret_cast<T*>(&tau_));
    return std::exchange(v_[0], number(T{1}));
  }

  // C = Hᴴ C, from this column on.
  void apply_left(const BandBlock<T>& c, Index first) const {
    const Value* const v = v_.data();
    std::array<Value, widest_band<T>> products;
    for (Index j = first; j < c.cols; ++j) {
      const Value* const x = c.column(j);
      products.data()[j] =
          Team{}.reduce(0, length_, Value{}, std::plus{}, [&](Index i) { return conj(v[i]) * x[i]; });
    }
    for (Index j = first; j < c.cols; ++j)
      add_multiple(length_, Value{} - conj(tau_) * products.data()[j], v, c.column(j));
  }

  // C = C H
  void apply_right(const BandBlock<T>& c) const {
    const Value* const v = v_.data();
    std::array<Value, widest_band<T>> product{};
    for (Index j = 0; j < length_; ++j) add_multiple(c.rows, v[j], c.column(j), product.data());
    for (Index j = 0; j < length_; ++j)
      add_multiple(c.rows, Value{} - tau_ * conj(v[j]), product.data(), c.column(j));
  }

  void store(Value* slot) const {
    std::copy_n(v_.data(), length_, slot);
    *slot = tau_;
  }

  void load(const Value* slot, Index length) {
    length_ = length;
    std::copy_n(slot, length, v_.data());
    tau_ = std::exchange(v_[0], number(T{1}));
  }

 private:
  std::array<Value, widest_band<T>> v_{};
  Value tau_{};
  Index length_ = 0;
};

template <Scalar T>
void run_step(const ChaseJob<T>& job, Index sweep, Index step, ShortReflector<T>& left,
              ShortReflector<T>& right) {
  const Sweeps& sweeps = job.stretch.sweeps;
  const Index top = sweeps.top(sweep, step);
  const Index n = sweeps.length(sweep, step);
  const Index bulge_cols = step == 0 ? 1 : sweeps.width;
  const BandBlock<T> bulge{&job.band, top, top - bulge_cols, n, bulge_cols};
  const BandBlock<T> diagonal{&job.band, top, top, n, n};

  right.apply_right(bulge);
  Number<T>* const cleared = bulge.column(0);
  *cleared = left.aim(n, [&](Index i) { return cleared[i]; });
  std::fill_n(cleared + 1, n - 1, Number<T>{});
  left.apply_left(bulge, 1);

  // The previous sweep has left both triangles of a Hermitian block, but for the last row.
  for (Index i = sweep == 0 ? 0 : n - 1; job.hermitian && i < n; ++i) {
    for (Index j = 0; j < i; ++j) diagonal.column(i)[j] = conj(diagonal.column(j)[i]);
  }
  left.apply_left(diagonal, 0);
  if (job.hermitian) {
    right = left;
    right.apply_right(diagonal);
  } else {
    *diagonal.column(0) = right.aim(n, [&](Index j) { return conj(*diagonal.column(j)); });
    for (Index j = 1; j < n; ++j) *diagonal.column(j) = {};
    right.apply_right({&job.band, top + 1, top, n - 1, n});
  }
}

}  // namespace

template <Scalar T>
void run_chase(Worker& /*worker*/, const ChaseJob<T>& job) {
  const Stretch& stretch = job.stretch;
  vectorized([&] {
    for (Index sweep = stretch.sweeps.first; sweep < stretch.sweeps.end(); ++sweep) {
      const Index first = stretch.first_step(sweep);
      const Index end = stretch.end_step(sweep);
      ShortReflector<T> left;
      ShortReflector<T> right;
      if (first > 0 && first < end) right.load(job.before.at(sweep, first - 1), stretch.sweeps.width);
      for (Index step = first; step < end; ++step) {
        run_step(job, sweep, step, left, right);
        if (job.left.data != nullptr) left.store(job.left.at(sweep, step));
        if (job.right.data != nullptr) right.store(job.right.at(sweep, step));
      }
    }
  });
}
TESSERA_INSTANTIATE(run_chase);

}  // namespace tessera::detail::cpu
