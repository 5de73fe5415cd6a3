// Structured matrices on the dense path: by a dense method's name, or where the structured methods fall
// short.
#pragma once

#include "algorithms/structured/determinant.hpp"
#include "tessera/structured.hpp"

namespace tessera::detail {

bool is_dense(Method method);

// Whether a dense method is named, or `automatic` meets so few blocks that one is faster. Collective.
template <Scalar T>
bool starts_dense(const Displacement<T>& t, Method method);

// These replace a structured method's result with the dense one, if that is better and within reach.
template <Scalar T>
StructuredLogDet<T> improved_log_det(const Structured<T>& a, const StructuredOptions& options,
                                     const FoundDeterminant<T>& det);
// Returns whether it has solved for B.
template <Scalar T>
bool improve_solution(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options,
                      StructuredSolve& report);

template <Scalar T>
StructuredLogDet<T> log_det_as_dense(const Structured<T>& a, const StructuredOptions& options);
template <Scalar T>
StructuredSolve solve_as_dense(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options);

}  // namespace tessera::detail
