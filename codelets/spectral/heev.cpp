#include "codelets/spectral/heev.hpp"

#include <cmath>
#include <limits>
#include <new>

#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/spectral/noise.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
bool try_heev(cpu::Worker& /*worker*/, EigenOutput output, Block<T> a, std::span<Real<T>> values) {
  const int info = routine<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd)(
      LAPACK_COL_MAJOR, output == EigenOutput::vectors ? 'V' : 'N', 'L', narrow(a.rows), a.data(),
      narrow(a.ld), values.data());
  if (info == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  return info == 0;
}

#if TESSERA_CUDA
// Whether it converged.
template <Scalar T>
bool syevd(gpu::Worker& worker, Block<T> a, std::span<Real<T>> values) {
  auto* device_values = worker.scratch<Real<T>>(a.rows);
  const auto call = [&](auto function) {
    return [&, function](auto... workspace) {
      return function(cusolver(worker), nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, a.rows,
                      gpu::data_type<T>, a.data(), a.ld, gpu::data_type<Real<T>>, device_values,
                      gpu::data_type<T>, workspace...);
    };
  };
  const int info = with_workspace(worker, "syevd", call(cusolverDnXsyevd_bufferSize), call(cusolverDnXsyevd));
  worker.download(device_values, values);
  return info == 0;
}

// Whether V Vᴴ X = X to rounding, for a few random columns. A NaN makes it false.
template <Scalar T>
bool is_unitary(gpu::Worker& worker, Block<T> v) {
  constexpr Index probes = 4;
  const auto n = static_cast<double>(v.rows);
  const Block<T> x = scratch_block<T>(worker, v.rows, probes);
  const Block<T> weights = scratch_block<T>(worker, v.rows, probes);
  assign_block(worker, 0, x);
  const Noise unit_columns{.amplitude = std::sqrt(3 / n), .seed = 1};
  for_each_entry(worker, x, Band::all(), AddNoise<T>{unit_columns, {}, x});
  gemm(worker, 1, adjoint(v), x, 0, weights);
  gemm(worker, -1, v, weights, 1, x);
  const double tolerance = 4 * std::sqrt(n) * std::numeric_limits<Real<T>>::epsilon();
  double squares = 0;
  for (const ColumnSummary& column :
       column_summaries(worker, x, Band::all(), SquaredRatio<T>{Input<T>(x), tolerance}))
    squares += column.sum;
  return squares <= probes;
}

// Where columns fade into underflow, as with a low rank, cuSOLVER can be wrong and report success. Only its
// vectors show that, and they add a tenth to its time.
template <Scalar T>
bool try_heev(gpu::Worker& worker, EigenOutput /*output*/, Block<T> a, std::span<Real<T>> values) {
  return syevd(worker, a, values) && is_unitary(worker, a);
}
#endif

template <Scalar T>
Work eigensolver_work(const Tile<T>& a) {
  return multiply_adds<T>(7 * volume(a.rows, a.rows, a.rows) / 3, a.rows, 3 * a.rows * a.rows);
}

}  // namespace

template <Scalar T>
void heev(EigenOutput output, const Tile<T>& a, const HostFuture<Real<T>>& values) {
  submit(
      {"heev", {}, {}, eigensolver_work(a).by({0.3, 12e-6, 1})},
      [=](auto& worker, Block<T> block, std::span<Real<T>> slots) {
        if (!try_heev(worker, output, block, slots)) slots[0] = std::numeric_limits<Real<T>>::quiet_NaN();
      },
      update(a), values.slots());
}
TESSERA_INSTANTIATE(heev);

}  // namespace tessera::detail
