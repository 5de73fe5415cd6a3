// Eigenvalues of a symmetric tridiagonal matrix T, each on its own: T − x I has as many negative pivots as T
// has eigenvalues below x.
#pragma once

#include <array>
#include <cmath>
#include <functional>

#include "codelets/number.hpp"
#include "codelets/spectral/team.hpp"

namespace tessera::detail {

// The coupling is the square of the entry left of the diagonal. Where it is positive and the diagonal is not
// −0, infinities carry the count past a zero pivot.
struct SturmRow {
  double diagonal;
  double coupling;
};

// Where the wanted eigenvalues are.
struct SturmSearch {
  double low;
  double width;
  int bits;       // by which the interval must shrink
  Index skipped;  // eigenvalues below the first that is wanted
};

struct LocateEigenvalue {
  using Value = double;

  const SturmRow* rows;
  Index order;
  SturmSearch search;

  template <std::size_t lanes>
  [[nodiscard]] TESSERA_KERNEL std::array<Index, lanes> count_below(
      const std::array<double, lanes>& x) const {
    std::array<Index, lanes> counts{};
    std::array<double, lanes> pivots{};
    for (double& pivot : pivots) pivot = 1;
    for (Index i = 0; i < order; ++i) {
      const SturmRow row = rows[i];
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        pivots[lane] = (row.diagonal - x[lane]) - row.coupling / pivots[lane];
        counts[lane] += pivots[lane] < 0 ? 1 : 0;
      }
    }
    return counts;
  }

  // A GPU has threads to spare, so each of the team tries a point, and a pass gains three bits.
  template <class Team>
  TESSERA_KERNEL double operator()(const Team& team, Index j) const {
    static_assert(team_size >= 7);
    double low = search.low;
    double width = search.width;
    for (int bits = 0; bits < search.bits; bits += 3) {
      width /= 8;
      low += width * team.reduce(1, 8, 0.0, std::plus{}, [&](Index point) {
        return count_below<1>({low + width * static_cast<double>(point)})[0] <= search.skipped + j ? 1.0
                                                                                                   : 0.0;
      });
    }
    return low + width / 2;
  }
};

namespace cpu {
// Plain bisection, which does the least work, on many eigenvalues at once.
void evaluate(Worker& worker, LocateEigenvalue function, Index first, Index count, double* values);
}  // namespace cpu

}  // namespace tessera::detail
