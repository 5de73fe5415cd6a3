#include <limits>
#include <numeric>

#include "interfaces/c/handles.hpp"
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

// Of A alone, or of A and B.
template <Scalar T, class... MatrixHandles>
void find_eigenvalues(Call& call, Index n, const tessera_eig_options* options, tessera_array values,
                      tessera_matrix** vectors, Index* clusters, MatrixHandles*... matrices) {
  const std::optional<Triangle> triangle = if_named(options_of(options).triangle, triangle_of);
  const auto room = vector_of<Real<T>>(values, n, "the array of eigenvalues");
  require(clusters == nullptr || vectors != nullptr, "clusters", "come only with the vectors");
  call.begin();
  if (vectors == nullptr) return write_vector(eigenvalues(take<T>(matrices)..., triangle), room);
  Eigensystem<T> system = eig(take<T>(matrices)..., triangle);
  write_vector(system.values, room);
  give_clusters(system.clusters, n, clusters);
  give_matrix(std::move(system.vectors), vectors);
}

SingularVectors vectors_wanted(tessera_matrix** place, bool full) {
  if (place == nullptr) return SingularVectors::none;
  return full ? SingularVectors::full : SingularVectors::thin;
}

}  // namespace

tessera_status tessera_eig(tessera_matrix* a, const tessera_eig_options* options, tessera_array values,
                           tessera_matrix** vectors, int64_t* clusters) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    find_eigenvalues<T>(call, matrix.rows(), options, values, vectors, clusters, a);
  });
}

tessera_status tessera_generalized_eig(tessera_matrix* a, tessera_matrix* b,
                                       const tessera_eig_options* options, tessera_array values,
                                       tessera_matrix** vectors, int64_t* clusters) {
  return collective(a, "the matrix A", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    require(&matrix_of<T>(b, "the matrix B") != &matrix, "the matrix B", "is the matrix A itself");
    find_eigenvalues<T>(call, matrix.rows(), options, values, vectors, clusters, a, b);
  });
}

tessera_status tessera_svd(tessera_matrix* a, const tessera_svd_options* options, tessera_array values,
                           tessera_matrix** u, tessera_matrix** v, int64_t* clusters) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    const tessera_svd_options chosen = options_of(options);
    const Index count = std::min(matrix.rows(), matrix.cols());
    const auto room = vector_of<Real<T>>(values, count, "the array of singular values");
    call.begin();
    Svd<T> result = svd(take<T>(a), vectors_wanted(u, chosen.full_u), vectors_wanted(v, chosen.full_v));
    write_vector(result.values, room);
    give_clusters(result.clusters, count, clusters);
    give_matrix(std::move(result.u), u);
    give_matrix(std::move(result.v), v);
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
