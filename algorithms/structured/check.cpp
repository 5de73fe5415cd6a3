#include "algorithms/structured/check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "algorithms/copy.hpp"
#include "algorithms/structured/whole_columns.hpp"
#include "algorithms/survey.hpp"
#include "codelets/host_transfer.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void fill_probe(const TileView<T>& probe) {
  probe.for_each_tile([](const Tile<T>& tile, Position corner) {
    produce_tile<T>(tile, Threads::workers, [corner](HostArray<T> values) {
      std::mt19937_64 bits(static_cast<std::uint64_t>(corner.row));
      std::normal_distribution<Real<T>> gaussian;
      for (Index i = 0; i < values.rows; ++i) values(i, 0) = gaussian(bits);
    });
  });
}
TESSERA_INSTANTIATE(fill_probe);

template <Scalar T>
Residual<T> residual_of(const LinearMap<T>& t, const TileView<T>& x, const TileView<T>& b) {
  Residual<T> residual{mapped(t, x), 0};
  add(1, b, -1, residual.columns);
  Survey of_b = survey_squares(b, Band::all(), 1);
  const std::vector<double> errors = survey_squares(residual.columns, Band::all(), 1).sums();
  const std::vector<double> sizes = of_b.sums();
  for (std::size_t j = 0; j < errors.size(); ++j) {
    if (std::isnan(errors[j])) residual.relative = std::numeric_limits<double>::infinity();
    if (errors[j] > 0) residual.relative = std::max(residual.relative, std::sqrt(errors[j] / sizes[j]));
  }
  if (x.graph().assumes_typical_values()) residual.relative = std::numeric_limits<Real<T>>::epsilon();
  return residual;
}
TESSERA_INSTANTIATE(residual_of);

double visible_error(double residual, Index n) {
  return residual * std::max(std::sqrt(static_cast<double>(n)), 10.0);
}

// For a singular matrix, ‖R‖_F is 1 or more.
bool has_no_digits(double visible_error) { return visible_error >= 0.1; }

// Without pivoting, each pivot also inherits the errors of all before it, as a random walk.
double hidden_error(bool pivoted, Index n, double epsilon) {
  const auto order = static_cast<double>(n);
  return order * epsilon * (pivoted ? 1 : std::max(std::sqrt(order) / 4, 1.0));
}

// Half the digits, or fewer where no method could keep so many.
double default_tolerance(Index n, double epsilon) {
  const auto order = static_cast<double>(n);
  return std::min(std::max(std::sqrt(epsilon) * std::max(order / 4096, 1.0), 10 * order * epsilon), 0.1);
}

}  // namespace tessera::detail
