// Writers of matrix files. Calls are collective, and throw `output`. Text keeps every digit.
#pragma once

#include <cstdint>
#include <span>

#include "io/files/output_file.hpp"
#include "tessera/matrix.hpp"

namespace tessera::io {

enum class Format : std::uint8_t { npy, mtx, csv };

/// The caller commits the file.
template <Scalar T>
void write_matrix(OutputFile& file, Format format, const Matrix<T>& a);

/// A column of scalars or of Index. In .npy it has one dimension.
template <class V>
void write_vector(OutputFile& file, Format format, std::span<const V> values);

}  // namespace tessera::io
