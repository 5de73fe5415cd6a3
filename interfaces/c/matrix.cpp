#include <fmt/core.h>

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

Threads threads_of(tessera_threads threads) {
  return enumerator(threads, "tessera_threads", TESSERA_THREADS_CALLER, {Threads::caller, Threads::workers});
}

}  // namespace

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

tessera_status tessera_matrix_fill(tessera_matrix* a, tessera_scalar (*entry)(int64_t, int64_t, void*),
                                   void* user, tessera_threads threads) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    auto& callback = pointee(entry, "the callback");
    const Threads where = threads_of(threads);
    call.begin();
    matrix.fill([&](Index i, Index j) { return number_of<T>(callback(i, j, user), "an entry"); }, where);
  });
}

tessera_status tessera_matrix_fill_tiles(tessera_matrix* a,
                                         int (*fill)(int64_t, int64_t, tessera_array, void*), void* user,
                                         tessera_threads threads) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    auto& callback = pointee(fill, "the callback");
    const auto fill_tile = [&](Position corner, HostArray<T> values) {
      const tessera_array tile =
          tessera_column_major(precision_of<T>, values.data, values.rows, values.cols, values.col_stride);
      if (const int code = callback(corner.row, corner.col, tile, user); code != 0)
        throw Error(ErrorKind::callback, fmt::format("the callback returned {}", code));
    };
    call(&Matrix<T>::fill_tiles, matrix, fill_tile, threads_of(threads));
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
