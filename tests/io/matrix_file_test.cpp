#include "io/files/matrix_file.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <functional>

#include "io/builtin/blocks.hpp"
#include "io/files/writer.hpp"
#include "tests/io/manifest.hpp"
#include "tests/io/scratch.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

class Files : public ::testing::Test {
 protected:
  template <Scalar T>
  void save(const std::string& name, io::Format format, const Matrix<T>& a) {
    io::OutputFile file(context, scratch.path(name));
    io::write_matrix(file, format, a);
    file.commit();
  }

  // Large enough for several batches, none of which ends with a row or a column.
  template <Scalar T>
  void expect_round_trips() {
    const Matrix<T> a = io::matrix_of<T>(context, 53, 47, io::random_blocks<T>(3));
    for (const io::Format format : {io::Format::npy, io::Format::mtx, io::Format::csv}) {
      save("a", format, a);
      const Matrix<T> back = io::MatrixFile(context, scratch.path("a")).read<T>();
      EXPECT_EQ(back.rows(), a.rows());
      EXPECT_TRUE(back.gather() == a.gather()) << io::scalar_type<T>.name() << static_cast<int>(format);
    }
  }

  [[nodiscard]] std::function<void()> reading(const std::string& path) const {
    return [this, path] { static_cast<void>(io::MatrixFile(context, path).read<double>()); };
  }

  Context context = test::context();
  Scratch scratch{context};
};

// Python's notation, as in [[1.0, 0j], [(2-1j), 3]], by rows.
std::vector<std::complex<double>> python_numbers(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '[' || c == ']' || c == '(' || c == ')' || c == ','; }, ' ');
  std::vector<std::complex<double>> values;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    std::size_t used = 0;
    const double first = std::stod(word, &used);
    if (used + 1 == word.size()) {
      values.emplace_back(0, first);
    } else {
      values.emplace_back(first, used == word.size() ? 0 : std::stod(word.substr(used)));
    }
  }
  return values;
}

TEST_F(Files, FormatSamplesMatchTheirManifest) {
  const auto samples = manifest("format");
  if (samples.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  for (const ManifestRow& sample : samples) {
    const std::string& expected = sample.at("expected_dense_rows");
    const auto a = io::MatrixFile(context, sample.at("path")).read<std::complex<double>>();
    std::vector<std::complex<double>> values(static_cast<std::size_t>(a.rows() * a.cols()));
    a.get({}, row_major(values.data(), a.rows(), a.cols()));
    EXPECT_EQ(a.rows(), std::ranges::count(expected, '[') - 1) << sample.at("file");
    EXPECT_EQ(values, python_numbers(expected)) << sample.at("file");
  }
}

TEST_F(Files, RoundTripsKeepEveryBit) {
  expect_round_trips<float>();
  expect_round_trips<double>();
  expect_round_trips<std::complex<float>>();
  expect_round_trips<std::complex<double>>();
}

TEST_F(Files, WritesWhatOtherProgramsExpect) {
  Matrix<std::complex<double>> a(context, 1, 2);
  a.fill([](Index, Index j) { return std::complex(0.1, j == 0 ? 2.0 : -1e-300); });
  save("a.csv", io::Format::csv, a);
  save("a.mtx", io::Format::mtx, a);
  save("a.npy", io::Format::npy, a);
  EXPECT_EQ(scratch.contents("a.csv"), "0.1+2j,0.1-1e-300j\n");
  EXPECT_EQ(scratch.contents("a.mtx"),
            "%%MatrixMarket matrix array complex general\n1 2\n0.1 2\n0.1 -1e-300\n");
  std::string header("\x93NUMPY\1\0\x76\0{'descr': '<c16', 'fortran_order': True, 'shape': (1, 2), }", 69);
  header.resize(127, ' ');
  EXPECT_EQ(scratch.contents("a.npy").substr(0, 128), header + '\n');
}

TEST_F(Files, ALateErrorReachesEveryRank) {
  std::string contents;
  for (int row = 0; row < 2000; ++row) contents += "1,2\n";
  EXPECT_TRUE(fails_with(reading(scratch.save("late.csv", contents + "3,inf\n")), ErrorKind::invalid_input,
                         2001, "late.csv, line 2001: the entry in row 2001, column 2 is infinite"));
}

TEST_F(Files, RefusesWhatCannotBeRead) {
  EXPECT_TRUE(fails_with(reading(scratch.path("missing")), ErrorKind::invalid_input, {}, "No such file"));
  EXPECT_TRUE(fails_with(reading(scratch.path("")), ErrorKind::invalid_input, {}, "folder"));
  EXPECT_TRUE(fails_with(reading(scratch.save("z", "1+2j\n")), ErrorKind::invalid_input, {}, "complex"));
  for (const std::string sizes : {"5000000 5000000", "9000000000000000000 9000000000000000000"}) {
    const std::string huge = "%%MatrixMarket matrix coordinate real general\n" + sizes + " 1\n1 1 1\n";
    EXPECT_TRUE(fails_with(reading(scratch.save("huge", huge)), ErrorKind::out_of_memory)) << sizes;
  }
}

TEST_F(Files, AFailedWriteReachesEveryRankAndLeavesNoFile) {
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{1000, usual.rlim_max};
  const Matrix<double> a(context, 50, 50);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const auto failed = fails_with([&] { save("a.npy", io::Format::npy, a); }, ErrorKind::output, {}, "a.npy");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(failed);
  EXPECT_EQ(scratch.file_count(), 0);
}

TEST_F(Files, AnUnfinishedFileLeavesNoTrace) {
  const std::string path = scratch.save("kept", "old");
  io::OutputFile(context, path).write("new");
  EXPECT_EQ(scratch.contents("kept"), "old");
  EXPECT_EQ(scratch.file_count(), 1);
  EXPECT_TRUE(
      fails_with([&] { io::OutputFile(context, scratch.path("no/folder")).commit(); }, ErrorKind::output));
}

}  // namespace
}  // namespace tessera::test
