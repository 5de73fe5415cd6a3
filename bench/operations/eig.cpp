// The Hermitian eigenproblem, with and without vectors.
#include <cmath>

#include "bench/operations/factor_checks.hpp"
#include "bench/operations/factorization.hpp"
#include "bench/peers/dense_peer.hpp"
#include "tessera/eigen.hpp"

// ScaLAPACK's divide and conquer always computes vectors, so the values alone come from its QR iteration.
template <class... Workspace>
using Peig = void(const char* jobz, const char* uplo, const int* n, void* a, const int* ia, const int* ja,
                  const int* desca, void* w, void* z, const int* iz, const int* jz, const int* descz,
                  Workspace..., int* info, std::size_t jobz_length, std::size_t uplo_length);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" Peig<void*, const int*> pssyev_, pdsyev_;
extern "C" Peig<void*, const int*, void*, const int*> pcheev_, pzheev_, pssyevd_, pdsyevd_;
extern "C" Peig<void*, const int*, void*, const int*, void*, const int*> pcheevd_, pzheevd_;
// NOLINTEND(readability-identifier-naming)

namespace tessera::bench {
namespace {

// How far the values are from having the matrix's trace and Frobenius norm.
template <Scalar T>
double invariants_residual(Problem<T>& problem, const std::vector<Real<T>>& values) {
  const io::Blocks<T> blocks = problem.source().template blocks<T>();
  long double excess = 0;
  long double squares = 0;
  for (Index i = 0; i < problem.n(); ++i) {
    T entry{};
    blocks({i, i}, column_major(&entry, 1, 1));
    const long double value = values[static_cast<std::size_t>(i)];
    excess += value - std::real(entry);
    squares += value * value;
  }
  const double size = norm(Norm::frobenius, problem.matrix());
  const long double error = std::abs(excess) / std::sqrt(problem.n()) + std::abs(std::sqrt(squares) - size);
  return static_cast<double>(error / size);
}

template <Scalar T>
double eigensystem_residual(Problem<T>& problem, const std::vector<Real<T>>& values, const Operator<T>& v) {
  const Matrix<T> x = rows_scaled(values, v(Op::adjoint, problem.probes()));
  return product_error(problem, v(Op::none, x)) + orthogonality_error(problem, v);
}

template <Scalar T, bool with_vectors>
struct EigenBench {
  using Values = std::vector<Real<T>>;
  static constexpr const char* job = with_vectors ? "V" : "N";

  // As LAPACK does it: the reduction, then the merges and the back-transformation.
  static double flops(double n) { return (with_vectors ? 14 : 4) * n * n * n / 3; }

  static double residual(Problem<T>& problem, const Values& values, const Operator<T>& v) {
    return with_vectors ? eigensystem_residual(problem, values, v) : invariants_residual(problem, values);
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    if constexpr (with_vectors) {
      return time_decomposition(
          problem, stopwatch, [](Matrix<T> a) { return eig(std::move(a)); },
          [&](const Eigensystem<T>& found) {
            return residual(problem, found.values, as_operator(found.vectors));
          });
    } else {
      return time_decomposition(
          problem, stopwatch, [](Matrix<T> a) { return eigenvalues(std::move(a)); },
          [&](const Values& values) { return invariants_residual(problem, values); });
    }
  }

  // Times solve(a) on copies of the matrix. It leaves the vectors in `a`, or in `z` if there is one.
  template <class Peer, class Array = typename Peer::template Array<T>>
  static Timing time_peer(const Peer& peer, Problem<T>& problem, const Stopwatch& stopwatch,
                          const auto& solve, const std::function<Values()>& values, Array* z = nullptr) {
    Array original(peer, problem.n(), problem.n());
    Array a(peer, problem.n(), problem.n());
    original.fill(problem.source().template blocks<T>());
    const auto work = [&] {
      solve(a);
      Peer::wait();
    };
    const Operator<T> v = as_operator<T>(peer, z == nullptr ? a : *z);
    return stopwatch.time(
        {[&] { a.assign(original); }, work, [&] { return residual(problem, values(), v); }});
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return dense_peer<EigenBench>(problem, stopwatch);
  }

  static Timing on(const Lapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto heevd = pick<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
    const auto n = static_cast<int>(problem.n());
    Values w(static_cast<std::size_t>(n));
    const auto solve = [&](auto& a) { heevd(LAPACK_COL_MAJOR, *job, 'L', n, a.data(), n, w.data()); };
    return time_peer(peer, problem, stopwatch, solve, [&] { return w; });
  }

  // An array whose length a first call asks for.
  template <class Element>
  struct QueriedArray {
    std::vector<Element> memory = std::vector<Element>(1);
    int length = -1;

    void allocate(int margin) {
      length = static_cast<int>(std::real(memory[0])) + margin;
      memory.resize(static_cast<std::size_t>(length));
    }
    auto arguments() { return std::tuple(memory.data(), &length); }
  };

  static Timing on(const Scalapack& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const auto n = static_cast<int>(problem.n());
    const int* const one = &Scalapack::one;
    Values w(static_cast<std::size_t>(n));
    Scalapack::Array<T> z(peer, n, n);
    QueriedArray<T> work;
    QueriedArray<Real<T>> real_work;
    QueriedArray<int> integer_work;
    const auto solve = [&](auto& a) {
      const auto call = [&](auto routine, auto&... arrays) {
        int info = 0;
        std::apply(routine, std::tuple_cat(std::tuple(job, "L", &n, a.data(), one, one, a.descriptor(),
                                                      w.data(), z.data(), one, one, z.descriptor()),
                                           arrays.arguments()..., std::tuple(&info, 1U, 1U)));
      };
      const auto values_only = pick<T>(pssyev_, pdsyev_, pcheev_, pzheev_);
      const auto vectors = pick<T>(pssyevd_, pdsyevd_, pcheevd_, pzheevd_);
      if constexpr (is_complex<T>) {
        with_vectors ? call(vectors, work, real_work, integer_work) : call(values_only, work, real_work);
      } else {
        with_vectors ? call(vectors, work, integer_work) : call(values_only, work);
      }
    };
    solve(z);
    // The drivers ask for less than the routines that they call need.
    const int margin = 4 * peer.block() * (n + peer.block());
    work.allocate(margin);
    real_work.allocate(margin);
    integer_work.allocate(margin);
    return time_peer(peer, problem, stopwatch, solve, [&] { return w; }, &z);
  }

#if TESSERA_CUDA
  static Timing on(const Cusolver& peer, Problem<T>& problem, const Stopwatch& stopwatch) {
    const Index n = problem.n();
    const Cusolver::Array<Real<T>> w(peer, n, 1);
    const auto call = [&](auto routine, T* a, auto... workspace) {
      check(routine(peer.solver(), peer.params(),
                    with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,
                    CUBLAS_FILL_MODE_LOWER, n, cuda_type<T>, a, n, cuda_type<Real<T>>, w.data(), cuda_type<T>,
                    workspace...));
    };
    WorkspaceBytes bytes;
    call(cusolverDnXsyevd_bufferSize, nullptr, &bytes.device, &bytes.host);
    Workspace work(bytes);
    const auto solve = [&](auto& a) {
      call(cusolverDnXsyevd, a.data(), work.device.data(), bytes.device, work.host.data(), bytes.host,
           peer.info());
    };
    return time_peer(peer, problem, stopwatch, solve, [&] { return w.matrix(problem.context()).gather(); });
  }
#endif
};

template <Scalar T>
using EigBench = EigenBench<T, true>;
template <Scalar T>
using EigValuesBench = EigenBench<T, false>;

// The lowest tenth of the pairs, as a self-consistent field needs them. The peers find all.
template <Scalar T>
struct EigLowestBench {
  static double flops(double n) { return 2 * n * n * n; }

  // Of A V X = V diag(w) X and Vᴴ V X = X, for a few random columns X.
  static double residual(Problem<T>& problem, const Eigensystem<T>& found) {
    const Matrix<T>& v = found.vectors;
    const Matrix<T> x = problem.probes().block({}, v.cols(), Problem<T>::probe_count);
    const Matrix<T> v_x = times(Op::none, v, x);
    return io::product_residual(times(Op::none, v, rows_scaled(found.values, x.clone())), Op::none,
                                problem.matrix(), Op::none, v_x) +
           io::product_residual(x.clone(), Op::adjoint, v, Op::none, v_x);
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    const Selection tenth = Selection::lowest((problem.n() + 9) / 10);
    return time_decomposition(
        problem, stopwatch, [&](Matrix<T> a) { return eig(std::move(a), tenth); },
        [&](const Eigensystem<T>& found) { return residual(problem, found); });
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    PeerTiming timing = EigBench<T>::peer(problem, stopwatch);
    timing.setup += timing.setup.empty() ? "all pairs" : ", all pairs";
    return timing;
  }
};

}  // namespace

constexpr Operation eig_lowest_operation = operation<EigLowestBench>("eig-lowest", "symmetric");
constexpr Operation eig_operation = operation<EigBench>("eig", "symmetric");
constexpr Operation eig_values_operation = operation<EigValuesBench>("eig-values", "symmetric");

}  // namespace tessera::bench
