#include "algorithms/blas/triangular_solve.hpp"

#include "algorithms/distributed/one_call.hpp"
#include "algorithms/distributed/reduction.hpp"
#include "algorithms/distributed/trailing_update.hpp"
#include "codelets/blas/thin_solve.hpp"
#include "codelets/blas/trsm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A step of substitution solves for tile row k, and takes its multiples from the rows [first, end).
struct Substitution {
  Substitution(Triangle triangle, Index its_step, Index steps)
      : step(its_step),
        k(triangle == Triangle::lower ? step : steps - 1 - step),
        first(triangle == Triangle::lower ? k + 1 : 0),
        end(triangle == Triangle::lower ? steps : k) {}

  // For row i of those.
  [[nodiscard]] Priority due(Index i) const { return lookahead(step, step + std::abs(first + i - k)); }

  Index step;
  Index k;
  Index first;
  Index end;
};

// A's tiles go to B's.
template <Scalar T>
void substitute_in_many_columns(const Substitution& s, const Triangular<TileView<T>>& a,
                                const TileView<T>& b) {
  const Tile<T> diagonal = a.matrix(s.k, s.k);
  b.graph().materialize(*diagonal.data);  // a unit triangle may never have been written
  broadcast(critical(s.step), diagonal, transpose(b.row(s.k)));
  const TrailingUpdate<T> update([&](Index i, Index /*j*/) { return s.due(i); },
                                 a.matrix.tiles(s.first, s.end, s.k, s.k + 1).tile_list(),
                                 b.tiles(s.first, s.end, 0, b.tile_cols()), general_product<T>(-1));
  update.apply(b.tiles(std::min(s.k, s.first), std::max(s.k + 1, s.end), 0, b.tile_cols()), [&](Index j) {
    trsm(critical(s.step), Side::left, a.of(diagonal), b(s.k, j));
    return b(s.k, j);
  });
}

// A's tiles stay where they are, and each rank sums its products for a row until that row's turn.
template <Scalar T>
void substitute_in_few_columns(const Substitution& s, const Triangular<TileView<T>>& a, const Tile<T>& x,
                               std::vector<PartialSums<T>>& sums) {
  sums[static_cast<std::size_t>(s.k)].add_to_target(critical(s.step));
  trsm(critical(s.step), Side::left, a.of(a.matrix(s.k, s.k)), x);
  const TileView<T> column = a.matrix.tiles(s.first, s.end, s.k, s.k + 1);
  broadcast(critical(s.step), x, column);
  for (Index i = 0; i < column.tile_rows(); ++i) {
    const Tile<T> tile = column(i, 0);
    gemm(s.due(i), -1, tile, x, 1, sums[static_cast<std::size_t>(s.first + i)].at(tile.owner()));
  }
  x.release_remote_copies();
}

template <Scalar T>
bool suits_one_kernel(const TileView<T>& a, const TileView<T>& b) {
  return b.cols <= thin_columns && b.tile_cols() == 1 && b.tile_rows() > 1 && fits_single_call(a, 0) &&
         a.tile() % thin_solve_grain == 0 && b.row_tiling().skipped == 0;
}

}  // namespace

template <Scalar T>
void solve_triangular(const Triangular<TileView<T>>& a, const TileView<T>& b) {
  if (b.is_empty()) return;
  if (suits_one_kernel(a.matrix, b)) return solve_thin(a, b);
  const Index steps = b.tile_rows();
  const bool has_few_columns = b.tile_cols() == 1;
  std::vector<PartialSums<T>> sums = partial_sums_of(has_few_columns ? b.tile_list() : TileList<T>{});
  for (Index step = 0; step < steps; ++step) {
    const Substitution s(a.triangle, step, steps);
    has_few_columns ? substitute_in_few_columns(s, a, b(s.k, 0), sums) : substitute_in_many_columns(s, a, b);
    a.matrix.column(s.k).release_remote_copies();
    b.graph().progress().milestone("triangular solve", step + 1, steps);
  }
}
TESSERA_INSTANTIATE(solve_triangular);

}  // namespace tessera::detail
