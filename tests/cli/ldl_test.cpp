// The ldl command, and --method ldl.
#include <cmath>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

using LdlCommand = Command;

TEST_F(LdlCommand, MatchesTheManifest) {
  const auto matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  for (const std::string name : {"tumorAntiAngiogenesis_2.mtx", "qc324.mtx"}) {
    const ManifestRow row = row_for(name, matrices);
    const std::string& inertia = row.at("inertia_pos_neg_zero");

    for (const std::string size : {"48", "400"}) {
      const Outcome factors = run({"ldl", row.at("path"), "--tile", size, "--check"});
      expect_determinant(factors, determinant_in(row));
      EXPECT_EQ(factors.json("inertia"), inertia == "NA" ? "null" : "[" + inertia + "]");
      EXPECT_EQ(factors.json("warnings"), "[]");
      EXPECT_LT(factors.number("residual"), 1e-14);
    }
    expect_determinant(run({"det", row.at("path"), "--method", "ldl"}), determinant_in(row));
  }
}

TEST_F(LdlCommand, WritesItsFactors) {
  const Outcome factors = run({"ldl", file("1 2\n2 8\n"), "--out", scratch.path("")});
  using Values = std::vector<std::complex<double>>;
  EXPECT_EQ(factors.json("inertia"), "[2,0,0]");
  EXPECT_EQ(values_in("p.npy"), (Values{1, 0}));
  EXPECT_EQ(values_in("L.npy"), (Values{1, 0.25, 0, 1}));
  EXPECT_EQ(values_in("D.npy"), (Values{8, 0, 0, 0.5}));
}

TEST_F(LdlCommand, TellsHermitianFromComplexSymmetric) {
  const Outcome hermitian = run({"ldl", file("1 -2j\n2j 1\n"), "--check"});
  expect_determinant(hermitian, {-1, std::log(3)});
  EXPECT_EQ(hermitian.json("symmetry"), "\"hermitian\"");
  EXPECT_LT(hermitian.number("residual"), 1e-15);
  expect_determinant(run({"ldl", file("1 2j\n2j 1\n"), "--no-pivot"}), {1, std::log(5)});

  const std::string neither = file("1 7\n2j 1\n");
  expect_failure({"ldl", neither}, 2, "invalid_input", "neither Hermitian");
  expect_determinant(run({"ldl", neither, "--lower"}), {-1, std::log(3)});
  expect_determinant(run({"ldl", neither, "--lower", "--symmetric"}), {1, std::log(5)});
}

TEST_F(LdlCommand, SaysWhatGoesWrongWithoutPivoting) {
  const Words zero_pivot{"ldl", file("1 1 0\n1 1 1\n0 1 1\n"), "--no-pivot"};
  expect_failure(zero_pivot, 1, "zero_pivot", "needs pivoting");
  EXPECT_EQ(run(zero_pivot).number("error/index"), 2);
  const std::string small_pivot = file("1e-9 1\n1 1\n");
  EXPECT_NE(run({"ldl", small_pivot, "--no-pivot"}).json("warnings/0").find("grew"), std::string::npos);
  EXPECT_EQ(run({"ldl", small_pivot}).json("warnings"), "[]");
}

TEST_F(LdlCommand, SolvesAndKnowsASingularMatrix) {
  const Outcome solve = run(
      {"solve", file("0 2\n2 0\n"), "--rhs", file("2\n6\n"), "--method", "ldl", "--out", scratch.path("")});
  EXPECT_EQ(solve.json("method"), "\"ldl\"");
  EXPECT_EQ(values_in("x.npy"), (std::vector<std::complex<double>>{3, 1}));

  const std::string ones = file("1 1\n1 1\n");
  EXPECT_EQ(run({"ldl", ones}).json("inertia"), "[1,0,1]");
}

}  // namespace
}  // namespace tessera::test
