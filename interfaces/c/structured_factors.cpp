#include "tessera/structured_factors.hpp"

#include "interfaces/c/structured.hpp"

using namespace tessera;
using namespace tessera::c;

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct tessera_structured_factors : Handle<StructuredFactors> {};

namespace {
constexpr std::string_view the_structured_factors = "the factors";
}

tessera_status tessera_structured_factorize(const tessera_structured* a,
                                            const tessera_structured_options* options,
                                            tessera_structured_factors** factors) {
  return collective(a, the_structured, [&]<Scalar T>(const Structured<T>& matrix, Call& call) {
    auto& result = pointee(factors, "the result");
    const StructuredOptions chosen = structured_options_of(options);
    result = new tessera_structured_factors{{matrix.context(), call(factorize<T>, matrix, chosen)}};
  });
}

void tessera_structured_factors_destroy(tessera_structured_factors* factors) { delete factors; }

tessera_status tessera_structured_factors_log_det(const tessera_structured_factors* factors, double* log_abs,
                                                  tessera_scalar* sign, tessera_accuracy* accuracy) {
  return local(factors, the_structured_factors, [&]<Scalar T>(const StructuredFactors<T>& kept) {
    const StructuredLogDet<T> det = kept.log_det();
    pointee(log_abs, "the result") = det.log_abs;
    give(scalar_of(det.sign), sign);
    give(accuracy_of(det, 0), accuracy);
  });
}

tessera_status tessera_structured_factors_solve(const tessera_structured_factors* factors, tessera_matrix* b,
                                                tessera_accuracy* accuracy) {
  return collective(factors, the_structured_factors,
                    [&]<Scalar T>(const StructuredFactors<T>& kept, Call& call) {
                      const StructuredSolve report =
                          call(&StructuredFactors<T>::solve, kept, matrix_of<T>(b, "the right-hand side"));
                      give(accuracy_of(report, report.residual), accuracy);
                    });
}

tessera_status tessera_structured_factors_inverse_diagonal(const tessera_structured_factors* factors,
                                                           tessera_array diagonal) {
  return collective(
      factors, the_structured_factors, [&]<Scalar T>(const StructuredFactors<T>& kept, Call& call) {
        const HostArray<T> room = vector_of<T>(diagonal, kept.matrix().size(), "the array for the diagonal");
        write_vector(call(&StructuredFactors<T>::inverse_diagonal, kept), room);
      });
}

tessera_status tessera_structured_factors_trace_of_solution(const tessera_structured_factors* factors,
                                                            const tessera_structured* s,
                                                            tessera_scalar* trace) {
  return collective(
      factors, the_structured_factors, [&]<Scalar T>(const StructuredFactors<T>& kept, Call& call) {
        auto& result = pointee(trace, "the result");
        const auto& other = object_of(s, "the matrix S");
        std::visit(
            []<Scalar Held>(const Structured<Held>&) {
              require_precision(precision_of<Held>, precision_of<T>, "the matrix S");
            },
            other);
        result =
            scalar_of(call(&StructuredFactors<T>::trace_of_solution, kept, std::get<Structured<T>>(other)));
      });
}

tessera_status tessera_structured_factors_multiply_by_lower(const tessera_structured_factors* factors,
                                                            tessera_matrix* x) {
  return collective(factors, the_structured_factors,
                    [&]<Scalar T>(const StructuredFactors<T>& kept, Call& call) {
                      call(&StructuredFactors<T>::multiply_by_lower, kept, matrix_of<T>(x, "the matrix X"));
                    });
}

tessera_status tessera_structured_factors_solve_with_lower(const tessera_structured_factors* factors,
                                                           tessera_matrix* x) {
  return collective(factors, the_structured_factors,
                    [&]<Scalar T>(const StructuredFactors<T>& kept, Call& call) {
                      call(&StructuredFactors<T>::solve_with_lower, kept, matrix_of<T>(x, "the matrix X"));
                    });
}
