// Bidiagonal reduction. Both sides leave reflectors, and neither forms Q or P.
#include <cmath>

#include "bench/operations/factor_checks.hpp"
#include "bench/operations/factorization.hpp"
#include "bench/peers/dense_peer.hpp"
#include "io/bidiagonal_matrix.hpp"

using Pgebrd = void(const int* m, const int* n, void* a, const int* ia, const int* ja, const int* desca,
                    void* d, void* e, void* tauq, void* taup, void* work, const int* lwork, int* info);
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" Pgebrd psgebrd_, pdgebrd_, pcgebrd_, pzgebrd_;

namespace tessera::bench {
namespace {

// What gebrd works on, in a peer's memory. ScaLAPACK deals d out as a row, and e as a column.
template <class Peer, Scalar T>
struct PeerReduction {
  template <Scalar Value>
  using Array = typename Peer::template Array<Value>;

  PeerReduction(const Peer& peer, Index n)
      : original(peer, n, n),
        a(peer, n, n),
        d(peer, 1, n),
        e(peer, n, 1),
        tauq(peer, 1, n),
        taup(peer, n, 1) {}

  // cuSOLVER cannot apply P, so the check is that B has the norm of A.
  Timing time(Problem<T>& problem, const Stopwatch& stopwatch, const std::function<void()>& gebrd) {
    original.fill(problem.source().template blocks<T>());
    const auto work = [&] {
      gebrd();
      Peer::wait();
    };
    const auto residual = [&] {
      const double size =
          std::hypot(norm(Norm::frobenius, d.matrix(problem.context())),
                     norm(Norm::frobenius, e.matrix(problem.context()).block({}, problem.n() - 1, 1)));
      return std::abs(size / norm(Norm::frobenius, problem.matrix()) - 1);
    };
    return stopwatch.time({[&] { a.assign(original); }, work, residual});
  }

  Array<T> original;
  Array<T> a;
  Array<Real<T>> d;
  Array<Real<T>> e;
  Array<T> tauq;
  Array<T> taup;
};

template <Scalar T>
struct BidiagBench {
  static double flops(double n) { return 8 * n * n * n / 3; }

  // Compares Q B Pᴴ X with A X.
  static double residual(Problem<T>& problem, const Bidiagonal<T>& factors) {
    Matrix<T> x = problem.probes();
    factors.apply_p(Side::left, Op::adjoint, x);
    Matrix<T> product = times(Op::none, io::bidiagonal_matrix(problem.context(), factors), x);
    factors.apply_q(Side::left, Op::none, product);
    return product_error(problem, std::move(product));
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_decomposition(problem, stopwatch, bidiagonal<T>,
                              [&](const Bidiagonal<T>& factors) { return residual(problem, factors); });
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<BidiagBench>(problem, stopwatch);
  }

  static Timing on(const Lapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto gebrd =
        pick<T>(LAPACKE_sgebrd_work, LAPACKE_dgebrd_work, LAPACKE_cgebrd_work, LAPACKE_zgebrd_work);
    const auto n = static_cast<int>(problem.n());
    const int lwork = 128 * n;
    std::vector<T> work(static_cast<std::size_t>(lwork));
    PeerReduction<Lapack, T> r(peer, n);
    return r.time(problem, stopwatch, [&] {
      gebrd(LAPACK_COL_MAJOR, n, n, r.a.data(), n, r.d.data(), r.e.data(), r.tauq.data(), r.taup.data(),
            work.data(), lwork);
    });
  }

  static Timing on(const Scalapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto gebrd = pick<T>(psgebrd_, pdgebrd_, pcgebrd_, pzgebrd_);
    const auto n = static_cast<int>(problem.n());
    const int lwork = (2 * peer.block() + 1) * (n + peer.block());
    int info = 0;
    std::vector<T> work(static_cast<std::size_t>(lwork));
    PeerReduction<Scalapack, T> r(peer, n);
    return r.time(problem, stopwatch, [&] {
      gebrd(&n, &n, r.a.data(), &Scalapack::one, &Scalapack::one, r.a.descriptor(), r.d.data(), r.e.data(),
            r.tauq.data(), r.taup.data(), work.data(), &lwork, &info);
    });
  }

#if TESSERA_CUDA
  static Timing on(const Cusolver& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    using Native = decltype(pick<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
    const auto gebrd_size = pick<T>(cusolverDnSgebrd_bufferSize, cusolverDnDgebrd_bufferSize,
                                    cusolverDnCgebrd_bufferSize, cusolverDnZgebrd_bufferSize);
    const auto gebrd = pick<T>(cusolverDnSgebrd, cusolverDnDgebrd, cusolverDnCgebrd, cusolverDnZgebrd);
    const auto native = [](const Cusolver::Array<T>& array) {
      return reinterpret_cast<Native*>(array.data());
    };
    const auto n = static_cast<int>(problem.n());
    int lwork = 0;
    check(gebrd_size(peer.solver(), n, n, &lwork));
    const Cusolver::Array<T> work(peer, lwork, 1);
    PeerReduction<Cusolver, T> r(peer, n);
    return r.time(problem, stopwatch, [&] {
      check(gebrd(peer.solver(), n, n, native(r.a), n, r.d.data(), r.e.data(), native(r.tauq), native(r.taup),
                  native(work), lwork, peer.info()));
    });
  }
#endif
};

}  // namespace

constexpr Operation bidiag_operation = operation<BidiagBench>("bidiag", "random");

}  // namespace tessera::bench
