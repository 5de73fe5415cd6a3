// The tasks of bulge chasing.
#pragma once

#include <optional>

#include "codelets/spectral/chase_job.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The columns of a band from `first` on.
template <Scalar T>
struct BandRange {
  BandRange(Graph& graph, Owner owner, Index width, Index first_column, Index cols)
      : first(first_column), storage(scratch_tile<T>(graph, owner, band_heights * width, cols)) {}

  [[nodiscard]] Index end() const { return first + storage.cols; }

  // Looks like that part of the square matrix, but only what lies in the band may be touched.
  [[nodiscard]] Tile<T> entries(Position corner, Index rows, Index cols) const {
    const Position origin{storage.rows / band_heights + corner.row - first, corner.col - first};
    return {{origin, rows, cols}, storage.data, storage.ld - 1};
  }

  Index first;
  Tile<T> storage;
};

// The reflectors of a stretch, on one side. Each sweep has a column, with its reflectors one below the other
// and tau in the place of each leading 1. Unless the stretch is whole, each column starts a step sooner than
// the last.
template <Scalar T>
struct ChaseRecord {
  ChaseRecord(Graph& graph, Owner owner, const Stretch& of)
      : stretch(of),
        reflectors(scratch_tile<T>(
            graph, owner, of.is_whole() ? of.sweeps.rows(of.sweeps.first) : of.most_steps() * of.sweeps.width,
            of.sweeps.count)) {}

  Stretch stretch;
  Tile<T> reflectors;
};

// Runs a stretch, which leaves real entries behind. It lies in one range of the band or in two, and runs
// where the last lives. `records` holds none, one for the left reflectors, or also one for the right. A
// stretch that continues another needs the last of that one's records.
template <Scalar T>
void chase(Priority priority, Condensed form, const Stretch& stretch, const std::vector<BandRange<T>>& ranges,
           const std::vector<ChaseRecord<T>>& records, const std::optional<ChaseRecord<T>>& before);

// Fills the record of whole sweeps from those of their stretches.
template <Scalar T>
void join_records(Priority priority, const std::vector<ChaseRecord<T>>& pieces, const ChaseRecord<T>& whole);

// For entry i of the piece's column j.
template <Scalar T>
struct CopyReflectors {
  Stretch stretch;
  ReflectorSlots<T> piece;
  ReflectorSlots<T> whole;

  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Index sweep = stretch.sweeps.first + j;
    const Index row = (stretch.is_whole() ? 0 : stretch.begin - j) * piece.width + i;
    if (row >= 0 && row < stretch.sweeps.rows(sweep)) *whole.at(sweep, 0, row) = *piece.at(sweep, 0, row);
  }
};

}  // namespace tessera::detail
