#include "tessera/mixed.hpp"

#include <limits>

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

tessera_status tessera_solve_mixed(const tessera_matrix* a, tessera_matrix* b, tessera_mixed_report* report) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    if constexpr (std::same_as<Real<T>, double>) {
      const MixedSolve result = call(solve_mixed<T>, matrix, matrix_of<T>(b, "the right-hand side"));
      give({.iterations = result.iterations,
            .fell_back = result.fell_back,
            .rcond = result.rcond.value_or(std::numeric_limits<double>::quiet_NaN()),
            .reserved = {}},
           report);
    } else {
      throw Error(ErrorKind::invalid_argument, "a mixed-precision solve needs a matrix in double precision");
    }
  });
}
