#include "io/files/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <string>
#include <vector>

#include "io/files/progress.hpp"
#include "io/files/reader.hpp"

namespace tessera::io {
namespace {

template <class V>
constexpr bool has_two_parts = !std::is_arithmetic_v<V>;

// The word for V's kind of number.
template <class V>
std::string_view by_kind(std::string_view integer, std::string_view real, std::string_view complex) {
  if (has_two_parts<V>) return complex;
  return std::is_integral_v<V> ? integer : real;
}

template <class V>
std::string npy_header(const std::string& shape) {
  constexpr std::size_t alignment = 64;
  const std::string start = std::string(npy_magic) + '\1' + '\0';
  std::string dictionary = fmt::format("{{'descr': '{}{}{}', 'fortran_order': True, 'shape': ({}), }}",
                                       std::endian::native == std::endian::little ? '<' : '>',
                                       by_kind<V>("i", "f", "c"), sizeof(V), shape);
  dictionary.append(alignment - 1 - (start.size() + 2 + dictionary.size()) % alignment, ' ').push_back('\n');
  return start + static_cast<char>(dictionary.size() % 256) + static_cast<char>(dictionary.size() / 256) +
         dictionary;
}

template <class V>
std::string file_header(Format format, Index rows, Index cols, bool one_dimensional) {
  if (format == Format::csv) return "";
  if (format == Format::npy) {
    return npy_header<V>(one_dimensional ? fmt::format("{},", rows) : fmt::format("{}, {}", rows, cols));
  }
  return fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                     by_kind<V>("integer", "real", "complex"), rows, cols);
}

// The values are in the file's order. `line_length` of them make a line of text.
template <class V>
void write_values(OutputFile& file, Format format, std::span<const V> values, Index line_length) {
  if (format == Format::npy) {
    file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    return;
  }
  std::string text;
  const auto end = std::back_inserter(text);
  for (Index count = 0; const V value : values) {
    if constexpr (has_two_parts<V>) {
      fmt::format_to(end, fmt::runtime(format == Format::csv ? "{}{:+}j" : "{} {}"), value.real(),
                     value.imag());
    } else {
      fmt::format_to(end, "{}", value);
    }
    text += ++count % line_length == 0 ? '\n' : ',';
  }
  file.write(text);
}

template <Scalar T>
bool try_writing_own_tiles(OutputFile& file, const Matrix<T>& a) {
  constexpr Index entry_bytes = sizeof(T);
  const Index rows = a.rows();
  const Index cols = a.cols();
  return file.write_together(rows * cols * entry_bytes, [&](const OutputFile::WriteAt& write_at) {
    a.visit_tiles([&](Position corner, HostArray<const T> tile) {
      const Index adjacent = tile.col_stride == rows ? tile.cols : 1;
      for (Index j = 0; j < tile.cols; j += adjacent) {
        write_at((corner.row + (corner.col + j) * rows) * entry_bytes,
                 {reinterpret_cast<const char*>(&tile(0, j)),
                  static_cast<std::size_t>(adjacent * tile.rows * entry_bytes)});
      }
      show_progress("write", static_cast<double>(corner.col) / static_cast<double>(cols));
    });
  });
}

}  // namespace

template <Scalar T>
void write_matrix(OutputFile& file, Format format, const Matrix<T>& a) {
  constexpr Index batch_entries = Index{1} << 20;
  file.write(file_header<T>(format, a.rows(), a.cols(), false));
  if (format == Format::npy && try_writing_own_tiles(file, a)) return;
  const bool by_rows = format == Format::csv;
  const Index lines = by_rows ? a.rows() : a.cols();
  const Index length = by_rows ? a.cols() : a.rows();
  if (length == 0) return;
  const Index step = std::clamp<Index>(batch_entries / length, 1, a.tile());
  std::vector<T> values;
  for (Index first = 0; first < lines; first += step) {
    const Index count = std::min(step, lines - first);
    values.resize(static_cast<std::size_t>(count * length));
    if (by_rows) {
      a.get({first, 0}, row_major(values.data(), count, length));
    } else {
      a.get({0, first}, column_major(values.data(), length, count));
    }
    if (a.context().rank() != 0) values.clear();
    write_values<T>(file, format, values, by_rows ? length : 1);
    show_progress("write", static_cast<double>(first + count) / static_cast<double>(lines));
  }
}

template <class V>
void write_vector(OutputFile& file, Format format, std::span<const V> values) {
  file.write(file_header<V>(format, std::ssize(values), 1, true));
  write_values(file, format, values, 1);
}

template void write_matrix(OutputFile&, Format, const Matrix<float>&);
template void write_matrix(OutputFile&, Format, const Matrix<double>&);
template void write_matrix(OutputFile&, Format, const Matrix<std::complex<float>>&);
template void write_matrix(OutputFile&, Format, const Matrix<std::complex<double>>&);
template void write_vector(OutputFile&, Format, std::span<const Index>);
template void write_vector(OutputFile&, Format, std::span<const float>);
template void write_vector(OutputFile&, Format, std::span<const double>);
template void write_vector(OutputFile&, Format, std::span<const std::complex<float>>);
template void write_vector(OutputFile&, Format, std::span<const std::complex<double>>);

}  // namespace tessera::io
