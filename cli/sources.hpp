// The places that a matrix comes from. Each gives its shape at once, and its entries once, in the precision
// that the command then chooses. Structured ones also give their O(n) form.
#pragma once

#include <optional>
#include <string>

#include "io/builtin/test_matrix.hpp"
#include "io/files/matrix_file.hpp"

namespace tessera::cli {

struct Shape {
  Index rows = 0;
  Index cols = 0;
  bool complex = false;
  bool structured = false;
};

struct FileSource {
  io::MatrixFile file;

  [[nodiscard]] Shape shape() const {
    return {file.header().rows, file.header().cols, file.header().complex};
  }

  template <Scalar T>
  [[nodiscard]] Matrix<T> dense(const Context&, std::optional<Triangle> triangle) {
    return file.read<T>(triangle);
  }
};

struct BuiltInSource {
  io::TestMatrix matrix;

  [[nodiscard]] Shape shape() const { return {matrix.order(), matrix.order(), false, matrix.is_toeplitz()}; }

  template <Scalar T>
  [[nodiscard]] Matrix<T> dense(const Context& context, std::optional<Triangle>) {
    return matrix.dense<T>(context);
  }
};

/// Hermitian without a row.
struct ToeplitzSource {
  io::MatrixFile column;
  std::optional<io::MatrixFile> row;

  [[nodiscard]] Shape shape() const {
    const io::MatrixFile& across = row ? *row : column;
    return {column.vector_length(), across.vector_length(),
            column.header().complex || across.header().complex, true};
  }

  template <Scalar T>
  [[nodiscard]] io::ToeplitzEntries<T> entries() {
    io::ToeplitzEntries<T> t{column.read_vector<T>(), {}};
    t.row = row ? row->read_vector<T>() : t.column;
    if constexpr (is_complex<T>) {
      for (T& entry : t.row) entry = row ? entry : std::conj(entry);
    }
    if (t.column.empty() || t.row.empty() || t.column.front() == t.row.front()) return t;
    throw Error(
        ErrorKind::invalid_input,
        row ? column.path() + " and " + row->path() + " both start with the diagonal, but differ there"
            : column.path() + " must start with a real number, unless a row is given too",
        1);
  }

  template <Scalar T>
  [[nodiscard]] Matrix<T> dense(const Context& context, std::optional<Triangle>) {
    return io::matrix_of<T>(context, shape().rows, shape().cols, io::toeplitz_blocks<T>(entries<T>()));
  }
};

}  // namespace tessera::cli
