#include "tessera/structured.hpp"

#include "interfaces/c/structured.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

// Makes a handle of make<T>(context, call).
template <class Make>
tessera_status make_structured(const tessera_context* context, tessera_precision precision,
                               tessera_structured** a, const Make& make) {
  return collective(context, "the context", [&](Call& call) {
    auto& result = pointee(a, "the result");
    in_precision(precision, [&]<Scalar T> {
      result = new tessera_structured {
        {context->context, make.template operator()<T>(context->context, call)}
      };
    });
  });
}

}  // namespace

tessera_status tessera_toeplitz(const tessera_context* context, tessera_array column, tessera_array row,
                                tessera_structured** a) {
  return make_structured(context, column.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const std::vector<T> down = read_vector<T>(column, "the column");
    const std::vector<T> across = read_vector<T>(row, "the row");
    call.begin();
    return toeplitz<T>(on, down, across);
  });
}

tessera_status tessera_hermitian_toeplitz(const tessera_context* context, tessera_array column,
                                          tessera_structured** a) {
  return make_structured(context, column.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const std::vector<T> down = read_vector<T>(column, "the column");
    call.begin();
    return toeplitz<T>(on, down);
  });
}

tessera_status tessera_hankel(const tessera_context* context, tessera_array column, tessera_array last_row,
                              tessera_structured** a) {
  return make_structured(context, column.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const std::vector<T> down = read_vector<T>(column, "the column");
    const std::vector<T> across = read_vector<T>(last_row, "the last row");
    call.begin();
    return hankel<T>(on, down, across);
  });
}

tessera_status tessera_block_toeplitz(const tessera_context* context, tessera_array block_column,
                                      tessera_array block_row, tessera_structured** a) {
  return make_structured(context, block_column.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const HostArray<T> down = array_of<T>(block_column, "the block column");
    const HostArray<T> across = array_of<T>(block_row, "the block row");
    call.begin();
    return block_toeplitz<T>(on, down, across);
  });
}

tessera_status tessera_hermitian_block_toeplitz(const tessera_context* context, tessera_array block_column,
                                                tessera_structured** a) {
  return make_structured(context, block_column.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const HostArray<T> down = array_of<T>(block_column, "the block column");
    call.begin();
    return block_toeplitz<T>(on, down);
  });
}

tessera_status tessera_sylvester(const tessera_context* context, tessera_array f, tessera_array g,
                                 tessera_structured** a) {
  return make_structured(context, f.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const std::vector<T> upper = read_vector<T>(f, "the first polynomial");
    const std::vector<T> lower = read_vector<T>(g, "the second polynomial");
    call.begin();
    return sylvester<T>(on, upper, lower);
  });
}

tessera_status tessera_from_generators(const tessera_context* context, tessera_array g, tessera_array b,
                                       tessera_structured** a) {
  return make_structured(context, g.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const HostArray<T> left = array_of<T>(g, "the generator G");
    const HostArray<T> right = array_of<T>(b, "the generator B");
    call.begin();
    return from_generators<T>(on, left, right);
  });
}

tessera_status tessera_toeplitz_from_pieces(const tessera_context* context, int64_t n, int64_t first_row,
                                            tessera_array column, const tessera_array* row,
                                            tessera_structured** a) {
  return make_structured(context, column.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const auto down = TallArray<T>::by_pieces(n, first_row, array_of<T>(column, "the column"));
    const auto across =
        row == nullptr ? down : TallArray<T>::by_pieces(n, first_row, array_of<T>(*row, "the row"));
    call.begin();
    return row == nullptr ? block_toeplitz(on, down) : block_toeplitz(on, down, across);
  });
}

tessera_status tessera_generators_from_pieces(const tessera_context* context, int64_t n, int64_t first_row,
                                              tessera_array g, tessera_array b, tessera_structured** a) {
  return make_structured(context, g.precision, a, [&]<Scalar T>(const Context& on, Call& call) {
    const auto left = TallArray<T>::by_pieces(n, first_row, array_of<T>(g, "the generator G"));
    const auto right = TallArray<T>::by_pieces(n, first_row, array_of<T>(b, "the generator B"));
    call.begin();
    return from_generators(on, left, right);
  });
}

void tessera_structured_destroy(tessera_structured* a) { delete a; }

tessera_status tessera_structured_inquire(const tessera_structured* a, tessera_matrix_info* info) {
  return local(a, the_structured, [&]<Scalar T>(const Structured<T>& matrix) {
    pointee(info, "the result") = {precision_of<T>, matrix.size(), matrix.size(), 0, {}};
  });
}

tessera_status tessera_structured_dense(const tessera_structured* a, int64_t tile, tessera_matrix** dense) {
  return collective(a, the_structured, [&]<Scalar T>(const Structured<T>& matrix, Call& call) {
    auto& result = pointee(dense, "the result");
    result = new_handle(call(&Structured<T>::dense, matrix, tile));
  });
}

tessera_status tessera_structured_log_det(const tessera_structured* a,
                                          const tessera_structured_options* options, double* log_abs,
                                          tessera_scalar* sign, tessera_accuracy* accuracy) {
  return collective(a, the_structured, [&]<Scalar T>(const Structured<T>& matrix, Call& call) {
    double& result = pointee(log_abs, "the result");
    const StructuredOptions chosen = structured_options_of(options);
    call.begin();
    const StructuredLogDet<T> det = log_det(matrix, chosen);
    result = det.log_abs;
    give(scalar_of(det.sign), sign);
    give(accuracy_of(det, 0), accuracy);
  });
}

tessera_status tessera_structured_solve(const tessera_structured* a,
                                        const tessera_structured_options* options, tessera_matrix* b,
                                        tessera_accuracy* accuracy) {
  return collective(a, the_structured, [&]<Scalar T>(const Structured<T>& matrix, Call& call) {
    Matrix<T>& x = matrix_of<T>(b, "the right-hand side");
    const StructuredOptions chosen = structured_options_of(options);
    call.begin();
    const StructuredSolve report = solve(matrix, x, chosen);
    give(accuracy_of(report, report.residual), accuracy);
  });
}

tessera_status tessera_structured_multiply(const tessera_structured* a, const tessera_matrix* x,
                                           tessera_matrix** product) {
  return collective(a, the_structured, [&]<Scalar T>(const Structured<T>& matrix, Call& call) {
    auto& result = pointee(product, "the result");
    const Matrix<T>& operand = matrix_of<T>(x, "the matrix X");
    call.begin();
    result = new_handle(multiply(matrix, operand));
  });
}

tessera_status tessera_structured_schur_pivots(const tessera_structured* a, tessera_array pivots) {
  return collective(a, the_structured, [&]<Scalar T>(const Structured<T>& matrix, Call& call) {
    const HostArray<T> room = vector_of<T>(pivots, matrix.size(), "the array of pivots");
    write_vector(call(schur_pivots<T>, matrix), room);
  });
}
