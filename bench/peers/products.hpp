// Products with square matrices in a peer's memory.
#pragma once

#include <vector>

#include "bench/peers/cusolver.hpp"
#include "bench/peers/lapack.hpp"
#include "bench/peers/pick.hpp"
#include "bench/peers/scalapack.hpp"
#include "tessera/arithmetic.hpp"

using Pgemm = void(const char* transa, const char* transb, const int* m, const int* n, const int* k,
                   const void* alpha, void* a, const int* ia, const int* ja, const int* desca, void* b,
                   const int* ib, const int* jb, const int* descb, const void* beta, void* c, const int* ic,
                   const int* jc, const int* descc);
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" Pgemm psgemm_, pdgemm_, pcgemm_, pzgemm_;

namespace tessera::bench {

/// C = op_a(A) op_b(B), where A is n × n, and B and C are n × cols. An op is `none` or `adjoint`.
struct ProductShape {
  int n;
  int cols;
  Op op_a = Op::none;
  Op op_b = Op::none;
};

template <Scalar T>
void gemm(const Lapack&, ProductShape p, auto& a, auto& b, auto& c) {
  const auto call = pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm);
  const auto native = [](Op op) { return op == Op::none ? CblasNoTrans : CblasConjTrans; };
  const T alpha = 1;
  const T beta = 0;
  call(CblasColMajor, native(p.op_a), native(p.op_b), p.n, p.cols, p.n, pick<T>(alpha, alpha, &alpha, &alpha),
       a.data(), p.n, b.data(), p.n, pick<T>(beta, beta, &beta, &beta), c.data(), p.n);
}

template <Scalar T>
void gemm(const Scalapack&, ProductShape p, auto& a, auto& b, auto& c) {
  const auto call = pick<T>(psgemm_, pdgemm_, pcgemm_, pzgemm_);
  const auto native = [](Op op) { return op == Op::none ? "N" : "C"; };
  const int* const one = &Scalapack::one;
  const T alpha = 1;
  const T beta = 0;
  call(native(p.op_a), native(p.op_b), &p.n, &p.cols, &p.n, &alpha, a.data(), one, one, a.descriptor(),
       b.data(), one, one, b.descriptor(), &beta, c.data(), one, one, c.descriptor());
}

#if TESSERA_CUDA
template <Scalar T>
void gemm(const Cusolver& peer, ProductShape p, auto& a, auto& b, auto& c) {
  constexpr auto type = cuda_type<T>;
  constexpr auto arithmetic = io::scalar_type<T>.single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
  const auto native = [](Op op) { return op == Op::none ? CUBLAS_OP_N : CUBLAS_OP_C; };
  alignas(sizeof(T)) const T alpha = 1;
  alignas(sizeof(T)) const T beta = 0;
  check(cublasGemmEx_64(peer.blas(), native(p.op_a), native(p.op_b), p.n, p.cols, p.n, &alpha, a.data(), type,
                        p.n, b.data(), type, p.n, &beta, c.data(), type, p.n, arithmetic,
                        CUBLAS_GEMM_DEFAULT));
  Cusolver::wait();
}
#endif

/// op(A) X for a few columns, with which a result is checked where it lies.
template <Scalar T>
Matrix<T> times(Op op, const Matrix<T>& a, const Matrix<T>& x) {
  Matrix<T> product(x.context(), op == Op::none ? a.rows() : a.cols(), x.cols());
  multiply(1, op, a, Op::none, x, 0, product);
  return product;
}

template <class Peer, class Array, Scalar T>
Matrix<T> times(const Peer& peer, Op op, Array& a, const Matrix<T>& x) {
  const std::vector<T> values = x.gather();
  Array columns(peer, x.rows(), x.cols());
  Array product(peer, x.rows(), x.cols());
  columns.fill(io::blocks_of<T>([entries = column_major(values.data(), x.rows(), x.cols())](
                                    Index i, Index j) { return std::complex<double>(entries(i, j)); }));
  gemm<T>(peer, {static_cast<int>(x.rows()), static_cast<int>(x.cols()), op}, a, columns, product);
  return product.matrix(x.context());
}

}  // namespace tessera::bench
