#include "tests/io/npy_bytes.hpp"
#include "tests/io/reading.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;

TEST(Npy, ReadsEachTypeInBothByteOrders) {
  struct Sample {
    std::string type;
    std::string_view big_endian;
    double value;
  };
  for (const auto& [type, big_endian, value] : std::vector<Sample>{
           {"f2", "\xc1\x00"sv, -2.5},
           {"f2", "\x00\x01"sv, 0x1p-24},
           {"f4", "\xc0\x20\0\0"sv, -2.5},
           {"f8", "\xc0\x04\0\0\0\0\0\0"sv, -2.5},
           {"b1", "\x01"sv, 1},
           {"i1", "\xfe"sv, -2},
           {"i2", "\xff\xfe"sv, -2},
           {"i4", "\xff\xff\xff\xfe"sv, -2},
           {"i8", "\xff\xff\xff\xff\xff\xff\xff\xfe"sv, -2},
           {"u1", "\xfe"sv, 254},
           {"u2", "\xff\xfe"sv, 65534},
           {"u4", "\x80\0\0\0"sv, 0x1p31},
           {"u8", "\x80\0\0\0\0\0\0\0"sv, 0x1p63},
       }) {
    const std::string little_endian(big_endian.rbegin(), big_endian.rend());
    EXPECT_EQ(read_contents(npy('>' + type, "1, 1", big_endian)).rows, (Rows{{value}})) << type;
    EXPECT_EQ(read_contents(npy('<' + type, "1, 1", little_endian)).rows, (Rows{{value}})) << type;
  }
  const Rows z{{std::complex(1.0, -2.5)}};
  EXPECT_EQ(read_contents(npy(">c8", "", "\x3f\x80\0\0\xc0\x20\0\0"sv)).rows, z);
  EXPECT_EQ(read_contents(npy("<c16", "1,", "\0\0\0\0\0\0\xf0\x3f\0\0\0\0\0\0\x04\xc0"sv)).rows, z);
}

TEST(Npy, ReadsEachOrderAndVersion) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(read_contents(npy("|i1", "2, 3", "\1\2\3\4\5\6", "False", version)).rows,
              (Rows{{1, 2, 3}, {4, 5, 6}}));
    EXPECT_EQ(read_contents(npy("|i1", "2L, 3L", "\1\2\3\4\5\6", "True", version)).rows,
              (Rows{{1, 3, 5}, {2, 4, 6}}));
  }
  const Reading vector = read_contents(npy("|i1", "2,", "\1\2"));
  EXPECT_EQ(vector.rows, (Rows{{1}, {2}}));
  EXPECT_TRUE(vector.header.one_dimensional);
  EXPECT_EQ(read_contents(npy("<f8", "0, 0", "")).rows, Rows());
}

TEST(Npy, SaysThatAnIntegerWasRounded) {
  expect_warning(npy(">i8", "1,", "\0\x20\0\0\0\0\0\1"sv), {{0x1p53}}, "was rounded");
  expect_warning(npy(">u8", "1,", "\xff\xff\xff\xff\xff\xff\xff\xff"sv), {{0x1p64}}, "was rounded");
  expect_plain(npy(">i8", "1,", "\x80\0\0\0\0\0\0\0"sv), {{-0x1p63}});
}

TEST(Npy, RefusesBrokenFiles) {
  expect_refused(npy("|i1", "2, 2", "\1\2\3"), "promises 4 bytes");
  expect_refused(npy("|i1", "2, 2", "\1\2\3\4\5"), "and 5 follow");
  expect_refused(npy("<f8", "4294967296, 4294967296", ""), "promises");
  expect_refused(npy("|i1", "1, 1, 1", "\1"), "not that of a matrix");
  expect_refused(npy("|i1", "-1,", "\1"), "not that of a matrix");
  expect_refused(npy("|O", "1,", "\1"), "the type '|O'");
  expect_refused(npy("|i1", "1,", "\1", "Maybe"), "fortran_order");
  expect_refused(npy("|i1", "1,", "\1", "True", 4), "version 4");
  expect_refused(npy(">f4", "2,", "\0\0\0\0\x7f\xc0\0\0"sv), "row 2, column 1 is NaN");
  expect_refused("1,2\n", "numpy.save", {}, "a.npy");

  const std::string whole = npy("|i1", "2, 2", "\1\2\3\4");
  for (std::size_t size = 0; size < whole.size(); ++size)
    expect_refused(whole.substr(0, size), "", {}, "a.npy");
}

}  // namespace
}  // namespace tessera::test
