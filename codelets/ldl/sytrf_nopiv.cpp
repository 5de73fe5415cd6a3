#include "codelets/ldl/sytrf_nopiv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "codelets/blas/gemmt.hpp"
#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/lapack/reflector_entries.hpp"
#include "codelets/ldl/operations.hpp"
#include "runtime/graph/task.hpp"
#include "tessera/error.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void sytf2_nopiv(cpu::Worker& /*worker*/, Symmetry symmetry, Block<T> block) {
  const Entries<T> a = block;
  for (Index k = 0; k < block.rows; ++k) {
    a.set(k, k, diagonal_entry(symmetry, a(k, k)));
    for (Index j = k + 1; j < block.rows; ++j) {
      const Number<T> multiplier = ratio(a(j, k), a(k, k));
      const Number<T> mirrored = mirrored_entry(symmetry, multiplier);
      for (Index i = j; i < block.rows; ++i) a.set(i, j, a(i, j) - a(i, k) * mirrored);
      a.set(j, k, multiplier);
    }
  }
}

template <class Worker, Scalar T>
void solve_below(Worker& worker, Symmetry symmetry, Input<T> factors, Block<T> l, Block<T> w) {
  trsm(worker, Side::right, mirror_of(symmetry, unit_lower(factors)), l);
  for_each_entry(worker, l, Band::all(), SeparateMultipliers<T>{factors, l, w});
}

template <class Worker, Scalar T>
void factor_by_halves(Worker& worker, Symmetry symmetry, Block<T> a, T* workspace) {
  constexpr Index leaf = unblocked_ldl_size<T>;
  if (a.rows <= leaf) return sytf2_nopiv(worker, symmetry, a);
  const Index half = (a.rows / 2 + leaf - 1) / leaf * leaf;
  const Block<T> first = part(a, 0, 0, half, half);
  const Block<T> l = part(a, half, 0, a.rows - half, half);
  const Block<T> second = part(a, half, half, l.rows, l.rows);
  const Block<T> w = block_at(workspace, l.rows, l.cols);

  factor_by_halves(worker, symmetry, first, workspace);
  solve_below(worker, symmetry, first, l, w);
  gemmt_block(worker, -1, l, mirror_of(symmetry, w), second);
  factor_by_halves(worker, symmetry, second, workspace);
}

template <class Worker, Scalar T>
void require_nonzero_diagonal(Worker& worker, Block<T> a, Index first_row) {
  std::vector<T> diagonal(static_cast<std::size_t>(a.rows));
  download_block(worker, diagonal_of(a), std::span(diagonal));
  const auto zero = std::ranges::find(diagonal, T{0});
  if (zero == diagonal.end()) return;
  const Index index = first_row + (zero - diagonal.begin()) + 1;
  throw Error(ErrorKind::zero_pivot, fmt::format("pivot {} is zero, so this matrix needs pivoting", index),
              index);
}

}  // namespace

template <Scalar T>
void sytrf_nopiv(Priority priority, Symmetry symmetry, const Tile<T>& a, Index first_row) {
  submit(
      {"sytrf nopiv",
       priority,
       {},
       multiply_adds<T>(volume(a.rows, a.rows, a.rows) / 6, a.rows).by({1, 1.6e-6, 0.3})},
      [=](auto& worker, auto block) {
        factor_by_halves(worker, symmetry, block, worker.template scratch<T>(block.rows * block.rows / 4));
        require_nonzero_diagonal(worker, block, first_row);
      },
      update(a));
}
TESSERA_INSTANTIATE(sytrf_nopiv);

template <Scalar T>
Tile<T> solve_for_multipliers(Priority priority, Symmetry symmetry, const Tile<T>& factors,
                              const Tile<T>& a) {
  Tile<T> w = scratch_tile<T>(a.graph(), a.owner(), a.rows, a.cols);
  if (a.is_blank()) return w;
  submit(
      {"multipliers",
       priority,
       {},
       multiply_adds<T>(volume(a.rows, a.cols, a.cols) / 2, a.cols).by({0.5, trsm_kernel.step_seconds})},
      [=](auto& worker, auto factors_block, auto l_block, auto w_block) {
        solve_below(worker, symmetry, factors_block, l_block, w_block);
      },
      read(factors), update(a), write(w));
  return w;
}
TESSERA_INSTANTIATE(solve_for_multipliers);

template <Scalar T>
Tile<T> times_diagonal(Priority priority, const Tile<T>& l, const Tile<T>& factors) {
  Tile<T> w = scratch_tile<T>(l.graph(), l.owner(), l.rows, l.cols);
  if (l.is_blank()) return w;
  submit(
      {"multiply by D", priority},
      [](auto& worker, Input<T> factors_block, Input<T> l_block, Block<T> w_block) {
        scale_rows(worker, diagonal_of(factors_block), transpose(l_block), transpose(w_block), Band::all());
      },
      read(factors), read(l), write(w));
  return w;
}
TESSERA_INSTANTIATE(times_diagonal);

}  // namespace tessera::detail
