// Structured matrices on the command line.
#include <cmath>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

using namespace std::complex_literals;

TEST_F(Command, AHankelSequenceHasAnOddLength) {
  const Outcome outcome = run({"det", "--hankel", file("1 2 4 3\n")});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_NE(outcome.out.find("has 4 entries"), std::string::npos) << outcome.out;
}

TEST_F(Command, StructuredDeterminantsByEveryMethod) {
  // The resultant of (x − 1)(x − 2) and g is g(1) g(2).
  const std::vector<std::pair<Words, std::complex<double>>> cases{
      {{"--toeplitz", file("2,1i\n")}, 3},
      {{"--hankel", file("1 2 4\n"), file("4\n3\n5\n")}, -25},
      {{"--hankel", file("1 2 4 3 5\n")}, -25},
      {{"--block-toeplitz", file("2 0\n0 3\n1 0\n0 1\n")}, 24},
      {{"--sylvester", file("1 -3 2\n"), file("1 0 0 1i\n")}, (1.0 + 1i) * (8.0 + 1i)},
      {{"--block-toeplitz", file("2 1\n0 2\n1 0\n0 1\n"), file("2 1 1 0\n0 2 0 1\n")}, 9},
      {{"--generators", file("2 0\n1 1\n"), file("1 0\n3 5\n")}, 14}};
  for (const auto& [matrix, det] : cases) {
    for (const std::string method : {"auto", "schur", "fft", "pivoted", "lu"}) {
      Words words{"det", "--method", method, "--check"};
      words.insert(words.end(), matrix.begin(), matrix.end());
      const Outcome outcome = run(words);
      EXPECT_LT(std::abs(outcome.sign() * std::exp(outcome.number("log_abs_det")) - det), 1e-12)
          << outcome.out;
      EXPECT_EQ(outcome.json("method"), '"' + (method == "auto" ? "schur" : method) + '"');
      EXPECT_LT(outcome.number(method == "lu" ? "residual" : "error_estimate"), 1e-11) << outcome.out;
    }
  }
}

TEST_F(Command, StructuredDeterminantsSayWhenTheyAreInDoubt) {
  const std::string tiny_minor = file("1e-15,1,2,3,5\n");
  const Outcome doubtful = run({"det", "--toeplitz", tiny_minor, "--method", "schur"});
  EXPECT_NE(doubtful.json("warnings/0").find("--method auto"), std::string::npos) << doubtful.out;
  EXPECT_EQ(run({"det", "--toeplitz", tiny_minor}).json("warnings"), "[]");
  EXPECT_EQ(
      run({"det", "--toeplitz", tiny_minor, "--method", "schur", "--no-estimate"}).json("error_estimate"),
      "null");
  EXPECT_NE(run({"det", "--generate", "ising:50", "--tolerance", "1e-30"}).json("warnings"), "[]");
  EXPECT_NE(run({"det", "--generate", "spd:5", "--tolerance", "1e-30"}).json("warnings"), "[]");
  EXPECT_EQ(run({"det", "--generate", "tridiagonal-ones:50"}).json("singular"), "true");
}

TEST_F(Command, StructuredWarningsGiveAdviceThatCanBeFollowed) {
  const std::string nearly_constant = file("1 0.99999 0.99999 0.99999 0.99999\n");
  const std::string b = file("1 2 3 4 5\n");
  for (const Words& task : {Words{"det"}, Words{"solve", "--rhs", b}}) {
    const auto warning_with = [&](const Words& options) {
      Words words = task;
      words.insert(words.end(), {"--toeplitz", nearly_constant});
      words.insert(words.end(), options.begin(), options.end());
      return run(words).json("warnings/0");
    };
    EXPECT_EQ(warning_with({}), "missing");
    for (const auto& [options, advice] :
         {std::pair{Words{"--precision", "single"}, "--precision double"},
          {{"--tolerance", "1e-30"}, "raise --tolerance"},
          {{"--tolerance", "1e-30", "--method", "pivoted"}, "--method auto"}}) {
      const std::string warning = warning_with(options);
      EXPECT_NE(warning.find(advice), std::string::npos) << warning;
      EXPECT_EQ(warning.find("--method auto") != std::string::npos, options.back() == "pivoted") << warning;
    }
  }
}

TEST_F(Command, RefusesBadStructuredInput) {
  const std::string pair = file("1,2\n");
  expect_failure({"det", "--generate", "random:4", "--method", "fft"}, 2, "invalid_argument", "structured");
  expect_failure({"det", "--toeplitz", pair, "--no-estimate"}, 2, "invalid_argument", "--method");
  expect_failure({"det", "--toeplitz", pair, "--tolerance", "-1"}, 2, "invalid_argument", "above 0, not -1");
  expect_failure({"det", "--toeplitz", pair, "--tolerance", "nan"}, 2, "invalid_argument", "--tolerance");
  expect_failure({"det", "--hankel", pair, pair}, 2, "invalid_input", pair);
  expect_failure({"det", "--sylvester", pair, file("1,2\n3,4\n")}, 2, "invalid_input",
                 "one row or one column");
  expect_failure({"lu", "--generators", pair, file("1\n2\n")}, 2, "invalid_argument", "must be 1 x 2");
  expect_failure({"det", "--generate", "ising:100000000000"}, 3, "out_of_memory", "bytes");
}

}  // namespace
}  // namespace tessera::test
