#include "codelets/spectral/heev.hpp"

#include <new>

#include "codelets/add.hpp"
#include "codelets/vendor.hpp"
#include "runtime/task.hpp"
#include "tessera/error.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

void require_heev_converged(int info) {
  if (info != 0) throw Error(ErrorKind::no_convergence, "the eigenvalues of a tile did not converge");
}

template <Scalar T>
void heev_block(cpu::Worker& /*worker*/, EigenJob job, Block<T> a, std::span<Real<T>> values) {
  const int info = routine<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd)(
      LAPACK_COL_MAJOR, job == EigenJob::vectors ? 'V' : 'N', 'L', narrow(a.rows), a.data(), narrow(a.ld),
      values.data());
  if (info == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  require_heev_converged(info);
}

#if TESSERA_CUDA
template <Scalar T>
void heev_block(gpu::Worker& worker, EigenJob job, Block<T> a, std::span<Real<T>> values) {
  auto* device_values = worker.scratch<Real<T>>(a.rows);
  const auto call = [&](auto function) {
    return [&, function](auto... workspace) {
      return function(cusolver(worker), nullptr,
                      job == EigenJob::vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,
                      CUBLAS_FILL_MODE_LOWER, a.rows, gpu::data_type<T>, a.data(), a.ld,
                      gpu::data_type<Real<T>>, device_values, gpu::data_type<T>, workspace...);
    };
  };
  require_heev_converged(
      with_workspace(worker, "syevd", call(cusolverDnXsyevd_bufferSize), call(cusolverDnXsyevd)));
  worker.download(device_values, values);
}
#endif

template <Scalar T>
Work eigensolver_work(const Tile<T>& a) {
  return multiply_adds<T>(7 * volume(a.rows, a.rows, a.rows) / 3, a.rows, 3 * a.rows * a.rows);
}

}  // namespace

template <Scalar T>
void heev(EigenJob job, const Tile<T>& a, const Reply<Real<T>>& values) {
  submit(
      {"heev", {}, {}, eigensolver_work(a)},
      [=](auto& worker, Block<T> block, std::span<Real<T>> slots) { heev_block(worker, job, block, slots); },
      update(a), values.slots());
}
TESSERA_INSTANTIATE(heev);

template <std::floating_point R>
void stev(const SharedArray<R>& d, const SharedArray<R>& e, const Tile<R>& vectors, const Reply<R>& values,
          Index first) {
  submit(
      {"stev", {}, {}, eigensolver_work(vectors)},
      [=](auto& worker, Block<R> a, std::span<R> slots) {
        const Index n = a.rows;
        assign_block(worker, 0, a);
        copy_block(worker, block_at(d.on(worker), 1, n), diagonal_of(a));
        copy_block(worker, block_at(e.on(worker), 1, n - 1), diagonal_of(part(a, 1, 0, n - 1, n - 1)));
        heev_block(worker, EigenJob::vectors, a, slots);
      },
      write(vectors), values.slots(first, vectors.rows));
}
TESSERA_INSTANTIATE_REAL(stev);

}  // namespace tessera::detail
