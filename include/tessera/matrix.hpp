#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "tessera/context.hpp"
#include "tessera/types.hpp"

struct CUstream_st;  // a cudaStream_t points to one

namespace tessera {

namespace detail {
class TileStore;
template <Scalar T>
class GuardedSolver;
}  // namespace detail

/// A dense array in the caller's host memory.
template <class T>
struct HostArray {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;
  Index col_stride = 0;

  T& operator()(Index i, Index j) const { return data[(i * row_stride) + (j * col_stride)]; }

  // NOLINTNEXTLINE(*-explicit-*): converts as T* does to const T*
  operator HostArray<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, row_stride, col_stride};
  }
};

/// A leading dimension of 0 means that there is no padding.
template <class T>
HostArray<T> column_major(T* data, Index rows, Index cols, Index leading_dimension = 0) {
  return {data, rows, cols, 1, leading_dimension == 0 ? rows : leading_dimension};
}

template <class T>
HostArray<T> row_major(T* data, Index rows, Index cols, Index leading_dimension = 0) {
  return {data, rows, cols, leading_dimension == 0 ? cols : leading_dimension, 1};
}

/// A column-major tile in the memory of the current GPU. All work on it goes into `stream`.
template <class T>
struct GpuArray {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index leading_dimension = 0;
  CUstream_st* stream = nullptr;

  // NOLINTNEXTLINE(*-explicit-*): converts as T* does to const T*
  operator GpuArray<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, leading_dimension, stream};
  }
};

template <Scalar T>
struct Entry {
  Index row = 0;
  Index col = 0;
  T value{};
};

/// Where a callback runs: on the thread that called Tessera, or on all CPU workers at once.
enum class Threads : std::uint8_t { caller, workers };

/// A dense matrix in square tiles, distributed over a context's grid. Tiles stay in the memory, host or GPU,
/// where they were last written.
template <Scalar T>
class Matrix {
 public:
  /// All zeros, and no memory until it is written. A tile of 0 takes the context's. Throws `out_of_memory`
  /// if a rank could not hold its share beside the context's other matrices.
  Matrix(Context context, Index rows, Index cols, Index tile = 0);

  /// Matrices are large, so copies are explicit: see `clone`.
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;
  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(Matrix&&) noexcept = default;
  ~Matrix() = default;

  /// Not collective.
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index cols() const;
  [[nodiscard]] Index tile() const;

  [[nodiscard]] Matrix clone() const;

  /// A copy of the rows × cols block that starts at `corner`.
  [[nodiscard]] Matrix block(Position corner, Index rows, Index cols) const;

  /// Overwrites the block that starts at `corner` with another matrix.
  void set_block(Position corner, const Matrix& values);

  /// Sets each A(i, j) to entry(i, j), which is called once, on the rank that holds it. A collective call in
  /// a callback throws `invalid_argument`. If `entry` may run on many threads, pass `Threads::workers`. If it
  /// can run on a GPU, see `fill_on_gpu` in cuda.cuh.
  template <std::invocable<Index, Index> F>
  void fill(F entry, Threads threads = Threads::caller) {
    fill_tiles(
        [&entry](Position corner, HostArray<T> values) {
          for (Index j = 0; j < values.cols; ++j) {
            for (Index i = 0; i < values.rows; ++i) {
              values(i, j) = static_cast<T>(entry(corner.row + i, corner.col + j));
            }
          }
        },
        threads);
  }

  /// As `fill`, a column-major tile at a time. The values that the callback does not set are 0.
  void fill_tiles(const std::function<void(Position corner, HostArray<T> values)>& fill_tile,
                  Threads threads = Threads::caller);

  /// These hand each rank its own tiles, to change or to read.
  void update_tiles(const std::function<void(Position corner, HostArray<T> values)>& update_tile,
                    Threads threads = Threads::caller);
  void visit_tiles(const std::function<void(Position corner, HostArray<const T> values)>& visit_tile,
                   Threads threads = Threads::caller) const;

  /// The same three without a copy through the host, for a context on GPUs. They first wait for the work that
  /// is on the rank's GPUs. Several threads call back at once, and should only start kernels.
  void fill_tiles_on_gpu(const std::function<void(Position corner, GpuArray<T> values)>& fill_tile);
  void update_tiles_on_gpu(const std::function<void(Position corner, GpuArray<T> values)>& update_tile);
  void visit_tiles_on_gpu(
      const std::function<void(Position corner, GpuArray<const T> values)>& visit_tile) const;

  /// Overwrites the block at `corner`. Every rank passes the same values, or all throw `invalid_argument`.
  void set(Position corner, HostArray<const T> values);

  /// Adds each entry to its place, in order. Every rank passes the same entries.
  void add(std::span<const Entry<T>> entries);

  /// A = A + shift · I, or A + diag(values). Every rank passes the same.
  void add_to_diagonal(T shift);
  void add_to_diagonal(std::span<const T> values);

  /// Its min(rows, cols) entries, on every rank.
  [[nodiscard]] std::vector<T> diagonal() const;

  /// Copies the block at `corner` to every rank. No other entries travel.
  void get(Position corner, HostArray<T> values) const;

  /// The whole matrix, column-major, on every rank.
  [[nodiscard]] std::vector<T> gather() const;

 private:
  friend struct detail::Internals;
  Context context_;
  std::shared_ptr<detail::TileStore> store_;
};

}  // namespace tessera
