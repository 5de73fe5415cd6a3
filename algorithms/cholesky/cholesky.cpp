#include "algorithms/cholesky/cholesky.hpp"

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/one_call.hpp"
#include "algorithms/distributed/panel_driver.hpp"
#include "codelets/blas/trsm.hpp"
#include "codelets/lapack/potrf.hpp"
#include "codelets/lapack/potrf_whole.hpp"
#include "codelets/movement/lower_tiles.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

namespace {

// cuSOLVER takes a small matrix, and the end of a large one, as a whole. Returns the steps before that.
template <Scalar T>
Index steps_by_tiles(const TileView<T>& a) {
  const Index rest = a.rows <= 8000 ? a.rows : 4096;
  return fits_single_call(a, rest) && rest > a.tile() ? ceil_div(a.rows - rest, a.tile()) : a.tile_rows();
}

// The vendor's call only reads A, so that the checks of the input run beside it.
template <Scalar T>
void factor_as_one_tile(Priority priority, const TileView<T>& a, Index first_row) {
  const Index side = aligned_length(a.rows);
  const TileView<T> l = blank_matrix<T>(a.graph(), side, side, side);
  potrf_whole(priority, a, l(0, 0), first_row);
  copy(part(l, 0, 0, a.rows, a.cols), a, Band::lower());
}

}  // namespace

template <Scalar T>
void factor_cholesky(const TileView<T>& a, const std::function<void(ColumnRange)>& before) {
  const Index steps = steps_by_tiles(a);
  const auto factor = [&](Index k, const TileView<T>& panel) {
    potrf(critical(k), panel(0, 0), a.corner(k, k).row);
    for (Index i = 1; i < panel.tile_rows(); ++i)
      trsm(critical(k), Side::right, adjoint(lower(panel(0, 0))), panel(i, 0));
  };
  const auto update = [](const Step<T>& step) {
    update_trailing(step.due, step.panel, adjoint(step.panel), step.trailing, hermitian_product<T>(-1));
  };
  factor_by_panels<T>(a,
                      {"Cholesky", Band::lower(), tile_edges(a.col_tiling(), steps), factor, update, before});
  if (steps < a.tile_rows())
    factor_as_one_tile(critical(steps), a.from(steps, steps), a.corner(steps, steps).row);
}
TESSERA_INSTANTIATE(factor_cholesky);

template <Scalar T>
void solve_cholesky(const TileView<T>& l, const TileView<T>& b) {
  solve_triangular(lower(l), b);
  solve_triangular(adjoint(lower(l)), b);
}
TESSERA_INSTANTIATE(solve_cholesky);

template <Scalar T>
void invert_cholesky(const TileView<T>& l, const TileView<T>& inverse) {
  const TileView<T> l_inverse = blank_matrix<T>(l.graph(), l.rows, l.cols, l.tile());
  set_to_identity(l_inverse);
  solve_triangular(lower(l), l_inverse);
  hermitian_update(1, adjoint(l_inverse), 0, inverse);
  mirror_lower(inverse, Symmetry::hermitian);
}
TESSERA_INSTANTIATE(invert_cholesky);

}  // namespace tessera::detail
