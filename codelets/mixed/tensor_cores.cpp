#include "codelets/mixed/tensor_cores.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "codelets/blas/gemm.hpp"
#include "codelets/lapack/getrf.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {
namespace {

template <class Body, class... Operands>
void submit_to_gpu(const TaskInfo& info, const Body& body, const Operands&... operands) {
  submit(
      info,
      [body]<class Worker>(Worker& worker, auto... blocks) {
        if constexpr (std::same_as<Worker, gpu::Worker>) {
          body(worker, blocks...);
        } else {
          throw std::logic_error("a CPU has no tensor cores");
        }
      },
      operands...);
}

// C = alpha A B + C
template <Scalar T>
void add_product_of_halves([[maybe_unused]] gpu::Worker& worker, [[maybe_unused]] float alpha,
                           [[maybe_unused]] Input<Float16> a, [[maybe_unused]] Input<Float16> b,
                           [[maybe_unused]] Block<T> c) {
#if TESSERA_CUDA
  const float one = 1;
  gpu::check(cublasGemmEx(cublas(worker), CUBLAS_OP_N, CUBLAS_OP_N, narrow(c.rows * parts_of<T>),
                          narrow(c.cols), narrow(a.cols), &alpha, a.data(), CUDA_R_16F, narrow(a.ld),
                          b.data(), CUDA_R_16F, narrow(b.ld), &one, c.data(), CUDA_R_32F,
                          narrow(c.ld * parts_of<T>), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
             "a float16 product");
#endif
}

#if TESSERA_CUDA
template <Scalar T>
Block<Float16> scratch_halves(gpu::Worker& worker, Side side, float scale, Block<const T> factor) {
  const Window shape = shape_of_halves<T>(side, factor);
  const Block<Float16> halves = scratch_block<Float16>(worker, shape.rows, shape.cols);
  split_into_halves(worker, side, scale, factor, halves);
  return halves;
}
#endif

bool is_same_window(const Window& a, const Window& b) {
  return a.origin == b.origin && a.rows == b.rows && a.cols == b.cols && a.transposed == b.transposed &&
         a.conjugated == b.conjugated;
}

}  // namespace

// Float16 ends at 65504. The closer to that the entries are, the fewer low halves underflow.
template <Scalar T>
TensorCoreUpdates<T>::Splits::Splits(Side side_of, Factors factors)
    : side(side_of), scale(std::ldexp(1.0F, std::ilogb(65504 / factors.largest))), kept(factors.kept) {}

template <Scalar T>
Tile<Float16> TensorCoreUpdates<T>::Splits::halves_of(Priority priority, const Tile<T>& factor) {
  const auto found = std::ranges::find_if(latest, [&](const Split& split) {
    return split.factor.data == factor.data && is_same_window(split.factor, factor);
  });
  if (found != latest.end()) return found->halves;

  const Window shape = shape_of_halves<T>(side, factor);
  const auto halves = scratch_tile<Float16>(factor.graph(), factor.owner(), shape.rows, shape.cols);
  submit_to_gpu(
      {"split", priority},
      [as = side, by = scale](auto& worker, auto from, auto to) {
        split_into_halves(worker, as, by, from, to);
      },
      read(factor), write(halves));
  latest.push_back({factor, halves});
  if (latest.size() > kept) latest.pop_front();
  return halves;
}

template <Scalar T>
void TensorCoreUpdates<T>::subtract_product(Priority priority, const Tile<T>& a, const Tile<T>& b,
                                            const Tile<T>& c) {
  if (a.is_blank() || b.is_blank()) return;
  const Tile<Float16> left = left_.halves_of(priority, a);
  const Tile<Float16> right = right_.halves_of(priority, b);
  submit_to_gpu(
      {"float16 gemm", priority, {}, product_work(c, a.cols)},
      [alpha = -1 / (left_.scale * right_.scale)](auto& worker, auto... blocks) {
        add_product_of_halves(worker, alpha, blocks...);
      },
      read(left), read(right), update(c));
}

template <Scalar T>
HostFuture<Index> TensorCoreUpdates<T>::factor_panel(Priority priority,
                                                     const std::vector<Tile<T>>& panel) const {
  WideUpdate<T> wide_update;
#if TESSERA_CUDA
  wide_update = [of_l = left_.scale, of_u = right_.scale](gpu::Worker& worker, Input<T> l, Input<T> u,
                                                          Block<T> c) {
    add_product_of_halves(worker, -1 / (of_l * of_u), scratch_halves<T>(worker, Side::left, of_l, l),
                          scratch_halves<T>(worker, Side::right, of_u, u), c);
  };
#endif
  return getrf(priority, panel, wide_update);
}

template class TensorCoreUpdates<float>;
template class TensorCoreUpdates<std::complex<float>>;

}  // namespace tessera::detail
