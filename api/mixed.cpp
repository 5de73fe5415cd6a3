#include "tessera/mixed.hpp"

#include "algorithms/mixed/solve.hpp"
#include "api/factors.hpp"
#include "tessera/solve.hpp"

namespace tessera {

template <Scalar T>
  requires std::same_as<Real<T>, double>
MixedSolve solve_mixed(const Matrix<T>& a, Matrix<T>& b) {
  detail::Refinement refinement;
  detail::collective(a.context(), "solve_mixed", {detail::same(a), detail::same(b)}, [&] {
    solve_in_place(detail::view(a), detail::view(b), [&](const detail::TileView<T>& x) {
      require_finite(x, "the right-hand side");
      refinement = solve_by_refinement(detail::view(a), x);
    });
  });
  if (refinement.converged) return {.iterations = refinement.iterations};

  const DenseSolve dense = solve(a, b);
  return {refinement.iterations, true, dense.rcond, dense.error_bound, dense.method};
}

template MixedSolve solve_mixed(const Matrix<double>&, Matrix<double>&);
template MixedSolve solve_mixed(const Matrix<std::complex<double>>&, Matrix<std::complex<double>>&);

}  // namespace tessera
