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

}  // namespace
}  // namespace tessera::test
