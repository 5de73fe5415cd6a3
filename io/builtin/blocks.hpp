// Matrices given by a formula, so that any rank or thread can compute any block.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "io/scalar_type.hpp"
#include "tessera/matrix.hpp"

namespace tessera::io {

/// Writes the block that starts at `corner`. It may run on many threads at once.
template <Scalar T>
using Blocks = std::function<void(Position corner, HostArray<T> values)>;

template <Scalar T, std::invocable<Index, Index> F>
Blocks<T> blocks_of(F entry) {
  return [entry = std::move(entry)](Position corner, HostArray<T> values) {
    for (Index j = 0; j < values.cols; ++j) {
      for (Index i = 0; i < values.rows; ++i) values(i, j) = narrow<T>(entry(corner.row + i, corner.col + j));
    }
  };
}

/// Both parts are uniform in [−1, 1): SplitMix64's output at a place that (i, j) and the seed choose.
inline std::complex<double> random_entry(Index i, Index j, std::uint64_t seed) {
  const auto uniform = [](std::uint64_t place) {
    std::uint64_t bits = place * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31))) * 0x1p-63;
  };
  const std::uint64_t place = (static_cast<std::uint64_t>(j) << 34) + (static_cast<std::uint64_t>(i) << 1) +
                              ((seed + 1) * 0xd1342543de82ef95);
  return {uniform(place), uniform(place + 1)};
}

template <Scalar T>
Blocks<T> random_blocks(std::uint64_t seed) {
  return blocks_of<T>([seed](Index i, Index j) { return random_entry(i, j, seed); });
}

/// A Toeplitz matrix by its first column and its first row, which start with the same entry.
template <Scalar T>
struct ToeplitzEntries {
  T operator()(Index i, Index j) const { return i >= j ? column.begin()[i - j] : row.begin()[j - i]; }

  std::vector<T> column;
  std::vector<T> row;
};

template <Scalar T>
ToeplitzEntries<T> rounded(const ToeplitzEntries<double>& entries) {
  ToeplitzEntries<T> result;
  for (const double entry : entries.column) result.column.push_back(narrow<T>(entry));
  for (const double entry : entries.row) result.row.push_back(narrow<T>(entry));
  return result;
}

template <Scalar T, Scalar Stored>
Blocks<T> toeplitz_blocks(ToeplitzEntries<Stored> entries) {
  return blocks_of<T>([t = std::move(entries)](Index i, Index j) { return std::complex<double>(t(i, j)); });
}

template <Scalar T>
Matrix<T> matrix_of(const Context& context, Index rows, Index cols, const Blocks<T>& blocks) {
  Matrix<T> matrix(context, rows, cols);
  matrix.fill_tiles(blocks, Threads::workers);
  return matrix;
}

}  // namespace tessera::io
