#include "tessera/ldl.hpp"

#include <fmt/core.h>

#include "cli/commands/near_singular.hpp"
#include "cli/commands/permutation.hpp"
#include "cli/commands/symmetry.hpp"
#include "cli/job.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

Op mirror_op(Symmetry symmetry) { return symmetry == Symmetry::hermitian ? Op::adjoint : Op::transpose; }

void report_inertia(Report& report, std::optional<Inertia> inertia) {
  if (!inertia) return report.set("inertia", {});
  const auto [positive, negative, zero] = *inertia;
  report.set("inertia", std::vector{positive, negative, zero});
  report.say("inertia", fmt::format("{} positive, {} negative, {} zero", positive, negative, zero));
}

template <Scalar T>
void report_reliability(Report& report, const Ldl<T>& factors, Pivoting pivoting) {
  constexpr double large_growth = 1000;
  const double growth = factors.growth();
  report.estimate("growth", growth);
  if (growth > large_growth) {
    report.warn(fmt::format("the factors grew to {:.2g} times the matrix, and errors grow with them{}",
                            growth, pivoting == Pivoting::none ? "; leave out --no-pivot" : ""));
  }

  const double rcond = factors.rcond();
  const auto zero = factors.zero_pivot();
  report.estimate("rcond", rcond);
  report.set("zero_pivot", zero);
  if (zero) {
    report.warn(fmt::format("D is singular: its diagonal entry {} is 0", *zero));
  } else {
    warn_if_near_singular<T>(report, rcond);
  }
}

// A[p][:, p] is the mirror image of A[p], permuted again.
template <Scalar T>
double ldl_residual(Matrix<T> a, const std::vector<Index>& p, const Matrix<T>& l, const Matrix<T>& d,
                    Op mirror) {
  add(1, mirror, permuted_rows(a, p), 0, a);
  a = permuted_rows(a, p);
  Matrix<T> ld(a.context(), a.rows(), a.cols(), a.tile());
  multiply(1, Op::none, l, Op::none, d, 0, ld);
  return io::product_residual(std::move(a), Op::none, ld, mirror, l);
}

template <Scalar T>
void dense_ldl(Job& job) {
  const bool named_symmetric = job.arguments().has("--symmetric");
  if (named_symmetric && !job.arguments().triangle)
    throw Error(ErrorKind::invalid_argument, "--symmetric goes with --lower or --upper");
  Matrix<T> a = job.dense<T>(named_symmetric ? Symmetry::symmetric : Symmetry::hermitian);
  const LdlOptions options{
      .triangle = Triangle::lower,
      .symmetry = symmetry_of(job, a),
      .pivoting = job.arguments().has("--no-pivot") ? Pivoting::none : Pivoting::threshold};
  auto original = job.copy_for_check(a);
  const Ldl<T> factors = job.timed([&] { return ldl(std::move(a), options); });

  Report& report = job.report();
  const bool hermitian = is_complex<T> && options.symmetry == Symmetry::hermitian;
  report.set("symmetry", hermitian ? "hermitian" : "symmetric");
  report.say("factors", hermitian ? "L D L^H" : "L D L^T");
  report_inertia(report, factors.inertia());
  report.determinant(factors.log_det());
  report_reliability(report, factors, options.pivoting);
  if (!original && !job.writes()) return;

  const std::vector<Index> p = factors.permutation();
  const Matrix<T> l = factors.lower();
  const Matrix<T> d = factors.block_diagonal();
  if (original)
    report.estimate("residual", ldl_residual(std::move(*original), p, l, d, mirror_op(options.symmetry)));
  job.write("L", l);
  job.write("D", d);
  job.write("p", p);
}

void run_ldl(Job& job) {
  job.require_square();
  job.set_method("ldl");
  job.dispatch([&]<Scalar T>() { dense_ldl<T>(job); });
}

}  // namespace

const Command ldl_command{
    .name = "ldl",
    .summary = "A[p][:, p] = L D L^H, or L D L^T if complex symmetric, and the inertia; writes L, D and p",
    .run = run_ldl,
    .flags = {{"--no-pivot", "Keep the order of the rows; a zero pivot is then an error"},
              {"--symmetric", "Mirror the triangle of --lower or --upper without conjugating it"}}};

}  // namespace tessera::cli
