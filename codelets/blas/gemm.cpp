#include "codelets/blas/gemm.hpp"

#include "codelets/blas/large_product.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
struct StoredProduct {
  StoredProduct(T seen_alpha, Input<T> seen_a, Input<T> seen_b, T seen_beta, Block<T> seen_c)
      : alpha(scalar_as_stored(seen_c, seen_alpha)),
        beta(scalar_as_stored(seen_c, seen_beta)),
        a(as_stored(seen_c, seen_c.transposed ? seen_b : seen_a)),
        b(as_stored(seen_c, seen_c.transposed ? seen_a : seen_b)),
        c(as_stored(seen_c, seen_c)) {}

  T alpha;
  T beta;
  Block<const T> a;
  Block<const T> b;
  Block<T> c;
};

}  // namespace

template <Scalar T>
void cpu::gemm(Worker& /*worker*/, Factor<T> alpha, Input<T> a, Input<T> b, Factor<T> beta, Block<T> c) {
  const StoredProduct<T> p(alpha, a, b, beta, c);
  routine<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
      CblasColMajor, native(op_of(p.a)), native(op_of(p.b)), narrow(p.c.rows), narrow(p.c.cols),
      narrow(p.a.cols), native(p.alpha), p.a.data(), narrow(p.a.ld), p.b.data(), narrow(p.b.ld),
      native(p.beta), p.c.data(), narrow(p.c.ld));
}
TESSERA_INSTANTIATE(cpu::gemm);

#if TESSERA_CUDA
template <Scalar T>
void gpu::gemm(Worker& worker, Factor<T> alpha, Input<T> a, Input<T> b, Factor<T> beta, Block<T> c) {
  const StoredProduct<T> p(alpha, a, b, beta, c);
  if constexpr (std::same_as<T, double>) {
    if (try_large_product(worker, p.alpha, p.a, p.b, p.beta, p.c)) return;
  }
  check(
      routine<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm)(
          cublas(worker), native(op_of(p.a)), native(op_of(p.b)), narrow(p.c.rows), narrow(p.c.cols),
          narrow(p.a.cols), Argument{p.alpha}.pointer(), native(p.a.data()), narrow(p.a.ld),
          native(p.b.data()), narrow(p.b.ld), Argument{p.beta}.pointer(), native(p.c.data()), narrow(p.c.ld)),
      "gemm");
}
TESSERA_INSTANTIATE(gpu::gemm);
#endif

template <Scalar T>
void gemm(Priority priority, Factor<T> alpha, const Tile<T>& a, const Tile<T>& b, Factor<T> beta,
          const Tile<T>& c) {
  if (beta == T{1} && (a.is_blank() || b.is_blank())) return;
  if (c.is_blank()) beta = 0;
  submit(
      {"gemm", priority, cheaper_place(a.data->bytes >= b.data->bytes ? a : b, c), product_work(c, a.cols)},
      [=](auto& worker, auto a_block, auto b_block, auto c_block) {
        gemm(worker, alpha, a_block, b_block, beta, c_block);
      },
      read(a), read(b), write_if(beta == T{0}, c));
}
TESSERA_INSTANTIATE(gemm);

}  // namespace tessera::detail
