#include "algorithms/structured/balanced_product.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/norms/column_stats.hpp"
#include "algorithms/structured/product.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A channel of zeros gets one so low that the matrix's columns for it vanish.
template <Scalar T>
std::vector<double> powers_of_channels(const TileView<T>& x, Index count) {
  std::vector<double> powers(static_cast<std::size_t>(count), -8192);
  for (Index i = 0; const double size : measure_magnitudes(transpose(x), Band::all()).largest()) {
    double& power = powers.begin()[i++ % count];
    power = std::max(power, std::logb(size));
  }
  return powers;
}

}  // namespace

template <Scalar T>
TileView<T> balanced_product(const Balancings<T>& a, const TileView<T>& x) {
  BalancedDisplacement<T> t = a.level;
  const Exponents rows = negated(t.cols.exponents(x.rows));
  const Exponents cols = column_exponents(x, rows);
  scale_by_powers(rows, x, cols);
  // X need not be in the units that suit A, and the terms of the product are what must be alike.
  if (!rows.empty()) {
    Powers sizes{powers_of_channels(x, a.given.stride)};
    scale_by_powers(negated(sizes.exponents(x.rows)), x, {});
    std::ranges::transform(sizes.channels, t.cols.channels, sizes.channels.begin(), std::plus{});
    t = balance_rows(a.given, sizes.channels);
  }
  const TileView<T> product = mapped(fast_product(t.matrix), x);
  scale_by_powers(negated(t.rows.exponents(x.rows)), product, negated(cols));
  return product;
}
TESSERA_INSTANTIATE(balanced_product);

}  // namespace tessera::detail
