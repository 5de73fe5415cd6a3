// Files as other programs write them, and numbers at the edge of the precision.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/cli/command.hpp"
#include "tests/io/gzipped.hpp"

namespace tessera::test {
namespace {

using ::testing::HasSubstr;

class Inputs : public Command {
 protected:
  void expect_log_det(const Words& words, double expected, double tolerance = 1e-12) {
    const Outcome outcome = run(words);
    EXPECT_NEAR(outcome.number("log_abs_det"), expected, tolerance) << outcome.out;
  }

  static Words in_single(Words words) {
    words.insert(words.end(), {"--precision", "single"});
    return words;
  }

  const double log_det_of_sample = std::log(70.125);
};

TEST_F(Inputs, OfOtherProgramsGiveTheirDeterminants) {
  for (const std::string& contents : Words{
           "\"\",\"1\",\"2\",\"3\"\n\"1\",4,1.5,-2\n\"2\",0.25,3,1\n\"3\",1,-1,5\n",
           "id,0,1,2\n0,4.0,1.5,-2.0\n1,0.25,3.0,1.0\n2,1.0,-1.0,5.0\n",
           "4,0 1,5 -2,0\n0,25 3,0 1,0\n1,0 -1,0 5,0\n",
           "4 1.5 -2;\n0.25 3 1;\n1 -1 5;\n",
           gzipped("%%MatrixMarket matrix array real general\n3 3\n4\n.25\n1\n1.5\n3\n-1\n-2\n1\n5\n"),
       }) {
    expect_log_det({"det", file(contents)}, log_det_of_sample);
  }
  expect_log_det({"det", file("4.0E+00 1.5000000-120 -2.0E+00\n2.5E-01 3.0 1.0\n1.0 -1.0 5.0\n")},
                 4.255612709818223);
  expect_log_det({"det", file("(4,1) (1.5,0) (-2,0)\n(0.25,0) (3,-2) (1,0)\n(1,0.5) (-1,0) (5,1)\n")},
                 4.474725166402193);
  expect_log_det(
      {"det", file("%%MatrixMarket matrix array unsigned-integer general\n3 3\n4\n0\n1\n1\n3\n1\n2\n1\n5\n")},
      std::log(51));
}

TEST_F(Inputs, ThatAreNotReadFailOnEveryRank) {
  expect_failure({"det", file("MATLAB 5.0 MAT-file")}, 2, "invalid_input", "MATLAB .mat");
  expect_failure({"det", file("# name: S\n# type: sparse matrix\n1 1 2\n2 2 3\n3 3 5\n")}, 2, "invalid_input",
                 "save -ascii");
  expect_failure({"det", file(gzipped("1 2\n3 4\n").substr(0, 20))}, 2, "invalid_input", "cut short");
}

TEST_F(Inputs, FlagsSettleWhatIsAmbiguous) {
  const std::string indexed = file("0,4.0,1.5,-2.0\n1,0.25,3.0,1.0\n2,1.0,-1.0,5.0\n");
  expect_failure({"svd", indexed}, 2, "invalid_input", "--labels rows");
  expect_log_det({"det", "--labels", "rows", indexed}, log_det_of_sample);

  const std::string series = file("0\n5\n2\n1\n");
  expect_failure({"det", "--toeplitz", series}, 2, "invalid_input", "--labels columns");
  expect_log_det({"det", "--toeplitz", series, "--labels", "columns"}, std::log(88));

  const std::string b = file("3,5\n4,25\n5\n");
  const Outcome solved = run({"solve", indexed, "--rhs", b, "--labels", indexed + "=rows", "--decimal",
                              b + "=comma", "--out", scratch.path("x")});
  ASSERT_EQ(solved.code, 0) << solved.out;
  for (const auto x : values_in("x/x.npy")) EXPECT_NEAR(x.real(), 1, 1e-14);

  expect_failure({"det", indexed, "--labels", "yes"}, 2, "invalid_argument", "none|rows|columns|both");
  expect_failure({"det", indexed, "--labels", "other.csv=rows"}, 2, "invalid_argument", "other.csv");
}

TEST_F(Inputs, TheMatrixTellsWhetherARightHandSideHasAHeader) {
  const std::string a = file("2 0\n0 4\n");
  EXPECT_EQ(run({"solve", a, "--rhs", file("0\n8\n")}).json("warnings"), "[]");
  expect_failure({"solve", a, "--rhs", file("0\n6\n8\n")}, 2, "invalid_input", "--labels columns");
}

TEST_F(Inputs, NegligibleEntriesMayUnderflow) {
  constexpr int n = 32;
  const auto kernel = [](int k) { return std::exp(-k * k / 8.0) + (k == 0 ? 0.1 : 0); };
  std::string column;
  std::string reversed;
  std::string table;
  for (int i = 0; i < n; ++i) {
    column += fmt::format("{}\n", kernel(i));
    reversed += fmt::format("{}\n", kernel(n - 1 - i));
    for (int j = 0; j < n; ++j) table += fmt::format("{}{}", kernel(i - j), j + 1 == n ? '\n' : ' ');
  }
  for (const Words& words :
       {Words{"det", "--toeplitz", file(column)}, Words{"det", "--hankel", file(reversed), file(column)},
        Words{"det", file(table)}}) {
    const Outcome outcome = run(in_single(words));
    EXPECT_NEAR(outcome.number("log_abs_det"), -32.013443, 1e-3) << outcome.out;
    EXPECT_THAT(outcome.json("warnings"), ::testing::Not(HasSubstr("too small")));
  }
  expect_log_det({"det", "--toeplitz", file("1 2 1e-400")}, std::log(7));
  expect_log_det({"det", "--sylvester", file("1 1e-400 1"), file("1 -2")}, std::log(5));
}

TEST_F(Inputs, EntriesThatMatterMayNot) {
  for (const Words& words : {
           Words{"det", file("1 0\n0 1e-50\n")},
           Words{"det", "--toeplitz", file("1e-50 1e-51")},
           Words{"det", "--toeplitz", file("1 0 1e-50"), file("1 1e25 0")},
           Words{"det", "--hankel", file("1 1e-15 3e-30"), file("3e-30 1e-44 5e-60")},
           Words{"det", "--sylvester", file("1 1e-50"), file("1 0")},
           Words{"solve", file("1e-30"), "--rhs", file("1e-50")},
       }) {
    expect_failure(in_single(words), 2, "invalid_input", "outside the range of single precision");
  }
}

TEST_F(Inputs, ARoundedIntegerIsNamed) {
  const Outcome outcome = run({"det", "--sylvester", file("1 9007199254740993"), file("1 9007199254740992")});
  EXPECT_THAT(outcome.json("warnings"), HasSubstr("input1: the integer in row 1, column 2 was rounded"));
}

TEST_F(Inputs, ShuffledEntriesFindTheirTiles) {
  constexpr int rows = 3001;
  std::string shuffled = fmt::format("%%MatrixMarket matrix coordinate integer general\n{0} 1 {0}\n", rows);
  for (int k = 0; k < rows; ++k) shuffled += fmt::format("{0} 1 {0}\n", k * 1234 % rows + 1);
  const auto values = values_in(std::filesystem::path(file(shuffled)).filename());
  for (int k = 0; k < rows; ++k) ASSERT_EQ(values.at(k).real(), k + 1);
}

}  // namespace
}  // namespace tessera::test
