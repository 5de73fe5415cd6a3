#include "io/files/matrix_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "io/files/first_rank.hpp"
#include "io/files/own_tiles.hpp"
#include "io/files/progress.hpp"
#include "io/files/underflow.hpp"
#include "io/scalar_type.hpp"

namespace tessera::io {
namespace {

std::unique_ptr<std::istream> open_stream(const std::string& path) {
  const auto cannot_read = [&](std::string_view cause) {
    return Error(ErrorKind::invalid_input, fmt::format("cannot read {}: {}", path, cause));
  };
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) throw cannot_read(std::strerror(errno));
  std::error_code unknown;
  const auto status = std::filesystem::status(path, unknown);
  if (is_regular_file(status)) return file;
  if (!is_fifo(status)) throw cannot_read(is_directory(status) ? "it is a folder" : "it is not a file");
  // Readers go back to the start, which a pipe cannot.
  auto copy = std::make_unique<std::stringstream>();
  *copy << file->rdbuf();
  copy->clear();
  return copy;
}

// Sets a run of entries that follow each other by rows or by columns, from the one numbered `first`.
template <Scalar T>
void set_run(Matrix<T>& a, Order order, Index first, std::span<const T> values) {
  const Index length = order == Order::by_rows ? a.cols() : a.rows();
  while (!values.empty()) {
    const Index line = first / length;
    const Index offset = first % length;
    const Index along = std::min(length - offset, std::ssize(values));
    const Index lines = along == length ? std::ssize(values) / length : 1;
    if (order == Order::by_rows) {
      a.set({line, offset}, row_major(values.data(), lines, along));
    } else {
      a.set({offset, line}, column_major(values.data(), along, lines));
    }
    first += lines * along;
    values = values.subspan(static_cast<std::size_t>(lines * along));
  }
}

// A tile row. Scattered entries may visit every tile in each batch, and a visit costs as much as many
// entries.
template <Scalar T>
std::size_t batch_size(const Matrix<T>& a, Order order) {
  constexpr Index largest = Index{1} << 19;
  const Index tile_row = std::min(a.tile(), largest) * std::clamp<Index>(a.cols(), 1, largest);
  const Index tiles = (a.rows() / a.tile() + 1) * (a.cols() / a.tile() + 1);
  const Index per_visit = order == Order::scattered ? 256 : 0;
  return static_cast<std::size_t>(
      std::max(std::clamp<Index>(tile_row, 1024, largest), std::min(per_visit * tiles, 4 * largest)));
}

}  // namespace

MatrixFile::MatrixFile(Context context, std::string path, const TextHints& hints, Warn warn)
    : context_(std::move(context)), path_(std::move(path)), warn_(std::move(warn)) {
  on_first_rank(context_, [&] {
    stream_ = open_stream(path_);
    reader_ = open_reader(*stream_, path_, hints);
    header_ = reader_->header();
    pass_on_warnings();
  });
  broadcast(context_, header_);
}

void MatrixFile::pass_on_warnings() {
  for (const std::string& warning : reader_->take_warnings()) warn_(warning);
}

Index MatrixFile::vector_length() const {
  if (header_.rows <= 1 || header_.cols <= 1) return header_.rows * header_.cols;
  throw Error(ErrorKind::invalid_input, fmt::format("{}: expected one row or one column, and found {} x {}",
                                                    path_, header_.rows, header_.cols));
}

template <Scalar T>
bool MatrixFile::try_own_tiles(std::optional<Triangle> triangle, Matrix<T>& a) {
  std::optional<NpyEncoding> encoding = reader_ ? reader_->encoding() : std::nullopt;
  broadcast(context_, encoding);
  if (!encoding) return false;
  const std::optional<FirstFlaws> flaws = read_own_tiles(path_, header_.order, *encoding, triangle, a);
  // Whether an underflow matters depends on all other entries.
  if (!flaws || flaws->contains(Flaw::underflows)) return false;
  // The reader has the words for the rest.
  std::vector<Index> entries;
  for (const auto& [flaw, entry] : *flaws) entries.push_back(entry);
  std::ranges::sort(entries);
  on_first_rank(context_, [&] {
    for (const Index entry : entries) {
      reader_->go_to(entry);
      static_cast<void>(reader_->read(1, {scalar_type<T>.single, triangle}));
      pass_on_warnings();
    }
  });
  return true;
}

template <Scalar T>
Matrix<T> MatrixFile::distribute(std::optional<Triangle> triangle, bool judges_underflows) {
  if (header_.complex && !is_complex<T>) {
    throw Error(ErrorKind::invalid_input, fmt::format("{}: expected real numbers, not complex ones", path_));
  }
  Matrix<T> a(context_, header_.rows, header_.cols);
  if (try_own_tiles(triangle, a)) return a;
  std::optional<Underflows> underflows;
  const auto next_batch = [&](auto& batch, auto convert) {
    on_first_rank(context_, [&] {
      const auto& entries = reader_->read(batch_size(a, header_.order), {scalar_type<T>.single, triangle});
      pass_on_warnings();
      if (!underflows) underflows.emplace(path_, header_, scalar_type<T>.single);
      underflows->note(entries);
      underflow_ = underflows->first();
      if (const auto warning = entries.empty() && judges_underflows ? underflows->settle() : std::nullopt)
        warn_(*warning);
      batch.resize(entries.size());
      std::ranges::transform(entries, batch.begin(), convert);
      show_progress("read", reader_->fraction_read());
    });
    broadcast_sequence(context_, batch);
    return !batch.empty();
  };
  if (header_.order == Order::scattered) {
    const auto narrowed = [](const FileEntry& e) { return Entry<T>{e.row, e.col, narrow<T>(e.value)}; };
    for (std::vector<Entry<T>> entries; next_batch(entries, narrowed);) a.add(entries);
  } else {
    const auto value = [](const FileEntry& e) { return narrow<T>(e.value); };
    std::vector<T> values;
    for (Index first = 0; next_batch(values, value); first += std::ssize(values)) {
      set_run<T>(a, header_.order, first, values);
    }
  }
  broadcast(context_, underflow_);
  return a;
}

template Matrix<float> MatrixFile::distribute(std::optional<Triangle>, bool);
template Matrix<double> MatrixFile::distribute(std::optional<Triangle>, bool);
template Matrix<std::complex<float>> MatrixFile::distribute(std::optional<Triangle>, bool);
template Matrix<std::complex<double>> MatrixFile::distribute(std::optional<Triangle>, bool);

}  // namespace tessera::io
