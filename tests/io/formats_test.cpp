#include "tests/io/gzipped.hpp"
#include "tests/io/reading.hpp"

namespace tessera::test {
namespace {

using namespace std::string_literals;

TEST(Gzip, ServesEveryFormat) {
  const Rows row{{3, 7}};
  expect_plain(gzipped("3,7\n"), row);
  expect_plain(gzipped("%%MatrixMarket matrix array real general\n1 2\n3\n7\n"), row);
  expect_plain(gzipped("\x93NUMPY\1\0\x34\0{'descr':'|i1','fortran_order':False,'shape':(1,2)}\n\3\7"s), row);
  expect_plain(gzipped("3,") + gzipped("") + gzipped("7\n"), row);
  expect_refused(gzipped("2 2 2\n1 1 1\n2 2 1\n"), "must start with a banner", {}, "a.mtx.gz");
}

TEST(Gzip, ReadsMoreThanItsBuffers) {
  std::string text;
  Rows column;
  for (Index k = 1; k < 40000; ++k) {
    const Index value = k * k * 7919 % 1000003;
    text += std::to_string(value) + '\n';
    column.push_back({static_cast<double>(value)});
  }
  ASSERT_GT(gzipped(text).size(), 1U << 16U);
  EXPECT_TRUE(read_contents(gzipped(text)).rows == column);
}

TEST(Gzip, NoticesDamage) {
  const std::string whole = gzipped("1 2\n3 4\n");
  for (std::size_t size = 2; size < whole.size(); ++size) expect_refused(whole.substr(0, size), "cut short");
  std::string wrong_sum = whole;
  wrong_sum[whole.size() - 5] ^= 1;
  expect_refused(wrong_sum, "damaged");
  expect_refused(whole + "5 6\n", "damaged");
}

std::string octave(const std::string& type, const std::string& body) {
  return "# Created by Octave 10.3.0\n# name: A\n# type: " + type + '\n' + body + "\n\n";
}

TEST(Octave, AFullMatrixIsRead) {
  expect_plain(octave("matrix", "# rows: 3\n# columns: 2\n 0 1\n 5 6\n 7 8\n"), {{0, 1}, {5, 6}, {7, 8}});
  expect_plain(octave("float complex matrix", "# rows: 1\n# columns: 2\n (1,2) (3,0)\n"), {{{1, 2}, 3}});
  expect_plain(octave("scalar", "2.5\n"), {{2.5}});
  expect_plain("# name: K\n# type: stiffness\n1 2\n3 4\n", {{1, 2}, {3, 4}});
  expect_refused(octave("matrix", "# rows: 3\n# columns: 2\n 1 2\n 3 4\n"), "promises 3 rows");
}

TEST(Octave, OtherLayoutsAreRefused) {
  const std::string one = octave("matrix", "# rows: 1\n# columns: 2\n 1 2\n");
  for (const std::string& contents : {
           octave("sparse matrix", "# nnz: 3\n# rows: 3\n# columns: 3\n1 1 2\n2 2 3\n3 3 5\n"),
           octave("diagonal matrix", "# rows: 2\n# columns: 2\n2\n3\n"),
           octave("permutation matrix", "# size: 2\n# orient: c\n2\n1\n"),
           octave("double_range", "# base, limit, increment\n1 5 1\n"),
           octave("int32 matrix", "# ndims: 2\n 1 2\n 3\n 4\n"),
           octave("matrix", "# ndims: 3\n 1 1 2\n 3\n 4\n"),
           octave("scalar struct", "# ndims: 2\n 1 1\n"),
           one + one,
       }) {
    expect_refused(contents, "Octave's text format");
    expect_refused(gzipped(contents), "save -ascii");
  }
}

TEST(Formats, ThoseNotReadAreNamedWithAWayOn) {
  const std::string zip = "PK\3\4"s + std::string(26, '\0');
  for (const auto& [contents, name, way_on] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"MATLAB 5.0 MAT-file Platform: posix\0\1IM"s, "MATLAB .mat", "writematrix"},
           {"MATLAB 7.3 MAT-file, HDF5 schema 1.00 .\0\x89HDF\r\n"s, "MATLAB .mat", "writematrix"},
           {"Octave-1-L\0"s, "Octave's binary", "save -ascii"},
           {"\x89HDF\r\n\x1a\n\0"s, "HDF5", "h5py"},
           {zip + "arr_0.npy\x93NUMPY", ".npz", "unzip"},
           {zip + "[Content_Types].xml", ".xlsx", "CSV"},
           {zip + "docProps/app.xml", ".xlsx", "CSV"},
           {zip + "a.mtx%%MatrixMarket", "zip archive", "unzip"},
           {gzipped(std::string(257, '\0') + "ustar\0%%MatrixMarket"s), "tar archive", "tar xf"},
           {gzipped("X\n\0\0\0\3"s), ".rds", "write.csv"},
           {"BZh91AY&SY", "bzip2", "bunzip2"},
           {"\xff\xfe\x31\0"s, "UTF-16", "UTF-8"},
       }) {
    expect_refused(contents, name);
    expect_refused(contents, way_on);
  }
  expect_warning("MATLAB results\n1 2\n3 4\n", {{1, 2}, {3, 4}}, "skipped line 1");
}

}  // namespace
}  // namespace tessera::test
