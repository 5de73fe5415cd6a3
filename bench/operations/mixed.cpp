// The mixed-precision solve.
#include "tessera/mixed.hpp"

#include <array>
#include <utility>

#include "bench/peers/dense_peer.hpp"

namespace tessera::bench {
namespace {

// Both peers make the count negative if they fall back.
std::string describe_iterations(int count) {
  return count < 0 ? "fell back" : fmt::format("{} iterations", count);
}

template <Scalar T>
PeerTiming lapack_mixed_solve(Problem<T>& problem, const Stopwatch& stopwatch) {
  constexpr int nrhs = Problem<T>::probe_count;
  const auto n = static_cast<int>(problem.n());
  const auto size = static_cast<std::size_t>(n);
  const BlasThreads threads(problem.context());
  PeerSystem s(Lapack(), problem);
  Lapack::Array<T> b({}, n, nrhs);
  b.fill(Problem<T>::probe_blocks());
  std::vector<int> pivots(size);
  std::vector<T> work(size * nrhs);
  std::vector<std::conditional_t<is_complex<T>, std::complex<float>, float>> single(size * (size + nrhs));
  std::vector<double> norms(size);
  int iterations = 0;
  const auto gesv = [&](auto routine, auto... more_work) {
    routine(LAPACK_COL_MAJOR, n, nrhs, s.a.data(), n, pivots.data(), b.data(), n, s.x.data(), n, work.data(),
            single.data(), more_work..., &iterations);
  };
  const auto solve = [&] {
    if constexpr (is_complex<T>) {
      gesv(LAPACKE_zcgesv_work, norms.data());
    } else {
      gesv(LAPACKE_dsgesv_work);
    }
  };
  Timing timing = s.time(stopwatch, solve, [] {});
  return {"LAPACK", describe_iterations(iterations), std::move(timing)};
}

#if TESSERA_CUDA
// cuSOLVER's iterative refinement solver. Its GMRES takes one right-hand side, so it gets the first alone.
template <Scalar T>
class IrsSolver {
 public:
  explicit IrsSolver(Problem<T>& problem) : problem_(problem) {
    original_.fill(problem.source().template blocks<T>());
    b_.fill(Problem<T>::probe_blocks());
  }

  // Tries each setting once, then times the fastest that is accurate.
  PeerTiming best(const Stopwatch& stopwatch) {
    const auto either = [](auto real, auto complex) { return is_complex<T> ? complex : real; };
    const std::array precisions{Precision{either(CUSOLVER_R_32F, CUSOLVER_C_32F), "float32"},
                                Precision{either(CUSOLVER_R_TF32, CUSOLVER_C_TF32), "TF32"},
                                Precision{either(CUSOLVER_R_16F, CUSOLVER_C_16F), "float16"}};
    const std::array methods{Method{CUSOLVER_IRS_REFINE_CLASSICAL, "classical"},
                             Method{CUSOLVER_IRS_REFINE_GMRES, "GMRES"},
                             Method{CUSOLVER_IRS_REFINE_CLASSICAL_GMRES, "classical with GMRES"}};
    const double bound =
        Contest<T>{}.residual_bound(static_cast<double>(n_)) * std::numeric_limits<double>::epsilon();
    std::pair fastest{precisions[0], methods[0]};
    double least_seconds = std::numeric_limits<double>::infinity();
    Stopwatch once{problem_.context()};
    for (const Precision& precision : precisions) {
      for (const Method& method : methods) {
        once.warm_up = &method == methods.data();
        const Timing timing = time(precision, method, once).timing;
        if (timing.residual <= bound && timing.median() < least_seconds) {
          least_seconds = timing.median();
          fastest = {precision, method};
        }
      }
    }
    return time(fastest.first, fastest.second, stopwatch);
  }

 private:
  using Precision = std::pair<cusolverPrecType_t, const char*>;
  using Method = std::pair<cusolverIRSRefinement_t, const char*>;

  PeerTiming time(Precision lowest, Method method, const Stopwatch& stopwatch) {
    const auto params = owned<cusolverDnIRSParams>(cusolverDnIRSParamsCreate, cusolverDnIRSParamsDestroy);
    const auto infos = owned<cusolverDnIRSInfos>(cusolverDnIRSInfosCreate, cusolverDnIRSInfosDestroy);
    check(cusolverDnIRSParamsSetSolverPrecisions(
        params.get(), is_complex<T> ? CUSOLVER_C_64F : CUSOLVER_R_64F, lowest.first));
    check(cusolverDnIRSParamsSetRefinementSolver(params.get(), method.first));
    std::size_t bytes = 0;
    check(cusolverDnIRSXgesv_bufferSize(peer_.solver(), params.get(), n_, 1, &bytes));
    const DeviceBuffer workspace(bytes);
    int iterations = 0;
    const auto work = [&] {
      check(cusolverDnIRSXgesv(peer_.solver(), params.get(), infos.get(), n_, 1, a_.data(), n_, b_.data(), n_,
                               x_.data(), n_, workspace.data(), bytes, &iterations, peer_.info()));
      Cusolver::wait();
    };
    const auto residual = [&] {
      return io::solve_residual(problem_.matrix(), x_.matrix(problem_.context()),
                                b_.matrix(problem_.context()));
    };
    Timing timing = stopwatch.time({[&] { a_.assign(original_); }, work, residual});
    return {"cuSOLVER",
            fmt::format("IRS, {}, {}, one right-hand side, {}", lowest.second, method.second,
                        describe_iterations(iterations)),
            std::move(timing), Cusolver::version()};
  }

  Problem<T>& problem_;
  int n_ = static_cast<int>(problem_.n());
  Cusolver peer_;
  Cusolver::Array<T> original_{peer_, n_, n_};
  Cusolver::Array<T> a_{peer_, n_, n_};
  Cusolver::Array<T> b_{peer_, n_, 1};
  Cusolver::Array<T> x_{peer_, n_, 1};
};
#endif

template <Scalar T>
struct MixedBench {
  // Those of the solve that it stands in for.
  static double flops(double n) { return 2 * n * n * (n / 3 + Problem<T>::probe_count); }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    if constexpr (std::same_as<Real<T>, double>) {
      const Matrix<T> a = problem.matrix().clone();  // on the device, as the other operations' copies are
      Matrix<T> x(problem.context(), 0, 0);
      const auto restore = [&] { x = problem.probes(); };
      return stopwatch.time({restore, [&] { solve_mixed(a, x); }, [&] { return problem.solve_residual(x); }});
    }
    throw Error(ErrorKind::invalid_argument, "solve-mixed needs double precision");
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    if constexpr (std::same_as<Real<T>, double>) {
      if (problem.context().ranks() == 1) {
#if TESSERA_CUDA
        if (problem.context().device() == Device::gpu) return IrsSolver<T>(problem).best(stopwatch);
#endif
        return lapack_mixed_solve(problem, stopwatch);
      }
    }
    throw Error(ErrorKind::invalid_argument, "mixed-precision solvers are compared on one rank only");
  }
};

}  // namespace

constexpr Operation solve_mixed_operation = operation<MixedBench>("solve-mixed", "spread");

}  // namespace tessera::bench
