// The arithmetic that takes one pass over a matrix: scaling, norms and sums.
#include <cmath>
#include <complex>
#include <numeric>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/eigen/phases.hpp"
#include "algorithms/norms/norms.hpp"
#include "api/checked_vector.hpp"
#include "tessera/arithmetic.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::collective;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
void scale_lines(std::string_view name, std::span<const T> factors, Op to_columns, Matrix<T>& a) {
  collective(a.context(), name, {same(a), {detail::Digest().add_all(factors), "the factors"}}, [&] {
    const TileView<T> lines = with_op(to_columns, view(a));
    const std::vector<T> checked = detail::checked_vector(factors, lines.cols, "the list of factors");
    require_finite(view(a), "the matrix");
    detail::scale_columns(checked, lines);
  });
}

template <Scalar T>
std::vector<double> line_norms(std::string_view name, Norm kind, Op to_columns, const Matrix<T>& a) {
  std::vector<double> norms;
  collective(a.context(), name, {same(a), kind},
             [&] { norms = norms_of_columns(kind, with_op(to_columns, view(a)), "the matrix"); });
  return norms;
}

template <Scalar T>
T narrowed_sum(std::complex<double> sum) {
  const std::complex<Real<T>> narrow(sum);
  if (!std::isfinite(narrow.real()) || !std::isfinite(narrow.imag()))
    throw Error(ErrorKind::overflow, "the sum is too large for this precision");
  if constexpr (is_complex<T>) {
    return narrow;
  } else {
    return narrow.real();
  }
}

}  // namespace

template <Scalar T>
void scale_rows(std::type_identity_t<std::span<const T>> factors, Matrix<T>& a) {
  scale_lines("scale_rows", factors, Op::transpose, a);
}
TESSERA_INSTANTIATE(scale_rows);

template <Scalar T>
void scale_columns(std::type_identity_t<std::span<const T>> factors, Matrix<T>& a) {
  scale_lines("scale_columns", factors, Op::none, a);
}
TESSERA_INSTANTIATE(scale_columns);

template <Scalar T>
double norm(Norm kind, const Matrix<T>& a) {
  double result = 0;
  collective(a.context(), "norm", {same(a), kind},
             [&] { result = detail::norm(kind, view(a), "the matrix"); });
  return result;
}
TESSERA_INSTANTIATE(norm);

template <Scalar T>
std::vector<double> row_norms(Norm kind, const Matrix<T>& a) {
  return line_norms("row_norms", kind, Op::transpose, a);
}
TESSERA_INSTANTIATE(row_norms);

template <Scalar T>
std::vector<double> column_norms(Norm kind, const Matrix<T>& a) {
  return line_norms("column_norms", kind, Op::none, a);
}
TESSERA_INSTANTIATE(column_norms);

template <Scalar T>
T trace(const Matrix<T>& a) {
  std::complex<double> sum;
  collective(a.context(), "trace", {same(a)}, [&] {
    require_square(view(a), "the matrix");
    for (const T entry : detail::checked_vector<T>(load_diagonal(view(a)), a.rows(), "the diagonal"))
      sum += std::complex<double>(entry);
  });
  return narrowed_sum<T>(sum);
}
TESSERA_INSTANTIATE(trace);

template <Scalar T>
T dot(const Matrix<T>& a, const Matrix<T>& b, Op op) {
  std::complex<double> sum;
  collective(a.context(), "dot", {same(a), same(b), op}, [&] {
    require_same_context(view(a), view(b));
    const TileView<T> left = transpose(with_op(op, view(a)));
    require_shape(view(b), left.rows, left.cols, "B");
    const TileView<T> right = retiled(view(b), a.tile());
    const auto real_part_with = [&](std::complex<double> phase) {
      const std::vector<double> sums = measure_products(phase, left, right).sums();
      return std::accumulate(sums.begin(), sums.end(), 0.0);
    };
    sum = {real_part_with(1), is_complex<T> ? real_part_with({0, -1}) : 0};
    if (std::isfinite(std::abs(sum))) return;
    require_finite(view(a), "A");
    require_finite(view(b), "B");
  });
  return narrowed_sum<T>(sum);
}
TESSERA_INSTANTIATE(dot);

}  // namespace tessera
