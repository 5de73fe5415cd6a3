#include "tests/cli/command.hpp"

#include <array>

namespace tessera::test {
namespace {

TEST_F(Command, TakesTheAsymmetryOfASinglePrecisionFile) {
  constexpr std::array entries{7.498924F,    1.3754671F, 1.0656524F,   1.375467F, 1.8038847F,
                               -0.29082856F, 1.0656524F, -0.29082853F, 1.6102368F};
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 3), }";
  header.resize(117, ' ');
  const std::string path = file(std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' +
                                std::string(reinterpret_cast<const char*>(entries.data()), sizeof entries));
  for (const char* command : {"chol", "ldl"}) expect_determinant(run({command, path}), {1, 2.7213087}, 1e-6);
  EXPECT_EQ(run({"eig", path, "--metric", path}).code, 0);
}

TEST_F(Command, TakesTheAsymmetryOfShortDecimalsAndNoMore) {
  expect_determinant(run({"chol", file("2 0.123457\n0.123456 2\n")}), {1, std::log(4 - 0.123456 * 0.123456)});
  for (const char* text : {"2 0.123957\n0.123456 2\n", "2 0\n1 2\n", "2 0.5\n0.6 2\n"})
    expect_failure({"chol", file(text)}, 2, "invalid_input", "(2, 1)");
}

}  // namespace
}  // namespace tessera::test
