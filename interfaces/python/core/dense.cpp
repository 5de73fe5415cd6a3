#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <cstdint>
#include <tuple>
#include <utility>

#include "interfaces/python/core/values.hpp"

namespace tessera::python {
namespace {

using namespace nb::literals;
using std::int64_t;

int64_t length_of(const Integers& vector) { return static_cast<int64_t>(vector.size()); }

void bind_factorizations(nb::class_<Factors>& factors) {
  const auto define = [&](const char* name, auto* factorize) {
    factors.def_static(
        name,
        [factorize](const Matrix& a, tessera_scaling scaling, tessera_triangle triangle,
                    tessera_symmetry symmetry) {
          tessera_factor_options options{};
          options.scaling = scaling;
          options.triangle = triangle;
          options.symmetry = symmetry;
          return make<Factors>(factorize, a, &options);
        },
        "a"_a, "scaling"_a = 0, "triangle"_a = 0, "symmetry"_a = 0);
  };
  define("cholesky", tessera_cholesky);
  define("lu", tessera_lu);
  define("qr", tessera_qr);
  define("ldl", tessera_ldl);
  factors
      .def_static("from_cholesky",
                  [](const Matrix& packed, tessera_triangle triangle) {
                    return make<Factors>(tessera_cholesky_from_factor, packed, triangle, 1.0);
                  })
      .def_static("from_lu", [](const Matrix& packed, const Integers& pivots) {
        return make<Factors>(tessera_lu_from_factors, packed, pivots.data(), length_of(pivots), 1.0);
      });
}

void bind_factors(nb::module_& core) {
  nb::class_<Factors> factors(core, "Factors", nb::is_weak_referenceable());
  bind_factorizations(factors);
  factors.def("close", &Factors::close)
      .def("solve",
           [](const Factors& f, tessera_op op, const Matrix& b) { call(tessera_factors_solve, f, op, b); })
      .def("update", [](const Factors& f, const Matrix& v) { call(tessera_factors_update, f, v); })
      .def("downdate", [](const Factors& f, const Matrix& v) { call(tessera_factors_downdate, f, v); })
      .def("extend", [](const Factors& f, const Matrix& b,
                        const Matrix& c) { call(tessera_factors_extend, f, b, c, 0); })
      .def("inverse", [](const Factors& f) { return make<Matrix>(tessera_factors_inverse, f); })
      .def("log_det",
           [](const Factors& f) {
             double log_abs = 0;
             const auto sign = result_of<tessera_scalar>(tessera_factors_log_det, f, &log_abs);
             return std::pair(number_of(sign), log_abs);
           })
      .def("rcond", [](const Factors& f) { return result_of<double>(tessera_factors_rcond, f); })
      .def("extract", [](const Factors& f,
                         tessera_factor which) { return make<Matrix>(tessera_factors_extract, f, which); })
      .def("apply_q",
           [](const Factors& f, tessera_op op, const Matrix& c) {
             call(tessera_factors_apply, f, TESSERA_FACTOR_Q, TESSERA_LEFT, op, c);
           })
      .def("zero_pivot", [](const Factors& f) { return result_of<int64_t>(tessera_factors_zero_pivot, f); })
      .def("permutation",
           [](const Factors& f, const Integers& rows) {
             call(tessera_factors_permutation, f, rows.data(), length_of(rows));
           })
      .def("pivots",
           [](const Factors& f, const Integers& pivots) {
             call(tessera_factors_pivots, f, pivots.data(), length_of(pivots));
           })
      .def("tau", [](const Factors& f, const HostArray& tau) { call(tessera_factors_tau, f, array_of(tau)); })
      .def("inertia", [](const Factors& f) {
        int64_t positive = 0;
        int64_t negative = 0;
        const auto zero = result_of<int64_t>(tessera_factors_inertia, f, &positive, &negative);
        return std::tuple(positive, negative, zero);
      });
}

void bind_solves(nb::module_& core) {
  nb::class_<tessera_dense_report>(core, "DenseReport")
      .def_ro("singular", &tessera_dense_report::singular)
      .def_ro("rank", &tessera_dense_report::rank);
  core.def("solve", [](const Matrix& a, const Matrix& b, tessera_method method, double cutoff) {
    const tessera_dense_options options{method, cutoff, {}};
    return result_of<tessera_dense_report>(tessera_solve, a, b, &options);
  });
  core.def("log_det", [](const Matrix& a) {
    double log_abs = 0;
    tessera_scalar sign{};
    const auto report = result_of<tessera_dense_report>(tessera_log_det, a, nullptr, &log_abs, &sign);
    return std::tuple(number_of(sign), log_abs, report);
  });
}

// A matrix that is not wanted comes back closed.
void bind_spectra(nb::module_& core) {
  core.def(
      "eig",
      [](const Matrix& a, const Factors* of_b, tessera_triangle triangle, tessera_part part,
         std::pair<int64_t, int64_t> first_and_count, std::pair<double, double> interval,
         const HostArray& values, bool has_vectors) {
        const tessera_selection selection{part,           first_and_count.first, first_and_count.second,
                                          interval.first, interval.second,       {}};
        const tessera_eig_options options{triangle, {}};
        const tessera_factors* const b = of_b == nullptr ? nullptr : static_cast<tessera_factors*>(*of_b);
        std::pair<int64_t, Matrix> found;
        call(tessera_eig_part, a, nullptr, b, &selection, &options, array_of(values), &found.first,
             has_vectors ? found.second.place() : nullptr, nullptr);
        return found;
      },
      "a"_a, "of_b"_a.none(), "triangle"_a, "part"_a, "first_and_count"_a, "interval"_a, "values"_a,
      "has_vectors"_a);
  core.def("svd", [](const Matrix& a, const HostArray& values, bool has_vectors, bool full) {
    const tessera_svd_options options{has_vectors && full, has_vectors && full, {}};
    std::pair<Matrix, Matrix> vectors;
    call(tessera_svd, a, &options, array_of(values), has_vectors ? vectors.first.place() : nullptr,
         has_vectors ? vectors.second.place() : nullptr, nullptr);
    return vectors;
  });
  core.def("polar", [](const Matrix& a, bool has_h) {
    std::pair<Matrix, Matrix> factors;
    call(tessera_polar, a, nullptr, factors.first.place(), has_h ? factors.second.place() : nullptr, nullptr);
    return factors;
  });
}

}  // namespace

void bind_dense(nb::module_& core) {
  bind_factors(core);
  bind_solves(core);
  bind_spectra(core);
}

}  // namespace tessera::python
