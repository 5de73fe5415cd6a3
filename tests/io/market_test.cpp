#include "tests/io/reading.hpp"

namespace tessera::test {
namespace {

std::string market(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + '\n' + body;
}

TEST(Market, MirrorsEachSymmetry) {
  const std::complex<double> z(2, 3);
  const auto mirrored = [](const std::string& symmetry, const std::string& place) {
    return read_contents(market("coordinate complex " + symmetry, "2 2 1\n" + place + " 2 3\n")).rows;
  };
  EXPECT_EQ(mirrored("general", "2 1"), (Rows{{0, 0}, {z, 0}}));
  EXPECT_EQ(mirrored("symmetric", "2 1"), (Rows{{0, z}, {z, 0}}));
  EXPECT_EQ(mirrored("skew-symmetric", "2 1"), (Rows{{0, -z}, {z, 0}}));
  EXPECT_EQ(mirrored("hermitian", "2 1"), (Rows{{0, conj(z)}, {z, 0}}));
  EXPECT_EQ(mirrored("hermitian", "1 2"), (Rows{{0, z}, {conj(z), 0}}));
}

TEST(Market, ToleratesHowFilesAreSaved) {
  const std::string contents =
      "\uFEFF\r\n%%matrixmarket MATRIX Coordinate REAL General \r\n%\r\n\r\n 2\t2 3\r\n"
      "1 1 .5\r\n% between\r\n\r\n1 1 +1.5D+00 % again\r\n2 1 8.";
  EXPECT_EQ(read_contents(contents).rows, (Rows{{2, 0}, {8, 0}}));
  EXPECT_EQ(read_contents(market("array real general", "0 0\n")).rows, Rows());
  EXPECT_EQ(read_contents(market("array real skew-symmetric", "1 1\n")).rows, (Rows{{0}}));
}

TEST(Market, ReadsScipysUnsignedIntegers) {
  expect_plain(market("array unsigned-integer general", "%\n2 1\n4\n3\n"), {{4}, {3}});
  expect_plain(market("coordinate unsigned-integer symmetric", "2 2 1\n2 1 7\n"), {{0, 7}, {7, 0}});
  expect_warning(market("array unsigned-integer general", "1 1\n18446744073709551615\n"), {{0x1p64}},
                 "rounded");
}

TEST(Market, NamesTheLineAndTheCause) {
  const auto refuse_entries = [](const std::string& body, const std::string& cause) {
    expect_refused(market("coordinate real general", body), cause);
  };
  refuse_entries("", "expected the sizes");
  refuse_entries("2 2\n", "line 2: expected the sizes");
  refuse_entries("2 -2 1\n", "'-2' is not a size");
  refuse_entries("2 2 2\n1 1 1\n", "ends after 1 of its 2 entries");
  refuse_entries("2 2 1\n1 1 1\n2 2 1\n", "line 4: the header promised only 1");
  refuse_entries("2 2 1\n0 1 1\n", "line 3: (0, 1) is outside");
  refuse_entries("2 2 1\n1 3 1\n", "(1, 3) is outside");
  refuse_entries("2 2 1\n1 1 1 2\n", "has 4 numbers");
  refuse_entries("2 2 1\n1 1 1,5\n", "'1,5' is not a real number");
  refuse_entries("2 2 1\n2 1 NaN\n", "line 3: the entry in row 2, column 1 is NaN");
  refuse_entries("2 2 9000000000000000000\n1 1 1\n", "more than the file's");

  expect_refused(market("array real general", "4000000000 4000000000\n1\n"), "more than the file's");
  expect_refused(market("array real general", "0 4000000000000\n"), "without entries");
  expect_refused(market("array real general", "2 2\n1 2\n3 4\n"), "line 3: this line has 2 numbers");
  expect_refused(market("array integer general", "1 1\n1.5\n"), "not an integer");
  expect_refused(market("array pattern general", "1 1\n"), "needs the coordinate format");
  expect_refused(market("array quaternion general", "1 1\n1\n"), "'quaternion'");
  expect_refused(market("array real symmetric", "2 1\n1\n2\n"), "must be square");
  expect_refused(market("coordinate real symmetric", "2 2 2\n2 1 5\n1 2 5\n"), "both sides of the diagonal");
  expect_refused(market("coordinate real skew-symmetric", "2 2 1\n1 1 5\n"), "zeros on its diagonal");
}

TEST(Market, EntriesAreNeverTakenForATable) {
  expect_refused("2 2 2\n1 1 1\n2 2 1\n", "must start with a banner", {}, "a.mtx");
  expect_refused("My matrix\n" + market("coordinate real general", "2 2 2\n1 1 1\n2 2 1\n"), "banner");
}

}  // namespace
}  // namespace tessera::test
