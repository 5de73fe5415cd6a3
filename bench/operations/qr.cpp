// Householder QR. Both sides leave reflectors, and neither forms Q.
#include "tessera/qr.hpp"

#include "bench/operations/factorization.hpp"
#include "bench/peers/dense_peer.hpp"
#include "tessera/arithmetic.hpp"

using Pgeqrf = void(const int* m, const int* n, void* a, const int* ia, const int* ja, const int* desca,
                    void* tau, void* work, const int* lwork, int* info);
using Pormqr = void(const char* side, const char* trans, const int* m, const int* n, const int* k, void* a,
                    const int* ia, const int* ja, const int* desca, void* tau, void* c, const int* ic,
                    const int* jc, const int* descc, void* work, const int* lwork, int* info,
                    std::size_t side_length, std::size_t trans_length);
using Ptrtrs = void(const char* uplo, const char* trans, const char* diag, const int* n, const int* nrhs,
                    void* a, const int* ia, const int* ja, const int* desca, void* b, const int* ib,
                    const int* jb, const int* descb, int* info, std::size_t uplo_length,
                    std::size_t trans_length, std::size_t diag_length);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" Pgeqrf psgeqrf_, pdgeqrf_, pcgeqrf_, pzgeqrf_;
extern "C" Pormqr psormqr_, pdormqr_, pcunmqr_, pzunmqr_;
extern "C" Ptrtrs pstrtrs_, pdtrtrs_, pctrtrs_, pztrtrs_;
// NOLINTEND(readability-identifier-naming)

namespace tessera::bench {
namespace {

// Solves without the test of rank, which a large random matrix can fail in single precision.
template <Scalar T>
struct SquareQr {
  Qr<T> factors;

  void solve(Matrix<T>& b) const {
    factors.apply_q(Side::left, Op::adjoint, b);
    solve_triangular(Side::left, Triangle::upper, Diagonal::stored, Op::none, factors.packed(), b);
  }
};

template <Scalar T>
struct QrBench {
  static constexpr int nrhs = Problem<T>::probe_count;
  static constexpr const char* adjoint = is_complex<T> ? "C" : "T";

  static double flops(double n) { return 4 * n * n * n / 3; }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_factorization(problem, stopwatch, [](Matrix<T> a) { return SquareQr<T>{qr(std::move(a))}; });
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<QrBench>(problem, stopwatch);
  }

  static Timing on(const Lapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto geqrf =
        pick<T>(LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, LAPACKE_cgeqrf_work, LAPACKE_zgeqrf_work);
    const auto ormqr = pick<T>(LAPACKE_sormqr, LAPACKE_dormqr, LAPACKE_cunmqr, LAPACKE_zunmqr);
    const auto trtrs = pick<T>(LAPACKE_strtrs, LAPACKE_dtrtrs, LAPACKE_ctrtrs, LAPACKE_ztrtrs);
    const auto n = static_cast<int>(problem.n());
    const int lwork = 128 * n;
    std::vector<T> tau(static_cast<std::size_t>(n));
    std::vector<T> work(static_cast<std::size_t>(lwork));
    PeerSystem s(peer, problem);
    return s.time(
        stopwatch, [&] { geqrf(LAPACK_COL_MAJOR, n, n, s.a.data(), n, tau.data(), work.data(), lwork); },
        [&] {
          ormqr(LAPACK_COL_MAJOR, 'L', *adjoint, n, nrhs, n, s.a.data(), n, tau.data(), s.x.data(), n);
          trtrs(LAPACK_COL_MAJOR, 'U', 'N', 'N', n, nrhs, s.a.data(), n, s.x.data(), n);
        });
  }

  static Timing on(const Scalapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto geqrf = pick<T>(psgeqrf_, pdgeqrf_, pcgeqrf_, pzgeqrf_);
    const auto ormqr = pick<T>(psormqr_, pdormqr_, pcunmqr_, pzunmqr_);
    const auto trtrs = pick<T>(pstrtrs_, pdtrtrs_, pctrtrs_, pztrtrs_);
    const auto n = static_cast<int>(problem.n());
    const int lwork = 2 * peer.block() * (n + nrhs + 2 * peer.block());
    const int* const one = &Scalapack::one;
    int info = 0;
    std::vector<T> tau(static_cast<std::size_t>(n));
    std::vector<T> work(static_cast<std::size_t>(lwork));
    PeerSystem s(peer, problem);
    return s.time(
        stopwatch,
        [&] {
          geqrf(&n, &n, s.a.data(), one, one, s.a.descriptor(), tau.data(), work.data(), &lwork, &info);
        },
        [&] {
          ormqr("L", adjoint, &n, &nrhs, &n, s.a.data(), one, one, s.a.descriptor(), tau.data(), s.x.data(),
                one, one, s.x.descriptor(), work.data(), &lwork, &info, 1, 1);
          trtrs("U", "N", "N", &n, &nrhs, s.a.data(), one, one, s.a.descriptor(), s.x.data(), one, one,
                s.x.descriptor(), &info, 1, 1, 1);
        });
  }

#if TESSERA_CUDA
  static Timing on(const Cusolver& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    using Native = decltype(pick<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
    const auto ormqr_size = pick<T>(cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize,
                                    cusolverDnCunmqr_bufferSize, cusolverDnZunmqr_bufferSize);
    const auto ormqr = pick<T>(cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr, cusolverDnZunmqr);
    const auto trsm = pick<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm);
    constexpr auto type = cuda_type<T>;
    constexpr auto op = is_complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
    const auto n = static_cast<int>(problem.n());
    const DeviceBuffer tau(static_cast<std::size_t>(n) * sizeof(T));
    PeerSystem s(peer, problem);
    auto* const a = reinterpret_cast<Native*>(s.a.data());
    auto* const x = reinterpret_cast<Native*>(s.x.data());
    WorkspaceBytes bytes;
    check(cusolverDnXgeqrf_bufferSize(peer.solver(), peer.params(), n, n, type, a, n, type, tau.data(), type,
                                      &bytes.device, &bytes.host));
    Workspace work(bytes);
    const auto factorize = [&] {
      check(cusolverDnXgeqrf(peer.solver(), peer.params(), n, n, type, a, n, type, tau.data(), type,
                             work.device.data(), bytes.device, work.host.data(), bytes.host, peer.info()));
    };
    const auto solve = [&] {
      // ormqr has 32-bit sizes, so it takes a large matrix a panel at a time.
      constexpr int panel = 512;
      for (int k = 0; k < n; k += panel) {
        const int count = std::min(panel, n - k);
        const Native* const v = a + k + Index{k} * n;
        const Native* const scalars = tau.data<Native>() + k;
        int lwork = 0;
        check(ormqr_size(peer.solver(), CUBLAS_SIDE_LEFT, op, n - k, nrhs, count, v, n, scalars, x + k, n,
                         &lwork));
        const DeviceBuffer scratch(static_cast<std::size_t>(lwork) * sizeof(T));
        check(ormqr(peer.solver(), CUBLAS_SIDE_LEFT, op, n - k, nrhs, count, v, n, scalars, x + k, n,
                    scratch.data<Native>(), lwork, peer.info()));
      }
      const Native unit = pick<T>(1.0F, 1.0, cuComplex{1, 0}, cuDoubleComplex{1, 0});
      check(trsm(peer.blas(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n,
                 nrhs, &unit, a, n, x, n));
    };
    return s.time(stopwatch, factorize, solve);
  }
#endif
};

}  // namespace

constexpr Operation qr_operation = operation<QrBench>("qr", "random");

}  // namespace tessera::bench
