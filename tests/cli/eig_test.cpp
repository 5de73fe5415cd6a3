#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

using namespace std::complex_literals;

TEST_F(Command, ExtremeEigenvaluesMatchTheManifest) {
  const auto matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  for (const ManifestRow& matrix : matrices) {
    const int n = std::stoi(matrix.at("rows"));
    const bool too_slow = n > 1000 && context.device() == Device::cpu && context.ranks() != 2;
    if (matrix.at("lambda_min") == "NA" || too_slow) continue;
    SCOPED_TRACE(matrix.at("file"));
    const double bound = n * std::numeric_limits<double>::epsilon() * std::stod(matrix.at("sigma_max"));
    for (const char* option : {"--values-only", "--lower"}) {
      const Outcome eig = run({"eig", matrix.at("path"), "--tile", std::to_string(n / 4 + 1), option});
      EXPECT_NEAR(eig.number("eigenvalues/0"), std::stod(matrix.at("lambda_min")), bound);
      EXPECT_NEAR(eig.number(fmt::format("eigenvalues/{}", n - 1)), std::stod(matrix.at("lambda_max")),
                  bound);
    }
  }
}

// The matrix is u uᴴ, so its third column, which has the largest diagonal entry, is the vector with its
// phase.
TEST_F(Command, EigGivesOneVectorAndOneClusterOfARankOneCovariance) {
  const std::string covariance = data_path("covariance4.mtx");
  if (covariance.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  constexpr double value = 10.497946406463264;
  const std::vector<std::complex<double>> column{
      2.7516978261134084 - 0.95059712173944222i, 0.42038828834095354 - 3.3356003818061963i,
      4.1748595442022722, -2.3832926547827333 - 0.9692696339061293i};
  for (const char* tile_size : {"1", "3", "4"}) {
    const Outcome eig =
        run({"eig", covariance, "--tile", tile_size, "--check", "--out", scratch.path("out")});
    EXPECT_NEAR(eig.number("eigenvalues/3"), value, 1e-14) << eig.out;
    EXPECT_EQ(eig.json("clusters"), "[[0,3]]");
    EXPECT_LT(eig.number("residual") + eig.number("orthogonality"), 1e-14);
    const auto v = values_in("out/V.npy");
    for (std::size_t i = 0; i < 4; ++i)
      EXPECT_LT(std::abs(v.at(12 + i) - column[i] / std::sqrt(value * column[2])), 1e-14);
  }
}

TEST_F(Command, EigSolvesTheGeneralizedProblem) {
  const Words words{"eig", file("2 1\n1 2\n"), "--metric", file("3 -1\n-1 3\n"), "--check"};
  for (const char* option : {"--values-only", "--upper"}) {
    Words all = words;
    all.emplace_back(option);
    const Outcome eig = run(all);
    EXPECT_NEAR(eig.number("eigenvalues/0"), 0.25, 1e-15) << eig.out;
    EXPECT_NEAR(eig.number("eigenvalues/1"), 1.5, 1e-15);
    EXPECT_LT(eig.number("residual") + eig.number("orthogonality"), 1e-14);
  }
}

TEST_F(Command, EigGivesEitherEndOfTheSpectrum) {
  const std::string matrix = file("2 -1 0\n-1 2 -1\n0 -1 2\n");
  const Outcome lowest = run({"eig", matrix, "--lowest", "2", "--check", "--out", scratch.path("low")});
  EXPECT_NEAR(lowest.number("eigenvalues/0"), 2 - std::sqrt(2), 1e-15) << lowest.out;
  EXPECT_EQ(lowest.json("eigenvalues/2"), "missing");
  EXPECT_LT(lowest.number("residual") + lowest.number("orthogonality"), 1e-14);
  EXPECT_EQ(values_in("low/V.npy").size(), 6U);
  const Outcome highest = run({"eig", matrix, "--highest", "1", "--values-only", "--check", "--metric",
                               file("2 0 0\n0 2 0\n0 0 2\n")});
  EXPECT_NEAR(highest.number("eigenvalues/0"), 1 + std::sqrt(0.5), 1e-15) << highest.out;
  EXPECT_LT(highest.number("residual"), 1e-14);
  expect_failure({"eig", matrix, "--lowest", "4"}, 2, "invalid_argument", "--lowest 4");
  expect_failure({"eig", matrix, "--highest", "0"}, 2, "invalid_argument", "whole number from 1");
  expect_failure({"eig", matrix, "--lowest", "1", "--highest", "1"}, 2, "invalid_argument", "not both");
}

TEST_F(Command, EigRefusesWhatHasNoSuchResult) {
  const std::string good = file("2 1\n1 2\n");
  const std::string skew = file("5 4\n-1 5\n");
  expect_failure({"eig", file("1 2 3\n4 5 6\n")}, 2, "invalid_argument", "square");
  expect_failure({"eig", good, "--metric", skew}, 2, "invalid_input", skew);
  expect_failure({"eig", good, "--metric", file("1\n")}, 2, "invalid_argument", "is 1 x 1");
  expect_failure({"eig", good, "--metric", file("1 2\n2 1\n")}, 1, "not_positive_definite", "in B");
  expect_failure({"det", good, "--metric", good}, 2, "invalid_argument", "takes no --metric");
}

}  // namespace
}  // namespace tessera::test
