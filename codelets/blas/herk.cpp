#include "codelets/blas/herk.hpp"

#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {
namespace {

// A Aᴴ is its own adjoint, and its transpose is its conjugate.
template <Scalar T>
Op op_for_stored_update(Input<T> a, const Region& c) {
  return op_of(c.transposed == c.conjugated ? a : conjugate(a));
}

}  // namespace

template <Scalar T>
void cpu::herk(Worker& /*worker*/, Real<T> alpha, Input<T> a, Real<T> beta, Block<T> c) {
  routine<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk)(
      CblasColMajor, native(stored_triangle(Triangle::lower, c)), native(op_for_stored_update<T>(a, c)),
      narrow(c.rows), narrow(a.cols), alpha, a.data(), narrow(a.ld), beta, c.data(), narrow(c.ld));
}
TESSERA_INSTANTIATE(cpu::herk);

#if TESSERA_CUDA
template <Scalar T>
void gpu::herk(Worker& worker, Real<T> alpha, Input<T> a, Real<T> beta, Block<T> c) {
  check(routine<T>(cublasSsyrk, cublasDsyrk, cublasCherk, cublasZherk)(
            cublas(worker), native(stored_triangle(Triangle::lower, c)),
            native(op_for_stored_update<T>(a, c)), narrow(c.rows), narrow(a.cols), &alpha, native(a.data()),
            narrow(a.ld), &beta, native(c.data()), narrow(c.ld)),
        "herk");
}
TESSERA_INSTANTIATE(gpu::herk);
#endif

template <Scalar T>
void herk(Priority priority, Real<T> alpha, const Tile<T>& a, Real<T> beta, const Tile<T>& c) {
  if (beta == 1 && a.is_blank()) return;
  submit(
      {"herk", priority, {}, multiply_adds<T>(volume(c.rows, c.cols, a.cols) / 2)},
      [=](auto& worker, auto a_block, auto c_block) { herk(worker, alpha, a_block, beta, c_block); }, read(a),
      update(c));
}
TESSERA_INSTANTIATE(herk);

}  // namespace tessera::detail
