// The tasks of the Schur algorithm: eliminate the leading rows of [G B], and take the same steps on others.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Read as power series in the shift, the generators' rows are multiplied in each step by an r × r matrix of
// polynomials, Θ for G and Γ for B. So many steps can be composed into one such pair.
enum class StepForm : std::uint8_t {
  records,     // 2r × count, see schur_step.hpp
  polynomials  // (count + 1) × 2r²: coefficients down, the entries of Θ and then of Γ across, by rows
};

// What to do with the Cholesky factor of a definite matrix.
enum class LowerOp : std::uint8_t { multiply, solve };

// Consecutive steps.
template <Scalar T>
struct Steps {
  StepForm form;
  Index count;
  Index rank;
  Index stride;
  Tile<T> tile;
};

// Consecutive rows of [G B]: those that are to be updated, below their halo. That has a row for each step,
// or fewer at the top of a generator.
template <Scalar T>
struct RowsWithHalo {
  std::vector<Tile<T>> pieces;
  Region beyond_cut{};  // the part of the halo that counts as zeros
};

// Takes a step for each row of `top`, at its owner. A breakdown leaves a pivot that is 0 or not finite.
template <Scalar T>
Steps<T> eliminate_rows(Priority priority, const Tile<T>& top, Index stride);

// The same, and the steps as polynomials too.
template <Scalar T>
std::pair<Steps<T>, Steps<T>> eliminate_to_polynomials(Priority priority, const Tile<T>& top, Index stride);

// The same, while `next` gets the rows below `top`. `before` has them as they were before the earlier
// steps, with the rows of `top` as their halo. So no task stands between one panel and the next.
template <Scalar T>
Steps<T> eliminate_looking_ahead(Priority priority, const Tile<T>& top, const Steps<T>& earlier,
                                 const TileList<T>& before, const Tile<T>& next);

// `after` becomes what the steps make of the last rows of `before`.
template <Scalar T>
void take_steps(Priority priority, const Steps<T>& steps, const RowsWithHalo<T>& before,
                const Tile<T>& after);

template <Scalar T>
Steps<T> as_polynomials(Priority priority, const Steps<T>& records);

// For polynomials.
template <Scalar T>
Steps<T> compose_steps(Priority priority, const Steps<T>& earlier, const Steps<T>& later);

}  // namespace tessera::detail
