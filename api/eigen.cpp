#include "tessera/eigen.hpp"

#include <fmt/core.h>

#include "algorithms/eigen/clusters.hpp"
#include "algorithms/eigen/hermitian_eigen.hpp"
#include "algorithms/eigen/pencil.hpp"
#include "algorithms/eigen/phases.hpp"
#include "api/factors.hpp"
#include "api/symmetry_check.hpp"

namespace tessera {
namespace detail {
namespace {

// Checks the matrix, and has it in its lower triangle.
template <Scalar T>
TileView<T> hermitian_input(const Matrix<T>& matrix, std::optional<Triangle> triangle, const char* name) {
  const TileView<T> a = view(matrix);
  require_square(a, name);
  require_finite(a, name, Band::of(triangle.value_or(Triangle::lower)));
  SymmetryCheck<T>(a, name, triangle).check_all();
  if (triangle == Triangle::upper) mirror_lower(adjoint(a), Symmetry::hermitian);
  return a;
}

// Returns solve(A, B), for the checked matrices in the same tiles.
template <Scalar T, class Solve>
auto solve_pencil(const Matrix<T>& a, const Matrix<T>& b, std::optional<Triangle> triangle,
                  const Solve& solve) {
  require_separate(view(a), view(b));
  const TileView<T> left = hermitian_input(a, triangle, "the matrix");
  require_shape(view(b), a.rows(), a.cols(), "the matrix B");
  const TileView<T> right = retiled(hermitian_input(b, triangle, "the matrix B"), a.tile());
  try {
    return solve(left, right);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_positive_definite) throw;
    throw Error(error.kind(), fmt::format("in B, {}", error.what()), error.index());
  }
}

template <class R>
std::vector<R> values_in_range(std::vector<R> values) {
  if (const std::optional<Index> index = first_non_finite(values)) {
    throw Error(ErrorKind::overflow, fmt::format("eigenvalue {} is too large for this precision", *index),
                index);
  }
  return values;
}

// Divide and conquer holds the old vectors, the new ones and the matrix between them, all real.
template <Scalar T>
Eigensystem<T> blank_eigensystem(const Matrix<T>& a) {
  agree(a.context(), "eig", {same(a)});
  require_square(view(a), "the matrix");
  Eigensystem<T> result{{}, Matrix<T>(a.context(), a.rows(), a.rows(), a.tile()), {}};
  const Graph& graph = view(a).graph();
  const TileStore::Shape real{a.rows(), a.rows(), a.tile(), sizeof(Real<T>)};
  require_memory(graph, 3 * real.bytes_on_a_rank(graph.machine().grid), "the eigensolver's workspace");
  return result;
}

}  // namespace
}  // namespace detail

using detail::collective;
using detail::same;
using detail::values_in_range;
using detail::view;

template <Scalar T>
Eigensystem<T> eig(Matrix<T> a, std::optional<Triangle> triangle) {
  Eigensystem<T> result = detail::blank_eigensystem(a);
  collective(a.context(), "eig", {same(a), triangle}, [&] {
    const auto v = view(result.vectors);
    result.values = values_in_range(hermitian_vectors(detail::hermitian_input(a, triangle, "the matrix"), v));
    normalize_phases(v);
  });
  result.clusters = detail::find_clusters(result.values);
  return result;
}

template <Scalar T>
Eigensystem<T> eig(Matrix<T> a, Matrix<T> b, std::optional<Triangle> triangle) {
  Eigensystem<T> result = detail::blank_eigensystem(a);
  collective(a.context(), "generalized eig", {same(a), same(b), triangle}, [&] {
    const auto v = view(result.vectors);
    const detail::PencilSpectrum<T> spectrum = detail::solve_pencil(
        a, b, triangle, [&](const auto& left, const auto& right) { return pencil_vectors(left, right, v); });
    result.values = values_in_range(spectrum.values);
    result.clusters = detail::find_clusters(result.values, spectrum.scales);
    require_in_range(v, "an eigenvector");
    normalize_phases(v);
  });
  return result;
}

template <Scalar T>
std::vector<Real<T>> eigenvalues(Matrix<T> a, std::optional<Triangle> triangle) {
  std::vector<Real<T>> values;
  collective(a.context(), "eigenvalues", {same(a), triangle}, [&] {
    values = values_in_range(hermitian_values(detail::hermitian_input(a, triangle, "the matrix")));
  });
  return values;
}

template <Scalar T>
std::vector<Real<T>> eigenvalues(Matrix<T> a, Matrix<T> b, std::optional<Triangle> triangle) {
  std::vector<Real<T>> values;
  collective(a.context(), "generalized eigenvalues", {same(a), same(b), triangle}, [&] {
    values = values_in_range(detail::solve_pencil(a, b, triangle, detail::pencil_values<T>));
  });
  return values;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TESSERA_INSTANTIATE_EIGEN(T)                                             \
  template Eigensystem<T> eig(Matrix<T>, std::optional<Triangle>);               \
  template Eigensystem<T> eig(Matrix<T>, Matrix<T>, std::optional<Triangle>);    \
  template std::vector<Real<T>> eigenvalues(Matrix<T>, std::optional<Triangle>); \
  template std::vector<Real<T>> eigenvalues(Matrix<T>, Matrix<T>, std::optional<Triangle>)
// NOLINTEND(bugprone-macro-parentheses)

TESSERA_INSTANTIATE_EIGEN(float);
TESSERA_INSTANTIATE_EIGEN(double);
TESSERA_INSTANTIATE_EIGEN(std::complex<float>);
TESSERA_INSTANTIATE_EIGEN(std::complex<double>);

}  // namespace tessera
