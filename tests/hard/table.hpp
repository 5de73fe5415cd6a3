// What the table of hard input is made of: operations, inputs, and the answers that they must give.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "tests/cli/command.hpp"
#include "tests/reference/matrices.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

// Commands with their options, such as "det --method lu".
using Operations = std::vector<std::string>;
Operations operator+(Operations first, const Operations& second);

using Answer = std::function<void(const Outcome&)>;

// Exit codes 2 and 1, with a message that holds `cause`.
Answer refused(const std::string& cause);
Answer no_result(const std::string& kind, std::optional<Index> index = {}, const std::string& cause = "");

Answer determinant(double sign, double log_abs, double tolerance = 1e-12);
Answer json_is(const std::string& key, const std::string& text);
// Relative to the largest.
Answer values_are(const std::string& key, const std::vector<double>& values);
// The residual, and the orthogonality where there is one.
Answer accurate(double bound = 1e-14);
// Exit code 1, or a warning that holds `cause`.
Answer not_bare(const std::string& cause = "");

class HardInput : public Command {
 protected:
  struct Input {
    std::string words;
    std::string rhs;
    // 0 is the default tile.
    std::vector<Index> tiles;

    [[nodiscard]] Input with(const std::string& options) const { return {words + ' ' + options, rhs, tiles}; }
  };

  // The right-hand side of these makes every entry of x 1.
  Input dense(const Dense& a);
  Input structured(const std::string& option, const Dense& first, const Dense& second, const Dense& expanded);
  Input as_toeplitz(const Dense& a);
  Input as_hankel(const Dense& a);
  // Any square matrix has these two forms.
  Input as_one_block(const Dense& a);
  Input as_generators(const Dense& a);

  std::string saved(const Dense& a);

  // Runs each operation with --check, on each of the input's tiles and on each grid.
  void expect(const Operations& operations, const Input& input, std::initializer_list<Answer> answers);

  // For operations that were given `output()`.
  [[nodiscard]] std::string output() const { return "--out " + scratch.path("out"); }
  [[nodiscard]] Answer wrote(const std::string& name, const Dense& expected, double tolerance = 1e-13) const;

  void expect_ones_from(const Operations& solves, const Input& input, Index n, double tolerance = 1e-13);
};

}  // namespace tessera::test
