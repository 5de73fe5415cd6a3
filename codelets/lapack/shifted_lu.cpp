#include "codelets/lapack/shifted_lu.hpp"

#include <algorithm>

#include "codelets/blas/trsm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void cpu::eliminate_shifted(Worker& worker, Block<T> a, Block<T> lu, T* shifts) {
  const Index width = std::min<Index>(a.rows, shifted_lu_step);
  const Index rest = a.rows - width;
  copy_block(worker, a, part(lu, 0, 0, a.rows, width));
  copy_block(worker, a, part(lu, 0, 0, width, a.cols));

  const auto at = [&](Index i, Index j) -> T& { return lu.data()[i + j * lu.ld]; };
  for (Index k = 0; k < width; ++k) {
    shifts[k] = std::real(at(k, k)) < 0 ? T{-1} : T{1};
    at(k, k) += shifts[k];
    for (Index i = k + 1; i < width; ++i) at(i, k) /= at(k, k);
    for (Index j = k + 1; j < width; ++j) {
      for (Index i = k + 1; i < width; ++i) at(i, j) -= at(i, k) * at(k, j);
    }
  }
  if (rest == 0) return;
  const Input<T> corner = part(lu, 0, 0, width, width);
  trsm(worker, Side::right, upper(corner), part(lu, width, 0, rest, width));
  trsm(worker, Side::left, unit_lower(corner), part(lu, 0, width, width, rest));
}
TESSERA_INSTANTIATE(cpu::eliminate_shifted);

}  // namespace tessera::detail
