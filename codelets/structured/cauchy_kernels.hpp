// The two loops in which the elimination of a Cauchy-like matrix spends its time.
#pragma once

#include <array>

#include "codelets/structured/cauchy.hpp"
#include "runtime/starpu/worker.hpp"

namespace tessera::detail {
namespace cauchy {

// A GPU holds a window, twice as many rows and these columns, in one thread block.
inline constexpr Index widest_panel = 256;
// It passes a row and two columns through 48 KiB of shared memory.
inline constexpr Index largest_rank = 1000;

// Independent eliminations with partial pivoting. Each takes an equal share of the rows and of the
// columns, and retires all of its columns, whose nodes are consecutive.
template <class R>
struct Windows {
  Index count;
  Lines<R> rows;
  Lines<R> columns;
  const R* cotangents;  // at the difference 0
  int* order;           // gets each window's row numbers: its pivots in turn, then the rest as they came
  Complex<R>* records = nullptr;  // these two are filled if given, for a single window
  Pivot<R>* pivots = nullptr;
};

// The steps of a panel, for the lines of a tile.
template <class R>
struct Update {
  // Pivots from a window are good enough while no multiplier exceeds about this.
  static constexpr R largest_multiplier = 10;

  enum Part : std::uint8_t { live_rows, retired_rows, live_columns, retired_columns, parts };

  std::array<Lines<R>, parts> lines;
  RecordLayout layout;
  const Complex<R>* records;
  int steps;
  const R* cotangents;
  int* growth_flag;  // rises to `level` if a live row's multiplier is too large
  int level;

  [[nodiscard]] constexpr const Complex<R>* first_record(int part) const {
    return part < live_columns ? records : records + layout.of_columns();
  }
};

}  // namespace cauchy

namespace cpu {
template <class R>
void factor_cauchy_windows(Worker& worker, const cauchy::Windows<R>& windows);
template <class R>
void update_cauchy_lines(Worker& worker, const cauchy::Update<R>& update);
}  // namespace cpu

namespace gpu {
template <class R>
void factor_cauchy_windows(Worker& worker, const cauchy::Windows<R>& windows);
template <class R>
void update_cauchy_lines(Worker& worker, const cauchy::Update<R>& update);
}  // namespace gpu

}  // namespace tessera::detail
