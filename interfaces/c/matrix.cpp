#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

tessera_status tessera_matrix_create(const tessera_context* context, tessera_precision precision,
                                     int64_t rows, int64_t cols, int64_t tile, tessera_matrix** a) {
  return collective(context, "the context", [&](Call& call) {
    auto& result = pointee(a, "the result");
    in_precision(precision, [&]<Scalar T> {
      call.begin();
      result = new_handle(Matrix<T>(context->context, rows, cols, tile));
    });
  });
}

void tessera_matrix_destroy(tessera_matrix* a) { delete a; }

tessera_status tessera_matrix_inquire(const tessera_matrix* a, tessera_matrix_info* info) {
  return local(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix) {
    pointee(info, "the result") = {precision_of<T>, matrix.rows(), matrix.cols(), matrix.tile(), {}};
  });
}

tessera_status tessera_matrix_clone(const tessera_matrix* a, tessera_matrix** copy) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    auto& result = pointee(copy, "the result");
    result = new_handle(call(&Matrix<T>::clone, matrix));
  });
}

tessera_status tessera_matrix_block(const tessera_matrix* a, int64_t row, int64_t col, int64_t rows,
                                    int64_t cols, tessera_matrix** copy) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    auto& result = pointee(copy, "the result");
    result = new_handle(call(&Matrix<T>::block, matrix, Position{row, col}, rows, cols));
  });
}

tessera_status tessera_matrix_set_block(tessera_matrix* a, int64_t row, int64_t col,
                                        const tessera_matrix* values) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(&Matrix<T>::set_block, matrix, Position{row, col}, matrix_of<T>(values, "the block"));
  });
}

tessera_status tessera_matrix_set(tessera_matrix* a, int64_t row, int64_t col, tessera_array values) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(&Matrix<T>::set, matrix, Position{row, col}, array_of<T>(values, "the array"));
  });
}

tessera_status tessera_matrix_get(const tessera_matrix* a, int64_t row, int64_t col, tessera_array values) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    call(&Matrix<T>::get, matrix, Position{row, col}, array_of<T>(values, "the array"));
  });
}

tessera_status tessera_matrix_add_entries(tessera_matrix* a, const int64_t* rows, const int64_t* cols,
                                          tessera_array values) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    const HostArray<T> terms = vector_of<T>(values, values.rows, "the array of values");
    require(terms.rows == 0 || (rows != nullptr && cols != nullptr), "an array of positions",
            "is a null pointer");
    std::vector<Entry<T>> entries;
    entries.reserve(static_cast<std::size_t>(terms.rows));
    for (Index k = 0; k < terms.rows; ++k) entries.push_back({rows[k], cols[k], terms(k, 0)});
    call(&Matrix<T>::add, matrix, entries);
  });
}

tessera_status tessera_matrix_get_diagonal(const tessera_matrix* a, tessera_array values) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    const HostArray<T> result = vector_of<T>(values, std::min(matrix.rows(), matrix.cols()), "the array");
    write_vector(call(&Matrix<T>::diagonal, matrix), result);
  });
}

tessera_status tessera_matrix_shift_diagonal(tessera_matrix* a, tessera_scalar shift) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call([&](T value) { matrix.add_to_diagonal(value); }, number_of<T>(shift, "the shift"));
  });
}

tessera_status tessera_matrix_add_to_diagonal(tessera_matrix* a, tessera_array values) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call([&](const std::vector<T>& terms) { matrix.add_to_diagonal(terms); },
         read_vector<T>(values, "the array"));
  });
}
