// C = C + alpha L R, for one column of tiles L and one row of tiles R: the bulk of every factorization.
// L is broadcast along C's rows and R down its columns, and each rank submits the products for its own tiles.
#pragma once

#include <functional>

#include "algorithms/distributed/broadcast.hpp"
#include "algorithms/distributed/owners.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/herk.hpp"

namespace tessera::detail {

// The priority of the work on tile (i, j) of C.
using Due = std::function<Priority(Index i, Index j)>;

inline Due always(Priority priority) {
  return [=](Index /*i*/, Index /*j*/) { return priority; };
}

// For step k, where step `first` waits for C's first column, and each later step for one more.
inline Due by_columns(Index k, Index first) {
  return [=](Index /*i*/, Index j) { return lookahead(k, first + j); };
}

// How the product for one tile is submitted. The factors' entries may have a type of their own.
template <Scalar T, class F = T>
struct TileProduct {
  using Submit = std::function<void(Priority, const Tile<F>& left, const Tile<F>& right, const Tile<T>& c)>;

  Submit general;
  Submit on_diagonal{};  // if there is one, the tiles above the diagonal are left alone

  [[nodiscard]] bool is_lower() const { return on_diagonal != nullptr; }
};

template <Scalar T>
TileProduct<T> general_product(Factor<T> alpha) {
  return {[=](Priority priority, const Tile<T>& left, const Tile<T>& right, const Tile<T>& c) {
    gemm(priority, alpha, left, right, 1, c);
  }};
}

// For R = Lᴴ, in the lower triangle.
template <Scalar T>
TileProduct<T> hermitian_product(Real<T> alpha) {
  return {general_product<T>(alpha).general,
          [=](Priority priority, const Tile<T>& left, const Tile<T>& /*right*/, const Tile<T>& c) {
            herk(priority, alpha, left, 1, c);
          }};
}

template <Scalar T, class F = T>
class TrailingUpdate {
 public:
  // L has a tile for each row of tiles of C, and sets out at once.
  TrailingUpdate(Due due, TileList<F> left, TileView<T> c, TileProduct<T, F> product)
      : due_(std::move(due)), left_(std::move(left)), c_(std::move(c)), product_(std::move(product)) {
    if (c_.is_empty() || is_thin()) return;
    for (Index i = 0; i < c_.tile_rows(); ++i) {
      const TileView<T> row = c_.tiles(i, i + 1, 0, product_.is_lower() ? i + 1 : c_.tile_cols());
      broadcast(left_tile(i), transpose(row), [&](Index j) { return due_(i, j); });
    }
  }

  // R has at least a tile for each column of tiles of C. The caller releases the copies of both factors.
  void apply(const TileList<F>& right) const {
    for (Index j = 0; j < c_.tile_cols(); ++j) {
      const Tile<F>& tile = right[static_cast<std::size_t>(j)];
      send_down(j, tile);
      for_column(lower_part(j), [&] { update_column(j, tile); });
    }
  }

  // For an R that is computed from the columns which it updates. make_right(j) uses L, and column j of
  // `source`, which contains that of C. Anything else that it uses has been sent ahead.
  void apply(const TileView<T>& source, const std::function<Tile<F>(Index j)>& make_right) const {
    for (Index j = 0; j < source.tile_cols(); ++j) {
      for_column(source.column(j), [&] {
        const Tile<F> tile = make_right(j);
        send_down(j, tile);
        update_column(j, tile);
        tile.release_remote_copies();
      });
    }
  }

 private:
  // A few vectors go to the tiles of L, and not the other way round: see `cheaper_place`.
  [[nodiscard]] bool is_thin() const { return !left_.empty() && staying_ratio * c_.cols < left_[0].cols; }

  [[nodiscard]] const Tile<F>& left_tile(Index i) const { return left_[static_cast<std::size_t>(i)]; }
  [[nodiscard]] Index first_row(Index j) const { return product_.is_lower() ? j : 0; }
  [[nodiscard]] TileView<T> lower_part(Index j) const {
    return c_.tiles(first_row(j), c_.tile_rows(), j, j + 1);
  }

  void for_column(const TileView<T>& column, const std::function<void()>& submit) const {
    is_thin() ? submit() : among_owners(column, submit);
  }

  void send_down(Index j, const Tile<F>& right) const {
    if (is_thin()) return;
    const auto due = [&](Index i) { return due_(first_row(j) + i, j); };
    broadcast(right, lower_part(j), due, j / c_.col_tiling().period);
  }

  void update_column(Index j, const Tile<F>& right) const {
    if (right.is_blank()) return;
    for (const Share& share : lower_part(j).shares()) {
      at_owner(c_.graph(), share.owner, [&] {
        for (const Index below : share.tile_rows()) {
          const Index i = first_row(j) + below;
          const auto& submit = product_.is_lower() && i == j ? product_.on_diagonal : product_.general;
          submit(due_(i, j), left_tile(i), right, c_(i, j));
        }
      });
    }
  }

  Due due_;
  TileList<F> left_;
  TileView<T> c_;
  TileProduct<T, F> product_;
};

// For factors that are views.
template <Scalar T>
void update_trailing(const Due& due, const TileView<T>& left, const TileView<T>& right, const TileView<T>& c,
                     const TileProduct<T>& product) {
  TrailingUpdate<T>(due, left.tile_list(), c, product).apply(right.tile_list());
}

}  // namespace tessera::detail
