// Calls to measure, which real contexts and dry runs both make.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/builtin/test_matrix.hpp"
#include "tessera/tessera.hpp"

namespace tessera::test {

struct Call {
  std::string name;
  // Makes the input, and returns the call itself.
  std::function<std::function<void()>(const Context&, Index n)> prepare;
};

template <class Use>
Call dense_call(const char* name, const char* matrix, Use use) {
  return {name, [=](const Context& context, Index n) {
            const auto a = std::make_shared<Matrix<double>>(io::TestMatrix(matrix, n).dense<double>(context));
            return [=] { static_cast<void>(use(std::move(*a))); };
          }};
}

inline Call structured_call(const char* name, Method method) {
  return {name, [=](const Context& context, Index n) {
            const auto a =
                std::make_shared<Structured<double>>(io::TestMatrix("ising", n).structured<double>(context));
            return [=] { static_cast<void>(log_det(*a, {.method = method, .check = false})); };
          }};
}

inline Matrix<double> times_own_transpose(const Matrix<double>& a) {
  Matrix<double> product(a.context(), a.rows(), a.rows(), a.tile());
  multiply(1, Op::none, a, Op::transpose, a, 0, product);
  return product;
}

namespace calls {
using M = Matrix<double>;
inline const Call chol = dense_call("Cholesky", "spd", [](M a) { return cholesky(std::move(a)); });
inline const Call lu = dense_call("LU", "random", [](M a) { return tessera::lu(std::move(a)); });
inline const Call qr = dense_call("QR", "random", [](M a) { return tessera::qr(std::move(a)); });
inline const Call ldl = dense_call("LDL", "symmetric", [](M a) { return tessera::ldl(std::move(a)); });
inline const Call ldl_no_pivot = dense_call("LDL without pivoting", "spd", [](M a) {
  return tessera::ldl(std::move(a), {.pivoting = Pivoting::none});
});
inline const Call solve = dense_call("solve", "random", [](const M& a) {
  M b = a.block({}, a.rows(), 2);
  return tessera::solve(a, b);
});
inline const Call least_squares = dense_call("least squares", "random", [](const M& a) {
  return tessera::least_squares(a.block({}, a.rows(), a.cols() / 2), a.block({0, a.cols() - 1}, a.rows(), 1));
});
inline const Call det = dense_call("determinant", "random", [](M a) { return log_det(std::move(a)); });
inline const Call product = dense_call("product", "random", times_own_transpose);
inline const Call eig =
    dense_call("eigenvectors", "symmetric", [](M a) { return tessera::eig(std::move(a)); });
inline const Call eig_values =
    dense_call("eigenvalues", "symmetric", [](M a) { return eigenvalues(std::move(a)); });
inline const Call svd = dense_call("SVD", "random", [](M a) { return tessera::svd(std::move(a)); });
inline const Call svd_values =
    dense_call("singular values", "random", [](M a) { return singular_values(std::move(a)); });
inline const Call polar = dense_call("polar", "random", [](M a) { return tessera::polar(std::move(a)); });
inline const Call schur = structured_call("schur", Method::schur);
inline const Call fft = structured_call("fft", Method::fft);
inline const Call pivoted = structured_call("pivoted", Method::pivoted);
}  // namespace calls

// By rank. The peaks count the input too.
inline std::vector<Statistics> measure(const Call& call, const Context& context, Index n) {
  const std::function<void()> work = call.prepare(context, n);
  context.reset_statistics();
  work();
  return context.statistics_by_rank();
}

inline Forecast forecast(const Call& call, const MachineModel& machine, Index n) {
  const DryRun dry_run(machine);
  return dry_run.forecast(call.prepare(dry_run.context(), n));
}

template <class Rank, class Count>
double total(const std::vector<Rank>& ranks, Count Rank::* count) {
  double sum = 0;
  for (const Rank& rank : ranks) sum += static_cast<double>(rank.*count);
  return sum;
}

}  // namespace tessera::test
