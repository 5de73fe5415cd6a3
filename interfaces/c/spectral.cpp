#include <limits>
#include <numeric>

#include "interfaces/c/factors.hpp"
#include "tessera/eigen.hpp"
#include "tessera/polar.hpp"
#include "tessera/svd.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

void give_clusters(const std::vector<Cluster>& clusters, Index count, Index* first_of) {
  if (first_of == nullptr) return;
  std::iota(first_of, first_of + count, 0);
  for (const Cluster cluster : clusters) std::fill_n(first_of + cluster.first, cluster.count, cluster.first);
}

template <Scalar T>
void give_matrix(Matrix<T> matrix, tessera_matrix** place) {
  if (place != nullptr) *place = new_handle(std::move(matrix));
}

Selection selection_of(const tessera_selection* given) {
  using enum Selection::Kind;
  const tessera_selection chosen = options_of(given);
  const Selection::Kind kind =
      enumerator(chosen.part, "tessera_part", TESSERA_PART_ALL, {all, indices, highest, interval});
  Selection which = kind == indices ? Selection::indices(chosen.first, chosen.count) : Selection::all();
  if (kind == highest) which = Selection::highest(chosen.count);
  if (kind == interval) which = Selection::interval(chosen.low, chosen.high);
  require(which.first == chosen.first && which.count == chosen.count &&
              (kind == interval || (chosen.low == 0 && chosen.high == 0)),
          "the selection", "has a member that its part does not use");
  return which;
}

// What a call for eigenvalues asks for, beside its matrices.
struct EigenRequest {
  Selection which;
  const tessera_eig_options* options;
  tessera_array values;
  tessera_matrix** vectors;
  Index* clusters;
  Index* found = nullptr;
};

template <Scalar T>
Matrix<T> operand(tessera_matrix* handle) {
  return take<T>(handle);
}
template <Scalar T>
const Cholesky<T>& operand(const Cholesky<T>* factors) {
  return *factors;
}

// Of A alone, or of A and B.
template <Scalar T, class... Operands>
void find_eigenvalues(Call& call, Index length, const EigenRequest& request, Operands*... operands) {
  const std::optional<Triangle> triangle = if_named(options_of(request.options).triangle, triangle_of);
  const auto room = vector_of<Real<T>>(request.values, length, "the array of eigenvalues");
  require(request.clusters == nullptr || request.vectors != nullptr, "clusters",
          "come only with the vectors");
  call.begin();
  const auto give_values = [&](const std::vector<Real<T>>& values) {
    write_vector(values, room);
    give(std::ssize(values), request.found);
  };
  if (request.vectors == nullptr)
    return give_values(eigenvalues(operand<T>(operands)..., request.which, triangle));
  Eigensystem<T> system = eig(operand<T>(operands)..., request.which, triangle);
  give_values(system.values);
  give_clusters(system.clusters, std::ssize(system.values), request.clusters);
  give_matrix(std::move(system.vectors), request.vectors);
}

template <Scalar T>
void require_other_matrix(const Matrix<T>& a, tessera_matrix* b) {
  require(&matrix_of<T>(b, "the matrix B") != &a, "the matrix B", "is the matrix A itself");
}

template <Scalar T>
void give_svd(Svd<T> result, HostArray<Real<T>> room, tessera_matrix** u, tessera_matrix** v,
              Index* clusters) {
  write_vector(result.values, room);
  give_clusters(result.clusters, room.rows, clusters);
  give_matrix(std::move(result.u), u);
  give_matrix(std::move(result.v), v);
}

SingularVectors vectors_wanted(tessera_matrix** place, bool full) {
  if (place == nullptr) return SingularVectors::none;
  return full ? SingularVectors::full : SingularVectors::thin;
}

}  // namespace

tessera_status tessera_eig(tessera_matrix* a, const tessera_eig_options* options, tessera_array values,
                           tessera_matrix** vectors, int64_t* clusters) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    find_eigenvalues<T>(call, matrix.rows(), {Selection::all(), options, values, vectors, clusters}, a);
  });
}

tessera_status tessera_generalized_eig(tessera_matrix* a, tessera_matrix* b,
                                       const tessera_eig_options* options, tessera_array values,
                                       tessera_matrix** vectors, int64_t* clusters) {
  return collective(a, "the matrix A", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    require_other_matrix(matrix, b);
    find_eigenvalues<T>(call, matrix.rows(), {Selection::all(), options, values, vectors, clusters}, a, b);
  });
}

tessera_status tessera_eig_part(tessera_matrix* a, tessera_matrix* b, const tessera_factors* factors_of_b,
                                const tessera_selection* selection, const tessera_eig_options* options,
                                tessera_array values, int64_t* found, tessera_matrix** vectors,
                                int64_t* clusters) {
  return collective(a, "the matrix A", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    const EigenRequest request{selection_of(selection), options, values, vectors, clusters, found};
    const Index length = std::max(values.rows, request.which.most_of(matrix.rows()));
    require(b == nullptr || factors_of_b == nullptr, "B", "is given both as a matrix and as factors");
    if (factors_of_b != nullptr) {
      const auto* const cholesky = std::get_if<Cholesky<T>>(&object_of(factors_of_b, "the factors of B"));
      require(cholesky != nullptr, "the factors of B", "must be Cholesky's, in the precision of A");
      return find_eigenvalues<T>(call, length, request, a, cholesky);
    }
    if (b == nullptr) return find_eigenvalues<T>(call, length, request, a);
    require_other_matrix(matrix, b);
    find_eigenvalues<T>(call, length, request, a, b);
  });
}

tessera_status tessera_svd(tessera_matrix* a, const tessera_svd_options* options, tessera_array values,
                           tessera_matrix** u, tessera_matrix** v, int64_t* clusters) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    const tessera_svd_options chosen = options_of(options);
    const Index count = std::min(matrix.rows(), matrix.cols());
    const auto room = vector_of<Real<T>>(values, count, "the array of singular values");
    call.begin();
    give_svd(svd(take<T>(a), vectors_wanted(u, chosen.full_u), vectors_wanted(v, chosen.full_v)), room, u, v,
             clusters);
  });
}

tessera_status tessera_truncated_svd(tessera_matrix* a, tessera_array values, tessera_matrix** u,
                                     tessera_matrix** v, int64_t* clusters) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    const auto room = vector_of<Real<T>>(values, values.rows, "the array of singular values");
    call.begin();
    give_svd(truncated_svd(take<T>(a), room.rows, vectors_wanted(u, false), vectors_wanted(v, false)), room,
             u, v, clusters);
  });
}

tessera_status tessera_polar(tessera_matrix* a, const tessera_polar_options* options, tessera_matrix** u,
                             tessera_matrix** h, tessera_polar_report* report) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    const tessera_polar_options given = options_of(options);
    PolarOptions chosen{.with_h = h != nullptr, .upper_triangular = given.upper_triangular};
    if (given.has_perturbation) chosen.perturbation = given.perturbation;
    require(given.has_perturbation || given.perturbation == 0, "a perturbation", "needs has_perturbation");
    call.begin();
    Polar<T> result = polar(take<T>(a), chosen);
    give({.residual = result.residual.value_or(std::numeric_limits<double>::quiet_NaN()),
          .norm = result.norm,
          .rcond = result.rcond,
          .perturbation = result.perturbation,
          .iterations = result.iterations,
          .reserved = {}},
         report);
    give_matrix(std::move(result.u), u);
    give_matrix(std::move(result.h), h);
  });
}
