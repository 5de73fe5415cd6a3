// The places that a matrix comes from. Each gives its shape at once, and its entries once, in the precision
// that the command then chooses. Structured ones also give their O(n) form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/builtin/test_matrix.hpp"
#include "io/files/matrix_file.hpp"
#include "tessera/structured.hpp"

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

  template <Scalar T>
  [[nodiscard]] Structured<T> structured(const Context& context) {
    return matrix.structured<T>(context);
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

  template <Scalar T>
  [[nodiscard]] Structured<T> structured(const Context& context) {
    const io::ToeplitzEntries<T> t = entries<T>();
    return toeplitz<T>(context, t.column, t.row);
  }
};

/// A square structured matrix that two files define.
struct PairSource {
  enum class Kind : std::uint8_t { hankel, sylvester, block_toeplitz, generators };

  Kind kind;
  io::MatrixFile first;
  io::MatrixFile second;

  [[nodiscard]] Shape shape() const {
    Index n = first.header().rows;
    if (kind == Kind::hankel || kind == Kind::sylvester) {
      const Index both = first.vector_length() + second.vector_length();
      n = kind == Kind::hankel ? first.vector_length() : std::max<Index>(both - 2, 0);
    }
    return {n, n, first.header().complex || second.header().complex, true};
  }

  template <Scalar T>
  [[nodiscard]] Matrix<T> dense(const Context& context, std::optional<Triangle>) {
    return structured<T>(context).dense();
  }

  template <Scalar T>
  [[nodiscard]] Structured<T> structured(const Context& context) {
    const std::vector<T> x = first.read<T>().gather();
    const std::vector<T> y = second.read<T>().gather();
    const auto x_array = column_major(x.data(), first.header().rows, first.header().cols);
    const auto y_array = column_major(y.data(), second.header().rows, second.header().cols);
    try {
      if (kind == Kind::hankel) return hankel<T>(context, x, y);
      if (kind == Kind::sylvester) return sylvester<T>(context, x, y);
      if (kind == Kind::block_toeplitz) return block_toeplitz<T>(context, x_array, y_array);
      return from_generators<T>(context, x_array, y_array);
    } catch (const Error& error) {
      throw Error(error.kind(), first.path() + " and " + second.path() + ": " + error.what(), error.index());
    }
  }
};

}  // namespace tessera::cli
