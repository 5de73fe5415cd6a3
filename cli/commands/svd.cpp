#include "tessera/svd.hpp"

#include <algorithm>
#include <vector>

#include "cli/commands/spectrum.hpp"
#include "cli/job.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

// A truncated SVD has only A V = U diag(s) and Aᴴ U = V diag(s).
template <Scalar T>
void check_svd(Report& report, Matrix<T> a, const std::vector<Real<T>>& values, const Svd<T>& factors) {
  const Matrix<T> thin_v = factors.v.block({}, a.cols(), std::ssize(values));
  Matrix<T> scaled_u = times_diagonal(factors.u, values);
  if (std::ssize(values) == std::min(a.rows(), a.cols())) {
    report.estimate("residual", io::product_residual(std::move(a), Op::none, scaled_u, Op::adjoint, thin_v));
  } else {
    report.estimate("residual",
                    std::max(io::image_residual(Op::none, a, thin_v, std::move(scaled_u)),
                             io::image_residual(Op::adjoint, a, factors.u, times_diagonal(thin_v, values))));
  }
  report.estimate("orthogonality", std::max(io::orthogonality(factors.u), io::orthogonality(factors.v)));
}

template <Scalar T>
void decompose_svd(Job& job, SingularVectors which, std::optional<Index> rank) {
  const auto decompose = [&](Matrix<T> matrix, SingularVectors sides) {
    return rank ? truncated_svd(std::move(matrix), *rank, sides, sides)
                : svd(std::move(matrix), sides, sides);
  };
  Matrix<T> a = job.dense<T>();
  auto original = job.copy_for_check(a);
  Svd<T> factors = job.timed([&] { return decompose(std::move(a), which); });
  const std::vector<Real<T>> values = factors.values;
  report_spectrum(job.report(), "singular_values", values);
  job.write("s", values);
  if (which != SingularVectors::none) {
    report_clusters(job.report(), factors.clusters);
    job.write("U", factors.u);
    job.write("V", factors.v);
  }
  if (!original) return;
  if (which == SingularVectors::none) factors = decompose(original->clone(), SingularVectors::thin);
  check_svd(job.report(), std::move(*original), values, factors);
}

void run_svd(Job& job) {
  const bool values_only = job.arguments().has("--values-only");
  const bool full = job.arguments().has("--full");
  if (values_only && full)
    throw Error(ErrorKind::invalid_argument, "--full asks for vectors, and --values-only for none");
  const std::optional<Index> rank =
      job.count_up_to("--rank", std::min(job.shape().rows, job.shape().cols), "singular values");
  if (rank && full)
    throw Error(ErrorKind::invalid_argument, "--full asks for all vectors, and --rank for some");
  job.set_method(values_only ? "bidiagonalization" : "svd");
  const SingularVectors vectors = full ? SingularVectors::full : SingularVectors::thin;
  job.dispatch(
      [&]<Scalar T>() { decompose_svd<T>(job, values_only ? SingularVectors::none : vectors, rank); });
}

}  // namespace

const Command svd_command{
    .name = "svd",
    .summary = "A = U diag(s) V^H, the singular value decomposition; writes U, s and V",
    .run = run_svd,
    .flags = {{"--values-only", "Compute no vectors"}, {"--full", "Make U and V square"}},
    .counts = {{"--rank", "Only the K largest values, and their vectors"}}};

}  // namespace tessera::cli
