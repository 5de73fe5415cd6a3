// Mistakes on the command line, and what the machine lacks.
#include "cli/arguments.hpp"
#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

TEST_F(Command, BadUsageNamesItsCause) {
  const std::string a = file("1,2\n3,4\n");
  const std::string wide = file("1,2,3\n4,5,6\n");
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"invert", a}, "no command 'invert'; the commands are det, solve"},
           {{"det"}, "needs a matrix"},
           {{"det", a, a}, "is left over"},
           {{"det", a, "--generate", "spd:3"}, "only one matrix"},
           {{"info", a}, "takes no matrix"},
           {{"det", a, "--fast"}, "--fast"},
           {{"solve", a, a}, "needs --rhs"},
           {{"--rhs", a, "solve", a}, "must follow its command"},
           {{"demo", "--check"}, "takes no --check"},
           {{"chol", a, "--method", "lu"}, "takes no --method"},
           {{"lu", a, "--values-only"}, "takes no --values-only"},
           {{"lu", a, "--format", "csv"}, "needs --out"},
           {{"--generate", "spd:3"}, "needs a command"},
           {{"lu", a, "--out", ""}, "--out needs a path"},
           {{"lu", a, "--out", "--check"}, "--out needs a path"},
           {{"eig", a, "--metric", ""}, "--metric needs a path"},
           {{"det", a, "--threads", "4294967297"}, "--threads"},
           {{"det", a, "--rhs", a}, "takes no --rhs"},
           {{"det", a, "--method", "cramer"}, "cramer not in {auto,lu,"},
           {{"det", a, "--lower", "--upper"}, "excludes"},
           {{"det", a, "--tile", "0"}, "--tile"},
           {{"det", a, "--grid", "4"}, "PxQ"},
           {{"det", a, "--grid", "7x11"}, "grid"},
           {{"det", a, "--device", "tpu"}, "--device"},
           {{"det", a, "--gpu-memory", "lots"}, "--gpu-memory"},
           {{"det", "--generate", "legendre:9"}, "such as 10"},
           {{"det", wide}, "square"},
           {{"lu", wide, "--lower"}, "square"},
           {{"solve", a, "--rhs", file("1,2,3")}, "the matrix has 2 rows"},
       }) {
    expect_failure(words, 2, "invalid_argument", cause);
  }
}

TEST_F(Command, SharedOptionsMayPrecedeTheCommandAndFilesMayHaveItsName) {
  const cli::Arguments arguments =
      cli::parse_arguments(Words{"--check", "--tile", "8", "lu", "qr", "--out", "lu"});
  EXPECT_EQ(arguments.command, &cli::lu_command);
  EXPECT_EQ(arguments.matrix.value_or(cli::MatrixWords{}).values, Words{"qr"});
  EXPECT_EQ(arguments.out, "lu");
  EXPECT_EQ(arguments.run.context.tile, 8);
  EXPECT_TRUE(arguments.check);
}

TEST_F(Command, ReadsSizesAsPeopleWriteThem) {
  for (const auto& [size, megabytes] :
       {std::pair{"1.5GB", 1536}, {"512m", 512}, {"8 GiB", 8192}, {"1048576", 1}}) {
    EXPECT_EQ(cli::parse_arguments(Words{"--gpu-memory", size}).run.context.gpu_memory,
              Index{megabytes} << 20);
  }
}

TEST_F(Command, LackOfResourcesExitsWithThree) {
  const std::string a = file("2");
  expect_failure({"det", "--generate", "random:5000000"}, 3, "out_of_memory", "");
  expect_failure({"det", a, "--device", "cpu", "--transport", "nccl"}, 3, "device", "NCCL");
  expect_failure({"lu", a, "--out", a}, 3, "output", "cannot write");
  expect_failure({"lu", a, "--trace", scratch.path("")}, 3, "output", "cannot write");
}

TEST_F(Command, AGpuIsNeverReplacedSilently) {
  const Outcome outcome = run({"det", file("2"), "--device", "gpu"});
  EXPECT_TRUE(outcome.code == 0 ? outcome.number("tasks/cuda") > 0 : outcome.code == 3) << outcome.out;
}

TEST_F(Command, WithoutJsonAFailureGoesToStandardError) {
  const Outcome outcome = run_for_a_person({"det", scratch.path("missing.mtx")});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(outcome.err.starts_with("tessera: cannot read " + scratch.path("missing.mtx"))) << outcome.err;
}

TEST_F(Command, AFailureKeepsTheWarningsThatMayExplainIt) {
  const Outcome outcome = run({"det", file("one,two\n3,4\n")});
  EXPECT_EQ(outcome.json("error/kind"), "\"invalid_argument\"");
  EXPECT_NE(outcome.err.find("skipped line 1"), std::string::npos) << outcome.err;
}

TEST_F(Command, BytesOfABrokenFileKeepTheJsonValid) {
  expect_failure({"det", file("1,2\n3,\xe9\"\n")}, 2, "invalid_input", "line 2");
}

TEST_F(Command, HelpListsCommandsOptionsAndMatrices) {
  const Outcome help = run_for_a_person({"--help"});
  EXPECT_EQ(help.code, 0);
  for (const char* word : {"solve", "--toeplitz", "--gpu-memory", "legendre"}) {
    EXPECT_NE(help.out.find(word), std::string::npos) << word;
  }
  const std::string of_svd = run_for_a_person({"svd", "--help"}).out;
  EXPECT_NE(of_svd.find("--full"), std::string::npos) << of_svd;
  EXPECT_EQ(of_svd.find("--rhs"), std::string::npos) << of_svd;
  EXPECT_EQ(run_for_a_person({"--version"}).out, "tessera " + std::string(version()) + '\n');
}

}  // namespace
}  // namespace tessera::test
