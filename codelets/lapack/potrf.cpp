#include "codelets/lapack/potrf.hpp"

#include <fmt/core.h>

#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {

template <Scalar T>
Index cpu::potrf(Worker& /*worker*/, Block<T> a) {
  return routine<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work, LAPACKE_zpotrf_work)(
      LAPACK_COL_MAJOR, a.transposed ? 'U' : 'L', narrow(a.rows), a.data(), narrow(a.ld));
}
TESSERA_INSTANTIATE(cpu::potrf);

#if TESSERA_CUDA
template <Scalar T>
Index gpu::potrf(Worker& worker, Block<T> a) {
  const auto with_arguments = [&](auto function) {
    return [&, function](auto... workspace) {
      return function(cusolver(worker), nullptr, native(stored_triangle(Triangle::lower, a)), a.rows,
                      data_type<T>, a.data(), a.ld, data_type<T>, workspace...);
    };
  };
  return with_workspace(worker, "potrf", with_arguments(cusolverDnXpotrf_bufferSize),
                        with_arguments(cusolverDnXpotrf));
}
TESSERA_INSTANTIATE(gpu::potrf);
#endif

Error not_positive_definite(Index minor) {
  return {ErrorKind::not_positive_definite,
          fmt::format("the matrix is not positive definite: its leading minor of order {} is not positive",
                      minor),
          minor};
}

template <Scalar T>
void potrf(Priority priority, const Tile<T>& a, Index first_row) {
  submit(
      {"potrf", priority, {}, potrf_work<T>(a.rows)},
      [=](auto& worker, auto block) {
        if (const Index info = potrf(worker, block); info > 0) throw not_positive_definite(first_row + info);
      },
      update(a));
}
TESSERA_INSTANTIATE(potrf);

}  // namespace tessera::detail
