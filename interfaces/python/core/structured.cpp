#include <nanobind/stl/tuple.h>

#include <tuple>

#include "interfaces/python/core/values.hpp"

namespace tessera::python {
namespace {

void bind_matrix(nb::module_& core) {
  const auto from_one = [](auto* create) {
    return
        [create](const Context& on, const HostArray& x) { return make<Structured>(create, on, array_of(x)); };
  };
  const auto from_two = [](auto* create) {
    return [create](const Context& on, const HostArray& x, const HostArray& y) {
      return make<Structured>(create, on, array_of(x), array_of(y));
    };
  };
  nb::class_<Structured>(core, "Structured", nb::is_weak_referenceable())
      .def_static("toeplitz", from_two(tessera_toeplitz))
      .def_static("hankel", from_two(tessera_hankel))
      .def_static("block_toeplitz", from_two(tessera_block_toeplitz))
      .def_static("hermitian_block_toeplitz", from_one(tessera_hermitian_block_toeplitz))
      .def_static("from_generators", from_two(tessera_from_generators))
      .def("close", &Structured::close)
      .def("inquire",
           [](const Structured& a) { return result_of<tessera_matrix_info>(tessera_structured_inquire, a); })
      .def("dense", [](const Structured& a) { return make<Matrix>(tessera_structured_dense, a, 0); })
      .def("multiply", [](const Structured& a,
                          const Matrix& x) { return make<Matrix>(tessera_structured_multiply, a, x); })
      .def("log_det",
           [](const Structured& a) {
             double log_abs = 0;
             tessera_scalar sign{};
             const auto accuracy =
                 result_of<tessera_accuracy>(tessera_structured_log_det, a, nullptr, &log_abs, &sign);
             return std::tuple(number_of(sign), log_abs, accuracy);
           })
      .def("solve",
           [](const Structured& a, const Matrix& b) {
             return result_of<tessera_accuracy>(tessera_structured_solve, a, nullptr, b);
           })
      .def("factorize", [](const Structured& a, tessera_method method, double tolerance) {
        const tessera_structured_options options{method, false, tolerance, {}};
        return make<StructuredFactors>(tessera_structured_factorize, a, &options);
      });
}

void bind_kept_factors(nb::module_& core) {
  using Kept = StructuredFactors;
  nb::class_<Kept>(core, "StructuredFactors", nb::is_weak_referenceable())
      .def("close", &Kept::close)
      .def("log_det",
           [](const Kept& f) {
             double log_abs = 0;
             tessera_scalar sign{};
             const auto accuracy =
                 result_of<tessera_accuracy>(tessera_structured_factors_log_det, f, &log_abs, &sign);
             return std::tuple(number_of(sign), log_abs, accuracy);
           })
      .def("solve",
           [](const Kept& f, const Matrix& b) {
             return result_of<tessera_accuracy>(tessera_structured_factors_solve, f, b);
           })
      .def("inverse_diagonal",
           [](const Kept& f, const HostArray& diagonal) {
             call(tessera_structured_factors_inverse_diagonal, f, array_of(diagonal));
           })
      .def("trace_of_solution",
           [](const Kept& f, const Structured& s) {
             return number_of(result_of<tessera_scalar>(tessera_structured_factors_trace_of_solution, f, s));
           })
      .def("multiply_by_lower",
           [](const Kept& f, const Matrix& x) { call(tessera_structured_factors_multiply_by_lower, f, x); })
      .def("solve_with_lower",
           [](const Kept& f, const Matrix& x) { call(tessera_structured_factors_solve_with_lower, f, x); });
}

}  // namespace

void bind_structured(nb::module_& core) {
  nb::class_<tessera_accuracy>(core, "Accuracy")
      .def_ro("within_tolerance", &tessera_accuracy::within_tolerance)
      .def_ro("singular", &tessera_accuracy::singular)
      .def_ro("error_estimate", &tessera_accuracy::error_estimate);
  bind_kept_factors(core);
  bind_matrix(core);
}

}  // namespace tessera::python
