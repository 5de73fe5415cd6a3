// A tall array in the ranks' host memory.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "algorithms/structured/row_tiles.hpp"
#include "algorithms/structured/scattering.hpp"
#include "tessera/matrix.hpp"

namespace tessera::detail {

// Copies refer to the same entries, and so do the tasks that read them.
template <Scalar T>
class Scattered {
 public:
  // All zeros.
  Scattered(const Scattering& scattering, Index cols);
  // Waits.
  Scattered(const Scattering& scattering, const RowTiles<T>& tiles);

  [[nodiscard]] Scattered clone() const;
  // With all rows on every rank. Collective.
  [[nodiscard]] Scattered gathered() const;

  [[nodiscard]] const Scattering& scattering() const { return scattering_; }
  [[nodiscard]] RowRange held() const { return held_; }
  [[nodiscard]] Index cols() const { return cols_; }

  // Its held rows.
  [[nodiscard]] std::span<T> column(Index j) {
    return {values_->data() + j * held_.count(), static_cast<std::size_t>(held_.count())};
  }
  [[nodiscard]] std::span<const T> column(Index j) const {
    return {values_->data() + j * held_.count(), static_cast<std::size_t>(held_.count())};
  }

  // Where its row is held.
  void set(const Entry<T>& entry) {
    if (held_.contains(entry.row)) column(entry.col).begin()[entry.row - held_.first] = entry.value;
  }

  // Each rank names its own places. Rows outside the array are zeros. Collective.
  [[nodiscard]] std::vector<T> at(const std::vector<Position>& places) const;

  // Fills a tile from this corner on.
  void load(Position corner, const Tile<T>& target) const;
  // Some columns, as a tile for each piece.
  [[nodiscard]] RowTiles<T> tiles(Index first_col, Index count) const;

 private:
  Scattering scattering_;
  RowRange held_;
  Index cols_;
  std::shared_ptr<std::vector<T>> values_;
};

}  // namespace tessera::detail
