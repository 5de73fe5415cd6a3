// Copies between a Matrix and the caller's own arrays: on one rank or many, in host or GPU memory.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <variant>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

enum class Memory : std::uint8_t { host, device };

enum class Order : std::uint8_t { column_major, row_major };

/// Every rank has the whole matrix. `copy_in` checks that it is the same one.
struct Replicated {};

/// One rank has the whole matrix.
struct OnRank {
  int rank = 0;
};

/// ScaLAPACK's distribution, counted from 0. Its grid and blocks need not be the context's grid and tiles.
struct BlockCyclic {
  Index block_rows = 0;
  Index block_cols = 0;
  Grid grid{};
  /// The grid row and column that hold the first block.
  int source_row = 0;
  int source_col = 0;
  /// Where the Matrix starts in the caller's, which may be larger.
  Position offset{};
  /// The order in which ranks fill the grid. They are 0, 1, 2, … unless `ranks` names one for each place.
  /// Ranks without a place hold nothing.
  Order grid_order = Order::row_major;
  std::vector<int> ranks{};
};

/// How the caller stores a matrix. Every rank passes the same distribution, triangle and memory; the rest
/// describes its own array. A rank that holds nothing may pass a null pointer.
struct Layout {
  std::variant<Replicated, OnRank, BlockCyclic> distribution{};
  /// Only this triangle of the Matrix is copied, with the diagonal. The rest is neither read nor written.
  std::optional<Triangle> triangle{};
  Order order = Order::column_major;
  /// 0 means that there is no padding, and that the caller's matrix ends where the Matrix does.
  Index leading_dimension = 0;
  /// Device memory needs a context on GPUs.
  Memory memory = Memory::host;
  /// Device memory is read or written after the work that is in this stream. Null waits for the whole GPU.
  CUstream_st* stream = nullptr;
};

/// Overwrites `a` with the caller's entries. It blocks until they have been read.
template <Scalar T>
void copy_in(const std::type_identity_t<T>* data, const Layout& layout, Matrix<T>& a);

/// Overwrites the caller's entries with those of `a`. It blocks until they have been written.
template <Scalar T>
void copy_out(const Matrix<T>& a, std::type_identity_t<T>* data, const Layout& layout);

/// Which of the first `rows` rows of the caller's matrix a rank holds, in the order of its array; likewise
/// the columns. The offset plays no part. Not collective.
[[nodiscard]] std::vector<Index> local_rows(const BlockCyclic& distribution, int rank, Index rows);
[[nodiscard]] std::vector<Index> local_cols(const BlockCyclic& distribution, int rank, Index cols);

/// The CUDA devices that this rank computes on, one of which must hold its device arrays. None for a context
/// on CPUs. Not collective.
[[nodiscard]] std::vector<int> gpus_of(const Context& context);

}  // namespace tessera
