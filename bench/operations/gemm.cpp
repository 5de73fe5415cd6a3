// C = A B, where B is a copy of A: the ceiling for the factorizations.
#include "bench/peers/dense_peer.hpp"
#include "bench/peers/products.hpp"
#include "tessera/arithmetic.hpp"

namespace tessera::bench {
namespace {

template <Scalar T>
struct GemmBench {
  static double flops(double n) { return 2 * n * n * n; }

  // Compares C X with A (B X).
  static double residual(Problem<T>& problem, Matrix<T> cx) {
    const Matrix<T>& a = problem.matrix();
    return io::product_residual(std::move(cx), Op::none, a, Op::none, times(Op::none, a, problem.probes()));
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    const Matrix<T>& a = problem.matrix();
    const Matrix<T> b = a.clone();
    Matrix<T> c(problem.context(), problem.n(), problem.n());
    return stopwatch.time({[] {}, [&] { multiply(1, Op::none, a, Op::none, b, 0, c); },
                           [&] { return residual(problem, times(Op::none, c, problem.probes())); }});
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<GemmBench>(problem, stopwatch);
  }

  template <class Peer>
  static Timing on(const Peer& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    using Array = typename Peer::template Array<T>;
    const auto n = static_cast<int>(problem.n());
    Array a(peer, n, n);
    Array b(peer, n, n);
    Array c(peer, n, n);
    a.fill(problem.source().template blocks<T>());
    b.assign(a);
    return stopwatch.time({[] {}, [&] { gemm<T>(peer, {n, n}, a, b, c); },
                           [&] { return residual(problem, times(peer, Op::none, c, problem.probes())); }});
  }
};

}  // namespace

constexpr Operation gemm_operation = operation<GemmBench>("gemm", "random");

}  // namespace tessera::bench
