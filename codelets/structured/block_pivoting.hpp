// Finds the factors of block steps from the generators' top blocks. For a task's body.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "codelets/lapack/potrf.hpp"
#include "codelets/structured/balanced_lu.hpp"
#include "codelets/structured/block_step.hpp"
#include "codelets/structured/block_steps.hpp"

namespace tessera::detail::schur {

// The pivot block is (base + change) Hᴴ, where H is W's top block. If the matrix is definite, it is
// H (base + change) Hᴴ, with the identity as the base, and the displacement has V Q Vᴴ as its second term. Q
// is −I after a rebalancing, and its growth says when the next is due. Keeping the change apart lets tiny
// ones add up.
template <class Worker, Scalar T>
class BlockPivoting {
 public:
  // The state is m × 4m, and passes from panel to panel.
  BlockPivoting(Worker& worker, const BlockShape& shape, Block<T> state)
      : worker_(worker),
        m_(shape.m),
        definite_(shape.definite),
        h_(square(state)),
        base_(part(state, 0, m_, m_, m_)),
        change_(part(state, 0, 2 * m_, m_, m_)),
        q_(part(state, 0, 3 * m_, m_, m_)),
        system_(scratch_block<T>(worker, m_, 2 * m_)),
        room_(scratch_block<T>(worker, m_, m_ + 2)),
        swaps_(static_cast<std::size_t>(m_)),
        report_(static_cast<std::size_t>(m_ * (m_ + 2))) {}

  [[nodiscard]] BlockPivot first_step(const BlockRows<T>& rows, const BlockRecord<T>& record) {
    const Block<T> t0 = square(definite_ ? rows.w : rows.g1);
    copy_block(worker_, t0, factors());
    BlockPivot found{0, 1, BlockStep::first};
    if (definite_) {
      write_cholesky_factor(factors(), record.b1);
      std::vector<T> diagonal(swaps_.size());
      download_block(worker_, diagonal_of(record.b1), std::span(diagonal));
      for (const T entry : diagonal) found.include(std::norm(std::complex<double>(entry)));
    } else {
      const BalancedLu<T> lu(worker_, factors());
      lu.write_permutation(worker_, record.x);
      lu.write_left(worker_, record.y);
      lu.write_right(worker_, record.b1);
      for (Index k = 0; k < m_; ++k)
        found.include(std::complex<double>(lu.pivot(k)), lu.swaps().begin()[k] != k + 1);
      copy_block(worker_, t0, base_);
      divide_by_adjoint(worker_, base_, record.b1);
    }
    copy_block(worker_, record.b1, h_);
    start_afresh();
    return found;
  }

  [[nodiscard]] BlockPivot step(const BlockRows<T>& rows, const BlockRecord<T>& record, bool must_rebalance) {
    const Block<T> sides = part(system_, 0, m_, m_, m_);
    copy_block(worker_, square(rows.v), record.x);
    trsm(worker_, Side::left, lower<Input<T>>(h_), record.x);
    definite_ ? gemm(worker_, 1, record.x, q_, 0, sides) : copy_block(worker_, square(rows.g2), sides);
    gemm(worker_, 1, sides, adjoint(record.x), 1, change_);
    write_pivot_factor(factors());
    solve_system();
    copy_block(worker_, sides, record.y);
    gemm(worker_, 1, q_, adjoint(record.x), 0, square(room_));
    gemm(worker_, -1, square(room_), record.y, 1, q_);

    BlockPivot found = report();
    if (found.is_usable() && (must_rebalance || is_unbalanced())) {
      found.kind = BlockStep::rebalancing;
      rebalance(record);
    }
    return found;
  }

  // This step's block column of L is W F, and has H F at its top. For a solve, `vectors` gets L⁻¹ of the
  // riders. For a product it holds the vectors, the riders sum L times them, and it gets that.
  void carry(LowerOp op, BlockStep kind, const BlockRows<T>& rows, const BlockRecord<T>& record,
             Block<T> vectors) {
    const Block<T> top = part(rows.riders, 0, 0, m_, vectors.cols);
    const Block<T> f = square(room_);
    write_identity(1, f);
    if (kind == BlockStep::plain) copy_block(worker_, factors(), f, Band::lower());
    if (op == LowerOp::solve) {
      copy_block(worker_, top, record.of_riders);
      trsm(worker_, Side::left, lower<Input<T>>(h_), record.of_riders);
      copy_block(worker_, record.of_riders, vectors);
      return trsm(worker_, Side::left, lower<Input<T>>(f), vectors);
    }
    gemm(worker_, -1, f, vectors, 0, record.of_riders);
    copy_block(worker_, top, vectors);
    gemm(worker_, -1, h_, record.of_riders, 1, vectors);
  }

 private:
  [[nodiscard]] Block<T> factors() const { return square(system_); }

  void write_identity(Real<T> multiple, Block<T> target) {
    assign_block(worker_, 0, target);
    assign_block(worker_, multiple, diagonal_of(target));
  }

  void write_pivot_factor(Block<T> target) {
    copy_block(worker_, base_, target);
    add_block(worker_, 1, change_, 1, target);
  }

  void require_definite(Block<T> a) {
    if (const Index minor = potrf(worker_, a); minor > 0) throw not_positive_definite(minor);
  }

  // Overwrites A.
  void write_cholesky_factor(Block<T> a, Block<T> target) {
    require_definite(a);
    assign_block(worker_, 0, target);
    copy_block(worker_, a, target, Band::lower());
  }

  // [A B] becomes [A's factors, A⁻¹ B].
  void solve_system() {
    const Block<T> sides = part(system_, 0, m_, m_, m_);
    if (!definite_) {
      getrf(worker_, system_, swaps_);
      return trsm(worker_, Side::left, upper<Input<T>>(factors()), sides);
    }
    require_definite(factors());
    trsm(worker_, Side::left, lower<Input<T>>(factors()), sides);
    trsm(worker_, Side::left, adjoint(lower<Input<T>>(factors())), sides);
  }

  // One copy to the host serves the determinant and the test of Q.
  [[nodiscard]] BlockPivot report() {
    copy_block(worker_, q_, square(room_));
    copy_block(worker_, transpose(diagonal_of(factors())), part(room_, 0, m_, m_, 1));
    copy_block(worker_, transpose(diagonal_of(h_)), part(room_, 0, m_ + 1, m_, 1));
    worker_.download(room_.data(), std::span(report_));
    BlockPivot found{0, 1, BlockStep::plain};
    for (Index k = 0; k < m_; ++k) {
      const std::complex<double> of_factors = report_.begin()[m_ * m_ + k];
      const std::complex<double> product =
          of_factors * std::conj(std::complex<double>(report_.begin()[m_ * m_ + m_ + k]));
      found.include(definite_ ? std::norm(product) : product, !definite_ && swaps_.begin()[k] != k + 1);
    }
    return found;
  }

  [[nodiscard]] bool is_unbalanced() const {
    constexpr double most_growth = 4;
    for (auto column = report_.begin(); column < report_.begin() + m_ * m_; column += m_) {
      const auto plus_size = [](Real<T> sum, T entry) { return sum + largest_part(number(entry)); };
      if (std::accumulate(column, column + m_, Real<T>{0}, plus_size) > most_growth) return true;
    }
    return false;
  }

  void rebalance(const BlockRecord<T>& record) {
    add_block(worker_, -1, q_, 0, square(room_));
    if (definite_) {
      write_cholesky_factor(square(room_), record.b2);
      assign_block(worker_, 0, record.b1);
      copy_block(worker_, factors(), record.b1, Band::lower());
    } else {
      BalancedLu<T>(worker_, square(room_)).write_right(worker_, record.b2);
      add_block(worker_, 1, change_, 1, base_);
      gemm(worker_, 1, base_, adjoint(h_), 0, factors());
      BalancedLu<T>(worker_, factors()).write_right(worker_, record.b1);
      trsm(worker_, Side::left, lower<Input<T>>(h_), record.b1);
      divide_by_adjoint(worker_, base_, record.b1);
    }
    multiply_in_place(worker_, h_, record.b1, room_);
    start_afresh();
  }

  void start_afresh() {
    if (definite_) write_identity(1, base_);
    assign_block(worker_, 0, change_);
    write_identity(-1, q_);
  }

  Worker& worker_;
  Index m_;
  bool definite_;
  Block<T> h_;
  Block<T> base_;
  Block<T> change_;
  Block<T> q_;
  Block<T> system_;
  Block<T> room_;
  std::vector<Index> swaps_;
  std::vector<T> report_;
};

}  // namespace tessera::detail::schur
