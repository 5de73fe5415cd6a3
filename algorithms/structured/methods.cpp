#include "algorithms/structured/methods.hpp"

#include <fmt/core.h>

#include "algorithms/structured/pivot_sum.hpp"
#include "algorithms/structured/pivoted.hpp"
#include "algorithms/structured/product.hpp"
#include "algorithms/structured/schur.hpp"
#include "algorithms/structured/whole_columns.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
Elimination<T> eliminate_unpivoted(Method method, Graph& graph, const Displacement<T>& t, Wanted wanted) {
  const StepForm form = method == Method::fft ? StepForm::polynomials : StepForm::records;
  SchurResult<T> factors = factor_schur(graph, t, form, wanted);
  Elimination<T> result = sum_pivots<T>(factors.pivots, t.stride);
  if (factors.inverse) result.inverse = fast_product(graph, *std::move(factors.inverse));
  return result;
}

}  // namespace

template <Scalar T>
TileView<T> solved_by_riding(const Displacement<T>& t, const TileView<T>& b) {
  const TileView<T> x = blank_matrix<T>(b.graph(), b.rows, b.cols, b.tile());
  for (Index j = 0; j < b.cols; j += most_riding + 1) {
    const Index cols = std::min(most_riding + 1, b.cols - j);
    const Tile<T> riders = join_columns(part(b, 0, j, b.rows, cols));
    eliminate_pivoted<T>(b.graph(), t, Wanted::determinant, riders);
    deal_columns(riders, part(x, 0, j, b.rows, cols));
  }
  return x;
}
TESSERA_INSTANTIATE(solved_by_riding);

template <Scalar T>
Elimination<T> eliminate_by(Method method, Graph& graph, const Displacement<T>& t) {
  if (method == Method::pivoted) return eliminate_pivoted<T>(graph, t, Wanted::determinant, std::nullopt);
  return eliminate_unpivoted(method, graph, t, Wanted::determinant);
}
TESSERA_INSTANTIATE(eliminate_by);

template <Scalar T>
std::pair<Elimination<T>, TileView<T>> eliminate_and_solve(Method method, const Displacement<T>& t,
                                                           Wanted wanted, const TileView<T>& b) {
  Graph& graph = b.graph();
  if (method != Method::pivoted) {
    const Elimination<T> elimination = eliminate_unpivoted(method, graph, t, Wanted::inverse_too);
    return {elimination, mapped(elimination.inverse, b)};
  }
  const Tile<T> riders = join_columns(b);
  const Elimination<T> elimination = eliminate_pivoted<T>(graph, t, wanted, riders);
  const TileView<T> x = blank_matrix<T>(graph, b.rows, b.cols, b.tile());
  deal_columns(riders, x);
  return {elimination, x};
}
TESSERA_INSTANTIATE(eliminate_and_solve);

std::vector<Method> methods_to_try(const Machine& machine, Index n, Index rank, Method chosen) {
  if (chosen != Method::automatic) return {chosen};
  const Index break_even = rank * (machine.on_gpu ? 1 << 17 : 1 << 11);
  if (n >= break_even) return {Method::fft, Method::schur, Method::pivoted};
  return {Method::schur, Method::pivoted};
}

template <Scalar T>
void require_workspace(const Graph& graph, const Displacement<T>& t, bool transforms) {
  const double copies = transforms ? 16 : 4;
  require_memory(graph, copies * static_cast<double>(t.generators.size()) * sizeof(T),
                 fmt::format("eliminating a structured matrix of order {}", t.n));
}
TESSERA_INSTANTIATE(require_workspace);

}  // namespace tessera::detail
