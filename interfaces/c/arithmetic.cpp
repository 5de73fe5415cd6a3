#include "tessera/arithmetic.hpp"

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

Diagonal diagonal_of(tessera_diagonal diagonal) {
  return enumerator(diagonal, "tessera_diagonal", TESSERA_DIAGONAL_STORED,
                    {Diagonal::stored, Diagonal::unit});
}

Norm norm_of(tessera_norm_kind kind) {
  return enumerator(kind, "tessera_norm_kind", TESSERA_NORM_FROBENIUS,
                    {Norm::frobenius, Norm::max, Norm::one, Norm::infinity});
}

}  // namespace

tessera_status tessera_add(tessera_scalar alpha, tessera_op op, const tessera_matrix* a, tessera_scalar beta,
                           tessera_matrix* b) {
  return collective(b, "the matrix B", [&]<Scalar T>(Matrix<T>& sum, Call& call) {
    call(add<T>, number_of<T>(alpha, "alpha"), op_of(op), matrix_of<T>(a, "the matrix A"),
         number_of<T>(beta, "beta"), sum);
  });
}

tessera_status tessera_multiply(tessera_scalar alpha, tessera_op op_a, const tessera_matrix* a,
                                tessera_op op_b, const tessera_matrix* b, tessera_scalar beta,
                                tessera_matrix* c) {
  return collective(c, "the matrix C", [&]<Scalar T>(Matrix<T>& product, Call& call) {
    call([](auto&&... arguments) { multiply<T>(arguments...); }, number_of<T>(alpha, "alpha"), op_of(op_a),
         matrix_of<T>(a, "the matrix A"), op_of(op_b), matrix_of<T>(b, "the matrix B"),
         number_of<T>(beta, "beta"), product);
  });
}

tessera_status tessera_hermitian_update(double alpha, tessera_op op, const tessera_matrix* a, double beta,
                                        tessera_triangle triangle, tessera_matrix* c) {
  return collective(c, "the matrix C", [&]<Scalar T>(Matrix<T>& sum, Call& call) {
    call(hermitian_update<T>, static_cast<Real<T>>(alpha), op_of(op), matrix_of<T>(a, "the matrix A"),
         static_cast<Real<T>>(beta), triangle_of(triangle), sum);
  });
}

tessera_status tessera_solve_triangular(tessera_side side, tessera_triangle triangle,
                                        tessera_diagonal diagonal, tessera_op op, const tessera_matrix* a,
                                        tessera_matrix* b) {
  return collective(b, "the matrix B", [&]<Scalar T>(Matrix<T>& x, Call& call) {
    call(solve_triangular<T>, side_of(side), triangle_of(triangle), diagonal_of(diagonal), op_of(op),
         matrix_of<T>(a, "the matrix A"), x);
  });
}

tessera_status tessera_multiply_triangular(tessera_side side, tessera_triangle triangle,
                                           tessera_diagonal diagonal, tessera_op op, const tessera_matrix* a,
                                           tessera_matrix* b) {
  return collective(b, "the matrix B", [&]<Scalar T>(Matrix<T>& x, Call& call) {
    call(multiply_triangular<T>, side_of(side), triangle_of(triangle), diagonal_of(diagonal), op_of(op),
         matrix_of<T>(a, "the matrix A"), x);
  });
}

tessera_status tessera_scale_rows(tessera_array factors, tessera_matrix* a) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(scale_rows<T>, read_vector<T>(factors, "the array of factors"), matrix);
  });
}

tessera_status tessera_scale_columns(tessera_array factors, tessera_matrix* a) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(scale_columns<T>, read_vector<T>(factors, "the array of factors"), matrix);
  });
}

tessera_status tessera_norm(tessera_norm_kind kind, const tessera_matrix* a, double* norm) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    double& result = pointee(norm, "the result");
    result = call(tessera::norm<T>, norm_of(kind), matrix);
  });
}

tessera_status tessera_row_norms(tessera_norm_kind kind, const tessera_matrix* a, double* norms,
                                 int64_t rows) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    double* const result = room_for(matrix.rows(), norms, rows, "the result");
    std::ranges::copy(call(row_norms<T>, norm_of(kind), matrix), result);
  });
}

tessera_status tessera_column_norms(tessera_norm_kind kind, const tessera_matrix* a, double* norms,
                                    int64_t cols) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    double* const result = room_for(matrix.cols(), norms, cols, "the result");
    std::ranges::copy(call(column_norms<T>, norm_of(kind), matrix), result);
  });
}

tessera_status tessera_trace(const tessera_matrix* a, tessera_scalar* trace) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    tessera_scalar& result = pointee(trace, "the result");
    result = scalar_of(call(tessera::trace<T>, matrix));
  });
}

tessera_status tessera_dot(tessera_op op, const tessera_matrix* a, const tessera_matrix* b,
                           tessera_scalar* sum) {
  return collective(a, "the matrix A", [&]<Scalar T>(const Matrix<T>& left, Call& call) {
    tessera_scalar& result = pointee(sum, "the result");
    result = scalar_of(
        call(dot<T>, left, matrix_of<T>(b, "the matrix B"), if_named(op, op_of).value_or(Op::adjoint)));
  });
}

tessera_status tessera_symmetrize(tessera_matrix* a, tessera_triangle source, tessera_symmetry symmetry) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(symmetrize<T>, matrix, triangle_of(source), symmetry_of(symmetry));
  });
}

tessera_status tessera_find_asymmetry(const tessera_matrix* a, tessera_symmetry symmetry, int64_t* row,
                                      int64_t* col) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    require(row != nullptr && col != nullptr, "a result", "is a null pointer");
    const Position found = call(find_asymmetry<T>, matrix, symmetry_of(symmetry)).value_or(Position{-1, -1});
    *row = found.row;
    *col = found.col;
  });
}
