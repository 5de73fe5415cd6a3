// The dense methods of `det` and `solve`.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string_view>

#include "cli/commands/symmetry.hpp"
#include "cli/job.hpp"
#include "tessera/solve.hpp"

namespace tessera::cli {

/// The one that the user named. A matrix that lacks its symmetry is refused in the command's own words.
template <Scalar T>
Method dense_method(const Job& job, const Matrix<T>& a) {
  for (const Method method : {Method::lu, Method::cholesky, Method::ldl, Method::qr}) {
    if (job.arguments().method != name(method)) continue;
    if (method == Method::cholesky) job.require_hermitian(a);
    if (method == Method::ldl) symmetry_of(job, a);
    return method;
  }
  return Method::automatic;
}

/// `what` is the result that the bound is for, or empty if it has a warning of its own.
inline void report_trust(Job& job, Method method, double rcond, double error_bound, std::string_view what) {
  job.set_method(name(method));
  job.report().estimate("rcond", rcond);
  if (std::isinf(error_bound)) {
    job.report().set("error_bound", {});
  } else {
    job.report().estimate("error_bound", error_bound);
  }
  if (error_bound >= 0.1 && !what.empty())
    job.report().warn(fmt::format("{} may have few correct digits: the bound on its relative error is {:.2g}",
                                  what, error_bound));
}

}  // namespace tessera::cli
