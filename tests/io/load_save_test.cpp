// The library's own `load` and `save`, and what each rank reads and writes of a .npy file.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "io/files/provenance.hpp"
#include "tessera/files.hpp"
#include "tests/io/npy_bytes.hpp"
#include "tests/io/scratch.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class LoadAndSave : public testing::Test {};
TYPED_TEST_SUITE(LoadAndSave, Scalars);

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

// Linux counts what a process has read, as "rchar:", and written, as "wchar:".
Index bytes_so_far(const std::string& counter) {
  std::ifstream counters("/proc/self/io");
  Index bytes = 0;
  for (std::string name; counters >> name >> bytes && name != counter;) {
  }
  return bytes;
}

TYPED_TEST(LoadAndSave, KeepEveryDigitInEveryFormat) {
  using T = TypeParam;
  const Scratch scratch(context());
  on_every_grid([&](const Context& context) {
    for (const auto& [m, n] : {std::pair<Index, Index>{37, 50}, {5, 40}, {40, 2}}) {
      const Matrix<T> a = (1.0 / 3 * random<T>(m, n)).template on<T>(context, 7);
      for (const char* name : {"a.npy", "a.mtx", "a.CSV"}) {
        save(scratch.path(name), a);
        EXPECT_EQ(load<T>(context, scratch.path(name)).gather(), a.gather()) << name;
        const FileInfo info = file_info(context, scratch.path(name));
        EXPECT_EQ(std::tuple(info.rows, info.cols, info.is_complex), std::tuple(m, n, is_complex<T>));
      }
      EXPECT_TRUE(scratch.contents("a.npy").ends_with(bytes_of(a.gather())));
    }
  });
  EXPECT_EQ(scratch.file_count(), 3);
  // The command removes only what it has written itself.
  EXPECT_FALSE(io::is_untouched_output(scratch.path("a.npy")));
}

TYPED_TEST(LoadAndSave, TakeEitherOrderAndATriangle) {
  using T = TypeParam;
  const Scratch scratch(context());
  const Dense values = random<float>(37, 37);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    const Dense stored = triangle_of(values, triangle, not_a_number);
    const std::string by_columns =
        scratch.save("f", npy("<f4", "37, 37", bytes_of(stored.on<float>(context()).gather()), "True"));
    const std::string by_rows = scratch.save(
        "c", npy("<f8", "37, 37", bytes_of(with_op(Op::transpose, stored).on<double>(context()).gather())));
    for (const std::string& path : {by_columns, by_rows})
      EXPECT_EQ(Dense(load<T>(context(), path, {triangle})), triangle_of(values, triangle));
  }
}

TEST(OwnTiles, AreAllThatARankReadsAndWrites) {
  const Scratch scratch(context());
  const Index n = 384;
  const Matrix<double> a = random<double>(n, n).on<double>(context());
  const Index share = n * n * 8 / std::ssize(context().grid_ranks());
  const Index written = bytes_so_far("wchar:");
  save(scratch.path("a.npy"), a);
  EXPECT_LT(bytes_so_far("wchar:") - written, share + 50'000);
  const Index read = bytes_so_far("rchar:");
  context().reset_statistics();
  const Matrix<double> again = load<double>(context(), scratch.path("a.npy"));
  EXPECT_LT(bytes_so_far("rchar:") - read, share + 50'000);
  EXPECT_EQ(context().statistics().bytes_sent, 0);
  EXPECT_EQ(again.gather(), a.gather());
}

TEST(OwnTiles, ReportTheFirstFlawInTheFile) {
  const Scratch scratch(context());
  std::vector<double> values(40UL * 50, 1);
  values[30 * 50 + 2] = values[3 * 50 + 44] = not_a_number;
  const std::string broken = scratch.save("nan.npy", npy("<f8", "40, 50", bytes_of(values)));
  EXPECT_TRUE(fails_with([&] { return load<double>(context(), broken); }, ErrorKind::invalid_input, 4,
                         "row 4, column 45 is NaN"));

  std::vector<std::int32_t> integers(40UL * 50, 1);
  integers[20 + 40 * 33] = integers[1 + 40 * 49] = (1 << 24) + 1;
  const std::string rounded = scratch.save("i.npy", npy("<i4", "40, 50", bytes_of(integers), "True"));
  std::string warnings;
  const auto a =
      load<float>(context(), rounded, {.warn = [&](const std::string& warning) { warnings += warning; }});
  EXPECT_EQ(Dense(a)(20, 33), Dense::Value(1 << 24));
  EXPECT_EQ(warnings.find("row 21, column 34 was rounded") != std::string::npos, context().rank() == 0);
}

// Each rank has a working folder of its own, as it would a disk on a node of its own.
TEST(OwnTiles, AreNotTakenFromAnotherFileOfTheSameName) {
  const Scratch scratch(context());
  const auto before = std::filesystem::current_path();
  const std::string own = scratch.path(std::to_string(context().rank()));
  std::filesystem::create_directory(own);
  std::filesystem::current_path(own);
  std::ofstream("a.npy", std::ios::binary)
      << npy("<f8", "40, 50", bytes_of(std::vector<double>(40UL * 50, 1 + context().rank())));
  EXPECT_EQ(load<double>(context(), "a.npy").gather(), std::vector<double>(40UL * 50, 1));
  std::filesystem::current_path(before);
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(LoadedFiles, ThatCannotBeUsedNameTheCause) {
  const Scratch scratch(context());
  const Matrix<std::complex<double>> a =
      random<std::complex<double>>(3, 3).on<std::complex<double>>(context());
  EXPECT_TRUE(
      fails_with([&] { save(scratch.path("a.txt"), a); }, ErrorKind::invalid_argument, {}, "must end in"));
  EXPECT_TRUE(fails_with([&] { save(scratch.path("no/a.npy"), a); }, ErrorKind::output));
  EXPECT_TRUE(fails_with([&] { return load<double>(context(), scratch.path("a.npy")); },
                         ErrorKind::invalid_input, {}, "cannot read"));
  save(scratch.path("a.npy"), a);
  EXPECT_TRUE(fails_with([&] { return load<double>(context(), scratch.path("a.npy")); },
                         ErrorKind::invalid_input, {}, "complex"));
  if (context().ranks() > 1)
    EXPECT_TRUE(fails_with([&] { save(scratch.path(std::to_string(context().rank()) + ".npy"), a); },
                           ErrorKind::invalid_argument, {}, "disagree"));
  EXPECT_EQ(scratch.file_count(), 1);

  const std::string table = scratch.save("t.csv", "1.234;2\n3;4\n");
  EXPECT_EQ(load<double>(context(), table, {.decimal_mark = '.'}).gather(),
            (std::vector<double>{1.234, 3, 2, 4}));
}

}  // namespace
}  // namespace tessera::test
