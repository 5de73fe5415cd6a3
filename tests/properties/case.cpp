#include "tests/properties/case.hpp"

#include <fmt/core.h>
#include <gtest/gtest-spi.h>
#include <mpi.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <ostream>
#include <string>
#include <vector>

#include "tests/reference/lapack.hpp"

namespace tessera::test {

// RapidCheck prints the smallest failing case with this.
static std::ostream& operator<<(std::ostream& out, const Case& c) {
  constexpr std::array precisions{"float64", "complex128", "float32", "complex64"};
  constexpr std::array patterns{"full", "sparse", "banded", "low rank", "graded", "small integers"};
  return out << fmt::format(
             "{} x {}, {}, {}, times {}, seed {}; {} right-hand sides; tiles {} and {} on {}x{}; choices "
             "{:06b}",
             c.rows, c.cols, precisions.at(static_cast<int>(c.precision)),
             patterns.at(static_cast<int>(c.pattern)), c.scale(), c.seed, c.right_hand_sides, c.tile,
             c.other_tile, c.grid.rows, c.grid.cols, c.choices);
}

namespace {

bool is_single(Precision precision) {
  return precision == Precision::float32 || precision == Precision::complex64;
}

// These shrink towards their first value.
template <class Value>
rc::Gen<Value> from_to(Value first, Value last) {
  const auto offsets = rc::gen::inRange<Index>(0, static_cast<Index>(last) - static_cast<Index>(first) + 1);
  return rc::gen::map(rc::gen::resize(rc::kNominalSize, offsets),
                      [=](Index offset) { return static_cast<Value>(static_cast<Index>(first) + offset); });
}

rc::Gen<Case> cases_up_to(Index order) {
  using rc::gen::set;
  std::vector<Grid> grids;
  on_every_grid([&](const Context& each) { grids.push_back(each.grid()); });
  const auto tiles = rc::gen::oneOf(from_to<Index>(1, order / 3 + 1), from_to<Index>(1, order + 1));
  const auto any = rc::gen::build<Case>(
      set(&Case::precision, from_to(Precision::float64, Precision::complex64)),
      set(&Case::rows, from_to<Index>(0, order)), set(&Case::cols, from_to<Index>(0, order)),
      set(&Case::right_hand_sides, from_to<Index>(0, order / 4 + 1)), set(&Case::tile, tiles),
      set(&Case::other_tile, tiles), set(&Case::grid, rc::gen::elementOf(grids)),
      set(&Case::pattern, from_to(Pattern::full, Pattern::small_integers)),
      set(&Case::magnitude, rc::gen::element(0, 0, -1, 1)), set(&Case::seed, from_to(0U, 9999U)),
      set(&Case::choices, from_to(0U, 63U)));
  // The number of tasks grows with the cube of the tiles on a side.
  return rc::gen::map(any, [](Case c) {
    for (Index* size : {&c.tile, &c.other_tile}) *size = std::max(*size, std::max(c.rows, c.cols) / 7);
    return c;
  });
}

// Later settings override earlier ones. Without a seed, each rank would take a random one.
void set_default_parameters() {
  const char* const given = std::getenv("RC_PARAMS");
  setenv("RC_PARAMS", fmt::format("seed=1 max_success=40 {}", given == nullptr ? "" : given).c_str(), 1);
}

std::string failures_on_this_rank(const std::function<void()>& check) {
  testing::TestPartResultArray results;
  std::string failures;
  try {
    const testing::ScopedFakeTestPartResultReporter reporter(&results);
    check();
  } catch (const Error& error) {
    failures = fmt::format("threw {}: {}\n", name(error.kind()), error.what());
  }
  for (int k = 0; k < results.size(); ++k) failures += testing::PrintToString(results.GetTestPartResult(k));
  return failures;
}

}  // namespace

const Context& Case::context() const {
  const Context* found = nullptr;
  on_every_grid([&](const Context& each) { found = each.grid() == grid ? &each : found; });
  return *found;
}

bool Case::is_complex() const {
  return precision == Precision::complex128 || precision == Precision::complex64;
}

// It leaves room for sums and growth above, and for rounding errors below.
double Case::scale() const { return std::ldexp(1, magnitude * (is_single(precision) ? 90 : 950)); }

Dense Case::entries(Index m, Index n, unsigned variant) const {
  const auto draw = [&](Index height, Index width, unsigned which) {
    return random(height, width, is_complex(), (seed * 8 + variant) * 4 + which);
  };
  if (pattern == Pattern::low_rank) {
    const Index rank = seed % 4;
    return 0.25 * draw(m, rank, 0) * draw(rank, n, 1);
  }
  const Dense values = draw(m, n, 0);
  const Dense lots = draw(m, n, 1);
  return {m, n, [&](Index i, Index j) -> Dense::Value {
            const Dense::Value value = values(i, j);
            switch (pattern) {
              case Pattern::sparse: return lots(i, j).real() > 0.85 ? value : 0;
              case Pattern::banded: return i - j <= seed % 3 && j - i <= seed % 5 ? value : 0;
              case Pattern::graded: return value * std::exp2(-8 * (1 + lots(i, 0).real()));
              case Pattern::small_integers: return {std::round(value.real()), std::round(value.imag())};
              default: return value;
            }
          }};
}

Dense Case::scaled(const Dense& a) const {
  return {a.rows(), a.cols(), [&](Index i, Index j) {
            const Dense::Value value = scale() * a(i, j);
            return is_single(precision) ? Dense::Value(std::complex<float>(value)) : value;
          }};
}

Dense Case::mirrored(Op mirror) const {
  const Dense half = entries(rows, rows);
  return scaled(half + with_op(mirror, half));
}

double condition_of(const Dense& a) {
  const std::vector<double> values = lapack_singular_values(a);
  if (values.empty()) return 1;
  return values.back() == 0 ? HUGE_VAL : values.front() / values.back();
}

void check_cases(const std::function<void(const Case&)>& property) {
  [[maybe_unused]] static const bool once = (set_default_parameters(), true);
  const auto cases = rc::gen::withSize([](int size) { return cases_up_to(size / 2 + 2); });
  rc::detail::checkGTest([&] {
    const Case drawn = *cases;
    const std::string failures = failures_on_this_rank([&] { property(drawn); });
    int failed = failures.empty() ? 0 : 1;
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (failed != 0) RC_FAIL(failures.empty() ? "on another rank" : failures);
  });
}

}  // namespace tessera::test
