#pragma once

#include <functional>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/files/reader.hpp"
#include "tessera/matrix.hpp"

namespace tessera::io {

/// Each rank reads its own tiles of a .npy file. Rank 0 reads any other, and distributes it a batch at a
/// time. Calls are collective, and a failure is the same Error on every rank.
class MatrixFile {
 public:
  using Warn = std::function<void(std::string)>;

  /// Reads the header. Only rank 0 gets warnings, now and while the entries are read.
  MatrixFile(
      Context context, std::string path, const TextHints& hints = {}, Warn warn = [](const std::string&) {});

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Header& header() const { return header_; }

  /// A file is read once, by one of these. T is complex if the file is. Naming a triangle leaves zeros in
  /// the other.
  template <Scalar T>
  [[nodiscard]] Matrix<T> read(std::optional<Triangle> triangle = std::nullopt) {
    return distribute<T>(triangle, true);
  }

  /// A row or a column, on every rank. Whether its entries may underflow depends on the matrix that they
  /// define, so the caller must look at `underflow`.
  template <Scalar T>
  [[nodiscard]] std::vector<T> read_vector() {
    static_cast<void>(vector_length());
    return distribute<T>(std::nullopt, false).gather();
  }

  /// The first entry that was too small for the precision.
  [[nodiscard]] std::optional<Position> underflow() const { return underflow_; }

  /// Throws unless the file holds a row or a column.
  [[nodiscard]] Index vector_length() const;

 private:
  template <Scalar T>
  [[nodiscard]] Matrix<T> distribute(std::optional<Triangle> triangle, bool judges_underflows);
  template <Scalar T>
  [[nodiscard]] bool try_own_tiles(std::optional<Triangle> triangle, Matrix<T>& a);
  void pass_on_warnings();

  Context context_;
  std::string path_;
  Warn warn_;
  Header header_;
  std::optional<Position> underflow_;
  std::unique_ptr<std::istream> stream_;
  std::unique_ptr<Reader> reader_;
};

}  // namespace tessera::io
