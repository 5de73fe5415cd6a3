#include "tessera/qr.hpp"

#include "cli/job.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

void run_qr(Job& job) {
  job.set_method("qr");
  job.dispatch([&]<Scalar T>() {
    Matrix<T> a = job.dense<T>();
    auto original = job.copy_for_check(a);
    const Qr<T> factors = job.timed([&] { return qr(std::move(a)); });
    if (!original && !job.writes()) return;

    const Matrix<T> q = factors.thin_q();
    const Matrix<T> r = factors.r();
    if (original) {
      job.report().estimate("residual", io::product_residual(std::move(*original), Op::none, q, Op::none, r));
      job.report().estimate("orthogonality", io::orthogonality(q));
    }
    job.write("Q", q);
    job.write("R", r);
  });
}

}  // namespace

const Command qr_command{
    .name = "qr", .summary = "A = Q R, by Householder reflectors; writes Q and R", .run = run_qr};

}  // namespace tessera::cli
