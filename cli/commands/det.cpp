#include <fmt/core.h>

#include "cli/commands/dense_method.hpp"
#include "cli/commands/structured_method.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

// A determinant has no residual, so a solve by the same method stands in. `residual_for` gets its right-hand
// side.
template <Scalar T, class ResidualFor>
void check_by_solving(Job& job, const ResidualFor& residual_for) {
  try {
    job.report().estimate("residual", residual_for(io::matrix_of<T>(job.context(), job.shape().rows, 1,
                                                                    io::random_blocks<T>(1))));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::singular && error.kind() != ErrorKind::overflow) throw;
    job.report().set("residual", {});
    job.report().warn(fmt::format("--check has no residual: {}", error.what()));
  }
}

template <Scalar T>
void report_determinant(Report& report, LogDet<T> det, bool singular) {
  report.determinant(det);
  report.set("singular", singular);
  if (singular) report.say("singular", "yes");
  if (singular && det.sign != T{0}) {
    report.warn("the matrix is singular to working precision, so its determinant may be 0");
  }
}

template <Scalar T>
void dense_det(Job& job) {
  Matrix<T> a = job.dense<T>();
  const bool checks = job.arguments().check;
  const Method method = dense_method(job, a);
  const DenseLogDet<T> det =
      job.timed([&] { return checks ? log_det(a, method) : log_det(std::move(a), method); });
  report_determinant<T>(job.report(), det, det.singular);
  report_trust(job, det.method, det.rcond, det.error_bound, det.singular ? "" : "the determinant");
  if (!checks) return;
  check_by_solving<T>(job, [&](Matrix<T> b) {
    Matrix<T> x = b.clone();
    solve(a, x, method);
    return io::solve_residual(a, x, std::move(b));
  });
}

template <Scalar T>
void structured_det(Job& job, const StructuredOptions& options) {
  const Structured<T> a = job.structured<T>();
  const StructuredLogDet<T> det = job.timed([&] { return log_det(a, options); });
  report_determinant<T>(job.report(), det, det.singular);
  report_accuracy(job, det);
  if (!det.within_tolerance && !det.singular) warn_of_error(job, "the determinant", options, det);
  if (!job.arguments().check) return;
  check_by_solving<T>(job, [&](Matrix<T> b) { return solve(a, b, options).residual; });
}

void run_det(Job& job) {
  job.require_square();
  const std::optional<StructuredOptions> options = structured_options(job);
  job.dispatch([&]<Scalar T>() { options ? structured_det<T>(job, *options) : dense_det<T>(job); });
}

}  // namespace

const Command det_command{.name = "det",
                          .summary = "The determinant, as a sign and a logarithm",
                          .run = run_det,
                          .methods = {"auto", "lu", "cholesky", "ldl", "qr", "schur", "fft", "pivoted"},
                          .flags = {no_estimate_flag}};

}  // namespace tessera::cli
