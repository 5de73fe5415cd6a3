#include "io/files/own_tiles.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "io/files/descriptor.hpp"
#include "io/files/first_rank.hpp"
#include "io/files/progress.hpp"
#include "io/scalar_type.hpp"

namespace tessera::io {
namespace {

// A node's own disk may have another file of the same name. The device's number differs between hosts.
std::array<Index, 4> identity_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {static_cast<Index>(status.st_ino), status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

// Sees a file by rows as that of the transpose by columns.
template <Scalar T>
class TileReader {
 public:
  TileReader(std::string path, int file, const NpyEncoding& encoding, Index file_rows,
             std::optional<Triangle> triangle)
      : path_(std::move(path)),
        file_(file),
        encoding_(encoding),
        file_rows_(file_rows),
        triangle_(triangle) {}

  [[nodiscard]] FirstFlaws read(Position corner, HostArray<T> tile) const {
    constexpr Index buffer_entries = Index{1} << 15;
    const Index width = std::max<Index>(buffer_entries / tile.rows, 1);
    const Index column_bytes = tile.rows * encoding_.entry_bytes();
    std::vector<char> bytes(static_cast<std::size_t>(width * column_bytes));
    FirstFlaws flaws;
    for (Index first = 0; first < tile.cols; first += width) {
      const Index cols = std::min(width, tile.cols - first);
      const Index adjacent = tile.rows == file_rows_ ? cols : 1;
      for (Index j = 0; j < cols; j += adjacent)
        fetch(corner.row + (corner.col + first + j) * file_rows_, bytes.data() + j * column_bytes,
              adjacent * column_bytes);
      for (Index j = 0; j < cols; ++j)
        decode_column({corner.row, corner.col + first + j}, bytes.data() + j * column_bytes, tile, first + j,
                      flaws);
    }
    return flaws;
  }

 private:
  void fetch(Index entry, char* bytes, Index count) const {
    if (pread(file_, bytes, static_cast<std::size_t>(count),
              encoding_.offset + entry * encoding_.entry_bytes()) != count)
      throw Error(ErrorKind::invalid_input, fmt::format("{}: the file cannot be read", path_));
  }

  void decode_column(Position start, char* bytes, HostArray<T> tile, Index j, FirstFlaws& flaws) const {
    const Index diagonal = start.col - start.row;
    const Index begin = triangle_ == Triangle::lower ? std::max<Index>(diagonal, 0) : 0;
    const Index end = triangle_ == Triangle::upper ? std::min(diagonal + 1, tile.rows) : tile.rows;
    for (Index i = begin; i < end; ++i) {
      if (is_native_) {
        std::memcpy(&tile(i, j), bytes + i * Index{sizeof(T)}, sizeof(T));
        if (std::isfinite(std::real(tile(i, j))) && std::isfinite(std::imag(tile(i, j)))) continue;
      }
      const Number number = encoding_.decode(bytes + i * encoding_.entry_bytes());
      const Flaw flaw = flaw_of(number, scalar_type<T>.single);
      if (flaw != Flaw::none) flaws.try_emplace(flaw, start.row + i + start.col * file_rows_);
      if (flaw != Flaw::unusable) tile(i, j) = narrow<T>(number.value);
    }
  }

  std::string path_;
  int file_;
  NpyEncoding encoding_;
  Index file_rows_;
  std::optional<Triangle> triangle_;
  bool is_native_ = encoding_.native_code() == fmt::format("{}{}", is_complex<T> ? 'c' : 'f', sizeof(T));
};

}  // namespace

template <Scalar T>
std::optional<FirstFlaws> read_own_tiles(std::string path, Order order, const NpyEncoding& encoding,
                                         std::optional<Triangle> triangle, Matrix<T>& a) {
  const Context& context = a.context();
  broadcast_sequence(context, path);
  const auto identity = identity_of(path);
  auto of_first = identity;
  broadcast(context, of_first);
  const bool is_same = identity == of_first && identity != decltype(identity){};
  const FileDescriptor file(is_same ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1);
  if (!holds_on_grid(context, file.is_open())) return std::nullopt;

  const bool by_rows = order == Order::by_rows;
  if (by_rows && triangle) triangle = triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
  const TileReader<T> reader(path, file.number(), encoding, by_rows ? a.cols() : a.rows(), triangle);
  constexpr Index nowhere = std::numeric_limits<Index>::max();
  FirstFlaws flaws{{Flaw::rounded, nowhere}, {Flaw::underflows, nowhere}, {Flaw::unusable, nowhere}};
  std::mutex mutex;
  const auto read_tile = [&, cols = a.cols()](Position corner, HostArray<T> tile) {
    const FirstFlaws found = by_rows
                                 ? reader.read({corner.col, corner.row},
                                               row_major(tile.data, tile.cols, tile.rows, tile.col_stride))
                                 : reader.read(corner, tile);
    const std::scoped_lock lock(mutex);
    for (const auto& [flaw, entry] : found) flaws[flaw] = std::min(flaws[flaw], entry);
    show_progress("read", static_cast<double>(corner.col) / static_cast<double>(cols));
  };
  a.fill_tiles(read_tile, Threads::workers);
  for (auto& [flaw, entry] : flaws) entry = context.least_over_ranks(entry);
  std::erase_if(flaws, [](const auto& each) { return each.second == nowhere; });
  return flaws;
}

template decltype(read_own_tiles<float>) read_own_tiles<float>;
template decltype(read_own_tiles<double>) read_own_tiles<double>;
template decltype(read_own_tiles<std::complex<float>>) read_own_tiles<std::complex<float>>;
template decltype(read_own_tiles<std::complex<double>>) read_own_tiles<std::complex<double>>;

}  // namespace tessera::io
