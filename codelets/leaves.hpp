// The leaves of the GPU's triangular solve and LU. They are bound by latency, and take only the
// multiprocessors that they can use: the vendor's take the whole GPU, which stops the products on other
// streams.
#pragma once

#include "codelets/blas/trsm.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail::gpu {

// The largest triangle for `substitute`.
template <Scalar T>
inline constexpr int triangle_leaf = sizeof(T) > 8 ? 64 : 128;

// The same for `substitute_many`, which is the faster from this many right-hand sides in the rows of an
// array.
template <Scalar T>
inline constexpr int many_sides_leaf = is_complex<T> ? 32 : 64;
inline constexpr Index many_sides = 65536;

// LU with partial pivoting of a few columns at a time, for one panel that is seen as it is stored.
template <Scalar T>
class NarrowLu {
 public:
  static constexpr int widest = 256 / sizeof(T);

  // Each row needs a thread, and all of them must run at once.
  [[nodiscard]] static bool takes(Index rows);

  // The pivots are LAPACK's, in device memory.
  NarrowLu(Worker& worker, Block<T> panel, Index* pivots);

  // Factorizes these columns from the diagonal down, and swaps the rows of all the others.
  void factor(Index first, Index cols) const;

 private:
  Worker* worker_;
  Block<T> panel_;
  Index* pivots_;
  void* board_;
  void* moves_;
};

}  // namespace tessera::detail::gpu
