#include "tessera/files.hpp"

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

tessera_status tessera_load(const tessera_context* context, const char* path, tessera_precision precision,
                            tessera_triangle triangle, tessera_matrix** a) {
  return collective(context, "the context", [&](Call& call) {
    auto& result = pointee(a, "the result");
    in_precision(precision, [&]<Scalar T> {
      result = new_handle(call(load<T>, context->context, &pointee(path, "the path"),
                               LoadOptions{if_named(triangle, triangle_of)}));
    });
  });
}

tessera_status tessera_save(const char* path, const tessera_matrix* a) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    call(save<T>, &pointee(path, "the path"), matrix);
  });
}
