#include <fmt/core.h>

#include "cli/commands/square_solver.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

// The factors are those of a scaled matrix, so a solve checks them.
template <Scalar T>
void check_by_solving(Job& job, const Matrix<T>& a, const SquareSolver<T>& solver) {
  Matrix<T> b = io::matrix_of<T>(job.context(), a.rows(), 1, io::random_blocks<T>(1));
  Matrix<T> x = b.clone();
  try {
    solver.solve(x);
    job.report().estimate("residual", io::solve_residual(a, x, std::move(b)));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::singular && error.kind() != ErrorKind::overflow) throw;
    job.report().set("residual", {});
    job.report().warn(fmt::format("--check has no residual: {}", error.what()));
  }
}

template <Scalar T>
void dense_det(Job& job) {
  Matrix<T> a = job.dense<T>();
  const auto original = job.copy_for_check(a);
  const SquareSolver<T> solver = factorize_square(job, std::move(a));

  Report& report = job.report();
  report.determinant(solver.det);
  report.set("singular", solver.singular());
  if (solver.singular()) report.say("singular", "yes");
  if (solver.singular() && solver.det.sign != T{0}) {
    report.warn("the matrix is singular to working precision, so its determinant may be 0");
  }
  report.estimate("rcond", solver.rcond);
  if (original) check_by_solving(job, *original, solver);
}

void run_det(Job& job) {
  job.require_square();
  job.dispatch([&]<Scalar T>() { dense_det<T>(job); });
}

}  // namespace

const Command det_command{.name = "det",
                          .summary = "The determinant, as a sign and a logarithm",
                          .run = run_det,
                          .methods = {"auto", "lu", "cholesky", "qr"}};

}  // namespace tessera::cli
