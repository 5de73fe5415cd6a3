#include <fmt/format.h>

#include "cli/commands/dense_method.hpp"
#include "cli/commands/structured_method.hpp"
#include "io/residual.hpp"
#include "tessera/mixed.hpp"

namespace tessera::cli {
namespace {

// A single row serves as a column.
bool is_sideways(const Job& job, const io::MatrixFile& rhs) {
  const io::Header& header = rhs.header();
  if (header.rows == job.shape().rows) return false;
  if (header.rows == 1 && header.cols == job.shape().rows) return true;
  throw Error(ErrorKind::invalid_argument,
              fmt::format("{} is {} x {}, and the matrix has {} rows", rhs.path(), header.rows, header.cols,
                          job.shape().rows));
}

template <Scalar T>
Matrix<T> read_right_hand_sides(const Job& job, io::MatrixFile& rhs) {
  if (!is_sideways(job, rhs)) return rhs.read<T>();
  const Matrix<T> row = rhs.read<T>();
  Matrix<T> column(job.context(), row.cols(), 1);
  add(1, Op::transpose, row, 0, column);
  return column;
}

template <Scalar T>
void report_fit(Report& report, const Matrix<T>& a, const Matrix<T>& x, const Matrix<T>& b) {
  Matrix<T> misfit = b.clone();
  multiply(-1, Op::none, a, Op::none, x, 1, misfit);
  for (const auto& [key, label, size] :
       {std::tuple{"residual_norm", "|b - A x|", norm(Norm::frobenius, misfit)},
        {"solution_norm", "|x|", norm(Norm::frobenius, x)}}) {
    report.set(key, size);
    report.say(label, fmt::format("{:.6g}", size));
  }
}

template <Scalar T>
void mixed_solve(Job& job, const Matrix<T>& a, Matrix<T>& x) {
  if constexpr (std::same_as<Real<T>, double>) {
    const MixedSolve result = job.timed([&] { return solve_mixed(a, x); });
    job.set_method("mixed");
    if (result.method && result.rcond && result.error_bound)
      report_trust(job, *result.method, *result.rcond, *result.error_bound, "x");
    job.report().set("iterations", result.iterations);
    job.report().set("fell_back", result.fell_back);
    job.report().say("iterations", fmt::format("{}{}", result.iterations,
                                               result.fell_back ? ", then anew in double precision" : ""));
  }
}

template <Scalar T>
void refined_solve(Job& job, const Matrix<T>& a, Matrix<T>& x) {
  const Method method = dense_method(job, a);
  try {
    const DenseSolve result = job.timed([&] { return solve(a, x, method); });
    report_trust(job, result.method, result.rcond, result.error_bound, "x");
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.kind() != ErrorKind::singular || message.find("--method svd") != std::string::npos) throw;
    throw Error(error.kind(), message + "; --method svd gives the solution of least norm", error.index());
  }
}

template <Scalar T>
Matrix<T> dense_solve(Job& job, const Matrix<T>& b) {
  const Matrix<T> a = job.dense<T>();
  Matrix<T> x = b.clone();
  if (job.arguments().method == "mixed") {
    mixed_solve(job, a, x);
  } else if (job.arguments().method == "svd") {
    const SvdSolve result = job.timed([&] { return solve_by_svd(a, x, job.arguments().cutoff); });
    report_trust(job, result.method, result.rcond, result.error_bound, "x");
    job.report().set("rank", result.rank);
    job.report().say("rank", fmt::format("{} of {}", result.rank, result.singular_values.size()));
  } else {
    refined_solve(job, a, x);
  }
  job.report().estimate("residual", io::solve_residual(a, x, b.clone()));
  if (a.rows() != a.cols() || job.arguments().method == "svd") report_fit(job.report(), a, x, b);
  return x;
}

template <Scalar T>
Matrix<T> structured_solve(Job& job, Matrix<T> b, const StructuredOptions& options) {
  const Structured<T> a = job.structured<T>();
  const StructuredSolve result = job.timed([&] { return solve(a, b, options); });
  job.report().estimate("residual", result.residual);
  report_accuracy(job, result);
  // As with a dense matrix, the estimate alone speaks for a solution that fits and has some digits.
  const bool fits = result.residual <= std::sqrt(std::numeric_limits<Real<T>>::epsilon());
  if (!result.within_tolerance && (!fits || result.error_estimate >= 0.01 || options.tolerance > 0))
    warn_of_error(job, "x", options, result);
  return b;
}

template <Scalar T>
void say_first_entries(Report& report, const Matrix<T>& x) {
  if (x.rows() == 0 || x.cols() == 0) return;
  std::vector<T> first(static_cast<std::size_t>(std::min<Index>(x.rows(), 6)));
  x.get({}, column_major(first.data(), std::ssize(first), 1));
  std::string text;
  for (const T value : first) {
    text += fmt::format("{}{:.6g}", text.empty() ? "" : "  ", std::real(value));
    if (is_complex<T>) text += fmt::format("{:+.6g}i", std::imag(value));
  }
  report.say(x.cols() == 1 ? "x" : "x, column 1", x.rows() > std::ssize(first) ? text + "  ..." : text);
}

void run_solve(Job& job) {
  const std::string& method = job.arguments().method;
  if (method != "auto" && method != "qr" && method != "svd" && job.shape().rows != job.shape().cols) {
    throw Error(ErrorKind::invalid_argument, fmt::format("--method {} needs a square matrix, not {} x {}",
                                                         method, job.shape().rows, job.shape().cols));
  }
  if (job.arguments().cutoff && method != "svd")
    throw Error(ErrorKind::invalid_argument, "--cutoff needs --method svd");
  if (method == "mixed" && job.arguments().run.single)
    throw Error(ErrorKind::invalid_argument, "--method mixed needs double precision");
  const std::optional<StructuredOptions> options = structured_options(job);
  io::MatrixFile rhs = job.open(job.arguments().rhs);
  const auto solve = [&]<Scalar T>() {
    Matrix<T> b = read_right_hand_sides<T>(job, rhs);
    const Matrix<T> x = options ? structured_solve(job, std::move(b), *options) : dense_solve(job, b);
    say_first_entries(job.report(), x);
    if (rhs.header().one_dimensional && x.cols() == 1) {
      job.write("x", x.gather());
    } else {
      job.write("x", x);
    }
  };
  job.dispatch(solve, rhs.header().complex);
}

}  // namespace

const Command solve_command{
    .name = "solve",
    .summary = "A x = b, or least squares, with b from --rhs FILE; writes x",
    .run = run_solve,
    .operands = Operands::matrix_and_rhs,
    .methods = {"auto", "lu", "mixed", "cholesky", "ldl", "qr", "svd", "schur", "fft", "pivoted"}};

}  // namespace tessera::cli
