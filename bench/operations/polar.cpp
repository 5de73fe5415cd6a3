// Both polar factors. The peers get them from their SVD and two products.
#include "tessera/polar.hpp"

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
