// ScaLAPACK: the peer on several CPU ranks. It has no header, so each operation declares what it calls.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <vector>

#include "io/builtin/blocks.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int* handle, const char* order, int rows, int cols);
void Cblacs_gridexit(int handle);
}
// NOLINTEND(readability-identifier-naming)

namespace tessera::bench {

/// A process grid and a block size.
class Scalapack {
 public:
  /// Fortran takes even constants by address.
  static constexpr int one = 1;

  Scalapack(const Context& context, Grid grid, int block)
      : grid_(grid),
        place_{context.rank() / grid.cols, context.rank() % grid.cols},
        block_(block),
        system_(Csys2blacs_handle(context.communicator())),
        handle_(system_) {
    Cblacs_gridinit(&handle_, "Row", grid.rows, grid.cols);
  }
  Scalapack(const Scalapack&) = delete;
  Scalapack& operator=(const Scalapack&) = delete;
  ~Scalapack() {
    Cblacs_gridexit(handle_);
    Cfree_blacs_system_handle(system_);
  }

  template <Scalar T>
  class Array {
   public:
    Array(const Scalapack& peer, Index rows, Index cols)
        : peer_(peer),
          rows_(rows),
          cols_(cols),
          stride_(std::max<Index>(1, peer.share(rows, peer.place_.row, peer.grid_.rows))),
          // OpenBLAS 0.3.21's complex gemv reads one entry past the end of a row, hence a spare column.
          values_(
              static_cast<std::size_t>(stride_ * (peer.share(cols, peer.place_.col, peer.grid_.cols) + 1))),
          descriptor_{1,
                      peer.handle_,
                      static_cast<int>(rows),
                      static_cast<int>(cols),
                      peer.block_,
                      peer.block_,
                      0,
                      0,
                      static_cast<int>(stride_)} {}

    void fill(const io::Blocks<T>& blocks) { for_each_block(blocks); }
    void assign(const Array& other) { values_ = other.values_; }
    [[nodiscard]] T* data() { return values_.data(); }
    [[nodiscard]] const int* descriptor() const { return descriptor_.data(); }

    /// A copy of a thin array, for checks.
    [[nodiscard]] Matrix<T> matrix(const Context& context) {
      std::vector<T> whole(static_cast<std::size_t>(rows_ * cols_));
      const auto all = column_major(whole.data(), rows_, cols_);
      for_each_block([&](Position corner, HostArray<T> block) {
        for (Index j = 0; j < block.cols; ++j) {
          std::copy_n(&block(0, j), block.rows, &all(corner.row, corner.col + j));
        }
      });
      // Each entry is zero on all ranks but one.
      MPI_Allreduce(MPI_IN_PLACE, whole.data(), static_cast<int>(whole.size() * sizeof(T)), MPI_BYTE, MPI_BOR,
                    context.communicator());
      Matrix<T> copy(context, rows_, cols_);
      copy.set({}, all);
      return copy;
    }

   private:
    void for_each_block(const io::Blocks<T>& visit) {
      const Index block = peer_.block_;
      const Grid grid = peer_.grid_;
      for (Index j = peer_.place_.col; j * block < cols_; j += grid.cols) {
        for (Index i = peer_.place_.row; i * block < rows_; i += grid.rows) {
          T* const first = data() + (i / grid.rows + j / grid.cols * stride_) * block;
          visit({i * block, j * block}, column_major(first, std::min(block, rows_ - i * block),
                                                     std::min(block, cols_ - j * block), stride_));
        }
      }
    }

    const Scalapack& peer_;
    Index rows_;
    Index cols_;
    Index stride_;
    std::vector<T> values_;
    std::array<int, 9> descriptor_;
  };

  [[nodiscard]] int block() const { return block_; }
  static void wait() {}

 private:
  // How many of `size` rows or columns fall to one of `places` places.
  [[nodiscard]] Index share(Index size, Index place, Index places) const {
    const Index round = block_ * places;
    return size / round * block_ + std::clamp<Index>(size % round - place * block_, 0, block_);
  }

  Grid grid_;
  Position place_;
  int block_;
  int system_;
  int handle_;
};

}  // namespace tessera::bench
