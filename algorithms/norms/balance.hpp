// Finds units for the rows and the columns of a matrix in which no entry is large or small by its units
// alone.
#pragma once

#include <vector>

#include "algorithms/norms/scaling.hpp"

namespace tessera::detail {

// The sum and the largest of the magnitudes in each row, or in each column.
struct LineSizes {
  std::vector<double> sums;
  std::vector<double> largest;
};

struct MatrixSizes {
  LineSizes rows;
  LineSizes cols;
};

// In one fetch of the matrix. `input_name` is as for measure_magnitudes.
template <Scalar T>
MatrixSizes measure_lines(const TileView<T>& a, const char* input_name);

// The identity if the rows are alike in size, and so are the columns. Otherwise the scaled matrix is near to
// one whose magnitudes add up to 1 in each row, and to the same in each column.
template <Scalar T>
DiagonalScaling balance(const TileView<T>& a, const MatrixSizes& sizes);

// Whether the sizes that are not 0 lie within this factor of each other.
bool are_within(double factor, const std::vector<double>& sizes);

}  // namespace tessera::detail
