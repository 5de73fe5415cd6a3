#include <fmt/core.h>

#include "cli/commands/spectrum.hpp"
#include "cli/job.hpp"
#include "io/residual.hpp"
#include "tessera/eigen.hpp"

namespace tessera::cli {
namespace {

// A x = λ x, or A x = λ B x, for matrices that are known to be Hermitian.
template <Scalar T>
struct Eigenproblem {
  Matrix<T> a;
  std::optional<Matrix<T>> b;
  Selection which;

  [[nodiscard]] Eigenproblem clone() const {
    return {a.clone(), b ? std::optional(b->clone()) : std::nullopt, which};
  }
  [[nodiscard]] Eigensystem<T> solve() && {
    return b ? eig(std::move(a), std::move(*b), which, Triangle::lower)
             : eig(std::move(a), which, Triangle::lower);
  }
  [[nodiscard]] std::vector<Real<T>> values() && {
    return b ? eigenvalues(std::move(a), std::move(*b), which, Triangle::lower)
             : eigenvalues(std::move(a), which, Triangle::lower);
  }
};

Selection wanted_part(const Job& job) {
  const std::optional<Index> lowest = job.count_up_to("--lowest", job.shape().rows, "eigenvalues");
  const std::optional<Index> highest = job.count_up_to("--highest", job.shape().rows, "eigenvalues");
  if (lowest && highest) throw Error(ErrorKind::invalid_argument, "give --lowest or --highest, not both");
  if (highest) return Selection::highest(*highest);
  return lowest ? Selection::lowest(*lowest) : Selection::all();
}

template <Scalar T>
Matrix<T> read_metric(const Job& job, io::MatrixFile& file) {
  const io::Header& header = file.header();
  if (header.rows != job.shape().rows || header.cols != header.rows) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{0} is {1} x {2}, and the matrix is {3} x {3}", file.path(), header.rows,
                            header.cols, job.shape().rows));
  }
  const std::optional<Triangle> triangle = job.arguments().triangle;
  Matrix<T> b = file.read<T>(triangle);
  if (triangle) symmetrize(b, *triangle);
  try {
    job.require_hermitian(b);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{}: {}", file.path(), error.what()), error.index());
  }
  return b;
}

// With Y = B V, the identities are A = Y diag(w) Yᴴ and Vᴴ Y = I. A part of the spectrum has only A V = Y
// diag(w).
template <Scalar T>
void check_eigensystem(Report& report, Eigenproblem<T> problem, const std::vector<Real<T>>& w,
                       const Matrix<T>& v) {
  Matrix<T> y = v.clone();
  if (problem.b) multiply(1, Op::none, *problem.b, Op::none, v, 0, y);
  Matrix<T> scaled = times_diagonal(y, w);
  report.estimate("residual",
                  v.cols() == v.rows()
                      ? io::product_residual(std::move(problem.a), Op::none, scaled, Op::adjoint, y)
                      : io::image_residual(Op::none, problem.a, v, std::move(scaled)));
  report.estimate("orthogonality", io::orthogonality(v, y));
}

template <Scalar T>
void report_eigenvalues(Job& job, const std::vector<Real<T>>& values) {
  report_spectrum(job.report(), "eigenvalues", values);
  job.write("w", values);
}

template <Scalar T>
void solve_eigenproblem(Job& job, Eigenproblem<T> problem) {
  auto original = job.arguments().check ? std::optional(problem.clone()) : std::nullopt;
  if (job.arguments().has("--values-only")) {
    const std::vector<Real<T>> values = job.timed([&] { return std::move(problem).values(); });
    report_eigenvalues<T>(job, values);
    if (!original) return;
    const Matrix<T> vectors = original->clone().solve().vectors;
    return check_eigensystem(job.report(), std::move(*original), values, vectors);
  }
  const Eigensystem<T> result = job.timed([&] { return std::move(problem).solve(); });
  report_eigenvalues<T>(job, result.values);
  report_clusters(job.report(), result.clusters);
  if (original) check_eigensystem(job.report(), std::move(*original), result.values, result.vectors);
  job.write("V", result.vectors);
}

void run_eig(Job& job) {
  job.require_square();
  const Selection which = wanted_part(job);
  job.set_method("tridiagonalization");
  std::optional<io::MatrixFile> metric;
  if (!job.arguments().metric.empty()) metric.emplace(job.open(job.arguments().metric));
  const auto solve = [&]<Scalar T>() {
    Eigenproblem<T> problem{job.dense<T>(), {}, which};
    job.require_hermitian(problem.a);
    if (metric) problem.b = read_metric<T>(job, *metric);
    solve_eigenproblem(job, std::move(problem));
  };
  job.dispatch(solve, metric && metric->header().complex);
}

}  // namespace

const Command eig_command{.name = "eig",
                          .summary = "A = V diag(w) V^H, for a Hermitian A; writes w and V",
                          .run = run_eig,
                          .operands = Operands::matrix_and_metric,
                          .flags = {{"--values-only", "Compute no vectors"}},
                          .counts = {{"--lowest", "Only the K lowest values, and their vectors"},
                                     {"--highest", "Only the K highest"}}};

}  // namespace tessera::cli
