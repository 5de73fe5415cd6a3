// Copies, sums and constants, in a band of a tile.
#pragma once

#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/shared_array.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/band.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// B = alpha A + beta B. With factors of 1 and 0 it is an exact copy.
template <Scalar T>
void geadd(Priority priority, Factor<T> alpha, const Tile<T>& a, Factor<T> beta, const Tile<T>& b,
           Band band = Band::all());

// A = value
template <Scalar T>
void laset(Priority priority, Factor<T> value, const Tile<T>& a, Band band = Band::all());

// A = A + diag(values)
template <Scalar T>
void add_diagonal(const SharedArray<T>& values, const Tile<T>& a);

template <Scalar T>
void make_diagonal_real(Priority priority, const Tile<T>& a);

template <class Worker, Scalar T>
void copy_block(Worker& worker, Input<T> source, Block<T> target, Band band = Band::all()) {
  for_each_entry(worker, target, band, Copy<T>{source, target});
}

// By columns, into host memory. Waits for the device.
template <class Worker, Scalar T>
void download_block(Worker& worker, Input<T> block, std::span<T> values) {
  const Block<T> packed = scratch_block<T>(worker, block.rows, block.cols);
  copy_block(worker, block, packed);
  worker.download(packed.data(), values);
}

template <class Worker, Scalar T>
void assign_block(Worker& worker, Factor<T> value, Block<T> target, Band band = Band::all()) {
  for_each_entry(worker, target, band, Assign<T>{number(value), target});
}

template <class Worker, Scalar T>
void add_block(Worker& worker, Factor<T> alpha, Input<T> a, Factor<T> beta, Block<T> b,
               Band band = Band::all()) {
  if (alpha == T{1} && beta == T{0}) return copy_block(worker, a, b, band);
  for_each_entry(worker, b, band, AddScaled<T>{number(alpha), a, number(beta), b, beta != T{0}});
}

}  // namespace tessera::detail
