#include "tessera/arithmetic.hpp"

#include "algorithms/blas/multiply.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/symmetry/asymmetry.hpp"
#include "api/factors.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
TileView<T> checked_input(Op op, const Matrix<T>& input, const char* name, const Matrix<T>& output) {
  require_separate(view(input), view(output));
  require_finite(view(input), name);
  return with_op(op, view(input));
}

template <class Value>
detail::Agreed same_factors(Value alpha, Value beta) {
  return {detail::Digest().add(alpha, beta), "alpha or beta"};
}

template <Scalar T>
void check_factors(T alpha, T beta, const Matrix<T>& output, const char* name, Band band = Band::all()) {
  if (detail::first_non_finite<T>({alpha, beta}))
    throw Error(ErrorKind::invalid_input, "alpha or beta is a NaN or an infinity");
  if (beta != T{0}) require_finite(view(output), name, band);
}

template <Scalar T>
detail::Triangular<TileView<T>> checked_triangle(Triangle triangle, Diagonal diagonal, Op op,
                                                 const Matrix<T>& a, const Matrix<T>& output) {
  require_separate(view(a), view(output));
  require_square(view(a), "the matrix");
  require_finite(view(a), "A", Band::of(triangle, diagonal));
  return with_op(op, detail::Triangular<TileView<T>>{view(a), triangle, diagonal});
}

// Calls apply(A, B) with both turned so that A stands on the left.
template <Scalar T, class Apply>
void apply_triangle(Side side, const detail::Triangular<TileView<T>>& a, const TileView<T>& b,
                    const Apply& apply) {
  const bool left = side == Side::left;
  require_shape(b, left ? a.matrix.rows : b.rows, left ? b.cols : a.matrix.rows, "the right-hand side");
  // Retiling comes first, so that B is still stored as BLAS needs it.
  change_retiled(b, a.matrix.tile(),
                 [&](const TileView<T>& x) { left ? apply(a, x) : apply(transpose(a), transpose(x)); });
}

// Retiling the smaller operands costs least.
template <Scalar T>
Index tile_of_largest(std::initializer_list<TileView<T>> operands) {
  return std::ranges::max(operands, {},
                          [](const TileView<T>& x) { return detail::volume(x.rows, x.cols, 1); })
      .tile();
}

}  // namespace

template <Scalar T>
void add(std::type_identity_t<T> alpha, Op op, const Matrix<T>& a, std::type_identity_t<T> beta,
         Matrix<T>& b) {
  collective(b.context(), "add", {same(a), same(b), op, same_factors(alpha, beta)}, [&] {
    const TileView<T> term = checked_input(op, a, "A", b);
    require_shape(term, b.rows(), b.cols(), "op(A)");
    check_factors(alpha, beta, b, "B");
    detail::add(alpha, term, beta, view(b));
  });
}
TESSERA_INSTANTIATE(add);

template <Scalar T>
void multiply(std::type_identity_t<T> alpha, Op op_a, const Matrix<T>& a, Op op_b, const Matrix<T>& b,
              std::type_identity_t<T> beta, Matrix<T>& c) {
  collective(c.context(), "multiply", {same(a), same(b), same(c), op_a, op_b, same_factors(alpha, beta)},
             [&] {
               const TileView<T> left = checked_input(op_a, a, "A", c);
               const TileView<T> right = checked_input(op_b, b, "B", c);
               require_shape(right, left.cols, right.cols, "op(B)");
               require_shape(view(c), left.rows, right.cols, "C");
               check_factors(alpha, beta, c, "C");
               const Index tile = tile_of_largest({left, right, view(c)});
               change_retiled(view(c), tile, [&](const TileView<T>& product) {
                 detail::multiply(alpha, retiled(left, tile), retiled(right, tile), beta, product);
               });
             });
}
TESSERA_INSTANTIATE(multiply);

template <Scalar T>
void hermitian_update(Real<T> alpha, Op op, const Matrix<T>& a, Real<T> beta, Triangle triangle,
                      Matrix<T>& c) {
  collective(c.context(), "hermitian_update", {same(a), same(c), op, triangle, same_factors(alpha, beta)},
             [&] {
               detail::require(!is_complex<T> || op != Op::transpose,
                               "a Hermitian update takes A or its adjoint, not its transpose");
               const TileView<T> factor = checked_input(op, a, "A", c);
               require_shape(view(c), factor.rows, factor.rows, "C");
               check_factors<T>(alpha, beta, c, "C", Band::of(triangle));
               const Index tile = tile_of_largest({factor, view(c)});
               change_retiled(view(c), tile, [&](const TileView<T>& sum) {
                 detail::hermitian_update(alpha, retiled(factor, tile), beta, as_lower(triangle, sum));
               });
             });
}
TESSERA_INSTANTIATE(hermitian_update);

template <Scalar T>
void solve_triangular(Side side, Triangle triangle, Diagonal diagonal, Op op, const Matrix<T>& a,
                      Matrix<T>& b) {
  collective(b.context(), "solve_triangular", {same(a), same(b), side, triangle, diagonal, op}, [&] {
    const auto system = checked_triangle(triangle, diagonal, op, a, b);
    if (diagonal == Diagonal::stored)
      detail::require_no_zero_pivot(detail::first_zero(load_diagonal(view(a))));
    apply_triangle<T>(side, system, view(b), detail::solve_triangular<T>);
  });
}
TESSERA_INSTANTIATE(solve_triangular);

template <Scalar T>
void multiply_triangular(Side side, Triangle triangle, Diagonal diagonal, Op op, const Matrix<T>& a,
                         Matrix<T>& b) {
  collective(b.context(), "multiply_triangular", {same(a), same(b), side, triangle, diagonal, op}, [&] {
    apply_triangle<T>(side, checked_triangle(triangle, diagonal, op, a, b), view(b),
                      [&](const auto& factor, const auto& x) {
                        require_finite(x, "B");
                        detail::multiply_triangular(factor, x);
                      });
  });
}
TESSERA_INSTANTIATE(multiply_triangular);

template <Scalar T>
void symmetrize(Matrix<T>& a, Triangle source, Symmetry symmetry) {
  collective(a.context(), "symmetrize", {same(a), source, symmetry}, [&] {
    require_square(view(a), "the matrix");
    require_finite(view(a), "the matrix", Band::of(source));
    mirror_lower(as_lower(source, view(a), symmetry), symmetry);
  });
}
TESSERA_INSTANTIATE(symmetrize);

template <Scalar T>
std::optional<Position> find_asymmetry(const Matrix<T>& a, Symmetry symmetry) {
  std::optional<Position> result;
  collective(a.context(), "find_asymmetry", {same(a), symmetry}, [&] {
    require_square(view(a), "the matrix");
    require_finite(view(a), "the matrix");
    result = first_asymmetry(view(a), symmetry, symmetric_scales(view(a)));
  });
  return result;
}
TESSERA_INSTANTIATE(find_asymmetry);

}  // namespace tessera
