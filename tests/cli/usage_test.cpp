// Mistakes on the command line, and what the machine lacks.
#include "cli/arguments.hpp"
#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

TEST_F(Command, BadUsageNamesItsCause) {
  const std::string a = file("1,2\n3,4\n");
  const std::string wide = file("1,2,3\n4,5,6\n");
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"invert", a}, "no command 'invert'"},
           {{"det"}, "needs a matrix"},
           {{"det", a, a}, "not expected"},
           {{"det", a, "--generate", "spd:3"}, "only one matrix"},
           {{"info", a}, "takes no matrix"},
           {{"det", a, "--fast"}, "--fast"},
           {{"solve", a}, "needs --rhs"},
           {{"det", a, "--rhs", a}, "takes no --rhs"},
           {{"det", a, "--method", "cramer"}, "no method 'cramer'"},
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

TEST_F(Command, BytesOfABrokenFileKeepTheJsonValid) {
  expect_failure({"det", file("1,2\n3,\xe9\"\n")}, 2, "invalid_input", "line 2");
}

TEST_F(Command, HelpListsCommandsOptionsAndMatrices) {
  const Outcome help = run_for_a_person({"det", "--help"});
  EXPECT_EQ(help.code, 0);
  for (const char* word : {"solve", "--toeplitz", "--gpu-memory", "legendre"}) {
    EXPECT_NE(help.out.find(word), std::string::npos) << word;
  }
  EXPECT_EQ(run_for_a_person({"--version"}).out, "tessera " + std::string(version()) + '\n');
}

}  // namespace
}  // namespace tessera::test
