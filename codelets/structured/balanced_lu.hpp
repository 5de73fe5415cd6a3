// A small matrix as Π L Uᴴ, with both triangles lower and their diagonals equally large. For a task's body.
#pragma once

#include <cmath>
#include <complex>
#include <numeric>
#include <vector>

#include "codelets/entrywise/add.hpp"
#include "codelets/lapack/getrf.hpp"

namespace tessera::detail::schur {

template <Scalar T>
class BalancedLu {
 public:
  // Overwrites A.
  template <class Worker>
  BalancedLu(Worker& worker, Block<T> a)
      : m_(a.rows), swaps_(static_cast<std::size_t>(m_)), packed_(static_cast<std::size_t>(m_ * m_)) {
    getrf(worker, a, swaps_);
    download_block(worker, a, std::span(packed_));
  }

  [[nodiscard]] const std::vector<Index>& swaps() const { return swaps_; }
  [[nodiscard]] T pivot(Index k) const { return at(k, k); }

  template <class Worker>
  void write_permutation(Worker& worker, Block<T> target) const {
    std::vector<Index> rows(swaps_.size());
    std::iota(rows.begin(), rows.end(), 0);
    for (Index k = 0; k < m_; ++k) std::swap(rows.begin()[k], rows.begin()[swaps_.begin()[k] - 1]);
    write(worker, target, [&](Index i, Index j) { return rows.begin()[j] == i ? T{1} : T{0}; });
  }

  template <class Worker>
  void write_left(Worker& worker, Block<T> target) const {
    write(worker, target,
          [&](Index i, Index j) { return i < j ? T{0} : (i == j ? T{1} : at(i, j)) * root(j); });
  }

  // It is never singular.
  template <class Worker>
  void write_right(Worker& worker, Block<T> target) const {
    write(worker, conjugate(target), [&](Index i, Index j) {
      if (i == j && pivot(j) == T{0}) return T{1};
      return i < j ? T{0} : at(j, i) / root(j);
    });
  }

 private:
  [[nodiscard]] T at(Index i, Index j) const { return packed_.begin()[i + j * m_]; }
  [[nodiscard]] Real<T> root(Index k) const { return pivot(k) == T{0} ? 1 : std::sqrt(std::abs(pivot(k))); }

  template <class Worker, class Entry>
  void write(Worker& worker, Block<T> target, const Entry& entry) const {
    std::vector<T> values;
    values.reserve(packed_.size());
    for (Index j = 0; j < m_; ++j) {
      for (Index i = 0; i < m_; ++i) values.push_back(entry(i, j));
    }
    copy_block(worker, block_at(worker.upload(std::span<const T>(values)), m_, m_), target);
  }

  Index m_;
  std::vector<Index> swaps_;
  std::vector<T> packed_;
};

}  // namespace tessera::detail::schur
