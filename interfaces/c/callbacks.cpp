// The calls that hand a matrix's entries or tiles to a function of the caller's.
#include <fmt/core.h>

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

using OnHost = int(int64_t, int64_t, tessera_array, void*);
using OnGpu = int(int64_t, int64_t, tessera_array, void*, void*);

Threads threads_of(tessera_threads threads) {
  return enumerator(threads, "tessera_threads", TESSERA_THREADS_CALLER, {Threads::caller, Threads::workers});
}

bool is_update(tessera_access access) {
  return enumerator(access, "tessera_access", TESSERA_READ, {false, true});
}

void require_success(int code) {
  if (code != 0) throw Error(ErrorKind::callback, fmt::format("the callback returned {}", code));
}

template <Scalar T>
auto adapted(OnHost* callback, void* user) {
  return [&function = pointee(callback, "the callback"), user](Position corner, HostArray<const T> tile) {
    require_success(function(
        corner.row, corner.col,
        tessera_column_major(precision_of<T>, tile.data, tile.rows, tile.cols, tile.col_stride), user));
  };
}

template <Scalar T>
auto adapted(OnGpu* callback, void* user) {
  return [&function = pointee(callback, "the callback"), user](Position corner, GpuArray<const T> tile) {
    require_success(function(
        corner.row, corner.col,
        tessera_column_major(precision_of<T>, tile.data, tile.rows, tile.cols, tile.leading_dimension),
        tile.stream, user));
  };
}

}  // namespace

tessera_status tessera_matrix_fill(tessera_matrix* a, tessera_scalar (*entry)(int64_t, int64_t, void*),
                                   void* user, tessera_threads threads) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    auto& callback = pointee(entry, "the callback");
    const Threads where = threads_of(threads);
    call.begin();
    matrix.fill([&](Index i, Index j) { return number_of<T>(callback(i, j, user), "an entry"); }, where);
  });
}

tessera_status tessera_matrix_fill_tiles(tessera_matrix* a, OnHost* fill, void* user,
                                         tessera_threads threads) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(&Matrix<T>::fill_tiles, matrix, adapted<T>(fill, user), threads_of(threads));
  });
}

tessera_status tessera_matrix_visit_tiles(tessera_matrix* a, tessera_access access, OnHost* visit, void* user,
                                          tessera_threads threads) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    if (is_update(access))
      return call(&Matrix<T>::update_tiles, matrix, adapted<T>(visit, user), threads_of(threads));
    call(&Matrix<T>::visit_tiles, matrix, adapted<T>(visit, user), threads_of(threads));
  });
}

tessera_status tessera_matrix_fill_tiles_on_gpu(tessera_matrix* a, OnGpu* fill, void* user) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(&Matrix<T>::fill_tiles_on_gpu, matrix, adapted<T>(fill, user));
  });
}

tessera_status tessera_matrix_visit_tiles_on_gpu(tessera_matrix* a, tessera_access access, OnGpu* visit,
                                                 void* user) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    if (is_update(access)) return call(&Matrix<T>::update_tiles_on_gpu, matrix, adapted<T>(visit, user));
    call(&Matrix<T>::visit_tiles_on_gpu, matrix, adapted<T>(visit, user));
  });
}
