#include "tessera/polar.hpp"

#include <limits>
#include <string>

#include "cli/job.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

void run_polar(Job& job) {
  job.set_method("qdwh");
  job.dispatch([&]<Scalar T>() {
    Matrix<T> a = job.dense<T>();
    auto original = job.copy_for_check(a);
    const Polar<T> factors = job.timed([&] { return polar(std::move(a)); });

    Report& report = job.report();
    report.set("iterations", factors.iterations);
    report.say("iterations", std::to_string(factors.iterations));
    report.estimate("norm", factors.norm);
    report.estimate("rcond", factors.rcond);
    report.set("perturbation", factors.perturbation);
    if (factors.rcond < std::numeric_limits<Real<T>>::epsilon())
      report.warn("the matrix is singular to working precision, so U is one of many");
    if (original) {
      report.estimate("residual",
                      io::product_residual(std::move(*original), Op::none, factors.u, Op::none, factors.h));
      report.estimate("orthogonality", io::orthogonality(factors.u));
    } else if (factors.residual) {
      report.estimate("residual", *factors.residual);
    }
    job.write("U", factors.u);
    job.write("H", factors.h);
  });
}

}  // namespace

const Command polar_command{
    .name = "polar", .summary = "A = U H, the polar decomposition; writes U and H", .run = run_polar};

}  // namespace tessera::cli
