#include "algorithms/svd/qdwh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "algorithms/qr/qr.hpp"
#include "tessera/error.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A step takes each singular value x to x (a + b x²) / (1 + c x²).
struct HalleyWeights {
  double a;
  double b;
  double c;

  // Those that bring [l, 1] nearest to 1. With l = 1 they are Halley's own.
  static HalleyWeights best_for(double l) {
    const double l2 = l * l;
    const double d = std::cbrt(4 * (1 - l2) / (l2 * l2));
    const double root = std::sqrt(1 + d);
    const double a = root + std::sqrt(2 - d + 2 * (2 - l2) / (l2 * root));
    const double b = (a - 1) * (a - 1) / 4;
    return {a, b, a + b - 1};
  }

  [[nodiscard]] double image(double x) const { return std::min(x * (a + b * x * x) / (1 + c * x * x), 1.0); }

  // The same function as kept · x + added · x / (1 / c + x²).
  [[nodiscard]] double kept() const { return b / c; }
  [[nodiscard]] double added() const { return (a - b / c) / c; }
};

// With [√c X; I] = [Q₁; Q₂] R, the step adds a multiple of Q₁ Q₂ᴴ. The identity starts on a tile's edge, so
// that the tiles below its diagonal stay blank and cost nothing, as do those of a triangular X.
template <Scalar T>
void step_by_qr(HalleyWeights w, const TileView<T>& x) {
  const Index n = x.cols;
  const Index tile = std::min(x.tile(), n);
  const Index second = ceil_div(n, tile) * tile;
  const TileView<T> stacked = blank_matrix<T>(x.graph(), second + n, n, tile);
  const TileView<T> q = blank_matrix<T>(x.graph(), second + n, n, tile);
  const double root = std::sqrt(w.c);
  add(static_cast<Real<T>>(root), x, 0, square(stacked));
  set_to_identity(part(stacked, second, 0, n, n));
  form_q(factor_qr(stacked), q);
  multiply(static_cast<Real<T>>(w.added() * root), square(q), adjoint(part(q, second, 0, n, n)),
           static_cast<Real<T>>(w.kept()), x);
}

// The step adds a multiple of X (I / c + Xᴴ X)⁻¹. Returns whether X is orthonormal afterwards, which the
// Gram matrix tells beforehand, whatever the bound on the singular values was worth.
template <Scalar T>
bool step_by_cholesky(HalleyWeights w, double least, const TileView<T>& x) {
  const auto new_matrix = [&] { return blank_matrix<T>(x.graph(), x.rows, x.cols, x.tile()); };
  const TileView<T> identity = new_matrix();
  const TileView<T> gram = new_matrix();
  set_to_identity(identity);
  hermitian_update(1, adjoint(x), 0, gram);
  add(-1, identity, 1, gram, Band::diagonal());
  const std::vector<double> squares = measure_squares(gram, Band::lower(), 1).sums();
  const double deviation = x.graph().assumes_typical_values()
                               ? std::sqrt(static_cast<double>(x.cols)) * (1 - least * least)
                               : std::sqrt(2 * std::accumulate(squares.begin(), squares.end(), 0.0));
  // Halley's own step leaves a deviation of deviation³ / 16.
  const bool last = deviation <= std::cbrt(16 * double{std::numeric_limits<Real<T>>::epsilon()});
  if (last) w = HalleyWeights::best_for(1);

  add(static_cast<Real<T>>(1 + 1 / w.c), identity, 1, gram, Band::diagonal());
  factor_cholesky(gram);
  const TileView<T> solved = new_matrix();
  copy(x, solved);
  solve_cholesky(gram, adjoint(solved));
  add(static_cast<Real<T>>(w.added()), solved, static_cast<Real<T>>(w.kept()), x);
  return last;
}

}  // namespace

template <Scalar T>
int iterate_qdwh(const TileView<T>& x, double least) {
  constexpr int iteration_limit = 20;
  // A Cholesky step is up to twice as fast, but magnifies rounding errors by up to c.
  const double cholesky_limit = std::max(100.0, static_cast<double>(x.cols) / 16);
  // Six iterations serve even this bound, and its weights are in range.
  least = std::max(least, std::pow(double{std::numeric_limits<Real<T>>::epsilon()}, 2));
  for (int iteration = 1; iteration <= iteration_limit; ++iteration) {
    const HalleyWeights weights = HalleyWeights::best_for(least);
    if (weights.c > cholesky_limit) {
      step_by_qr(weights, x);
    } else if (step_by_cholesky(weights, least, x)) {
      return iteration;
    }
    least = weights.image(least);
  }
  throw Error(
      ErrorKind::no_convergence,
      fmt::format("the polar decomposition did not converge in {} iterations: the matrix is singular, "
                  "and needs a larger perturbation",
                  iteration_limit));
}
TESSERA_INSTANTIATE(iterate_qdwh);

}  // namespace tessera::detail
