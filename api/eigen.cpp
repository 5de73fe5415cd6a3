#include "tessera/eigen.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "algorithms/eigen/clusters.hpp"
#include "algorithms/eigen/hermitian_eigen.hpp"
#include "algorithms/eigen/pencil.hpp"
#include "algorithms/eigen/phases.hpp"
#include "api/factors.hpp"
#include "api/symmetry_check.hpp"

namespace tessera {
namespace detail {
namespace {

Agreed same(const Selection& which) {
  return {Digest().add(which.kind, which.first, which.count, which.low, which.high),
          "the part of the spectrum"};
}

void require_fitting(const Selection& which, Index n) {
  require(which.low <= which.high,
          fmt::format("the interval from {} to {} is no interval", which.low, which.high));
  require(std::min(which.first, which.count) >= 0,
          "a part of the spectrum cannot have a negative start or count");
  require(which.count <= n - which.first,
          fmt::format("the matrix has {} eigenvalues, too few for {} of them{}", n, which.count,
                      which.first > 0 ? fmt::format(" after the lowest {}", which.first) : ""));
}

template <class R>
IndexRange range_of(const Selection& which, const std::vector<R>& values) {
  const Index n = std::ssize(values);
  const auto up_to = [&](double bound) {
    return std::ranges::count_if(values, [=](double value) { return value <= bound && bound > -HUGE_VAL; });
  };
  switch (which.kind) {
    case Selection::Kind::indices: return {which.first, which.count};
    case Selection::Kind::highest: return {n - which.count, which.count};
    case Selection::Kind::interval: return {up_to(which.low), up_to(which.high) - up_to(which.low)};
    default: return {0, n};
  }
}

template <class R>
std::vector<R> values_in(IndexRange range, const std::vector<R>& all) {
  std::vector<R> values(all.begin() + range.first, all.begin() + range.first + range.count);
  if (const std::optional<Index> index = first_non_finite(values)) {
    throw Error(ErrorKind::overflow,
                fmt::format("eigenvalue {} is too large for this precision", range.first + *index),
                range.first + *index);
  }
  return values;
}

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

// B is absent, a matrix, or a factorization.
struct NoMetric {};

template <Scalar T>
const Matrix<T>* matrix_of(const Cholesky<T>& b) {
  return &b.packed();
}
template <Scalar T>
const Matrix<T>* matrix_of(const Matrix<T>& b) {
  return &b;
}

template <Scalar T>
Metric<T> metric_of(const Matrix<T>& b, std::optional<Triangle> triangle, Index tile) {
  return factor_metric(retiled(hermitian_input(b, triangle, "the matrix B"), tile));
}
template <Scalar T>
Metric<T> metric_of(const Cholesky<T>& b, std::optional<Triangle> /*triangle*/, Index tile) {
  return copy_metric(Internals::lower_factor(b), Internals::solver(b).scaling().rows, tile);
}

// Calls solve(A) or solve(A, metric) on the checked matrices.
template <Scalar T, class B, class Solve>
void solve_checked(std::string_view name, const Matrix<T>& a, const B& b, const Selection& which,
                   std::optional<Triangle> triangle, const Solve& solve) {
  const auto checked_a = [&] {
    require_square(view(a), "the matrix");
    require_fitting(which, a.rows());
    return hermitian_input(a, triangle, "the matrix");
  };
  if constexpr (std::same_as<B, NoMetric>) {
    collective(a.context(), name, {same(a), same(which), triangle}, [&] { solve(checked_a()); });
  } else {
    collective(a.context(), fmt::format("generalized {}", name),
               {same(a), same(*matrix_of(b)), same(which), triangle}, [&] {
                 require_separate(view(a), view(*matrix_of(b)));
                 const TileView<T> left = checked_a();
                 require_shape(view(*matrix_of(b)), a.rows(), a.cols(), "the matrix B");
                 try {
                   solve(left, metric_of(b, triangle, a.tile()));
                 } catch (const Error& error) {
                   if (error.kind() != ErrorKind::not_positive_definite) throw;
                   throw Error(error.kind(), fmt::format("in B, {}", error.what()), error.index());
                 }
               });
  }
}

// Half of A gives way to the chase's reflectors. Beside them stand the last two levels of divide and conquer,
// and then the vectors and their copy in strips.
template <Scalar T>
void require_workspace(const TileView<T>& a, const Selection& which) {
  const auto bytes = [&](Index cols, Index entry_bytes) {
    return TileStore::Shape{a.rows, cols, a.tile(), entry_bytes}.bytes_on_a_rank(a.graph().machine().grid);
  };
  require_memory(a.graph(), bytes(a.rows, sizeof(Real<T>)) + 2 * bytes(which.most_of(a.rows), sizeof(T)),
                 "the eigensolver's workspace");
}

template <Scalar T, class B>
Eigensystem<T> find_pairs(const Matrix<T>& a, const B& b, const Selection& which,
                          std::optional<Triangle> triangle) {
  const Choose<Real<T>> choose = [&](const std::vector<Real<T>>& values) { return range_of(which, values); };
  PencilPairs<T> found;
  Eigenpairs<T>& pairs = found.pairs;
  std::vector<Real<T>> values;
  solve_checked("eig", a, b, which, triangle, [&](const TileView<T>& left, const auto&... metric) {
    require_workspace(left, which);
    if constexpr (sizeof...(metric) == 0) {
      pairs = hermitian_vectors(left, choose);
    } else {
      found = pencil_vectors(left, metric..., choose);
    }
    values = values_in({pairs.first, pairs.vectors.cols}, pairs.values);
    if (sizeof...(metric) > 0) require_in_range(pairs.vectors, "an eigenvector");
    normalize_phases(pairs.vectors);
  });
  return {std::move(values), Internals::adopt(a.context(), pairs.vectors),
          clusters_in(pairs.first, pairs.vectors.cols, find_clusters(pairs.values, found.scales))};
}

template <Scalar T, class B>
std::vector<Real<T>> find_values(const Matrix<T>& a, const B& b, const Selection& which,
                                 std::optional<Triangle> triangle) {
  std::vector<Real<T>> values;
  solve_checked("eigenvalues", a, b, which, triangle, [&](const TileView<T>& left, const auto&... metric) {
    if constexpr (sizeof...(metric) == 0) {
      values = hermitian_values(left);
    } else {
      values = pencil_values(left, metric...);
    }
    values = values_in(range_of(which, values), values);
  });
  return values;
}

}  // namespace
}  // namespace detail

template <Scalar T>
Eigensystem<T> eig(Matrix<T> a, Selection which, std::optional<Triangle> triangle) {
  return detail::find_pairs(a, detail::NoMetric{}, which, triangle);
}

template <Scalar T>
Eigensystem<T> eig(Matrix<T> a, Matrix<T> b, Selection which, std::optional<Triangle> triangle) {
  return detail::find_pairs(a, b, which, triangle);
}

template <Scalar T>
Eigensystem<T> eig(Matrix<T> a, const Cholesky<T>& b, Selection which, std::optional<Triangle> triangle) {
  return detail::find_pairs(a, b, which, triangle);
}

template <Scalar T>
std::vector<Real<T>> eigenvalues(Matrix<T> a, Selection which, std::optional<Triangle> triangle) {
  return detail::find_values(a, detail::NoMetric{}, which, triangle);
}

template <Scalar T>
std::vector<Real<T>> eigenvalues(Matrix<T> a, Matrix<T> b, Selection which,
                                 std::optional<Triangle> triangle) {
  return detail::find_values(a, b, which, triangle);
}

template <Scalar T>
std::vector<Real<T>> eigenvalues(Matrix<T> a, const Cholesky<T>& b, Selection which,
                                 std::optional<Triangle> triangle) {
  return detail::find_values(a, b, which, triangle);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TESSERA_INSTANTIATE_OVERLOADS(Result, name, T)                            \
  template Result name(Matrix<T>, Selection, std::optional<Triangle>);            \
  template Result name(Matrix<T>, Matrix<T>, Selection, std::optional<Triangle>); \
  template Result name(Matrix<T>, const Cholesky<T>&, Selection, std::optional<Triangle>)
#define TESSERA_INSTANTIATE_EIGEN(T)                     \
  TESSERA_INSTANTIATE_OVERLOADS(Eigensystem<T>, eig, T); \
  TESSERA_INSTANTIATE_OVERLOADS(std::vector<Real<T>>, eigenvalues, T)
// NOLINTEND(bugprone-macro-parentheses)

TESSERA_INSTANTIATE_EIGEN(float);
TESSERA_INSTANTIATE_EIGEN(double);
TESSERA_INSTANTIATE_EIGEN(std::complex<float>);
TESSERA_INSTANTIATE_EIGEN(std::complex<double>);

}  // namespace tessera
