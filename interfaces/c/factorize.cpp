// Making factors, and the solves that make their own.
#include <fmt/core.h>

#include <limits>
#include <utility>

#include "interfaces/c/factors.hpp"
#include "tessera/mixed.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

// Each factorization has the options of the one before it, and more.
enum class Has : std::uint8_t { no_options, scaling, triangle, all };

// LDL's options include all the others'.
LdlOptions factor_options_of(const tessera_factor_options* pointer, Has has) {
  const tessera_factor_options given = options_of(pointer);
  require(given.safeguards == 0, "this factorization", "has no option 'safeguards': set them on its factors");
  const auto offered = [has](int value, Has needs, std::string_view option) {
    require(value == 0 || has >= needs, "this factorization", fmt::format("has no option '{}'", option));
    return value;
  };
  return {.triangle = if_named(offered(given.triangle, Has::triangle, "triangle"), triangle_of),
          .symmetry = if_named(offered(given.symmetry, Has::all, "symmetry"), symmetry_of),
          .pivoting = enumerator(offered(given.pivoting, Has::all, "pivoting"), "tessera_pivoting",
                                 TESSERA_PIVOTING_THRESHOLD, {Pivoting::threshold, Pivoting::none}),
          .scaling = enumerator(offered(given.scaling, Has::scaling, "scaling"), "tessera_scaling",
                                TESSERA_SCALING_NONE, {Scaling::none, Scaling::equilibrate})};
}

// Makes a handle of factorize(the matrix, arguments...).
template <Scalar T, class Factorize, class... Arguments>
void make_factors(tessera_matrix* a, tessera_factors** factors, Call& call, const Factorize& factorize,
                  const Arguments&... arguments) {
  auto& result = pointee(factors, "the result");
  call.begin();
  result = new tessera_factors{{a->context, factorize(take<T>(a), arguments...)}};
}

}  // namespace

tessera_status tessera_cholesky(tessera_matrix* a, const tessera_factor_options* options,
                                tessera_factors** factors) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    const LdlOptions chosen = factor_options_of(options, Has::triangle);
    make_factors<T>(a, factors, call, cholesky<T>, chosen.triangle.named(), chosen.scaling);
  });
}

tessera_status tessera_lu(tessera_matrix* a, const tessera_factor_options* options,
                          tessera_factors** factors) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    tessera_factor_options given = options_of(options);
    const Safeguards safeguards = safeguards_of(std::exchange(given.safeguards, 0));
    make_factors<T>(a, factors, call, lu<T>, factor_options_of(&given, Has::scaling).scaling, safeguards);
  });
}

tessera_status tessera_qr(tessera_matrix* a, const tessera_factor_options* options,
                          tessera_factors** factors) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    make_factors<T>(a, factors, call, qr<T>, factor_options_of(options, Has::scaling).scaling);
  });
}

tessera_status tessera_ldl(tessera_matrix* a, const tessera_factor_options* options,
                           tessera_factors** factors) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    make_factors<T>(a, factors, call, ldl<T>, factor_options_of(options, Has::all));
  });
}

tessera_status tessera_bidiagonal(tessera_matrix* a, const tessera_factor_options* options,
                                  tessera_factors** factors) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    factor_options_of(options, Has::no_options);
    make_factors<T>(a, factors, call, bidiagonal<T>);
  });
}

tessera_status tessera_cholesky_from_factor(tessera_matrix* packed, tessera_triangle triangle, double norm,
                                            tessera_factors** factors) {
  return collective(packed, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    make_factors<T>(packed, factors, call, Cholesky<T>::from_factor, triangle_of(triangle), norm);
  });
}

tessera_status tessera_lu_from_factors(tessera_matrix* packed, const int64_t* pivots, int64_t count,
                                       double norm, tessera_factors** factors) {
  return collective(packed, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    const Index* first =
        room_for(std::min(matrix.rows(), matrix.cols()), pivots, count, "the array of pivots");
    make_factors<T>(packed, factors, call, Lu<T>::from_factors, std::vector(first, first + count), norm);
  });
}

tessera_status tessera_qr_from_factors(tessera_matrix* packed, tessera_array tau, tessera_factors** factors) {
  return collective(packed, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    make_factors<T>(packed, factors, call, Qr<T>::from_factors, read_vector<T>(tau, "tau"));
  });
}

tessera_status tessera_least_squares(tessera_matrix* a, const tessera_matrix* b,
                                     const tessera_factor_options* options, tessera_matrix** x) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>&, Call& call) {
    auto& result = pointee(x, "the result");
    factor_options_of(options, Has::no_options);
    require(a != b, "the right-hand side", "is the matrix itself");
    const Matrix<T>& right = matrix_of<T>(b, "the right-hand side");
    call.begin();
    result = new_handle(least_squares(take<T>(a), right));
  });
}

tessera_status tessera_solve_mixed(const tessera_matrix* a, tessera_matrix* b,
                                   const tessera_factor_options* options, tessera_mixed_report* report) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    factor_options_of(options, Has::no_options);
    if constexpr (std::same_as<Real<T>, double>) {
      constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
      const MixedSolve result = call(solve_mixed<T>, matrix, matrix_of<T>(b, "the right-hand side"));
      give({.iterations = result.iterations,
            .fell_back = result.fell_back,
            .rcond = result.rcond.value_or(unknown),
            .error_bound = result.error_bound.value_or(unknown),
            .method = result.method ? enumerator_of(*result.method) : 0,
            .reserved = {}},
           report);
    } else {
      throw Error(ErrorKind::invalid_argument, "a mixed-precision solve needs a matrix in double precision");
    }
  });
}

void tessera_factors_destroy(tessera_factors* factors) { delete factors; }
