// Cholesky, of the lower triangle.
#include "bench/operations/factorization.hpp"
#include "bench/peers/dense_peer.hpp"
#include "tessera/cholesky.hpp"

using Ppotrf = void(const char* uplo, const int* n, void* a, const int* ia, const int* ja, const int* desca,
                    int* info, std::size_t uplo_length);
using Ppotrs = void(const char* uplo, const int* n, const int* nrhs, void* a, const int* ia, const int* ja,
                    const int* desca, void* b, const int* ib, const int* jb, const int* descb, int* info,
                    std::size_t uplo_length);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" Ppotrf pspotrf_, pdpotrf_, pcpotrf_, pzpotrf_;
extern "C" Ppotrs pspotrs_, pdpotrs_, pcpotrs_, pzpotrs_;
// NOLINTEND(readability-identifier-naming)

namespace tessera::bench {
namespace {

template <Scalar T>
struct CholBench {
  static constexpr int nrhs = Problem<T>::probe_count;

  static double flops(double n) { return n * n * n / 3; }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_factorization(problem, stopwatch, [](Matrix<T> a) { return cholesky(std::move(a)); });
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<CholBench>(problem, stopwatch);
  }

  static Timing on(const Lapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto potrf =
        pick<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work, LAPACKE_zpotrf_work);
    const auto potrs =
        pick<T>(LAPACKE_spotrs_work, LAPACKE_dpotrs_work, LAPACKE_cpotrs_work, LAPACKE_zpotrs_work);
    const auto n = static_cast<int>(problem.n());
    PeerSystem s(peer, problem);
    return s.time(
        stopwatch, [&] { potrf(LAPACK_COL_MAJOR, 'L', n, s.a.data(), n); },
        [&] { potrs(LAPACK_COL_MAJOR, 'L', n, nrhs, s.a.data(), n, s.x.data(), n); });
  }

  static Timing on(const Scalapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto potrf = pick<T>(pspotrf_, pdpotrf_, pcpotrf_, pzpotrf_);
    const auto potrs = pick<T>(pspotrs_, pdpotrs_, pcpotrs_, pzpotrs_);
    const auto n = static_cast<int>(problem.n());
    const int* const one = &Scalapack::one;
    int info = 0;
    PeerSystem s(peer, problem);
    return s.time(
        stopwatch, [&] { potrf("L", &n, s.a.data(), one, one, s.a.descriptor(), &info, 1); },
        [&] {
          potrs("L", &n, &nrhs, s.a.data(), one, one, s.a.descriptor(), s.x.data(), one, one,
                s.x.descriptor(), &info, 1);
        });
  }

#if TESSERA_CUDA
  static Timing on(const Cusolver& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
    constexpr auto type = cuda_type<T>;
    const Index n = problem.n();
    PeerSystem s(peer, problem);
    WorkspaceBytes bytes;
    check(cusolverDnXpotrf_bufferSize(peer.solver(), peer.params(), lower, n, type, s.a.data(), n, type,
                                      &bytes.device, &bytes.host));
    Workspace work(bytes);
    return s.time(
        stopwatch,
        [&] {
          check(cusolverDnXpotrf(peer.solver(), peer.params(), lower, n, type, s.a.data(), n, type,
                                 work.device.data(), bytes.device, work.host.data(), bytes.host,
                                 peer.info()));
        },
        [&] {
          check(cusolverDnXpotrs(peer.solver(), peer.params(), lower, n, nrhs, type, s.a.data(), n, type,
                                 s.x.data(), n, peer.info()));
        });
  }
#endif
};

}  // namespace

constexpr Operation chol_operation = operation<CholBench>("chol", "spd");

}  // namespace tessera::bench
