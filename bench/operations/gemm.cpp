// C = A B, where B is a copy of A: the ceiling for the factorizations.
#include "bench/peers/dense_peer.hpp"
#include "tessera/arithmetic.hpp"

using Pgemm = void(const char* transa, const char* transb, const int* m, const int* n, const int* k,
                   const void* alpha, void* a, const int* ia, const int* ja, const int* desca, void* b,
                   const int* ib, const int* jb, const int* descb, const void* beta, void* c, const int* ic,
                   const int* jc, const int* descc);
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" Pgemm psgemm_, pdgemm_, pcgemm_, pzgemm_;

namespace tessera::bench {
namespace {

template <Scalar T>
struct GemmBench {
  static constexpr T alpha = 1;
  static constexpr T beta = 0;

  static double flops(double n) { return 2 * n * n * n; }

  static Matrix<T> times(const Matrix<T>& a, const Matrix<T>& x) {
    Matrix<T> product(a.context(), a.rows(), x.cols());
    multiply(alpha, Op::none, a, Op::none, x, beta, product);
    return product;
  }

  // Compares C X with A (B X).
  static double residual(Problem<T>& problem, Matrix<T> cx) {
    const Matrix<T>& a = problem.matrix();
    return io::product_residual(std::move(cx), Op::none, a, Op::none, times(a, problem.probes()));
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    const Matrix<T>& a = problem.matrix();
    const Matrix<T> b = a.clone();
    Matrix<T> c(problem.context(), problem.n(), problem.n());
    return stopwatch.time({[] {}, [&] { multiply(alpha, Op::none, a, Op::none, b, beta, c); },
                           [&] { return residual(problem, times(c, problem.probes())); }});
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<GemmBench>(problem, stopwatch);
  }

  template <class Peer>
  static Timing on(const Peer& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    using Array = typename Peer::template Array<T>;
    constexpr int probes = Problem<T>::probe_count;
    const auto n = static_cast<int>(problem.n());
    Array a(peer, n, n);
    Array b(peer, n, n);
    Array c(peer, n, n);
    Array x(peer, n, probes);
    Array cx(peer, n, probes);
    a.fill(problem.source().template blocks<T>());
    b.assign(a);
    x.fill(Problem<T>::probe_blocks());
    return stopwatch.time({[] {}, [&] { gemm(peer, n, n, a, b, c); },
                           [&] {
                             gemm(peer, n, probes, c, x, cx);
                             return residual(problem, cx.matrix(problem.context()));
                           }});
  }

  // A is n × n, and B and C are n × cols.
  static void gemm(const Lapack&, int n, int cols, auto& a, auto& b, auto& c) {
    const auto call = pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm);
    call(CblasColMajor, CblasNoTrans, CblasNoTrans, n, cols, n, pick<T>(alpha, alpha, &alpha, &alpha),
         a.data(), n, b.data(), n, pick<T>(beta, beta, &beta, &beta), c.data(), n);
  }

  static void gemm(const Scalapack&, int n, int cols, auto& a, auto& b, auto& c) {
    const auto call = pick<T>(psgemm_, pdgemm_, pcgemm_, pzgemm_);
    const int* const one = &Scalapack::one;
    call("N", "N", &n, &cols, &n, &alpha, a.data(), one, one, a.descriptor(), b.data(), one, one,
         b.descriptor(), &beta, c.data(), one, one, c.descriptor());
  }

#if TESSERA_CUDA
  static void gemm(const Cusolver& peer, int n, int cols, auto& a, auto& b, auto& c) {
    constexpr auto type = cuda_type<T>;
    constexpr auto arithmetic = io::scalar_type<T>.single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
    check(cublasGemmEx_64(peer.blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, cols, n, &alpha, a.data(), type, n,
                          b.data(), type, n, &beta, c.data(), type, n, arithmetic, CUBLAS_GEMM_DEFAULT));
    Cusolver::wait();
  }
#endif
};

}  // namespace

constexpr Operation gemm_operation = operation<GemmBench>("gemm", "random");

}  // namespace tessera::bench
