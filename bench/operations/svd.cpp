// The SVD, with and without vectors.
#include "tessera/svd.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "bench/operations/factor_checks.hpp"
#include "bench/operations/factorization.hpp"
#include "bench/peers/svd.hpp"

namespace tessera::bench {
namespace {

template <Scalar T, SingularVectors vectors>
struct SvdBench {
  static constexpr bool with_vectors = vectors != SingularVectors::none;

  // Nominal, as Golub and Van Loan count them.
  static double flops(double n) { return (with_vectors ? 21 : 8.0 / 3) * n * n * n; }

  // Values alone are compared with the Frobenius norm.
  static double residual(Problem<T>& problem, const Operator<T>& u, const std::vector<Real<T>>& values,
                         const Operator<T>& v) {
    if (with_vectors) {
      return product_error(problem, u(Op::none, rows_scaled(values, v(Op::adjoint, problem.probes())))) +
             orthogonality_error(problem, u) + orthogonality_error(problem, v);
    }
    long double squares = 0;
    for (const long double value : values) squares += value * value;
    return std::abs(static_cast<double>(std::sqrt(squares)) / norm(Norm::frobenius, problem.matrix()) - 1);
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_decomposition(
        problem, stopwatch, [](Matrix<T> a) { return svd(std::move(a), vectors, vectors); },
        [&](const Svd<T>& s) { return residual(problem, as_operator(s.u), s.values, as_operator(s.v)); });
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<SvdBench>(problem, stopwatch);
  }

#if TESSERA_CUDA
  static PeerTiming best_of_cusolver(const Cusolver& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    PeerTiming by_polar = by_cusolver("Xgesvdp", on(peer, problem, stopwatch));
    if (with_vectors) return by_polar;
    PeerTiming direct = by_cusolver("Xgesvd", on(peer, problem, stopwatch, SvdMethod::bidiagonal));
    return direct.timing.median() < by_polar.timing.median() ? direct : by_polar;
  }
#endif

  template <class Peer>
  static Timing on(const Peer& peer, Problem<T>& problem, const Stopwatch& stopwatch,
                   SvdMethod method = SvdMethod::polar) {
    PeerSvd<Peer, T> s(peer, problem, with_vectors, method);
    const Operator<T> v = [&](Op op, const Matrix<T>& x) {
      return times(peer, op == PeerSvd<Peer, T>::op ? Op::adjoint : Op::none, s.v, x);
    };
    return stopwatch.time({[&] { s.restore(); }, [&] { s.decompose(); },
                           [&] { return residual(problem, as_operator<T>(peer, s.u), s.values, v); }});
  }
};

template <Scalar T>
using SvdWithVectors = SvdBench<T, SingularVectors::thin>;
template <Scalar T>
using SvdValues = SvdBench<T, SingularVectors::none>;

}  // namespace

constexpr Operation svd_operation = operation<SvdWithVectors>("svd", "random");
constexpr Operation svd_values_operation = operation<SvdValues>("svd-values", "random");

}  // namespace tessera::bench
