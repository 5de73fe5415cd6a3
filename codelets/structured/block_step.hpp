// One step of the Schur algorithm on a block Toeplitz matrix, which eliminates m rows by matrix products.
//
// T − Z T Zᴴ = G₁ Wᴴ + G₂ Vᴴ, where all four are n × m and Z shifts by a block. With two m × m factors,
//
//   V −= W X    G₁ += G₂ Xᴴ    G₂ −= G₁ Y    W += V Yᴴ
//
// clears the top blocks of V and G₂, and then G₁ and W shift down. A definite matrix needs only W and V.
//
// Left at that, the steps would lose the square of a block's condition number. So the pairs are kept
// balanced, like the two factors of a Cholesky factorization: G₁ B₁⁻ᴴ with W B₁, and G₂ B₂⁻ᴴ with V B₂.
#pragma once

#include <cstdint>

#include "codelets/blas/gemm.hpp"
#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/add.hpp"

namespace tessera::detail::schur {

// The columns of the generators' tiles: [G₁ G₂ W V riders], without the first two if the matrix is definite.
struct BlockShape {
  Index m = 0;
  bool definite = false;
  Index riders = 0;  // vectors that each step takes a multiple of W from

  [[nodiscard]] Index first_of_w() const { return definite ? 0 : 2 * m; }
  [[nodiscard]] Index cols() const { return first_of_w() + 2 * m + riders; }
  [[nodiscard]] Index record_cols() const { return 4 * m + riders; }
};

// The first step starts from G₁ = the block column and W = the block row's adjoint, and from T₀ = X Y B₁ᴴ,
// where X is a permutation.
enum class BlockStep : std::uint8_t { plain, rebalancing, first };

template <class Element>
struct BlockRecord {
  BlockRecord(const BlockShape& shape, Block<Element> records, Index step)
      : x(part(records, 0, step * shape.record_cols(), shape.m, shape.m)),
        y(part(x, 0, shape.m, shape.m, shape.m)),
        b1(part(x, 0, 2 * shape.m, shape.m, shape.m)),
        b2(part(x, 0, 3 * shape.m, shape.m, shape.m)),
        of_riders(part(x, 0, 4 * shape.m, shape.m, shape.riders)) {}

  Block<Element> x;
  Block<Element> y;
  Block<Element> b1;  // both lower triangular
  Block<Element> b2;
  Block<Element> of_riders;
};

// The rows that meet after some steps. Nothing moves: what should have shifted down just starts higher up.
template <Scalar T>
struct BlockRows {
  BlockRows(const BlockShape& shape, Block<T> all, Index steps) : definite(shape.definite) {
    const Index m = shape.m;
    const Index rows = all.rows - steps * m;
    g1 = part(all, 0, 0, rows, m);
    g2 = part(all, steps * m, m, rows, m);
    w = part(all, 0, shape.first_of_w(), rows, m);
    v = part(all, steps * m, shape.first_of_w() + m, rows, m);
    riders = part(v, 0, m, rows, shape.riders);
  }

  bool definite;
  Block<T> g1;
  Block<T> g2;
  Block<T> w;
  Block<T> v;
  Block<T> riders;
};

// A = A B, by way of room for the result.
template <class Worker, Scalar T>
void multiply_in_place(Worker& worker, Block<T> a, Input<T> b, Block<T> room) {
  const Block<T> product = part(room, 0, 0, a.rows, a.cols);
  gemm(worker, 1, a, b, 0, product);
  copy_block(worker, product, a);
}

// B = B L⁻ᴴ
template <class Worker, Scalar T>
void divide_by_adjoint(Worker& worker, Block<T> b, Input<T> l) {
  trsm(worker, Side::right, adjoint(lower(l)), b);
}

template <class Worker, Scalar T>
void take_first_block_step(Worker& worker, const BlockRecord<const T>& record, const BlockRows<T>& rows) {
  if (rows.definite) {
    divide_by_adjoint(worker, rows.w, record.b1);
    return copy_block(worker, rows.w, rows.v);
  }
  divide_by_adjoint(worker, rows.g1, record.b1);
  add_block(worker, -1, rows.g1, 0, rows.g2);
  gemm(worker, 1, rows.w, record.x, 0, rows.v);
  divide_by_adjoint(worker, rows.v, record.y);
  copy_block(worker, rows.v, rows.w);
}

// `room` has the shape of W, and only a rebalancing step uses it.
template <class Worker, Scalar T>
void take_block_step(Worker& worker, BlockStep kind, const BlockRecord<const T>& record,
                     const BlockRows<T>& rows, Block<T> room) {
  if (kind == BlockStep::first) {
    take_first_block_step(worker, record, rows);
  } else {
    gemm(worker, -1, rows.w, record.x, 1, rows.v);
    gemm(worker, 1, rows.v, adjoint(record.y), 1, rows.w);
    if (!rows.definite) {
      gemm(worker, 1, rows.g2, adjoint(record.x), 1, rows.g1);
      gemm(worker, -1, rows.g1, record.y, 1, rows.g2);
    }
  }
  if (kind == BlockStep::rebalancing) {
    multiply_in_place(worker, rows.w, record.b1, room);
    multiply_in_place(worker, rows.v, record.b2, room);
    if (!rows.definite) {
      divide_by_adjoint(worker, rows.g1, record.b1);
      divide_by_adjoint(worker, rows.g2, record.b2);
    }
  }
  if (!rows.riders.is_empty()) gemm(worker, -1, rows.w, record.of_riders, 1, rows.riders);
}

}  // namespace tessera::detail::schur
