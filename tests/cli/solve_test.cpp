// What `solve` and `det` pass on from the library's safe path.
#include <fmt/core.h>

#include <cmath>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

// Wilkinson's matrix, or its row sums.
std::string wilkinson_text(int n, bool sums) {
  std::string text;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n && !sums; ++j) {
      const char* const elsewhere = j < i ? "-1 " : "0 ";
      text += j == i || j == n - 1 ? "1 " : elsewhere;
    }
    text += sums ? fmt::format("{}\n", (i == n - 1 ? 1 : 2) - i) : "\n";
  }
  return text;
}

TEST_F(Command, SolveTurnsToQrWherePivotsGrow) {
  const std::string a = file(wilkinson_text(60, false));
  const std::string b = file(wilkinson_text(60, true));
  for (const std::string method : {"auto", "lu", "mixed"}) {
    const Outcome found = run({"solve", a, "--rhs", b, "--method", method, "--out", scratch.path(method)});
    EXPECT_EQ(found.json("warnings"), "[]");
    if (method != "mixed") {
      EXPECT_EQ(found.json("method"), "\"qr\"");
      EXPECT_LT(found.number("error_bound"), 1e-12);
    }
    const auto x = values_in(method + "/x.npy");
    ASSERT_EQ(x.size(), 60U);
    for (const auto value : x) EXPECT_NEAR(value.real(), 1, 1e-13) << method;
  }
  expect_determinant(run({"det", a, "--check"}), {1, 59 * std::log(2)});
}

TEST_F(Command, SolveCoversTheRangeAndSaysWhereItEnds) {
  const Outcome huge =
      run({"solve", file("2 2\n2 -2\n"), "--rhs", file("0\n1.6e308\n"), "--out", scratch.path("x")});
  EXPECT_LT(huge.number("residual"), 1e-15) << huge.out;
  EXPECT_EQ(values_in("x/x.npy"), (std::vector<std::complex<double>>{4e307, -4e307}));
  const Outcome steep = run({"solve", file("4 4\n4 5\n"), "--rhs", file("0\n1e308\n")});
  EXPECT_LT(steep.number("residual"), 1e-15) << steep.out;
  expect_failure(
      {"solve", file("1e30 0\n0 1e30\n"), "--rhs", file("1e-20\n2e-20\n"), "--precision", "single"}, 1,
      "overflow", "underflows");
}

TEST_F(Command, SolveOfATallMatrixReportsItsTrust) {
  const Outcome fit = run({"solve", file("1 0\n1 1\n1 2\n"), "--rhs", file("1\n3\n2\n")});
  EXPECT_GT(fit.number("rcond"), 0.1);
  EXPECT_LT(fit.number("error_bound"), 1e-13);
}

TEST_F(Command, SolveOfADeficientMatrixNamesTheSvdWhichGivesTheLeastNorm) {
  const std::string b = file("2\n4\n6\n");
  const std::string tall = file("1 1\n2 2\n3 3\n");
  expect_failure({"solve", tall, "--rhs", b}, 1, "singular", "--method svd");
  expect_failure({"solve", file("1 1 0\n2 2 0\n3 3 1\n"), "--rhs", b}, 1, "singular", "--method svd");
  const Outcome found = run({"solve", tall, "--rhs", b, "--method", "svd", "--out", scratch.path("x")});
  EXPECT_EQ(found.json("method"), "\"svd\"");
  EXPECT_EQ(found.json("rank"), "1");
  for (const auto value : values_in("x/x.npy")) EXPECT_NEAR(value.real(), 1, 1e-14);

  const std::string graded = file("1 0 0\n0 0.1 0\n0 0 0.001\n");
  EXPECT_EQ(run({"solve", graded, "--rhs", b, "--method", "svd", "--cutoff", "0.01"}).json("rank"), "2");
  expect_failure({"solve", graded, "--rhs", b, "--cutoff", "0.01"}, 2, "invalid_argument",
                 "needs --method svd");
}

TEST_F(Command, InvInvertsByEachMethodAndWherePivotsGrow) {
  const std::string minimum = file("1 1 1\n1 2 2\n1 2 3\n");
  const std::vector<double> exact{2, -1, 0, -1, 2, -1, 0, -1, 1};
  for (const std::string method : {"lu", "cholesky", "qr"}) {
    const Outcome found = run({"inv", minimum, "--method", method, "--check", "--out", scratch.path(method)});
    EXPECT_EQ(found.json("method"), '"' + method + '"');
    EXPECT_LT(found.number("residual"), 1e-15);
    const auto inverse = values_in(method + "/X.npy");
    for (std::size_t k = 0; k < exact.size(); ++k) EXPECT_NEAR(inverse.at(k).real(), exact[k], 1e-14);
  }
  const Outcome grown = run({"inv", file(wilkinson_text(60, false)), "--check"});
  EXPECT_EQ(grown.json("method"), "\"qr\"");
  EXPECT_LT(grown.number("residual"), 1e-15);
  expect_failure({"inv", file("1 2\n2 4\n")}, 1, "singular", "singular");
  expect_failure({"inv", file("1 2 3\n2 4 5\n")}, 2, "invalid_argument", "square");
}

}  // namespace
}  // namespace tessera::test
