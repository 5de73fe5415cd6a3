// `qr`, and `solve` and `det` by QR.
#include <cmath>

#include "tests/cli/command.hpp"

namespace tessera::test {
namespace {

double number_after(const std::string& label, const ManifestRow& row) {
  for (const auto& [name, text] : row) {
    if (text.find(label) != std::string::npos) return std::stod(text.substr(text.find(label) + label.size()));
  }
  return NAN;
}

TEST_F(Command, LeastSquaresMatchesTheManifest) {
  const auto matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  const ManifestRow rhs = row_for("illc1033_rhs1.mtx", matrices);
  const std::string column = std::to_string(context.ranks()) + "x1";
  for (const Words& options : {Words{}, {"--tile", "40", "--grid", column}}) {
    Words words{"solve", row_for("illc1033.mtx", matrices).at("path"), "--rhs", rhs.at("path")};
    words.insert(words.end(), options.begin(), options.end());
    const Outcome fit = run(words);
    EXPECT_NEAR(fit.number("solution_norm") / number_after("||x||=", rhs), 1, 1e-10) << fit.out;
    EXPECT_NEAR(fit.number("residual_norm") / number_after("||b-Ax||=", rhs), 1, 1e-10) << fit.out;
  }
}

TEST_F(Command, QrFindsTheManifestsRankDeficientMatrices) {
  const auto matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  std::string ones;
  for (int i = 0; i < 96; ++i) ones += "1\n";
  const std::string deficient = row_for("ch4-4-b2.mtx", matrices).at("path");
  expect_failure({"solve", deficient, "--rhs", file(ones)}, 1, "singular", "rank deficient");
  for (const std::string& path : {deficient, row_for("lp_share1b.mtx", matrices).at("path")}) {
    const Outcome factors = run({"qr", path, "--check"});
    EXPECT_LT(factors.number("residual"), 4e-15) << factors.out;
    EXPECT_LT(factors.number("orthogonality"), 4e-15) << factors.out;
  }
}

TEST_F(Command, QrWritesItsFactors) {
  EXPECT_EQ(run({"qr", file("3 6\n4 8\n0 2\n"), "--out", scratch.path("out")}).code, 0);
  const auto q = values_in("out/Q.npy");
  const auto r = values_in("out/R.npy");
  ASSERT_EQ(q.size(), 6);
  ASSERT_EQ(r.size(), 4);
  EXPECT_LT(std::abs(q[0] + 0.6) + std::abs(q[1] + 0.8) + std::abs(std::abs(q[5]) - 1), 1e-14);
  EXPECT_LT(std::abs(r[0] + 5.0) + std::abs(r[1]) + std::abs(r[2] + 10.0) + std::abs(r[3] * q[5] - 2.0),
            1e-14);
}

TEST_F(Command, SolveTakesAnyShape) {
  // The line through (0, 1), (1, 0) and (2, 2) is (1 + t) / 2.
  const std::string tall = file("1 0\n1 1\n1 2\n");
  const std::string heights = file("1\n0\n2\n");
  const Outcome line = run({"solve", tall, "--rhs", heights});
  EXPECT_EQ(line.json("method"), "\"qr\"");
  EXPECT_NEAR(line.number("solution_norm"), std::sqrt(0.5), 1e-14);
  EXPECT_NEAR(line.number("residual_norm"), std::sqrt(1.5), 1e-14);
  EXPECT_NEAR(run({"solve", file("3 4\n"), "--rhs", file("10\n")}).number("solution_norm"), 2, 1e-14);
  expect_failure({"solve", tall, "--rhs", heights, "--method", "lu"}, 2, "invalid_argument", "square");
}

TEST_F(Command, QrServesSquareSystemsWithRowsOfAnyScale) {
  const std::string a = file("1e-200 2e-200\n1e200 1e200\n");
  const Outcome det = run({"det", a, "--method", "qr"});
  EXPECT_EQ(det.sign(), -1.0);
  EXPECT_NEAR(det.number("log_abs_det"), 0, 1e-14);
  EXPECT_EQ(det.json("singular"), "false");
  const std::string b = file("1\n1\n");
  EXPECT_LT(run({"solve", file("2 1\n1 3\n"), "--rhs", b, "--method", "qr"}).number("residual"), 1e-15);
}

}  // namespace
}  // namespace tessera::test
