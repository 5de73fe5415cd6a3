// Runs `tessera` inside the test's process, on all of its ranks.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <string>
#include <vector>

#include "tests/io/manifest.hpp"
#include "tests/io/scratch.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {

/// Every rank gets what rank 0 printed. Keys are paths into the JSON, such as "error/kind" or "grid/0".
struct Outcome {
  int code = 0;
  std::string out;
  std::string err;

  /// The value as JSON text, or "missing".
  [[nodiscard]] std::string json(const std::string& key) const;
  /// NaN where there is no number.
  [[nodiscard]] double number(const std::string& key) const;
  [[nodiscard]] std::complex<double> sign() const;
};

class Command : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  /// On the device under test, unless the words name one.
  [[nodiscard]] Outcome run_for_a_person(Words words) const;
  /// The same with --json.
  [[nodiscard]] Outcome run(Words words) const;

  /// Expects this exit code and kind, a message that holds `cause`, and the index if one is given.
  void expect_failure(const Words& words, int code, const std::string& kind, const std::string& cause,
                      const std::string& index = "") const;

  static void expect_determinant(const Outcome& found, LogDet<std::complex<double>> expected,
                                 double tolerance = 1e-9);

  /// Saves the contents under a new name.
  [[nodiscard]] std::string file(const std::string& contents);
  /// A file of the scratch folder, by columns.
  [[nodiscard]] std::vector<std::complex<double>> values_in(const std::string& name) const;

  Context context = test::context();
  Scratch scratch{context};

 private:
  int files_ = 0;
};

}  // namespace tessera::test
