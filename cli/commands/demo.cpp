// What `tessera` does without arguments: it solves built-in problems, and compares with their known answers.
#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "cli/job.hpp"
#include "tessera/lu.hpp"

namespace tessera::cli {
namespace {

struct Demonstration {
  std::string_view name;
  std::string problem;
  double error = 0;
  double tolerance = 0;
};

template <Scalar T>
Demonstration demonstrate_structured_det(Job& job) {
  constexpr bool single = std::same_as<Real<T>, float>;
  constexpr Index n = single ? 2000 : 100000;
  const io::TestMatrix ising("ising", n);
  const Structured<T> a = ising.structured<T>(job.context());
  const StructuredLogDet<T> det = job.timed([&] { return log_det(a); });
  const double exact = ising.log_det().value_or(LogDet<double>{}).log_abs;
  return {"Toeplitz det",
          fmt::format("{0} x {0} critical Ising matrix, by {1}: {2}", n, name(det.method),
                      scientific(det.log_abs, single ? 3 : 8)),
          std::abs(det.log_abs - exact) + std::abs(det.sign - T{1}),
          n * std::sqrt(n) * std::numeric_limits<Real<T>>::epsilon()};  // how pivots drift without swaps
}

// The Legendre symbols of a prime sum to 0, so each row sums to minus the one that it lacks, and x is all
// ones.
template <Scalar T>
Demonstration demonstrate_dense_solve(Job& job) {
  constexpr Index n = 1008;
  const io::TestMatrix legendre("legendre", n);
  const std::vector<double> row = legendre.toeplitz().row;
  Matrix<T> a = legendre.dense<T>(job.context());
  Matrix<T> x(job.context(), n, 1);
  x.fill([&](Index i, Index) { return io::narrow<T>(i == 0 ? -1 : -row[static_cast<std::size_t>(n - i)]); });
  job.timed([&] { lu(std::move(a)).solve(x); });

  double error = 0;
  for (const T value : x.gather()) error = std::hypot(error, std::abs(value - T{1}));
  return {"dense solve", fmt::format("{0} x {0} Legendre symbols, by LU; every x is 1", n),
          error / std::sqrt(n), 10 * n * std::numeric_limits<Real<T>>::epsilon()};
}

void run_demo(Job& job) {
  Report& report = job.report();
  io::Json checks = io::Json::array();
  const auto show = [&](const Demonstration& shown) {
    const bool passed = shown.error <= shown.tolerance;
    if (!passed) report.fail();
    checks.push(io::Json().set("name", shown.name).set("error", shown.error).set("passed", passed));
    report.say(shown.name, shown.problem);
    report.say("", fmt::format("error {:.1e}: {}", shown.error, passed ? "correct" : "WRONG"));
  };
  report.say("Tessera", fmt::format("{} on the {}; `tessera --help` lists the commands", version(),
                                    io::device_name(job.context().device())));
  job.dispatch([&]<Scalar T>() {
    show(demonstrate_structured_det<T>(job));
    show(demonstrate_dense_solve<T>(job));
  });
  report.set("checks", checks);
}

}  // namespace

const Command demo_command{.name = "demo",
                           .summary = "The default: built-in problems, checked against their known answers",
                           .run = run_demo,
                           .operands = Operands::none};

}  // namespace tessera::cli
