// Checks a determinant, and that an Error can be caught outside the library.
#include <algorithm>
#include <cmath>
#include <tessera/tessera.hpp>

int main() try {
  const tessera::Context context(MPI_COMM_WORLD, {.tile = 8});
  tessera::Matrix<double> a(context, 30, 30);
  a.fill([](tessera::Index i, tessera::Index j) { return 2 * (std::min(i, j) + 1); });
  if (!(std::abs(tessera::lu(std::move(a)).log_det().log_abs - 30 * std::log(2.0)) < 1e-10)) return 1;

  try {
    static_cast<void>(tessera::cholesky(tessera::Matrix<double>(context, 30, 30)));
  } catch (const tessera::Error& error) {
    return error.kind() == tessera::ErrorKind::not_positive_definite ? 0 : 2;
  }
  return 3;
} catch (...) {
  return 4;
}
