// Matrix arithmetic. Operands belong to one context and may have any tile sizes. The matrix that a call
// writes is none of its inputs, and is not read if its factor `beta` is 0. A NaN or an infinity in what a
// call reads throws `invalid_input`.
#pragma once

#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// B = alpha · op(A) + beta · B
template <Scalar T>
void add(std::type_identity_t<T> alpha, Op op, const Matrix<T>& a, std::type_identity_t<T> beta,
         Matrix<T>& b);

/// C = alpha · op_a(A) · op_b(B) + beta · C
template <Scalar T>
void multiply(std::type_identity_t<T> alpha, Op op_a, const Matrix<T>& a, Op op_b, const Matrix<T>& b,
              std::type_identity_t<T> beta, Matrix<T>& c);

/// C = alpha · op(A) · op(A)ᴴ + beta · C, in one triangle of C. For complex A, op is not `transpose`.
template <Scalar T>
void hermitian_update(Real<T> alpha, Op op, const Matrix<T>& a, Real<T> beta, Triangle triangle,
                      Matrix<T>& c);

/// B = op(A)⁻¹ · B or B · op(A)⁻¹, for the named triangle of A. Throws `singular` for a zero on its diagonal.
template <Scalar T>
void solve_triangular(Side side, Triangle triangle, Diagonal diagonal, Op op, const Matrix<T>& a,
                      Matrix<T>& b);

/// B = op(A) · B or B · op(A), for the named triangle of A.
template <Scalar T>
void multiply_triangular(Side side, Triangle triangle, Diagonal diagonal, Op op, const Matrix<T>& a,
                         Matrix<T>& b);

/// A = diag(factors) · A, or A · diag(factors). Every rank passes the same factors.
template <Scalar T>
void scale_rows(std::type_identity_t<std::span<const T>> factors, Matrix<T>& a);
template <Scalar T>
void scale_columns(std::type_identity_t<std::span<const T>> factors, Matrix<T>& a);

template <Scalar T>
[[nodiscard]] double norm(Norm kind, const Matrix<T>& a);

/// Of each row or column as a vector, on every rank: `frobenius` is its length, `one` the sum of its
/// magnitudes, and the other two their largest.
template <Scalar T>
[[nodiscard]] std::vector<double> row_norms(Norm kind, const Matrix<T>& a);
template <Scalar T>
[[nodiscard]] std::vector<double> column_norms(Norm kind, const Matrix<T>& a);

/// The sum of a square matrix's diagonal. This and `dot` add in double precision, and throw `overflow` if the
/// sum does not fit T.
template <Scalar T>
[[nodiscard]] T trace(const Matrix<T>& a);

/// The trace of op(A) · B, without that product: by default the sum of all conj(A(i, j)) · B(i, j).
template <Scalar T>
[[nodiscard]] T dot(const Matrix<T>& a, const Matrix<T>& b, Op op = Op::adjoint);

/// Overwrites the other triangle with the mirror image of `source`. A Hermitian diagonal is made real.
template <Scalar T>
void symmetrize(Matrix<T>& a, Triangle source, Symmetry symmetry = Symmetry::hermitian);

/// The first entry, on or below the diagonal and by columns, that differs from its mirror image by more
/// than the data's own rounding: 256 ε at the scale of its row and column, with the ε of single precision if
/// the entries were widened from that, and a unit in their last decimal if they were saved with few.
template <Scalar T>
[[nodiscard]] std::optional<Position> find_asymmetry(const Matrix<T>& a,
                                                     Symmetry symmetry = Symmetry::hermitian);

}  // namespace tessera
