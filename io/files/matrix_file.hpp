#pragma once

#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/files/reader.hpp"
#include "tessera/matrix.hpp"

namespace tessera::io {

/// A file that rank 0 reads and deals out, a batch at a time. Calls are collective, and a failure is the
/// same Error on every rank.
class MatrixFile {
 public:
  /// Reads the header.
  MatrixFile(Context context, std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Header& header() const { return header_; }
  /// Only rank 0 has them.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// A file is read once, by one of these. T is complex if the file is. Naming a triangle leaves zeros in
  /// the other.
  template <Scalar T>
  [[nodiscard]] Matrix<T> read(std::optional<Triangle> triangle = std::nullopt);

  /// A row or a column, on every rank.
  template <Scalar T>
  [[nodiscard]] std::vector<T> read_vector() {
    static_cast<void>(vector_length());
    return read<T>().gather();
  }

  /// Throws unless the file holds a row or a column.
  [[nodiscard]] Index vector_length() const;

 private:
  Context context_;
  std::string path_;
  Header header_;
  std::unique_ptr<std::istream> stream_;
  std::unique_ptr<Reader> reader_;
};

}  // namespace tessera::io
