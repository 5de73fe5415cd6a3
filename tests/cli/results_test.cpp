// The commands' results on ordinary input.
#include <cmath>
#include <numbers>

#include "cli/report.hpp"
#include "io/builtin/test_matrix.hpp"
#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

using namespace std::complex_literals;
using Values = std::vector<std::complex<double>>;

void expect_values(const Values& found, const Values& expected) {
  EXPECT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < std::min(found.size(), expected.size()); ++k) {
    EXPECT_LT(std::abs(found[k] - expected[k]), 1e-14) << "entry " << k << " is " << found[k];
  }
}

TEST_F(Command, DeterminantsMatchTheManifest) {
  const auto matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  for (const ManifestRow& matrix : matrices) {
    if (matrix.at("rows") != matrix.at("cols")) continue;
    SCOPED_TRACE(matrix.at("file"));
    const Outcome det = run({"det", matrix.at("path"), "--tile", "200"});
    const bool singular = matrix.at("sign") == "0";
    EXPECT_EQ(det.json("singular"), singular ? "true" : "false");
    if (!singular) expect_determinant(det, determinant_in(matrix), 1e-7);

    const std::string& info = matrix.at("cholesky_info");
    if (info == "0") {
      expect_determinant(run({"chol", matrix.at("path")}), determinant_in(matrix), 1e-7);
    } else if (info != "NA") {
      EXPECT_EQ(run({"chol", matrix.at("path")}).json("error/index"), info);
    }
  }
}

TEST_F(Command, BuiltInMatricesGiveTheirClosedForms) {
  for (const std::string name : {"ising:70", "legendre:66", "distance:50", "minij:33"}) {
    const auto expected = io::TestMatrix::parse(name).log_det().value_or(LogDet<double>{NAN, NAN});
    const Outcome det = run({"det", "--generate", name, "--method", "lu", "--tile", "16", "--check"});
    EXPECT_EQ(det.sign(), expected.sign) << det.out;
    EXPECT_NEAR(det.number("log_abs_det"), expected.log_abs, 1e-10) << det.out;
    EXPECT_LT(det.number("residual"), 1e-15) << det.out;
  }
}

TEST_F(Command, EveryResultDescribesItsRun) {
  const std::string grid = std::to_string(context.ranks()) + "x1";
  const Outcome chol = run(
      {"chol", "--generate", "spd:50", "--tile", "16", "--grid", grid, "--precision", "single", "--check"});
  for (const auto& [key, value] : std::map<std::string, std::string>{{"command", "\"chol\""},
                                                                     {"rows", "50"},
                                                                     {"cols", "50"},
                                                                     {"type", "\"float32\""},
                                                                     {"method", "\"cholesky\""},
                                                                     {"tile", "16"},
                                                                     {"grid/1", "1"},
                                                                     {"warnings", "[]"}}) {
    EXPECT_EQ(chol.json(key), value);
  }
  EXPECT_EQ(chol.number("ranks"), context.ranks());
  EXPECT_GT(chol.number("seconds"), 0);
  EXPECT_GE(chol.number(context.device() == Device::gpu ? "tasks/cuda" : "tasks/cpu"), 20);
  EXPECT_GT(chol.number("residual"), 1e-9);
  EXPECT_LT(chol.number("residual"), 1e-6);
}

TEST_F(Command, WritesFactorsInEachFormat) {
  const std::string tall = file("1,3\n2,2\n4,4\n");
  const std::string hermitian = file("4,2-2i\n2+2i,11\n");
  for (const std::string format : {"npy", "mtx", "csv"}) {
    const Outcome lu = run({"lu", tall, "--out", scratch.path(format), "--format", format, "--check"});
    EXPECT_LT(lu.number("residual"), 1e-15) << lu.out;
    expect_values(values_in(format + "/L." + format), {1, 0.25, 0.5, 0, 1, 0});
    expect_values(values_in(format + "/U." + format), {4, 0, 4, 2});
    expect_values(values_in(format + "/p." + format), {2, 0, 1});
    EXPECT_EQ(run({"chol", hermitian, "--out", scratch.path("a/" + format), "--format", format}).code, 0);
    expect_values(values_in("a/" + format + "/L." + format), {2, 1. + 1i, 0, 3});
    EXPECT_EQ(scratch.file_count(format), 3);
  }
}

TEST_F(Command, SolvesForARowAColumnOrSeveral) {
  const std::string a = file("4 1\n1 3\n");
  const auto solve = [&](const std::string& rhs, const std::string& method) {
    const Outcome outcome =
        run({"solve", a, "--rhs", file(rhs), "--method", method, "--out", scratch.path("")});
    EXPECT_LT(outcome.number("residual"), 1e-15) << outcome.out;
    return values_in("x.npy");
  };
  expect_values(solve("6\n7\n", "auto"), {1, 2});
  expect_values(solve("6,7\n", "cholesky"), {1, 2});
  expect_values(solve("6,4i\n7,1i\n", "lu"), {1, 2, 1i, 0});
}

TEST_F(Command, SolvesInMixedPrecisionAndSaysIfItFellBack) {
  const std::string b = file("6\n7\n");
  const auto mixed = [&](const std::string& a) {
    return Words{"solve", file(a), "--rhs", b, "--method", "mixed"};
  };
  Words words = mixed("4 1\n1 3\n");
  words.insert(words.end(), {"--out", scratch.path("")});
  const Outcome refined = run(words);
  expect_values(values_in("x.npy"), {1, 2});
  EXPECT_EQ(refined.json("method") + refined.json("fell_back"), "\"mixed\"false");
  EXPECT_GE(refined.number("iterations"), 1);

  const Outcome fallen = run(mixed("1 1\n1 1.000000001\n"));
  EXPECT_EQ(fallen.json("method") + fallen.json("fell_back"), "\"lu\"true");
  EXPECT_NEAR(fallen.number("rcond"), 2.5e-10, 1e-11);
  EXPECT_LT(fallen.number("residual"), 1e-15);

  expect_failure(mixed("1 1\n1 1\n"), 1, "singular", "singular", "2");
  expect_failure(mixed("1 1\n1 1.0000000000000002\n"), 1, "singular", "working precision");
  expect_failure(mixed("1 2 3\n4 5 6\n"), 2, "invalid_argument", "square");
  words.insert(words.end(), {"--precision", "single"});
  expect_failure(words, 2, "invalid_argument", "double precision");
}

TEST_F(Command, ExpandsToeplitzInput) {
  const auto det = [&](Words words) {
    words.insert(words.begin(), {"det", "--method", "lu", "--toeplitz"});
    const Outcome outcome = run(words);
    return outcome.sign() * std::exp(outcome.number("log_abs_det"));
  };
  expect_values({det({file("2,1i\n")}), det({file("1\n2\n3\n"), file("1 0 1\n")})}, {3, 2});
  expect_failure({"lu", "--toeplitz", file("1,2\n"), file("3,4\n")}, 2, "invalid_input", "differ");
  expect_failure({"lu", "--toeplitz", file("1,2\n3,4\n")}, 2, "invalid_input", "one row or one column");
}

TEST_F(Command, SpeaksToAPerson) {
  const Outcome det = run_for_a_person({"det", file("first,second\n0,2e300\n1.5e300,0\n")});
  EXPECT_NE(det.out.find(" -3.00000000000e+600\n"), std::string::npos) << det.out;
  EXPECT_NE(det.err.find("skipped line 1"), std::string::npos) << det.err;
  EXPECT_EQ(cli::scientific(std::log(0.099999999), 3), "1.00e-01");
  EXPECT_EQ(cli::scientific(std::log(2.5) - 1e9 * std::numbers::ln10, 12), "2.5000e-1000000000");
}

TEST_F(Command, DemonstratesAndDescribesItself) {
  const Outcome demo = run({});
  EXPECT_EQ(demo.code, 0);
  EXPECT_EQ(demo.json("checks/0/passed"), "true") << demo.out;

  const Outcome info = run({"info"});
  EXPECT_EQ(info.json("version"), '"' + std::string(version()) + '"');
  EXPECT_NE(info.json("resources/" + std::to_string(context.ranks() - 1)), "missing");
  EXPECT_GE(info.number("gpus"), device() == Device::gpu ? context.ranks() : 0);
}

TEST_F(Command, TracesEveryRank) {
  EXPECT_EQ(run({"lu", "--generate", "random:64", "--tile", "16", "--trace", scratch.path("t.json")}).code,
            0);
  const Outcome trace{0, scratch.contents("t.json"), ""};
  EXPECT_EQ(trace.json("traceEvents/0/args/name"), "\"rank 0\"");
  EXPECT_NE(trace.out.find("\"ph\":\"X\",\"pid\":" + std::to_string(context.ranks() - 1)), std::string::npos);
}

}  // namespace
}  // namespace tessera::test
