// The structured methods of `det` and `solve`.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <limits>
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

/// What is left to try, for a result that is not within the tolerance.
inline std::string_view remedy_for(const Job& job, const StructuredOptions& options,
                                   const Accuracy& accuracy) {
  if (options.method != Method::automatic) return "--method auto also tries the other methods";
  if (job.arguments().run.single) return "--precision double keeps more digits";
  if (accuracy.error_estimate < options.tolerance + std::sqrt(std::numeric_limits<double>::epsilon()))
    return "no method does better, so raise --tolerance";
  return "the matrix is too ill-conditioned for more digits";
}

/// `result` names what the estimate is of.
inline void warn_of_error(Job& job, std::string_view result, const StructuredOptions& options,
                          const Accuracy& accuracy) {
  const std::string doubt =
      accuracy.error_estimate >= 0.5
          ? fmt::format("{} may have no correct digits", result)
          : fmt::format("the estimated relative error of {}, {:.1e}, is above the tolerance", result,
                        accuracy.error_estimate);
  job.report().warn(fmt::format("{}; {}", doubt, remedy_for(job, options, accuracy)));
}

}  // namespace tessera::cli
