// Input of the kinds that hurt users of numerical libraries.
#include <cmath>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

// min(i, j) from 1, less 1 at the diagonal entry `dented`.
std::string minij_text(int n, int dented) {
  std::string text;
  for (int i = 1; i <= n; ++i) {
    for (int j = 1; j <= n; ++j) {
      text += std::to_string(std::min(i, j) - (i == dented && j == dented ? 1 : 0)) + (j < n ? ' ' : '\n');
    }
  }
  return text;
}

TEST_F(Command, NanIsRefusedWhereItIsRead) {
  const std::string a = file("4,nan\n2,10\n");
  for (const Words& words :
       {Words{"det", a}, {"lu", a}, {"chol", a, "--upper"}, {"solve", a, "--rhs", file("1,1")}}) {
    expect_failure(words, 2, "invalid_input", "row 1, column 2 is NaN");
  }
  expect_failure({"solve", a, "--lower", "--rhs", file("1\n-inf\n")}, 2, "invalid_input", "row 2, column 1");
  for (const std::string command : {"det", "chol"}) {
    EXPECT_NEAR(run({command, a, "--lower"}).number("log_abs_det"), std::log(36), 1e-14);
  }
}

TEST_F(Command, CholeskyNamesTheMinorThatFails) {
  const std::string a = file(minij_text(100, 70));
  for (const std::string tile : {"23", "70", "128"}) {
    const Words words{"chol", a, "--tile", tile, "--out", scratch.path("out")};
    expect_failure(words, 1, "not_positive_definite", "70", "70");
  }
  EXPECT_EQ(scratch.file_count("out"), 0);
}

TEST_F(Command, AsymmetryNeedsANamedTriangle) {
  const std::string a = file("5,4\n-1,5\n");
  expect_failure({"chol", a}, 2, "invalid_input", "(2, 1)");
  expect_failure({"det", a, "--method", "cholesky"}, 2, "invalid_input", "--lower");
  EXPECT_NEAR(run({"chol", a, "--lower"}).number("log_abs_det"), std::log(24), 1e-14);
  EXPECT_NEAR(run({"chol", a, "--upper"}).number("log_abs_det"), std::log(9), 1e-14);
  EXPECT_EQ(run({"chol", file("5,4\n4.000000000000001,5\n")}).code, 0);
}

TEST_F(Command, AnExactlySingularMatrix) {
  const std::string halves = ".5 .5 .5 .5\n";
  const std::string a = file(halves + halves + halves + halves);
  const Outcome lu = run({"lu", a, "--check", "--tile", "2"});
  EXPECT_EQ(lu.number("residual"), 0) << lu.out;
  EXPECT_EQ(lu.number("zero_pivot"), 2);

  const Outcome det = run({"det", a, "--check"});
  EXPECT_EQ(det.code, 0);
  EXPECT_EQ(det.number("sign"), 0);
  EXPECT_EQ(det.json("log_abs_det"), "null");
  EXPECT_EQ(det.json("singular"), "true");
  expect_failure({"solve", a, "--rhs", file(halves)}, 1, "singular", "singular", "2");
}

TEST_F(Command, AMatrixThatIsSingularUpToRounding) {
  const Outcome det = run({"det", "--generate", "hilbert:20"});
  EXPECT_EQ(det.json("singular"), "true");
  EXPECT_NE(det.json("warnings"), "[]");
  expect_failure({"solve", file(".1 .2 .3\n.4 .5 .6\n.7 .8 .9\n"), "--rhs", file("1 0 0")}, 1, "singular",
                 "singular");
}

TEST_F(Command, ExtremeScalesAreNotSingular) {
  const std::string wide = file("1e200 0 0 0\n0 1e200 0 0\n0 0 1e-200 0\n0 0 0 1e-200\n");
  for (const std::string method : {"lu", "cholesky"}) {
    const Outcome det = run({"det", wide, "--method", method});
    EXPECT_NEAR(det.number("log_abs_det"), 0, 1e-12) << det.out;
    EXPECT_EQ(det.json("singular"), "false");
  }
  EXPECT_LT(run({"solve", wide, "--rhs", file("1 1 1 1")}).number("residual"), 1e-15);
  expect_failure({"det", wide, "--precision", "single"}, 2, "invalid_input", "single precision");

  const std::string tiny = file("4e-310 1e-310\n2e-310 3e-310\n");
  EXPECT_NEAR(run({"det", tiny}).number("log_abs_det"), -1425.30017256331, 1e-10);
  EXPECT_LT(run({"lu", tiny, "--check"}).number("residual"), 1e-12);
}

TEST_F(Command, SmallAndRaggedSizesAreOrdinary) {
  for (const std::string n : {"0", "1", "5", "17"}) {
    for (const std::string command : {"det", "chol", "lu"}) {
      const Outcome outcome = run({command, "--generate", "minij:" + n, "--tile", "8", "--check"});
      EXPECT_LT(outcome.number("residual"), 1e-15) << outcome.out;
      if (command == "lu") continue;
      EXPECT_EQ(outcome.number("sign"), 1) << outcome.out;
      EXPECT_NEAR(outcome.number("log_abs_det"), 0, 1e-13) << outcome.out;
    }
  }
  const std::string empty = file("%%MatrixMarket matrix array real general\n0 0\n");
  EXPECT_EQ(run({"solve", empty, "--rhs", empty, "--out", scratch.path("")}).code, 0);
  EXPECT_TRUE(values_in("x.npy").empty());
}

TEST_F(Command, ToeplitzMatricesWithSingularMinors) {
  for (const auto& [column, det] : {std::pair{"0,1,2,3", 12}, {"1,1,0,2", 5}, {"1e-13,1,2,3", 12}}) {
    const Outcome outcome = run({"det", "--toeplitz", file(column)});
    EXPECT_EQ(outcome.number("sign"), -1) << outcome.out;
    EXPECT_NEAR(outcome.number("log_abs_det"), std::log(det), 1e-11) << outcome.out;
  }
}

// It needs 35 GB and minutes, so it runs only with --gtest_also_run_disabled_tests.
TEST_F(Command, DISABLED_PastTwoBillionEntries) {
  const std::string a = "minij:46341";
  EXPECT_NEAR(run({"det", "--generate", a}).number("log_abs_det"), 0, 1e-7);
  EXPECT_NEAR(run({"chol", "--generate", a, "--out", scratch.path("")}).number("log_abs_det"), 0, 1e-7);
  EXPECT_NEAR(run({"det", scratch.path("L.npy")}).number("log_abs_det"), 0, 1e-7);
}

}  // namespace
}  // namespace tessera::test
