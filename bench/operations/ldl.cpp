// L D Lᴴ of the lower triangle, with and without pivoting.
#include "tessera/ldl.hpp"

#include <vector>

#include "bench/operations/factorization.hpp"
#include "bench/peers/dense_peer.hpp"

namespace tessera::bench {
namespace {

// For a peer that lacks the routine: its nearest one, on the same matrix.
template <Scalar T>
PeerTiming peer_of(const Operation& nearest, Problem<T>& problem, const Stopwatch& stopwatch) {
  PeerTiming timing = std::get<Contest<T>>(nearest.contests).peer(problem, stopwatch);
  timing.name += fmt::format(" {}", nearest.name);
  return timing;
}

template <Scalar T>
struct LdlBench {
  static constexpr int nrhs = Problem<T>::probe_count;

  static double flops(double n) { return n * n * n / 3; }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_factorization(problem, stopwatch, [](Matrix<T> a) { return ldl(std::move(a)); });
  }

  // ScaLAPACK has no sytrf, and cuSOLVER no hetrf.
  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    const Context& context = problem.context();
    if (context.ranks() == 1 && context.device() == Device::cpu)
      return {"LAPACK", "", on_lapack(problem, stopwatch)};
#if TESSERA_CUDA
    if constexpr (!is_complex<T>) {
      if (context.ranks() == 1) return by_cusolver("", on_cusolver(problem, stopwatch));
    }
#endif
    return peer_of(lu_operation, problem, stopwatch);
  }

  static Timing on_lapack(Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto hetrf =
        pick<T>(LAPACKE_ssytrf_work, LAPACKE_dsytrf_work, LAPACKE_chetrf_work, LAPACKE_zhetrf_work);
    const auto hetrs =
        pick<T>(LAPACKE_ssytrs_work, LAPACKE_dsytrs_work, LAPACKE_chetrs_work, LAPACKE_zhetrs_work);
    const auto n = static_cast<int>(problem.n());
    const BlasThreads threads(problem.context());
    PeerSystem s(Lapack(), problem);
    std::vector<int> pivots(static_cast<std::size_t>(n));
    T best_size{};
    hetrf(LAPACK_COL_MAJOR, 'L', n, s.a.data(), n, pivots.data(), &best_size, -1);
    const auto size = static_cast<int>(std::real(best_size));
    std::vector<T> work(static_cast<std::size_t>(size));
    return s.time(
        stopwatch, [&] { hetrf(LAPACK_COL_MAJOR, 'L', n, s.a.data(), n, pivots.data(), work.data(), size); },
        [&] { hetrs(LAPACK_COL_MAJOR, 'L', n, nrhs, s.a.data(), n, pivots.data(), s.x.data(), n); });
  }

#if TESSERA_CUDA
  static Timing on_cusolver(Problem<T>& problem, const Stopwatch& stopwatch) {
    constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
    const auto query = pick<T>(cusolverDnSsytrf_bufferSize, cusolverDnDsytrf_bufferSize, nullptr, nullptr);
    const auto sytrf = pick<T>(cusolverDnSsytrf, cusolverDnDsytrf, nullptr, nullptr);
    const auto n = static_cast<int>(problem.n());
    const Cusolver peer;
    PeerSystem s(peer, problem);
    int size = 0;
    check(query(peer.solver(), n, s.a.data(), n, &size));
    const DeviceBuffer work(static_cast<std::size_t>(size) * sizeof(T));
    const DeviceBuffer pivots(static_cast<std::size_t>(n) * sizeof(int));
    return s.time(
        stopwatch,
        [&] {
          check(sytrf(peer.solver(), lower, n, s.a.data(), n, pivots.data<int>(), work.data<T>(), size,
                      peer.info()));
        },
        [&] { solve_on_cusolver(peer, n, s.a.data(), widened(pivots), s.x.data()); });
  }

  // sytrf gives pivots of 32 bits, and sytrs takes them with 64.
  static DeviceBuffer widened(const DeviceBuffer& pivots) {
    std::vector<int> narrow(pivots.size() / sizeof(int));
    check(cudaMemcpy(narrow.data(), pivots.data(), pivots.size(), cudaMemcpyDeviceToHost));
    const std::vector<Index> wide(narrow.begin(), narrow.end());
    DeviceBuffer result(wide.size() * sizeof(Index));
    check(cudaMemcpy(result.data(), wide.data(), result.size(), cudaMemcpyHostToDevice));
    return result;
  }

  static void solve_on_cusolver(const Cusolver& peer, Index n, const T* a, const DeviceBuffer& pivots, T* x) {
    const auto call = [&](auto function, auto... workspace) {
      check(function(peer.solver(), CUBLAS_FILL_MODE_LOWER, n, nrhs, cuda_type<T>, a, n, pivots.data<Index>(),
                     cuda_type<T>, x, n, workspace...));
    };
    WorkspaceBytes bytes;
    call(cusolverDnXsytrs_bufferSize, &bytes.device, &bytes.host);
    Workspace work(bytes);
    call(cusolverDnXsytrs, work.device.data(), bytes.device, work.host.data(), bytes.host, peer.info());
    Cusolver::wait();
  }
#endif
};

template <Scalar T>
struct UnpivotedLdlBench : LdlBench<T> {
  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_factorization(problem, stopwatch,
                              [](Matrix<T> a) { return ldl(std::move(a), {.pivoting = Pivoting::none}); });
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return peer_of(chol_operation, problem, stopwatch);
  }
};

}  // namespace

constexpr Operation ldl_operation = operation<LdlBench>("ldl", "symmetric");
constexpr Operation ldl_no_pivot_operation = operation<UnpivotedLdlBench>("ldl-no-pivot", "spd");

}  // namespace tessera::bench
