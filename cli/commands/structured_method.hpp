// The structured methods of `det` and `solve`.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "cli/job.hpp"
#include "tessera/structured.hpp"

namespace tessera::cli {

inline constexpr Flag no_estimate_flag{"--no-estimate",
                                       "Skip the error estimate of a named structured method"};

/// Nothing, if the job calls for a dense method.
inline std::optional<StructuredOptions> structured_options(Job& job) {
  const Arguments& arguments = job.arguments();
  const bool structured =
      job.shape().structured && job.shape().rows == job.shape().cols && !arguments.triangle;
  for (const Method method : {Method::schur, Method::fft, Method::pivoted}) {
    if (arguments.method != name(method)) continue;
    if (structured)
      return StructuredOptions{method, arguments.tolerance, !arguments.has(no_estimate_flag.name)};
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("--method {} needs a structured matrix such as --toeplitz, without --lower or --upper",
                    name(method)));
  }
  if (arguments.has(no_estimate_flag.name))
    throw Error(ErrorKind::invalid_argument, "--no-estimate needs --method schur, fft or pivoted");
  if (structured && arguments.method == "auto") return StructuredOptions{.tolerance = arguments.tolerance};
  if (arguments.tolerance > 0) job.report().warn("--tolerance has no effect on a dense method");
  return std::nullopt;
}

inline void report_accuracy(Job& job, const Accuracy& accuracy) {
  job.set_method(name(accuracy.method));
  if (std::isfinite(accuracy.error_estimate)) {
    job.report().estimate("error_estimate", accuracy.error_estimate);
  } else {
    job.report().set("error_estimate", {});
  }
}

inline std::string_view remedy_for(Method method) {
  return method == Method::pivoted ? "the matrix is ill-conditioned"
                                   : "--method auto pivots where that helps";
}

/// For a determinant that is not within the tolerance.
inline std::string doubt_about(const Accuracy& accuracy) {
  if (accuracy.error_estimate >= 0.5)
    return fmt::format("the determinant has no correct digits; {}", remedy_for(accuracy.method));
  return fmt::format("the estimated error of log |det|, {:.1e}, is above the tolerance; {}",
                     accuracy.error_estimate, remedy_for(accuracy.method));
}

}  // namespace tessera::cli
