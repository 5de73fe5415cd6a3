#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "algorithms/distributed/permute.hpp"
#include "algorithms/distributed/trailing_update.hpp"
#include "codelets/lapack/getrf.hpp"

namespace tessera::detail {

// For a panel that spans ranks. Partial pivoting has to gather it.
enum class RowPivoting : std::uint8_t { tournament, partial };

// P A = L U, in place. Returns the pivots in LAPACK's form.
template <Scalar T>
std::vector<Index> factor_lu(const TileView<T>& a, RowPivoting pivoting = RowPivoting::tournament);

// For an LU whose products take their factors in another form, with entries of type F.
template <Scalar T, class F>
struct LuProducts {
  std::function<Tile<F>(Priority, Side, const Tile<T>&)> as_factor;
  TileProduct<T, F> subtract;
  WideUpdate<T> within_a_panel{};
};

template <Scalar T, class F>
std::vector<Index> factor_lu_by(const TileView<T>& a, RowPivoting pivoting, const LuProducts<T, F>& products);

// B = op(Pᵀ L U)⁻¹ B
template <Scalar T>
void solve_lu(const TileView<T>& lu, const Permutation& permutation, Op op, const TileView<T>& b);

template <Scalar T>
void invert_lu(const TileView<T>& lu, const Permutation& permutation, const TileView<T>& inverse);

}  // namespace tessera::detail
