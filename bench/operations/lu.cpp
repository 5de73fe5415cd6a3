// LU with partial pivoting: alone, with a solve, or with the determinant.
#include "tessera/lu.hpp"

#include <cstdint>

#include "bench/operations/factorization.hpp"
#include "bench/peers/dense_peer.hpp"

using Pgetrf = void(const int* m, const int* n, void* a, const int* ia, const int* ja, const int* desca,
                    int* ipiv, int* info);
using Pgetrs = void(const char* trans, const int* n, const int* nrhs, void* a, const int* ia, const int* ja,
                    const int* desca, int* ipiv, void* b, const int* ib, const int* jb, const int* descb,
                    int* info, std::size_t trans_length);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" Pgetrf psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_;
extern "C" Pgetrs psgetrs_, pdgetrs_, pcgetrs_, pzgetrs_;
// NOLINTEND(readability-identifier-naming)

namespace tessera::bench {
namespace {

// The peers have no determinant, so theirs is the factorization alone.
enum class AfterLu : std::uint8_t { nothing, solve, determinant };

template <Scalar T, AfterLu after>
struct LuBench {
  static constexpr int nrhs = Problem<T>::probe_count;
  static constexpr bool with_solve = after == AfterLu::solve;

  static double flops(double n) { return 2 * n * n * (n / 3 + (with_solve ? nrhs : 0)); }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto factorize = [](Matrix<T> a) {
      Lu<T> factors = lu(std::move(a));
      if (after == AfterLu::determinant) static_cast<void>(factors.log_det());
      return factors;
    };
    return time_factorization(problem, stopwatch, factorize, with_solve);
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<LuBench>(problem, stopwatch);
  }

  static Timing on(const Lapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto getrf =
        pick<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, LAPACKE_cgetrf_work, LAPACKE_zgetrf_work);
    const auto getrs =
        pick<T>(LAPACKE_sgetrs_work, LAPACKE_dgetrs_work, LAPACKE_cgetrs_work, LAPACKE_zgetrs_work);
    const auto n = static_cast<int>(problem.n());
    std::vector<int> pivots(static_cast<std::size_t>(n));
    PeerSystem s(peer, problem);
    return s.time(
        stopwatch, [&] { getrf(LAPACK_COL_MAJOR, n, n, s.a.data(), n, pivots.data()); },
        [&] { getrs(LAPACK_COL_MAJOR, 'N', n, nrhs, s.a.data(), n, pivots.data(), s.x.data(), n); },
        with_solve);
  }

  static Timing on(const Scalapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto getrf = pick<T>(psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_);
    const auto getrs = pick<T>(psgetrs_, pdgetrs_, pcgetrs_, pzgetrs_);
    const auto n = static_cast<int>(problem.n());
    const int* const one = &Scalapack::one;
    int info = 0;
    std::vector<int> pivots(static_cast<std::size_t>(problem.n() + peer.block()));
    PeerSystem s(peer, problem);
    return s.time(
        stopwatch, [&] { getrf(&n, &n, s.a.data(), one, one, s.a.descriptor(), pivots.data(), &info); },
        [&] {
          getrs("N", &n, &nrhs, s.a.data(), one, one, s.a.descriptor(), pivots.data(), s.x.data(), one, one,
                s.x.descriptor(), &info, 1);
        },
        with_solve);
  }

#if TESSERA_CUDA
  static Timing on(const Cusolver& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    constexpr auto type = cuda_type<T>;
    const Index n = problem.n();
    const DeviceBuffer pivots(static_cast<std::size_t>(n) * sizeof(Index));
    PeerSystem s(peer, problem);
    WorkspaceBytes bytes;
    check(cusolverDnXgetrf_bufferSize(peer.solver(), peer.params(), n, n, type, s.a.data(), n, type,
                                      &bytes.device, &bytes.host));
    Workspace work(bytes);
    return s.time(
        stopwatch,
        [&] {
          check(cusolverDnXgetrf(peer.solver(), peer.params(), n, n, type, s.a.data(), n,
                                 pivots.data<Index>(), type, work.device.data(), bytes.device,
                                 work.host.data(), bytes.host, peer.info()));
        },
        [&] {
          check(cusolverDnXgetrs(peer.solver(), peer.params(), CUBLAS_OP_N, n, nrhs, type, s.a.data(), n,
                                 pivots.data<Index>(), type, s.x.data(), n, peer.info()));
        },
        with_solve);
  }
#endif
};

template <Scalar T>
using LuAlone = LuBench<T, AfterLu::nothing>;
template <Scalar T>
using LuAndSolve = LuBench<T, AfterLu::solve>;
template <Scalar T>
using LuAndDeterminant = LuBench<T, AfterLu::determinant>;

}  // namespace

constexpr Operation lu_operation = operation<LuAlone>("lu", "random");
constexpr Operation solve_operation = operation<LuAndSolve>("solve", "random");
constexpr Operation det_operation = operation<LuAndDeterminant>("det", "random");

}  // namespace tessera::bench
