// Using factors. Which kinds offer what follows from their C++ classes.
#include "interfaces/c/factors.hpp"

#include <fmt/core.h>

using namespace tessera;
using namespace tessera::c;

// A function of any factors that makes this member call, and cannot be called if they have no such member.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member call
#define MEMBER(call) [&](const auto& object) -> decltype(object.call) { return object.call; }

namespace {

constexpr std::string_view the_factors = "the handle of the factors";

template <template <Scalar> class Kind, Scalar T>
std::string_view kind_name(const Kind<T>& /*factors*/) {
  if constexpr (std::same_as<Kind<T>, Cholesky<T>>) return "a Cholesky factorization";
  if constexpr (std::same_as<Kind<T>, Lu<T>>) return "an LU factorization";
  if constexpr (std::same_as<Kind<T>, Qr<T>>) return "a QR factorization";
  if constexpr (std::same_as<Kind<T>, Ldl<T>>) return "an LDL factorization";
  return "a bidiagonal form";
}

// Calls the member and passes on its result, if these factors have it.
template <class Factors, class Member, class Use = std::identity>
void ask(const Factors& factors, Call& call, std::string_view what, const Member& member,
         const Use& use = {}) {
  if constexpr (!std::invocable<Member, Factors>) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} has no {}", kind_name(factors), what));
  } else if constexpr (std::is_void_v<std::invoke_result_t<Member, Factors>>) {
    call(member, factors);
  } else {
    use(call(member, factors));
  }
}

template <class Member, class Use>
tessera_status ask_locally(const tessera_factors* factors, std::string_view what, const Member& member,
                           const Use& use) {
  Call alone(MPI_COMM_NULL);
  return local(factors, the_factors, [&](const auto& held) { ask(held, alone, what, member, use); });
}

// For a collective call with one result, which is convert(what the member returns).
template <class Member, class Result, class Convert = std::identity>
tessera_status ask_for(const tessera_factors* factors, std::string_view what, const Member& member,
                       Result* place, const Convert& convert = {}) {
  return collective(factors, the_factors, [&](const auto& held, Call& call) {
    Result& result = pointee(place, "the result");
    ask(held, call, what, member, [&](auto value) { result = convert(std::move(value)); });
  });
}

template <class Member>
tessera_status ask_for_matrix(const tessera_factors* factors, std::string_view what, const Member& member,
                              tessera_matrix** place) {
  return ask_for(factors, what, member, place, [](auto matrix) { return new_handle(std::move(matrix)); });
}

template <class Change>
tessera_status change_cholesky(tessera_factors* factors, const Change& change) {
  return collective(factors, the_factors, [&](auto& held, Call& call) {
    if constexpr (requires { held.downdate(held.lower()); }) {
      change(held, call);
    } else {
      require(false, kind_name(held), "cannot be changed");
    }
  });
}

void write_indices(const std::vector<Index>& indices, Index* place, Index count) {
  std::ranges::copy(indices, room_for(std::ssize(indices), place, count, "the result"));
}

template <Scalar T>
void write_checked(const std::vector<T>& values, tessera_array array, std::string_view what) {
  write_vector(values, vector_of<T>(array, std::ssize(values), what));
}

}  // namespace

tessera_status tessera_factors_set_safeguards(tessera_factors* factors, tessera_safeguards safeguards) {
  return local(factors, the_factors, [&](auto& held) {
    if constexpr (requires { held.set_safeguards(Safeguards::on); }) {
      held.set_safeguards(safeguards_of(safeguards));
    } else {
      require(false, kind_name(held), "has no safeguards");
    }
  });
}

tessera_status tessera_factors_solve(const tessera_factors* factors, tessera_op op, tessera_matrix* b) {
  return collective(factors, the_factors,
                    [&]<template <Scalar> class Kind, Scalar T>(const Kind<T>& held, Call& call) {
                      Matrix<T>& x = matrix_of<T>(b, "the right-hand side");
                      const Op how = op_of(op);
                      if (how == Op::none) return ask(held, call, "solve", MEMBER(solve(x)));
                      ask(held, call, "solve with an op", MEMBER(solve(x, how)));
                    });
}

tessera_status tessera_factors_update(tessera_factors* factors, const tessera_matrix* v) {
  return change_cholesky(factors, [&]<Scalar T>(Cholesky<T>& held, Call& call) {
    call(&Cholesky<T>::update, held, matrix_of<T>(v, "the matrix V"));
  });
}

tessera_status tessera_factors_downdate(tessera_factors* factors, const tessera_matrix* v) {
  return change_cholesky(factors, [&]<Scalar T>(Cholesky<T>& held, Call& call) {
    call(&Cholesky<T>::downdate, held, matrix_of<T>(v, "the matrix V"));
  });
}

tessera_status tessera_factors_extend(tessera_factors* factors, const tessera_matrix* b,
                                      const tessera_matrix* c, tessera_triangle triangle) {
  return change_cholesky(factors, [&]<Scalar T>(Cholesky<T>& held, Call& call) {
    call(&Cholesky<T>::extend, held, matrix_of<T>(b, "the matrix B"), matrix_of<T>(c, "the matrix C"),
         if_named(triangle, triangle_of));
  });
}

tessera_status tessera_factors_inverse(const tessera_factors* factors, tessera_matrix** inverse) {
  return ask_for_matrix(factors, "inverse", MEMBER(inverse()), inverse);
}

tessera_status tessera_factors_log_det(const tessera_factors* factors, double* log_abs,
                                       tessera_scalar* sign) {
  return ask_for(factors, "determinant", MEMBER(log_det()), log_abs, [&](auto det) {
    give(scalar_of(det.sign), sign);
    return det.log_abs;
  });
}

tessera_status tessera_factors_rcond(const tessera_factors* factors, double* rcond) {
  return ask_for(factors, "condition estimate", MEMBER(rcond()), rcond);
}

tessera_status tessera_factors_growth(const tessera_factors* factors, double* growth) {
  return ask_for(factors, "growth", MEMBER(growth()), growth);
}

tessera_status tessera_factors_dependent_column(const tessera_factors* factors, int64_t* column) {
  return ask_for(factors, "dependent column", MEMBER(dependent_column().value_or(0)), column);
}

tessera_status tessera_factors_extract(const tessera_factors* factors, tessera_factor which,
                                       tessera_matrix** copy) {
  switch (which) {
    case TESSERA_FACTOR_L: return ask_for_matrix(factors, "L", MEMBER(lower()), copy);
    case TESSERA_FACTOR_U: return ask_for_matrix(factors, "U", MEMBER(upper()), copy);
    case TESSERA_FACTOR_D: return ask_for_matrix(factors, "D", MEMBER(block_diagonal()), copy);
    case TESSERA_FACTOR_R: return ask_for_matrix(factors, "R", MEMBER(r()), copy);
    case TESSERA_FACTOR_PACKED: return ask_for_matrix(factors, "packed form", MEMBER(packed().clone()), copy);
    case TESSERA_FACTOR_Q: return ask_for_matrix(factors, "Q", MEMBER(full_q()), copy);
    case TESSERA_FACTOR_THIN_Q: return ask_for_matrix(factors, "Q", MEMBER(thin_q()), copy);
    case TESSERA_FACTOR_P: return ask_for_matrix(factors, "unitary P", MEMBER(full_p()), copy);
    case TESSERA_FACTOR_THIN_P: return ask_for_matrix(factors, "unitary P", MEMBER(thin_p()), copy);
    default:
      return collective(factors, the_factors,
                        [&](const auto&, Call&) { refuse_enumerator(which, "tessera_factor"); });
  }
}

tessera_status tessera_factors_apply(const tessera_factors* factors, tessera_factor which, tessera_side side,
                                     tessera_op op, tessera_matrix* c) {
  return collective(factors, the_factors,
                    [&]<template <Scalar> class Kind, Scalar T>(const Kind<T>& held, Call& call) {
                      Matrix<T>& target = matrix_of<T>(c, "the matrix C");
                      const Side from = side_of(side);
                      const Op how = op_of(op);
                      if (which == TESSERA_FACTOR_Q)
                        return ask(held, call, "Q", MEMBER(apply_q(from, how, target)));
                      require(which == TESSERA_FACTOR_P, "the factor to apply", "must be the square Q or P");
                      ask(held, call, "unitary P", MEMBER(apply_p(from, how, target)));
                    });
}

tessera_status tessera_factors_zero_pivot(const tessera_factors* factors, int64_t* pivot) {
  return ask_locally(factors, "zero pivot", MEMBER(zero_pivot().value_or(0)),
                     [&](Index index) { pointee(pivot, "the result") = index; });
}

tessera_status tessera_factors_permutation(const tessera_factors* factors, int64_t* permutation,
                                           int64_t rows) {
  return ask_locally(factors, "permutation", MEMBER(permutation()),
                     [&](const std::vector<Index>& indices) { write_indices(indices, permutation, rows); });
}

tessera_status tessera_factors_pivots(const tessera_factors* factors, int64_t* pivots, int64_t count) {
  return ask_locally(factors, "pivots in LAPACK's form", MEMBER(pivots()),
                     [&](const std::vector<Index>& indices) { write_indices(indices, pivots, count); });
}

tessera_status tessera_factors_tau(const tessera_factors* factors, tessera_array tau) {
  return ask_locally(factors, "tau", MEMBER(tau()),
                     [&](const auto& values) { write_checked(values, tau, "tau"); });
}

tessera_status tessera_factors_inertia(const tessera_factors* factors, int64_t* positive, int64_t* negative,
                                       int64_t* zero) {
  return ask_locally(factors, "inertia", MEMBER(inertia()), [&](std::optional<Inertia> inertia) {
    if (!inertia) throw Error(ErrorKind::invalid_argument, "a complex symmetric matrix has no inertia");
    pointee(positive, "a result") = inertia->positive;
    pointee(negative, "a result") = inertia->negative;
    pointee(zero, "a result") = inertia->zero;
  });
}

tessera_status tessera_factors_diagonals(const tessera_factors* factors, tessera_array diagonal,
                                         tessera_array off_diagonal, tessera_triangle* triangle) {
  const auto bidiagonal_form = []<Scalar T>(const Bidiagonal<T>& form) { return &form; };
  return ask_locally(factors, "bidiagonal matrix", bidiagonal_form, [&](const auto* form) {
    write_checked(form->diagonal(), diagonal, "the diagonal");
    write_checked(form->off_diagonal(), off_diagonal, "the off-diagonal");
    give(form->triangle() == Triangle::upper ? TESSERA_UPPER : TESSERA_LOWER, triangle);
  });
}

#undef MEMBER
