// Toeplitz determinants by each method, and a solve.
#include "tessera/structured.hpp"

#include <cmath>
#include <functional>

#include "bench/operations/table.hpp"
#include "bench/peers/levinson.hpp"
#include "tessera/structured_factors.hpp"

namespace tessera::bench {
namespace {

// Every rank runs the whole recursion.
template <Scalar T>
PeerTiming time_levinson(Problem<T>& problem, const Stopwatch& stopwatch, const std::vector<T>& b,
                         const std::function<double(LogDet<T>, const std::vector<T>&)>& check) {
  constexpr Index largest_order = 1 << 17;
  if (problem.source().block() > 1)
    throw Error(ErrorKind::invalid_argument, "Levinson's recursion takes no blocks; time det");
  if (problem.n() > largest_order)
    throw Error(ErrorKind::invalid_argument, "Levinson's recursion would take minutes at this order");
  const io::ToeplitzEntries<T> entries = io::rounded<T>(problem.source().toeplitz());
  LogDet<T> det;
  std::vector<T> x;
  const Trial trial{[&] { x = b; }, [&] { det = levinson(entries, x); }, [&] { return check(det, x); }};
  return {"Levinson", "one core", stopwatch.time(trial)};
}

// A named method runs without its check. The residual is the error of log det, against the closed form.
template <Scalar T, Method method>
struct StructuredDetBench {
  static constexpr bool grows_with_blocks = true;
  // Of the direct elimination, whatever the method.
  static double flops(double n) { return (method == Method::pivoted ? 36 : 4) * n * n; }
  static double residual_bound(double n) { return 1000 * n * (1 + n / 5e5); }

  static double error(const Problem<T>& problem, LogDet<T> det) {
    const LogDet<double> exact = problem.source().log_det().value_or(LogDet<double>{});
    return std::hypot(det.log_abs - exact.log_abs, std::abs(det.sign - io::narrow<T>(exact.sign)));
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    const Structured<T> a = problem.source().template structured<T>(problem.context());
    LogDet<T> det;
    const auto work = [&] { det = log_det(a, {.method = method, .check = false}); };
    return stopwatch.time({[] {}, work, [&] { return error(problem, det); }});
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    return time_levinson<T>(problem, stopwatch, {},
                            [&](LogDet<T> det, const auto&) { return error(problem, det); });
  }
};

// One right-hand side, perhaps with factors that were made before. The residual is ‖b − A x‖ / ‖b‖.
template <Scalar T, bool again>
struct StructuredSolveBench {
  static constexpr bool grows_with_blocks = true;
  static double flops(double n) { return 6 * n * n; }
  static double residual_bound(double n) { return 100 * std::sqrt(n); }

  static Matrix<T> right_hand_side(const Problem<T>& problem) {
    return problem.probes().block({}, problem.n(), 1);
  }

  static double residual(const Structured<T>& a, const Matrix<T>& x, const Matrix<T>& b) {
    Matrix<T> difference = multiply(a, x);
    add(1, Op::none, b, -1, difference);
    return norm(Norm::frobenius, difference) / norm(Norm::frobenius, b);
  }

  static Timing tessera(Problem<T>& problem, const Stopwatch& stopwatch) {
    const Structured<T> a = problem.source().template structured<T>(problem.context());
    const Matrix<T> b = right_hand_side(problem);
    Matrix<T> x = b.clone();
    std::optional<StructuredFactors<T>> factors;
    if (again) factors = factorize(a);
    return stopwatch.time({[&] { x = b.clone(); }, [&] { factors ? factors->solve(x) : solve(a, x); },
                           [&] { return residual(a, x, b); }});
  }

  static PeerTiming peer(Problem<T>& problem, const Stopwatch& stopwatch) {
    const Structured<T> a = problem.source().template structured<T>(problem.context());
    const Matrix<T> b = right_hand_side(problem);
    return time_levinson<T>(problem, stopwatch, b.gather(), [&](LogDet<T>, const std::vector<T>& values) {
      Matrix<T> x(problem.context(), problem.n(), 1);
      x.set({}, column_major(values.data(), problem.n(), 1));
      return residual(a, x, b);
    });
  }
};

template <Scalar T>
using SchurBench = StructuredDetBench<T, Method::schur>;
template <Scalar T>
using FftBench = StructuredDetBench<T, Method::fft>;
template <Scalar T>
using PivotedBench = StructuredDetBench<T, Method::pivoted>;
template <Scalar T>
using AutoBench = StructuredDetBench<T, Method::automatic>;
template <Scalar T>
using AutoSolveBench = StructuredSolveBench<T, false>;
template <Scalar T>
using SolveAgainBench = StructuredSolveBench<T, true>;

}  // namespace

const Operation schur_operation = operation<SchurBench>("schur", "ising");
const Operation fft_operation = operation<FftBench>("fft", "ising");
const Operation pivoted_operation = operation<PivotedBench>("pivoted", "ising");
const Operation auto_operation = operation<AutoBench>("auto", "ising");
const Operation auto_solve_operation = operation<AutoSolveBench>("auto-solve", "ising");
const Operation solve_again_operation = operation<SolveAgainBench>("solve-again", "ising");

}  // namespace tessera::bench
