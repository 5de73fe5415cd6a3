// ScaLAPACK's A(ia : ia + m − 1, ja : ja + n − 1), and the vectors that are tied to its rows or columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <stdexcept>

#include "interfaces/scalapack/process_grid.hpp"
#include "tessera/arithmetic.hpp"
#include "tessera/error.hpp"
#include "tessera/layout.hpp"

namespace tessera::scalapack {

// ScaLAPACK's nine integers.
struct Descriptor {
  int type;
  int context;
  int rows;
  int cols;
  int block_rows;
  int block_cols;
  int source_row;
  int source_col;
  int leading_dimension;
};

// An argument, and where it stands in the routine's list, counted from 1.
struct Numbered {
  int value;
  int position;
};

// The rows, or the columns, of a distributed matrix as one process sees them. All count from 0.
struct Axis {
  Index block;
  Index places;
  Index source;
  Index place;

  [[nodiscard]] Index owner(Index line) const { return (source + line / block) % places; }

  // How many of the first `lines` the process holds: ScaLAPACK's numroc.
  [[nodiscard]] Index share(Index lines) const {
    const Index turn = (place - source + places) % places;
    const Index round = block * places;
    return lines / round * block + std::clamp<Index>(lines % round - turn * block, 0, block);
  }

  // The same axis from the block that holds `line` on.
  [[nodiscard]] Axis from(Index line) const { return {block, places, owner(line), place}; }

  // Calls visit(k, its place in the local array) for each line first + k that the process holds.
  template <class Visit>
  void for_each_held(Index first, Index count, const Visit& visit) const {
    for (Index k = 0; k < count; ++k) {
      if (owner(first + k) == place) visit(static_cast<std::size_t>(k), share(first + k));
    }
  }
};

struct Submatrix {
  Numbered rows;
  Numbered cols;
  int first_row;  // counted from 1
  int first_col;
  Descriptor descriptor;
  int position;  // of the descriptor

  [[nodiscard]] ProcessGrid grid() const { return ProcessGrid(descriptor.context); }
  [[nodiscard]] double entries() const { return static_cast<double>(rows.value) * cols.value; }
  [[nodiscard]] Position offset() const { return {first_row - 1, first_col - 1}; }

  [[nodiscard]] Axis down() const {
    return {descriptor.block_rows, grid().shape.rows, descriptor.source_row, grid().row};
  }
  [[nodiscard]] Axis across() const {
    return {descriptor.block_cols, grid().shape.cols, descriptor.source_col, grid().col};
  }

  [[nodiscard]] Layout layout(std::optional<Triangle> triangle) const {
    const BlockCyclic distribution{descriptor.block_rows, descriptor.block_cols, grid().shape,
                                   descriptor.source_row, descriptor.source_col, offset()};
    return {distribution, triangle, Order::column_major, descriptor.leading_dimension};
  }
};

template <Scalar T>
struct Operand : Submatrix {
  T* data;

  // Its leading rows and columns.
  [[nodiscard]] Matrix<T> load(Index row_count, Index col_count,
                               std::optional<Triangle> triangle = {}) const {
    Matrix<T> matrix(grid().context(), row_count, col_count);
    copy_in(data, layout(triangle), matrix);
    return matrix;
  }

  [[nodiscard]] Matrix<T> load(std::optional<Triangle> triangle = {}) const {
    return load(rows.value, cols.value, triangle);
  }

  // The same array, from so many rows and columns further on.
  [[nodiscard]] Operand from(int row, int col) const {
    Operand rest = *this;
    rest.first_row += row;
    rest.first_col += col;
    return rest;
  }

  // Overwrites its leading rows and columns. Once the input is gone, nobody could take over after a failure.
  void store(const Matrix<T>& matrix, std::optional<Triangle> triangle = {}) const {
    try {
      copy_out(matrix, data, layout(triangle));
    } catch (const Error& error) {
      throw std::runtime_error(error.what());
    }
  }
};

template <Scalar T>
Matrix<T> adjoint_of(const Matrix<T>& a) {
  Matrix<T> result(a.context(), a.cols(), a.rows(), a.tile());
  add(1, Op::adjoint, a, 0, result);
  return result;
}

}  // namespace tessera::scalapack
