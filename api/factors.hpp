// What the factorizations' public classes have in common.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "algorithms/copy.hpp"
#include "algorithms/survey.hpp"
#include "api/call.hpp"

namespace tessera::detail {

// Where the first value that meets the test is, counted from 1.
template <Scalar T, class Test>
std::optional<Index> first_index(const std::vector<T>& values, const Test& test) {
  const auto found = std::ranges::find_if(values, test);
  return found == values.end() ? std::nullopt : std::optional<Index>(found - values.begin() + 1);
}

template <Scalar T>
std::optional<Index> first_zero(const std::vector<T>& values) {
  return first_index(values, [](T value) { return value == T{0}; });
}

template <Scalar T>
std::optional<Index> first_non_finite(const std::vector<T>& values) {
  return first_index(
      values, [](T value) { return !std::isfinite(std::real(value)) || !std::isfinite(std::imag(value)); });
}

// Throws `singular` if there is a zero pivot.
void require_no_zero_pivot(std::optional<Index> zero_pivot);

// Throws `overflow` if a result of finite input is not finite.
template <Scalar T>
void require_in_range(const TileView<T>& result, const char* what, Band band = Band::all()) {
  if (const std::optional<Position> at = survey_magnitudes(result, band).first_non_finite()) {
    throw Error(ErrorKind::overflow, std::string(what) + " is too large for this precision", at->row + 1);
  }
}

// Checks B, calls solve(B in the tiles of the factors), and checks what comes out.
template <Scalar T, class Solve>
void solve_in_place(const TileView<T>& factors, const TileView<T>& b, const Solve& solve) {
  require_square(factors, "the matrix");
  require_separate(factors, b);
  require_shape(b, factors.rows, b.cols, "the right-hand side");
  require_finite(b, "the right-hand side");
  change_retiled(b, factors.tile(), solve);
  require_in_range(b, "the solution");
}

// A new matrix with a triangle, or trapezoid, of `packed` and zeros elsewhere.
template <Scalar T>
Matrix<T> extract_triangle(const Context& context, const TileView<T>& packed, Triangle triangle,
                           Diagonal diagonal = Diagonal::stored) {
  Matrix<T> result(context, packed.rows, packed.cols, packed.tile());
  collective(context, "extract a factor", {same_matrix(packed.store->serial()), triangle}, [&] {
    copy(packed, view(result), Band::of(triangle, diagonal));
    if (diagonal == Diagonal::unit) assign(1, view(result), Band::diagonal());
  });
  return result;
}

}  // namespace tessera::detail
