#include "tests/hard/table.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <sstream>

namespace tessera::test {
namespace {

using testing::HasSubstr;

Dense ones(Index n) {
  return {n, 1, [](Index, Index) { return 1; }};
}

// Unlike a product with ones, this keeps a NaN of the matrix out of the right-hand side.
Dense finite_row_sums(const Dense& a) {
  return {a.rows(), 1, [&](Index i, Index) {
            Dense::Value sum = 0;
            for (Index j = 0; j < a.cols(); ++j) sum += std::isfinite(std::abs(a(i, j))) ? a(i, j) : 0;
            return sum;
          }};
}

Dense row_of(const Dense& a, Index row) {
  return {a.cols(), 1, [&](Index j, Index) { return a(row, j); }};
}

Dense first_column_of(const Dense& a) { return row_of(with_op(Op::transpose, a), 0); }

// Many tiles, two, and one.
std::vector<Index> tiles_for(const Dense& a) {
  const Index n = std::max(a.rows(), a.cols());
  if (n <= 2) return {1, 0};
  return {std::max<Index>(n / 4, 1), n * 7 / 10, 0};
}

// The grids take turns, and the squarest gets the first tile.
std::vector<std::string> tilings(const std::vector<Index>& tiles) {
  std::vector<Grid> grids;
  on_every_grid([&](const Context& each) { grids.push_back(each.grid()); });
  std::vector<std::string> options;
  for (std::size_t k = 0; k < std::max(tiles.size(), grids.size()); ++k) {
    const Index size = tiles[k % tiles.size()];
    const Grid grid = grids[k % grids.size()];
    options.push_back(
        fmt::format("--grid {}x{}{}", grid.rows, grid.cols, size > 0 ? fmt::format(" --tile {}", size) : ""));
  }
  return options;
}

}  // namespace

Operations operator+(Operations first, const Operations& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Answer refused(const std::string& cause) {
  return [=](const Outcome& outcome) {
    EXPECT_EQ(outcome.code, 2);
    EXPECT_EQ(outcome.json("error/kind"), "\"invalid_input\"");
    EXPECT_THAT(outcome.json("error/message"), HasSubstr(cause));
  };
}

Answer no_result(const std::string& kind, std::optional<Index> index, const std::string& cause) {
  return [=](const Outcome& outcome) {
    EXPECT_EQ(outcome.code, 1);
    EXPECT_EQ(outcome.json("error/kind"), '"' + kind + '"');
    EXPECT_THAT(outcome.json("error/message"), HasSubstr(cause));
    EXPECT_TRUE(!index || outcome.json("error/index") == std::to_string(*index)) << "at another index";
  };
}

Answer determinant(double sign, double log_abs, double tolerance) {
  return [=](const Outcome& outcome) {
    EXPECT_EQ(outcome.sign(), sign);
    EXPECT_NEAR(outcome.number("log_abs_det"), log_abs, tolerance);
    EXPECT_NE(outcome.json("singular"), "true");
  };
}

Answer json_is(const std::string& key, const std::string& text) {
  return [=](const Outcome& outcome) { EXPECT_EQ(outcome.json(key), text) << key; };
}

Answer values_are(const std::string& key, const std::vector<double>& values) {
  return [=](const Outcome& outcome) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    for (std::size_t k = 0; k < values.size(); ++k)
      EXPECT_NEAR(outcome.number(fmt::format("{}/{}", key, k)), values[k], 1e-14 * largest) << k;
    EXPECT_EQ(outcome.json(fmt::format("{}/{}", key, values.size())), "missing");
  };
}

Answer accurate(double bound) {
  return [=](const Outcome& outcome) {
    EXPECT_EQ(outcome.code, 0);
    EXPECT_LT(outcome.number("residual"), bound);
    EXPECT_TRUE(outcome.json("orthogonality") == "missing" || outcome.number("orthogonality") < bound);
  };
}

Answer not_bare(const std::string& cause) {
  return [=](const Outcome& outcome) {
    if (outcome.code == 1) return;
    EXPECT_NE(outcome.json("warnings/0"), "missing");
    EXPECT_THAT(outcome.json("warnings"), HasSubstr(cause));
  };
}

std::string HardInput::saved(const Dense& a) {
  const std::span values(a.data(), a.rows() * a.cols());
  const bool complex = std::ranges::any_of(values, [](Dense::Value value) { return value.imag() != 0; });
  std::string text = fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                                 complex ? "complex" : "real", a.rows(), a.cols());
  for (const Dense::Value value : values)
    text += complex ? fmt::format("{} {}\n", value.real(), value.imag()) : fmt::format("{}\n", value.real());
  return file(text);
}

HardInput::Input HardInput::dense(const Dense& a) {
  return {saved(a), saved(finite_row_sums(a)), tiles_for(a)};
}

HardInput::Input HardInput::structured(const std::string& option, const Dense& first, const Dense& second,
                                       const Dense& expanded) {
  return {fmt::format("{} {} {}", option, saved(first), saved(second)), saved(finite_row_sums(expanded)),
          tiles_for(expanded)};
}

HardInput::Input HardInput::as_toeplitz(const Dense& a) {
  return structured("--toeplitz", first_column_of(a), row_of(a, 0), a);
}

HardInput::Input HardInput::as_hankel(const Dense& a) {
  return structured("--hankel", first_column_of(a), row_of(a, a.rows() - 1), a);
}

HardInput::Input HardInput::as_one_block(const Dense& a) { return structured("--block-toeplitz", a, a, a); }

HardInput::Input HardInput::as_generators(const Dense& a) {
  const Dense displacement(
      a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) - (i > 0 && j > 0 ? a(i - 1, j - 1) : 0); });
  return structured("--generators", displacement, identity(a.rows()), a);
}

void HardInput::expect(const Operations& operations, const Input& input,
                       std::initializer_list<Answer> answers) {
  for (const std::string& operation : operations) {
    for (const std::string& tiling : tilings(input.tiles)) {
      // NCCL would start anew for each command.
      std::istringstream line(fmt::format("{} {} {} --check --transport mpi{}", operation, input.words,
                                          tiling,
                                          operation.starts_with("solve") ? " --rhs " + input.rhs : ""));
      const Outcome outcome = run({std::istream_iterator<std::string>(line), {}});
      SCOPED_TRACE(line.str() + " printed " + outcome.out);
      for (const Answer& answer : answers) answer(outcome);
    }
  }
}

Answer HardInput::wrote(const std::string& name, const Dense& expected, double tolerance) const {
  return [=, this](const Outcome& outcome) {
    ASSERT_EQ(outcome.code, 0);
    const std::vector<Dense::Value> values = values_in("out/" + name + ".npy");
    ASSERT_EQ(std::ssize(values), expected.rows() * expected.cols());
    const Dense found(expected.rows(), expected.cols(),
                      [&](Index i, Index j) { return values[i + j * expected.rows()]; });
    EXPECT_LE(norm(Norm::max, found - expected), tolerance * norm(Norm::max, expected)) << name;
  };
}

void HardInput::expect_ones_from(const Operations& solves, const Input& input, Index n, double tolerance) {
  expect(solves, input.with(output()), {wrote("x", ones(n), tolerance)});
}

}  // namespace tessera::test
