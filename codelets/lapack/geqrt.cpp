#include "codelets/lapack/geqrt.hpp"

#include <cmath>
#include <limits>

#include "codelets/lapack/cholesky_qr.hpp"
#include "codelets/lapack/narrow_qr.hpp"
#include "codelets/movement/panel.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void geqrf(cpu::Worker& worker, Block<T> a, T* tau) {
  constexpr Index lapack_block = 64;
  const Index workspace = lapack_block * a.cols;
  routine<T>(LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, LAPACKE_cgeqrf_work, LAPACKE_zgeqrf_work)(
      LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.cols), a.data(), narrow(a.ld), tau,
      worker.scratch<T>(workspace), narrow(workspace));
}

#if TESSERA_CUDA
template <Scalar T>
void geqrf(gpu::Worker& worker, Block<T> a, T* tau) {
  constexpr cudaDataType type = gpu::data_type<T>;
  const auto with_arguments = [&](auto function) {
    return [&, function](auto... workspace) {
      return function(cusolver(worker), nullptr, a.rows, a.cols, type, a.data(), a.ld, type, tau, type,
                      workspace...);
    };
  };
  with_workspace(worker, "geqrf", with_arguments(cusolverDnXgeqrf_bufferSize),
                 with_arguments(cusolverDnXgeqrf));
}
#endif

template <class Worker, Scalar T>
void write_ones_and_zeros(Worker& worker, Block<T> v, Index first_row = 0) {
  assign_block(worker, 0, v, Band::strictly_upper().from(first_row, 0));
  assign_block(worker, 1, v, Band::diagonal().from(first_row, 0));
}

// Vᴴ V below the diagonal, to the last digit, at the price of V. The reflectors of a matrix like min(i, j)
// are nearly parallel, and the errors of plain sums would add up in T, over the panel's whole width.
template <class Worker, Scalar T>
Block<T> accurate_gram_matrix(Worker& worker, Block<T> v) {
  // A reflector's squared length is at most 2, so products of half the digits add up without rounding.
  const Real<T> offset = std::ldexp(Real<T>{1.5}, (std::numeric_limits<Real<T>>::digits + 1) / 2);
  const Block<T> high = scratch_block<T>(worker, v.rows, v.cols);
  for_each_entry(worker, v, Band::all(), SplitDigits<T>{offset, high, v});
  const Block<T> gram = gram_matrix(worker, high);

  // With V = H + L, what is missing is X + Xᴴ for X = (H + L / 2)ᴴ L.
  const Block<T> missing = scratch_block<T>(worker, v.cols, v.cols);
  add_block(worker, 0.5, v, 1, high);
  gemm(worker, 1, adjoint(high), v, 0, missing);
  add_block(worker, 1, adjoint(missing), 1, missing, Band::strictly_lower());
  add_block(worker, 1, missing, 1, gram, Band::strictly_lower());
  return gram;
}

// T = (I + D G)⁻¹ D, where D = diag(tau) and G is Vᴴ V above the diagonal. Zeros in tau do no harm.
// The packed factors are a copy, which this overwrites.
template <class Worker, Scalar T>
void form_triangular_factor(Worker& worker, Block<T> packed, Input<T> tau, Block<T> t) {
  write_ones_and_zeros(worker, square(packed));
  const Block<T> system = scratch_block<T>(worker, t.rows, t.cols);
  scale_rows(worker, tau, adjoint(accurate_gram_matrix(worker, packed)), system, Band::strictly_upper());
  assign_block(worker, 0, t);
  copy_block(worker, tau, diagonal_of(t));
  trsm(worker, Side::left, TriangularInput<T>{system, Triangle::upper, Diagonal::unit}, t);
}

// `a` is the stack of the blocks, and both get the factors.
template <class Worker, Scalar T>
void factor_stack(Worker& worker, const std::vector<Block<T>>& blocks, Block<T> a, Block<T> t) {
  if (try_cholesky_qr(worker, a, t)) return unstack(worker, a, blocks);

  const Block<T> tau = scratch_block<T>(worker, 1, a.cols);
  stack_into(worker, blocks, a);
  geqrf(worker, a, tau.data());
  unstack(worker, a, blocks);
  form_triangular_factor(worker, a, tau, t);
}

template <class Worker, Scalar T>
void factor_normalized(Worker& worker, const std::vector<Block<T>>& blocks, Block<T> t,
                       const std::vector<Block<T>>& v) {
  const Block<T> a = stack(worker, blocks);
  bool is_done = false;
  if constexpr (std::same_as<Worker, gpu::Worker>) is_done = try_narrow_qr(worker, a, t);
  if (is_done) {
    unstack(worker, a, blocks);
  } else {
    factor_stack(worker, blocks, a, t);
    stack_into(worker, blocks, a);
  }
  write_ones_and_zeros(worker, square(a));
  unstack(worker, a, v);
}

// Q [X; 0] = [X; 0] − V T V₁ᴴ X, where V₁ is the leading square of V.
template <class Worker, Scalar T>
void expand_blocks(Worker& worker, const std::vector<Block<T>>& blocks, Input<T> t, Input<T> x) {
  const Block<T> v = stack(worker, blocks);
  write_ones_and_zeros(worker, square(v));
  const Block<T> projected = scratch_block<T>(worker, x.rows, x.cols);
  const Block<T> weights = scratch_block<T>(worker, x.rows, x.cols);
  gemm(worker, 1, adjoint(square(v)), x, 0, projected);
  gemm(worker, 1, t, projected, 0, weights);
  const Block<T> product = scratch_block<T>(worker, v.rows, v.cols);
  gemm(worker, -1, v, weights, 0, product);
  add_block(worker, 1, x, 1, square(product));
  unstack(worker, product, blocks);
}

template <Scalar T>
Work geqrt_work(const TileList<T>& panel) {
  return panel_work(panel, 4, 2).by({0.8, 4e-6, 0.2});
}

}  // namespace

template <Scalar T>
void geqrt(Priority priority, const std::vector<Tile<T>>& panel, const Tile<T>& t) {
  submit(
      {"geqrt", priority, {}, geqrt_work(panel)},
      [](auto& worker, const auto& blocks, auto t_block) {
        factor_stack(worker, blocks, stack(worker, blocks), t_block);
      },
      update(panel), write(t));
}
TESSERA_INSTANTIATE(geqrt);

template <Scalar T>
TileList<T> geqrt_normalized(Priority priority, const TileList<T>& panel, const Tile<T>& t) {
  TileList<T> v;
  for (const Tile<T>& tile : panel)
    v.push_back(scratch_tile<T>(tile.graph(), tile.owner(), tile.rows, tile.cols));
  submit(
      {"geqrt", priority, {}, geqrt_work(panel)},
      [](auto& worker, const auto& blocks, auto t_block, const auto& v_blocks) {
        factor_normalized(worker, blocks, t_block, v_blocks);
      },
      update(panel), write(t), write(v));
  return v;
}
TESSERA_INSTANTIATE(geqrt_normalized);

template <Scalar T>
void larft(Priority priority, const std::vector<Tile<T>>& panel, const SharedArray<T>& tau,
           const Tile<T>& t) {
  submit(
      {"larft", priority, {}, panel_work(panel, 3, 2)},
      [=](auto& worker, const auto& blocks, auto t_block) {
        form_triangular_factor(worker, stack(worker, blocks), block_at(tau.on(worker), 1, t_block.cols),
                               t_block);
      },
      read(panel), write(t));
}
TESSERA_INSTANTIATE(larft);

template <Scalar T>
void expand_reflectors(Priority priority, const std::vector<Tile<T>>& panel, const Tile<T>& t,
                       const Tile<T>& x) {
  submit(
      {"expand reflectors", priority, {}, panel_work(panel, 2, 2)},
      [](auto& worker, const auto& blocks, auto t_block, auto x_block) {
        expand_blocks(worker, blocks, t_block, x_block);
      },
      update(panel), read(t), read(x));
}
TESSERA_INSTANTIATE(expand_reflectors);

template <Scalar T>
void unpack_reflectors(Priority priority, const Tile<T>& packed, Index first_row, const Tile<T>& v) {
  submit(
      {"unpack reflectors", priority},
      [=](auto& worker, auto source, auto target) {
        copy_block(worker, source, target);
        write_ones_and_zeros(worker, target, first_row);
      },
      read(packed), write(v));
}
TESSERA_INSTANTIATE(unpack_reflectors);

}  // namespace tessera::detail
