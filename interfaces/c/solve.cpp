#include "tessera/solve.hpp"

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

tessera_status tessera_solve(const tessera_matrix* a, tessera_matrix* b, const tessera_dense_options* options,
                             tessera_dense_report* report) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    Matrix<T>& x = matrix_of<T>(b, "the right-hand side");
    const Method method = method_of(options_of(options).method);
    call.begin();
    const DenseSolve result = solve(matrix, x, method);
    give({enumerator_of(result.method), false, result.rcond, result.error_bound, {}}, report);
  });
}

tessera_status tessera_log_det(const tessera_matrix* a, const tessera_dense_options* options, double* log_abs,
                               tessera_scalar* sign, tessera_dense_report* report) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    double& result = pointee(log_abs, "the result");
    const Method method = method_of(options_of(options).method);
    call.begin();
    const DenseLogDet<T> det = log_det(matrix, method);
    result = det.log_abs;
    give(scalar_of(det.sign), sign);
    give({enumerator_of(det.method), det.singular, det.rcond, det.error_bound, {}}, report);
  });
}
