#pragma once

#include <complex>
#include <string>
#include <string_view>
#include <vector>

#include "io/program/json.hpp"

namespace tessera::cli {

/// A command's results, both as JSON and as lines for a person.
class Report {
 public:
  void set(std::string_view key, const io::Json& value) { json_.set(key, value); }
  void say(std::string_view label, std::string_view text);

  /// Sets and says an error or a condition number, of which three digits matter.
  void estimate(std::string_view key, double value);

  /// Sets `sign` and `log_abs_det`, and says the determinant.
  template <Scalar T>
  void determinant(LogDet<T> det) {
    set("sign", det.sign);
    set("log_abs_det", det.log_abs);
    say_determinant(det.sign, det.log_abs, std::same_as<Real<T>, float> ? 6 : 12);
  }

  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }

  /// The results are printed, and the exit code is 1.
  void fail() { failed_ = true; }
  [[nodiscard]] bool failed() const { return failed_; }

  [[nodiscard]] std::string json() const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string warning_lines() const;

 private:
  void say_determinant(std::complex<double> sign, double log_abs, int digits);

  io::Json json_;
  std::string text_;
  std::vector<std::string> warnings_;
  bool failed_ = false;
};

/// exp(log_abs) in scientific notation, however large its exponent.
[[nodiscard]] std::string scientific(double log_abs, int digits);

}  // namespace tessera::cli
