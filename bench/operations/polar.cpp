// Both polar factors. A peer that has no call for them gets them from its SVD and two products.
#include "tessera/polar.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "bench/operations/factor_checks.hpp"
#include "bench/operations/factorization.hpp"
#include "bench/peers/svd.hpp"

namespace tessera::bench {
namespace {

template <Scalar T>
struct PolarBench {
  // Nominal, for one QR step and four Cholesky steps.
  static double flops(double n) { return 22 * n * n * n; }

  static double residual(Problem<T>& problem, const Operator<T>& u, const Operator<T>& h) {
    // The adjoint of H also checks that it is Hermitian.
    return std::max(product_error(problem, u(Op::none, h(Op::adjoint, problem.probes()))),
                    orthogonality_error(problem, u));
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_decomposition(
        problem, stopwatch, [](Matrix<T> a) { return polar(std::move(a)); },
        [&](const Polar<T>& factors) {
          return residual(problem, as_operator(factors.u), as_operator(factors.h));
        });
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<PolarBench>(problem, stopwatch);
  }

#if TESSERA_CUDA
  // Xpolar came after the headers that the project may be built with, so it is looked up.
  template <class... Rest>
  static void call_xpolar(const char* name, const Cusolver& peer, Index n, void* a, void* h, Rest... rest) {
    using Function =
        cusolverStatus_t(cusolverDnHandle_t, cusolverDnParams_t, cublasFillMode_t, Index, Index, cudaDataType,
                         void*, Index, cudaDataType, void*, Index, cudaDataType, Rest...);
    constexpr auto type = cuda_type<T>;
    check(reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name))(
        peer.solver(), peer.params(), CUBLAS_FILL_MODE_FULL, n, n, type, a, n, type, h, n, type, rest...));
  }

  static PeerTiming best_of_cusolver(const Cusolver& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    if (dlsym(RTLD_DEFAULT, "cusolverDnXpolar") == nullptr)
      return by_cusolver("Xgesvdp", on(peer, problem, stopwatch));
    const Index n = problem.n();
    Cusolver::Array<T> original(peer, n, n);
    Cusolver::Array<T> u(peer, n, n);
    Cusolver::Array<T> h(peer, n, n);
    const Cusolver::Array<double> norms(peer, 3, 1);
    original.fill(problem.source().template blocks<T>());
    WorkspaceBytes bytes;
    call_xpolar("cusolverDnXpolar_bufferSize", peer, n, u.data(), h.data(), &bytes.device, &bytes.host);
    Workspace work(bytes);
    const auto decompose = [&] {
      call_xpolar("cusolverDnXpolar", peer, n, u.data(), h.data(), work.device.data(), bytes.device,
                  work.host.data(), bytes.host, norms.data(), norms.data() + 1, norms.data() + 2,
                  peer.info());
      Cusolver::wait();
    };
    const auto check_factors = [&] {
      return residual(problem, as_operator<T>(peer, u), as_operator<T>(peer, h));
    };
    return by_cusolver("Xpolar", stopwatch.time({[&] { u.assign(original); }, decompose, check_factors}));
  }
#endif

  template <class Peer>
  static Timing on(const Peer& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    PeerSvd<Peer, T> s(peer, problem, true);
    // The factors take the place of arrays that have served.
    auto& u = s.a;
    auto& h = s.v;
    const auto work = [&] {
      s.decompose();
      gemm<T>(peer, {s.n, s.n, Op::none, PeerSvd<Peer, T>::op}, s.u, s.v, u);
      gemm<T>(peer, {s.n, s.n, Op::adjoint}, u, s.original, h);
    };
    return stopwatch.time(
        {[&] { s.restore(); }, work,
         [&] { return residual(problem, as_operator<T>(peer, u), as_operator<T>(peer, h)); }});
  }
};

}  // namespace

constexpr Operation polar_operation = operation<PolarBench>("polar", "random");

}  // namespace tessera::bench
