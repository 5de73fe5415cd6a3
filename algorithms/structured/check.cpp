#include "algorithms/structured/check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

std::vector<double> norms_from(ColumnStats squares) {
  std::vector<double> norms = squares.sums();
  for (double& norm : norms) norm = std::sqrt(norm);
  return norms;
}

// Aᴴ B, column-major.
template <Scalar T>
std::vector<T> inner_products(const TileView<T>& a, const TileView<T>& b) {
  const TileView<T> products = blank_matrix<T>(a.graph(), a.cols, b.cols, a.tile());
  multiply<T>(1, adjoint(a), b, 0, products);
  std::vector<T> values(static_cast<std::size_t>(a.cols * b.cols));
  load(products, column_major(values.data(), a.cols, b.cols));
  return values;
}

}  // namespace

template <Scalar T>
void fill_probes(const TileView<T>& probes, int seed) {
  probes.for_each_tile([seed](const Tile<T>& tile, Position corner) {
    produce_tile<T>(tile, Threads::workers, [seed, corner](HostArray<T> values) {
      std::mt19937_64 bits(static_cast<std::uint64_t>(corner.row + seed));
      std::normal_distribution<Real<T>> gaussian;
      for (Index j = 0; j < values.cols; ++j) {
        for (Index i = 0; i < values.rows; ++i) values(i, j) = gaussian(bits);
      }
    });
  });
}
TESSERA_INSTANTIATE(fill_probes);

template <Scalar T>
std::vector<double> column_norms(const TileView<T>& a) {
  return norms_from(measure_squares(a, Band::all(), 1));
}
TESSERA_INSTANTIATE(column_norms);

double largest_ratio(const std::vector<double>& numerators, const std::vector<double>& denominators) {
  double largest = 0;
  for (std::size_t j = 0; j < numerators.size(); ++j) {
    if (!std::isfinite(numerators[j])) return no_bound;
    if (numerators[j] > 0) largest = std::max(largest, numerators[j] / denominators[j]);
  }
  return largest;
}

template <Scalar T>
Residual<T> residual_of(const LinearMap<T>& t, const TileView<T>& x, const TileView<T>& b) {
  ColumnStats of_b = measure_squares(b, Band::all(), 1);
  const TileView<T> columns = mapped(t, x);
  add(1, b, -1, columns);
  std::vector<double> errors = column_norms(columns);
  const std::vector<double> sizes = norms_from(std::move(of_b));
  if (x.graph().assumes_typical_values()) std::ranges::fill(errors, 0);
  return {columns, errors, largest_ratio(errors, sizes),
          std::sqrt(largest_ratio({sum_of_squares(errors)}, {sum_of_squares(sizes)}))};
}
TESSERA_INSTANTIATE(residual_of);

// Hutchinson's estimate of the trace.
template <Scalar T>
double mean_eigenvalue(const Residual<T>& residual, const TileView<T>& probes) {
  const std::vector<T> products = inner_products(probes, residual.columns);
  T trace = 0;
  for (Index j = 0; j < probes.cols; ++j) trace += products.begin()[j * (probes.cols + 1)];
  return std::fmin(std::abs(trace) / sum_of_squares(column_norms(probes)), residual.overall);
}
TESSERA_INSTANTIATE(mean_eigenvalue);

// The product of two solutions is about the root of the sum of the singular values' fourth powers.
template <Scalar T>
double concentration(const TileView<T>& solutions) {
  const auto count = static_cast<double>(solutions.cols);
  double own = 0;
  double mutual = 0;
  for (Index k = 0; const T product : inner_products(solutions, solutions)) {
    const double size = std::abs(product);
    if (k++ % (solutions.cols + 1) == 0) {
      own += size / count;
    } else {
      mutual += size * size / (count * (count - 1));
    }
  }
  return std::fmin(std::sqrt(std::sqrt(mutual) / own), 1);
}
TESSERA_INSTANTIATE(concentration);

template <Scalar T>
TileView<T> further_probes(const Residual<T>& residual, Index count) {
  const Index n = residual.columns.rows;
  const TileView<T> probes = blank_vectors<T>(residual.columns.graph(), n, count + 1);
  fill_probes(probes, 1);
  copy(columns_in(residual.columns, 0, 1), columns_in(probes, count, 1));
  return probes;
}
TESSERA_INSTANTIATE(further_probes);

// At worst R has rank 1, and all probes are nearly at right angles to its one direction. The margins leave
// that about one chance in a thousand for one or two probes, and less for more.
double norm_bound(double residual, Index n, Index probes) {
  constexpr std::array margins{500.0, 30.0, 15.0, 10.0, 8.0, 6.0, 5.0};
  const double margin = margins.begin()[std::min(probes, std::ssize(margins)) - 1];
  return margin * residual * std::sqrt(static_cast<double>(n));
}

// Half the digits, or fewer where no method could keep so many.
double default_tolerance(Index n, double epsilon) {
  const auto order = static_cast<double>(n);
  return std::min(std::max(std::sqrt(epsilon) * std::max(order / 4096, 1.0), 16 * order * epsilon), 0.1);
}

}  // namespace tessera::detail
