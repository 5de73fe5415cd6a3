#include "cli/commands/near_singular.hpp"
#include "cli/job.hpp"
#include "io/residual.hpp"
#include "tessera/cholesky.hpp"

namespace tessera::cli {
namespace {

void run_chol(Job& job) {
  job.require_square();
  job.set_method("cholesky");
  job.dispatch([&]<Scalar T>() {
    Matrix<T> a = job.dense<T>();
    job.require_hermitian(a);
    auto original = job.copy_for_check(a);
    const Cholesky<T> factors = job.timed([&] { return cholesky(std::move(a), Triangle::lower); });
    job.report().determinant(factors.log_det());
    const double rcond = factors.rcond();
    job.report().estimate("rcond", rcond);
    warn_if_near_singular<T>(job.report(), rcond);
    if (!original && !job.writes()) return;

    const Matrix<T> l = factors.lower();
    if (original) {
      job.report().estimate("residual",
                            io::product_residual(std::move(*original), Op::none, l, Op::adjoint, l));
    }
    job.write("L", l);
  });
}

}  // namespace

const Command chol_command{
    .name = "chol", .summary = "A = L L^H, for a positive definite A; writes L", .run = run_chol};

}  // namespace tessera::cli
