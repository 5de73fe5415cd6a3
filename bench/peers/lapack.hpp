// Threaded LAPACK: the peer on one CPU rank. The other peers have arrays with the same members.
#pragma once

#include <complex>
#include <vector>
// These need std::complex.
#include <cblas.h>
#include <lapacke.h>

#include "io/builtin/blocks.hpp"

namespace tessera::bench {

/// While it lives, BLAS has as many threads as this rank has workers.
class BlasThreads {
 public:
  explicit BlasThreads(const Context& context) {
    openblas_set_num_threads(context.resources().at(static_cast<std::size_t>(context.rank())).threads);
  }
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;
  ~BlasThreads() { openblas_set_num_threads(before_); }

 private:
  int before_ = openblas_get_num_threads();
};

struct Lapack {
  template <Scalar T>
  class Array {
   public:
    Array(const Lapack&, Index rows, Index cols)
        : rows_(rows), cols_(cols), values_(static_cast<std::size_t>(rows * cols)) {}

    void fill(const io::Blocks<T>& blocks) { blocks({}, column_major(data(), rows_, cols_)); }
    void assign(const Array& other) { values_ = other.values_; }
    [[nodiscard]] T* data() { return values_.data(); }

    /// A copy, for checks.
    [[nodiscard]] Matrix<T> matrix(const Context& context) const {
      Matrix<T> copy(context, rows_, cols_);
      copy.set({}, column_major(values_.data(), rows_, cols_));
      return copy;
    }

   private:
    Index rows_;
    Index cols_;
    std::vector<T> values_;
  };

  /// Returns when the peer's calls have finished.
  static void wait() {}
};

}  // namespace tessera::bench
