// The places that a matrix comes from. Each gives its shape at once, and its entries once, in the precision
// that the command then chooses. Structured ones also give their O(n) form.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/builtin/test_matrix.hpp"
#include "io/files/matrix_file.hpp"
#include "io/files/underflow.hpp"
#include "io/scalar_type.hpp"
#include "tessera/structured.hpp"

namespace tessera::cli {

struct Shape {
  Index rows = 0;
  Index cols = 0;
  bool complex = false;
  bool structured = false;
};

template <Scalar T>
void refuse_underflow(const io::MatrixFile& file) {
  if (const auto place = file.underflow())
    throw io::underflow_error(file.path(), *place, io::scalar_type<T>.single);
}

/// For a Toeplitz or Hankel matrix, whose entries run from a corner to the middle in `before`, and on in
/// `after`.
template <Scalar T>
void require_negligible_underflows(const io::MatrixFile& first, const io::MatrixFile& second,
                                   const std::vector<T>& before, const std::vector<T>& after) {
  if ((!first.underflow() && !second.underflow()) || before.empty() || after.empty()) return;
  std::vector<double> sizes;
  sizes.reserve(before.size() + after.size());
  for (const T entry : before) sizes.push_back(std::abs(entry));
  sizes.pop_back();
  for (const T entry : after) sizes.push_back(std::abs(entry));
  if (io::underflows_are_negligible(sizes, before.size() - 1, io::scalar_type<T>.single)) return;
  refuse_underflow<T>(first);
  refuse_underflow<T>(second);
}

/// However the variable is scaled, one of a polynomial's end coefficients outweighs a tiny one between them.
template <Scalar T>
std::vector<T> read_polynomial(io::MatrixFile& file) {
  std::vector<T> f = file.read_vector<T>();
  if (!f.empty() &&
      std::min(std::abs(f.front()), std::abs(f.back())) < io::smallest_normal(io::scalar_type<T>.single))
    refuse_underflow<T>(file);
  return f;
}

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
    require_negligible_underflows<T>(column, row ? *row : column, {t.row.rbegin(), t.row.rend()}, t.column);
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

/// A Hankel matrix from its 2n − 1 antidiagonals, or a Hermitian block Toeplitz matrix from its first block
/// column.
struct SequenceSource {
  bool is_hankel;
  io::MatrixFile file;

  [[nodiscard]] Shape shape() const {
    const Index length = is_hankel ? file.vector_length() : file.header().rows;
    if (is_hankel && length % 2 == 0) {
      throw Error(
          ErrorKind::invalid_input,
          fmt::format("{} has {} entries, but a Hankel matrix of order n has 2n - 1", file.path(), length));
    }
    const Index n = is_hankel ? (length + 1) / 2 : length;
    return {n, n, file.header().complex, true};
  }

  template <Scalar T>
  [[nodiscard]] Matrix<T> dense(const Context& context, std::optional<Triangle>) {
    return structured<T>(context).dense();
  }

  template <Scalar T>
  [[nodiscard]] Structured<T> structured(const Context& context) {
    const Index n = shape().rows;
    const std::vector<T> values = is_hankel ? file.read_vector<T>() : file.read<T>().gather();
    if (is_hankel) {
      const std::vector<T> column(values.begin(), values.begin() + n);
      const std::vector<T> last_row(values.end() - n, values.end());
      require_negligible_underflows(file, file, column, last_row);
      return hankel<T>(context, column, last_row);
    }
    try {
      return block_toeplitz<T>(context, column_major(values.data(), n, file.header().cols));
    } catch (const Error& error) {
      throw Error(error.kind(), file.path() + ": " + error.what(), error.index());
    }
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
    const auto read = [&](io::MatrixFile& file) {
      if (kind == Kind::sylvester) return read_polynomial<T>(file);
      return kind == Kind::hankel ? file.read_vector<T>() : file.read<T>().gather();
    };
    const std::vector<T> x = read(first);
    const std::vector<T> y = read(second);
    if (kind == Kind::hankel) require_negligible_underflows(first, second, x, y);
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
