#include "codelets/mixed/tensor_cores.hpp"

#include <cmath>
#include <stdexcept>

#include "codelets/blas/gemm.hpp"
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
  const Region shape = shape_of_halves<T>(side, factor);
  const Block<Float16> halves = scratch_block<Float16>(worker, shape.rows, shape.cols);
  split_into_halves(worker, side, scale, factor, halves);
  return halves;
}
#endif

// Float16 ends at 65504. The closer to that the entries are, the fewer low halves underflow.
float scale_for_halves(double largest) { return std::ldexp(1.0F, std::ilogb(65504 / largest)); }

}  // namespace

template <Scalar T>
TensorCoreUpdates<T>::TensorCoreUpdates(double largest_left, double largest_right)
    : left_scale_(scale_for_halves(largest_left)), right_scale_(scale_for_halves(largest_right)) {}

template <Scalar T>
Tile<Float16> TensorCoreUpdates<T>::halves_of(Priority priority, Side side, const Tile<T>& factor) const {
  const Region shape = shape_of_halves<T>(side, factor);
  Tile<Float16> halves = scratch_tile<Float16>(factor.graph(), factor.owner(), shape.rows, shape.cols);
  if (factor.is_blank()) return halves;
  submit_to_gpu(
      {"split", priority},
      [side, scale = side == Side::left ? left_scale_ : right_scale_](auto& worker, auto from, auto to) {
        split_into_halves(worker, side, scale, from, to);
      },
      read(factor), write(halves));
  return halves;
}

template <Scalar T>
void TensorCoreUpdates<T>::subtract_product(Priority priority, const Tile<Float16>& a, const Tile<Float16>& b,
                                            const Tile<T>& c) const {
  if (a.is_blank() || b.is_blank()) return;
  submit_to_gpu(
      {"float16 gemm", priority, {}, product_work(c, a.cols / (3 * parts_of<T>)).by({3.2})},
      [alpha = -1 / (left_scale_ * right_scale_)](auto& worker, auto... blocks) {
        add_product_of_halves(worker, alpha, blocks...);
      },
      read(a), read(b), update(c));
}

template <Scalar T>
WideUpdate<T> TensorCoreUpdates<T>::within_a_panel() const {
#if TESSERA_CUDA
  return [of_l = left_scale_, of_u = right_scale_](gpu::Worker& worker, Input<T> l, Input<T> u, Block<T> c) {
    add_product_of_halves(worker, -1 / (of_l * of_u), scratch_halves<T>(worker, Side::left, of_l, l),
                          scratch_halves<T>(worker, Side::right, of_u, u), c);
  };
#else
  return {};
#endif
}

template class TensorCoreUpdates<float>;
template class TensorCoreUpdates<std::complex<float>>;

}  // namespace tessera::detail
