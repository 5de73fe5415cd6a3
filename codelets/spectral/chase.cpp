#include "codelets/spectral/chase.hpp"

#include <array>
#include <utility>

#include "codelets/entrywise/add.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {
namespace cpu {
namespace {

// H = I − tau v vᴴ
template <Scalar T>
class ShortReflector {
 public:
  // Becomes the H for which Hᴴ x is real and zero below its first entry, and overwrites the column x so.
  void clear(Worker& worker, Block<T> x) {
    length_ = x.rows;
    copy_block(worker, x, block_at(v_.data(), length_, 1));
    routine<T>(LAPACKE_slarfg_work, LAPACKE_dlarfg_work, LAPACKE_clarfg_work, LAPACKE_zlarfg_work)(
        narrow(length_), v_.data(), v_.data() + 1, 1, &tau_);
    assign_block(worker, 0, x);
    *x.data() = std::exchange(v_[0], T{1});
  }

  // C = Hᴴ C or C H
  void apply(Side side, Block<T> c) const {
    if (c.is_empty()) return;
    const bool left = side == Side::left;
    std::array<T, widest_band<T>> workspace;
    routine<T>(LAPACKE_slarfx_work, LAPACKE_dlarfx_work, LAPACKE_clarfx_work, LAPACKE_zlarfx_work)(
        LAPACK_COL_MAJOR, left ? 'L' : 'R', narrow(c.rows), narrow(c.cols), v_.data(),
        scalar_as_stored(left ? adjoint(c) : c, tau_), c.data(), narrow(c.ld), workspace.data());
  }

  void record(Block<T> column) const {
    std::copy_n(v_.data(), length_, column.data());
    *column.data() = tau_;
  }

 private:
  std::array<T, widest_band<T>> v_{};
  T tau_ = 0;
  Index length_ = 0;
};

template <Scalar T>
void run_step(Worker& worker, Condensed form, Block<T> bulge, Block<T> diagonal, ShortReflector<T>& left,
              ShortReflector<T>& right) {
  const Index n = diagonal.rows;
  right.apply(Side::right, bulge);
  left.clear(worker, part(bulge, 0, 0, n, 1));
  left.apply(Side::left, part(bulge, 0, 1, n, bulge.cols - 1));
  if (form == Condensed::tridiagonal) {
    copy_block(worker, adjoint(diagonal), diagonal, Band::strictly_upper());
    for_each_entry(worker, diagonal, Band::diagonal(), KeepRealPart<T>{diagonal});
    left.apply(Side::left, diagonal);
    right = left;
    right.apply(Side::right, diagonal);
  } else {
    left.apply(Side::left, diagonal);
    right.clear(worker, part(adjoint(diagonal), 0, 0, n, 1));
    right.apply(Side::right, part(diagonal, 1, 0, n - 1, n));
  }
}

}  // namespace

template <Scalar T>
void chase(Worker& worker, Condensed form, Sweeps sweeps, Block<T> band,
           const std::vector<Block<T>>& records) {
  for (Index s = sweeps.first; s < sweeps.end(); ++s) {
    std::array<ShortReflector<T>, 2> sides;
    for (Index k = 0; k < sweeps.steps(s); ++k) {
      const Index top = sweeps.top(s, k);
      const Index n = sweeps.length(s, k);
      const Index bulge_cols = k == 0 ? 1 : sweeps.width;
      run_step(worker, form, part(band, top, top - bulge_cols, n, bulge_cols), part(band, top, top, n, n),
               sides[0], sides[1]);
      for (std::size_t side = 0; side < records.size(); ++side)
        sides[side].record(part(records[side], k * sweeps.width, s - sweeps.first, n, 1));
    }
  }
}

}  // namespace cpu

template <Scalar T>
void chase(Condensed form, Sweeps sweeps, const Tile<T>& band, const std::vector<Tile<T>>& records) {
  submit(
      {"chase bulges",
       critical(0),
       {},
       multiply_adds<T>(6 * volume(sweeps.count, sweeps.rows(sweeps.first), sweeps.width), sweeps.count)
           .by({0.1, 15e-6, 1})},
      [=](auto& worker, auto block, const auto& outputs) { chase(worker, form, sweeps, block, outputs); },
      update(band), write(records));
}
TESSERA_INSTANTIATE(chase);

}  // namespace tessera::detail
