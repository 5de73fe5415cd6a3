#include "tessera/lu.hpp"

#include <fmt/core.h>

#include "cli/commands/permutation.hpp"
#include "cli/job.hpp"
#include "io/residual.hpp"

namespace tessera::cli {
namespace {

void run_lu(Job& job) {
  job.set_method("lu");
  job.dispatch([&]<Scalar T>() {
    Matrix<T> a = job.dense<T>();
    auto original = job.copy_for_check(a);
    const Lu<T> factors = job.timed([&] { return lu(std::move(a)); });
    const auto zero = factors.zero_pivot();
    job.report().set("zero_pivot", zero);
    if (zero) job.report().warn(fmt::format("U is singular: its diagonal entry {} is 0", *zero));
    const std::vector<Index> p = factors.permutation();
    if (original) {
      original = permuted_rows(*original, p);
      job.report().estimate("residual", io::product_residual(std::move(*original), Op::none, factors.lower(),
                                                             Op::none, factors.upper()));
    }
    if (!job.writes()) return;
    job.write("L", factors.lower());  // one at a time, since each is as large as the matrix
    job.write("U", factors.upper());
    job.write("p", p);
  });
}

}  // namespace

const Command lu_command{
    .name = "lu", .summary = "A[p] = L U, with partial pivoting; writes L, U and p", .run = run_lu};

}  // namespace tessera::cli
