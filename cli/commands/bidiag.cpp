#include <algorithm>

#include "cli/job.hpp"
#include "io/bidiagonal_matrix.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

void run_bidiag(Job& job) {
  job.set_method("two-stage");
  job.dispatch([&]<Scalar T>() {
    Matrix<T> a = job.dense<T>();
    auto original = job.copy_for_check(a);
    const Bidiagonal<T> factors = job.timed([&] { return bidiagonal(std::move(a)); });
    const std::string_view triangle = factors.triangle() == Triangle::upper ? "upper" : "lower";
    job.report().set("bidiagonal", triangle);
    job.report().say("bidiagonal", triangle);
    if (!original && !job.writes()) return;

    const Matrix<T> q = factors.thin_q();
    const Matrix<T> p = factors.thin_p();
    if (original) {
      Matrix<T> qb(job.context(), q.rows(), q.cols(), q.tile());
      multiply(1, Op::none, q, Op::none, io::bidiagonal_matrix(job.context(), factors), 0, qb);
      job.report().estimate("residual",
                            io::product_residual(std::move(*original), Op::none, qb, Op::adjoint, p));
      job.report().estimate("orthogonality", std::max(io::orthogonality(q), io::orthogonality(p)));
    }
    job.write("Q", q);
    job.write("d", factors.diagonal());
    job.write("e", factors.off_diagonal());
    job.write("P", p);
  });
}

}  // namespace

const Command bidiag_command{.name = "bidiag",
                             .summary = "A = Q B P^H, with a real bidiagonal B; writes Q, d, e and P",
                             .run = run_bidiag};

}  // namespace tessera::cli
