#include "tessera/svd.hpp"

#include <algorithm>
#include <vector>

#include "cli/commands/spectrum.hpp"
#include "cli/job.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

template <Scalar T>
void check_svd(Report& report, Matrix<T> a, const std::vector<Real<T>>& values, const Svd<T>& factors) {
  const Matrix<T> thin_v = factors.v.block({}, a.cols(), std::ssize(values));
  report.estimate("residual", io::product_residual(std::move(a), Op::none, times_diagonal(factors.u, values),
                                                   Op::adjoint, thin_v));
  report.estimate("orthogonality", std::max(io::orthogonality(factors.u), io::orthogonality(factors.v)));
}

template <Scalar T>
void decompose_svd(Job& job, SingularVectors which) {
  Matrix<T> a = job.dense<T>();
  auto original = job.copy_for_check(a);
  Svd<T> factors = job.timed([&] { return svd(std::move(a), which, which); });
  const std::vector<Real<T>> values = factors.values;
  report_spectrum(job.report(), "singular_values", values);
  job.write("s", values);
  if (which != SingularVectors::none) {
    report_clusters(job.report(), factors.clusters);
    job.write("U", factors.u);
    job.write("V", factors.v);
  }
  if (!original) return;
  if (which == SingularVectors::none) factors = svd(original->clone());
  check_svd(job.report(), std::move(*original), values, factors);
}

void run_svd(Job& job) {
  const bool values_only = job.arguments().has("--values-only");
  const bool full = job.arguments().has("--full");
  if (values_only && full)
    throw Error(ErrorKind::invalid_argument, "--full asks for vectors, and --values-only for none");
  job.set_method(values_only ? "bidiagonalization" : "qdwh");
  const SingularVectors vectors = full ? SingularVectors::full : SingularVectors::thin;
  job.dispatch([&]<Scalar T>() { decompose_svd<T>(job, values_only ? SingularVectors::none : vectors); });
}

}  // namespace

const Command svd_command{
    .name = "svd",
    .summary = "A = U diag(s) V^H, the singular value decomposition; writes U, s and V",
    .run = run_svd,
    .flags = {{"--values-only", "Compute no vectors"}, {"--full", "Make U and V square"}}};

}  // namespace tessera::cli
