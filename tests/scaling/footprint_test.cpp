// What each rank holds and sends, against the bounds of docs/scaling.md.
#include <gtest/gtest.h>

#include "tests/scaling/calls.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

constexpr double entry = sizeof(double);

struct Footprint {
  Call call;
  Index tiles;                                           // across the matrix
  double matrices;                                       // of inputs, outputs and workspace
  double (*entries_sent)(double p, double q) = nullptr;  // by all ranks, in units of n²
  double vectors = 0;                                    // of workspace that one rank may hold alone
};

// Each panel goes along the rows of the grid, and each row of U, or of products, along its columns.
double broadcasts(double p, double q) { return (p + q - 2) / 2; }
// A swap moves two whole rows, unless they share a row of the grid.
double with_swaps(double p, double q) { return broadcasts(p, q) + 2 * (p - 1) / p; }
// The products with the reflectors are summed along the columns of the grid before they are broadcast.
double with_sums(double p, double q) { return broadcasts(p, q) + (p - 1) / 2; }

void expect_within_bounds(const Footprint& expected) {
  SCOPED_TRACE(expected.call.name);
  const auto n = static_cast<double>(expected.tiles * tile);
  const std::vector<Statistics> ranks = measure(expected.call, context(), expected.tiles * tile);
  const Forecast dry = forecast(expected.call, model_of(context()), expected.tiles * tile);
  const double share = n * n * entry / context().ranks();
  const double column = n * tile * entry;
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    const auto peak =
        static_cast<double>(device() == Device::gpu ? ranks[r].peak_gpu_bytes : ranks[r].peak_host_bytes);
    EXPECT_GE(peak, share);
    EXPECT_LT(peak, 1.3 * expected.matrices * share + expected.vectors * n * entry + 6 * column)
        << "on rank " << r;
    EXPECT_LT(peak, 1.2 * static_cast<double>(dry.ranks[r].peak_bytes) + 4 * column) << "on rank " << r;
  }
  if (expected.entries_sent == nullptr) return;
  const auto [p, q] = context().grid();
  EXPECT_LT(total(ranks, &Statistics::bytes_sent), 1.5 * expected.entries_sent(p, q) * n * n * entry);
}

TEST(Footprint, OfFactorizationsWithThousandsOfTiles) {
  expect_within_bounds({calls::chol, 56, 1, broadcasts});
  expect_within_bounds({calls::ldl_no_pivot, 56, 1, broadcasts});
  expect_within_bounds({calls::lu, 56, 1, with_swaps});
  expect_within_bounds({calls::ldl, 56, 1, with_swaps});
  expect_within_bounds({calls::qr, 56, 1, with_sums});
}

TEST(Footprint, OfAProductWhoseTilesCouldAllBeSentAtOnce) {
  expect_within_bounds({calls::product, 48, 2, [](double p, double q) { return 2 * broadcasts(p, q); }});
}

TEST(Footprint, OfTheSpectralDecompositions) {
  if (device() == Device::gpu) GTEST_SKIP() << "a GPU's band is wider than these tiles";
  constexpr double for_the_band = 8 * 32;
  expect_within_bounds({calls::eig_values, 24, 1, nullptr, for_the_band});
  expect_within_bounds({calls::svd_values, 24, 1, nullptr, for_the_band});
  expect_within_bounds({calls::eig, 24, 5, nullptr, for_the_band});
  expect_within_bounds({calls::polar, 16, 10});
  expect_within_bounds({calls::svd, 16, 10, nullptr, for_the_band});
}

}  // namespace
}  // namespace tessera::test
