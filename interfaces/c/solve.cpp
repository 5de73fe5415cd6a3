#include "tessera/solve.hpp"

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

tessera_status tessera_solve(const tessera_matrix* a, tessera_matrix* b, const tessera_dense_options* options,
                             tessera_dense_report* report) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    Matrix<T>& x = matrix_of<T>(b, "the right-hand side");
    const tessera_dense_options given = options_of(options);
    const Method method = method_of(given.method);
    require(method == Method::svd || given.cutoff == 0, "a cutoff", "needs the method SVD");
    const auto cutoff = given.cutoff == 0 ? std::nullopt : std::optional(given.cutoff);
    call.begin();
    const SvdSolve result =
        method == Method::svd ? solve_by_svd(matrix, x, cutoff) : SvdSolve{solve(matrix, x, method)};
    give({enumerator_of(result.method), false, result.rcond, result.error_bound, result.rank, {}}, report);
  });
}

tessera_status tessera_log_det(const tessera_matrix* a, const tessera_dense_options* options, double* log_abs,
                               tessera_scalar* sign, tessera_dense_report* report) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    double& result = pointee(log_abs, "the result");
    const Method method = method_of(options_of(options).method);
    require(options_of(options).cutoff == 0, "a cutoff", "is for solves");
    call.begin();
    const DenseLogDet<T> det = log_det(matrix, method);
    result = det.log_abs;
    give(scalar_of(det.sign), sign);
    give({enumerator_of(det.method), det.singular, det.rcond, det.error_bound, 0, {}}, report);
  });
}
