#include "cli/commands/dense_method.hpp"
#include "cli/job.hpp"
#include "io/residual.hpp"
#include "tessera/cholesky.hpp"
#include "tessera/lu.hpp"

namespace tessera::cli {
namespace {

template <Scalar T>
Matrix<T> identity_like(const Matrix<T>& a) {
  Matrix<T> identity(a.context(), a.rows(), a.cols(), a.tile());
  identity.add_to_diagonal(T{1});
  return identity;
}

template <Scalar T, class Factors>
Matrix<T> inverse_from(Job& job, Method method, const Factors& factors) {
  Matrix<T> inverse = factors.inverse();
  const double rcond = factors.rcond();
  job.set_method(name(method));
  job.report().estimate("rcond", rcond);
  if (rcond < 10 * double{std::numeric_limits<Real<T>>::epsilon()})
    job.report().warn(
        fmt::format("X may have few correct digits: the reciprocal condition number is {:.2g}", rcond));
  return inverse;
}

// A refined solve takes several times as long as the factors' own inverse, but gets further.
template <Scalar T>
Matrix<T> invert(Job& job, const Matrix<T>& a, Method method) {
  try {
    if (method == Method::cholesky)
      return inverse_from<T>(job, method, cholesky(a.clone(), Triangle::lower, Scaling::equilibrate));
    if (method == Method::automatic || method == Method::lu)
      return inverse_from<T>(job, Method::lu, lu(a.clone(), Scaling::equilibrate));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::singular) throw;
  }
  Matrix<T> inverse = identity_like(a);
  const DenseSolve result = solve(a, inverse, method);
  report_trust(job, result.method, result.rcond, result.error_bound, "X");
  return inverse;
}

void run_inv(Job& job) {
  job.require_square();
  job.dispatch([&]<Scalar T>() {
    const Matrix<T> a = job.dense<T>();
    const Method method = dense_method(job, a);
    const Matrix<T> inverse = job.timed([&] { return invert(job, a, method); });
    if (job.arguments().check)
      job.report().estimate("residual", io::solve_residual(a, inverse, identity_like(a)));
    job.write("X", inverse);
  });
}

}  // namespace

const Command inv_command{.name = "inv",
                          .summary = "The inverse of A; writes X",
                          .run = run_inv,
                          .methods = {"auto", "lu", "cholesky", "qr"}};

}  // namespace tessera::cli
