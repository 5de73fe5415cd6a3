// `polar` and `svd`.
#include <cmath>
#include <limits>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

TEST_F(Command, PolarRefusesAWideMatrix) {
  expect_failure({"polar", file("1 2 3\n4 5 6\n")}, 2, "invalid_argument", "2 x 3");
}

TEST_F(Command, PolarIsStableOnTheManifestsMatrices) {
  const auto matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  for (const ManifestRow& matrix : matrices) {
    const int cols = std::stoi(matrix.at("cols"));
    if (cols > std::stoi(matrix.at("rows")) || cols > (context.ranks() == 1 ? 500 : 120)) continue;
    const Outcome polar = run({"polar", matrix.at("path"), "--check", "--tile", cols > 120 ? "128" : "50"});
    SCOPED_TRACE(matrix.at("file") + ": " + polar.out);
    EXPECT_LT(polar.number("residual"), 1e-14);
    EXPECT_LT(polar.number("orthogonality"), 1e-14);
    EXPECT_LE(polar.number("iterations"), 6);
    EXPECT_NEAR(polar.number("norm") / std::stod(matrix.at("frobenius")), 1, 1e-13);
    const double rcond = 1 / std::stod(matrix.at("cond2"));
    EXPECT_NEAR(polar.number("rcond"), rcond, rcond / 2 + 2e-16);
    EXPECT_EQ(polar.number("perturbation") > 0, rcond == 0);
  }
}

TEST_F(Command, SvdWritesThinOrFullFactorsAtAnyScale) {
  for (const std::string power : {"e300", "e-300"}) {
    const std::string matrix = file("3" + power + " 0 0\n4" + power + " 5" + power + " 0\n");
    for (const auto& [flag, entries_of_v] : {std::pair{"--check", 6U}, {"--full", 9U}}) {
      const Outcome svd = run({"svd", matrix, flag, "--out", scratch.path("factors")});
      EXPECT_NEAR(svd.number("singular_values/0") / std::stod("3" + power), std::sqrt(5), 1e-14) << svd.out;
      EXPECT_NEAR(values_in("factors/s.npy").at(1).real() / std::stod("1" + power), std::sqrt(5), 1e-14);
      EXPECT_NEAR(values_in("factors/U.npy").at(1).real(), 3 / std::sqrt(10), 1e-14);
      EXPECT_NEAR(values_in("factors/V.npy").at(4).real(), -1 / std::sqrt(2), 1e-14);
      EXPECT_EQ(values_in("factors/V.npy").size(), entries_of_v);
    }
  }
  expect_failure({"svd", file("1\n"), "--full", "--values-only"}, 2, "invalid_argument", "--full");
}

TEST_F(Command, SvdStopsAtARank) {
  const std::string matrix = file("3 0 0\n4 5 0\n");
  const Outcome svd = run({"svd", matrix, "--rank", "1", "--check", "--out", scratch.path("factors")});
  EXPECT_NEAR(svd.number("singular_values/0"), 3 * std::sqrt(5), 1e-14) << svd.out;
  EXPECT_LT(svd.number("residual") + svd.number("orthogonality"), 1e-14);
  EXPECT_EQ(values_in("factors/V.npy").size(), 3U);
  expect_failure({"svd", matrix, "--rank", "3"}, 2, "invalid_argument", "--rank 3");
  expect_failure({"svd", matrix, "--rank", "1", "--full"}, 2, "invalid_argument", "--rank");
}

TEST_F(Command, ExtremeSingularValuesMatchTheManifest) {
  const auto matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  for (const ManifestRow& matrix : matrices) {
    const int rows = std::stoi(matrix.at("rows"));
    const int cols = std::stoi(matrix.at("cols"));
    const int count = std::min(rows, cols);
    const double largest = std::stod(matrix.at("sigma_max"));
    const double bound = std::max(rows, cols) * std::numeric_limits<double>::epsilon() * largest;
    const auto checked_svd = [&](const std::string& flag) {
      const Outcome svd = run({"svd", matrix.at("path"), flag, "--tile", count > 120 ? "128" : "50"});
      SCOPED_TRACE(matrix.at("file") + " " + flag);
      EXPECT_NEAR(svd.number("singular_values/0"), largest, bound);
      EXPECT_NEAR(svd.number("singular_values/" + std::to_string(count - 1)),
                  std::stod(matrix.at("sigma_min")), bound);
      return svd;
    };
    if (count <= 350 || context.ranks() == 1) checked_svd("--values-only");
    if (count > (context.ranks() == 1 ? 350 : 120)) continue;
    const Outcome svd = checked_svd("--check");
    EXPECT_LT(svd.number("residual"), 2e-14) << matrix.at("file");
    EXPECT_LT(svd.number("orthogonality"), 2e-14) << matrix.at("file");
  }
}

}  // namespace
}  // namespace tessera::test
