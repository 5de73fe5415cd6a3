#include <cmath>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

// The rows (3, 4, 0) and (0, 5, 0) give |B| = [5 0; 4 3].
TEST_F(Command, BidiagWritesTheFactorsOfAWideMatrix) {
  const Outcome outcome = run({"bidiag", file("3 4 0\n0 5 0\n"), "--out", scratch.path("out")});
  EXPECT_EQ(outcome.json("bidiagonal"), "\"lower\"");
  const auto d = values_in("out/d.npy");
  const auto e = values_in("out/e.npy");
  ASSERT_EQ(d.size(), 2);
  ASSERT_EQ(e.size(), 1);
  EXPECT_NEAR(std::abs(d[0]), 5, 1e-14);
  EXPECT_NEAR(std::abs(d[1]), 3, 1e-14);
  EXPECT_NEAR(std::abs(e[0]), 4, 1e-14);
  EXPECT_EQ(values_in("out/Q.npy").size(), 4);
  EXPECT_EQ(values_in("out/P.npy").size(), 6);
}

TEST_F(Command, BidiagChecksItsFactors) {
  for (const char* text : {"1 2\n3 4\n5 7\n", "1 3 5\n2 4+1j 7\n", "-2\n"}) {
    const Outcome outcome = run({"bidiag", file(text), "--check", "--out", scratch.path("out")});
    EXPECT_LT(outcome.number("residual"), 4e-15) << outcome.out;
    EXPECT_LT(outcome.number("orthogonality"), 4e-15) << outcome.out;
  }
}

}  // namespace
}  // namespace tessera::test
