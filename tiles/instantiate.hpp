// Templates are compiled once, in the library, for the four precisions.
#pragma once

#include <complex>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template names

// For a function template that has no overloads in its namespace.
#define TESSERA_INSTANTIATE(function)                                             \
  template decltype(function<float>) function<float>;                             \
  template decltype(function<double>) function<double>;                           \
  template decltype(function<std::complex<float>>) function<std::complex<float>>; \
  template decltype(function<std::complex<double>>) function<std::complex<double>>

#define TESSERA_INSTANTIATE_CLASS(name)     \
  template class name<float>;               \
  template class name<double>;              \
  template class name<std::complex<float>>; \
  template class name<std::complex<double>>

// For templates of the real type alone, and for those of double precision alone.
#define TESSERA_INSTANTIATE_REAL(function)            \
  template decltype(function<float>) function<float>; \
  template decltype(function<double>) function<double>
#define TESSERA_INSTANTIATE_DOUBLE(function)            \
  template decltype(function<double>) function<double>; \
  template decltype(function<std::complex<double>>) function<std::complex<double>>

// For a function template whose first type is either precision, and whose second is double.
#define TESSERA_INSTANTIATE_MIXED(function)                               \
  template decltype(function<float, double>) function<float, double>;     \
  template decltype(function<double, double>) function<double, double>;   \
  template decltype(function<std::complex<float>, std::complex<double>>)  \
      function<std::complex<float>, std::complex<double>>;                \
  template decltype(function<std::complex<double>, std::complex<double>>) \
      function<std::complex<double>, std::complex<double>>

// The same for a loop over entries, with an operation of each type.
#define TESSERA_INSTANTIATE_FOR(loop, Function)                                               \
  template decltype(loop<Function<float>>) loop<Function<float>>;                             \
  template decltype(loop<Function<double>>) loop<Function<double>>;                           \
  template decltype(loop<Function<std::complex<float>>>) loop<Function<std::complex<float>>>; \
  template decltype(loop<Function<std::complex<double>>>) loop<Function<std::complex<double>>>
#define TESSERA_INSTANTIATE_REAL_FOR(loop, Function)              \
  template decltype(loop<Function<float>>) loop<Function<float>>; \
  template decltype(loop<Function<double>>) loop<Function<double>>
#define TESSERA_INSTANTIATE_DOUBLE_FOR(loop, Function)              \
  template decltype(loop<Function<double>>) loop<Function<double>>; \
  template decltype(loop<Function<std::complex<double>>>) loop<Function<std::complex<double>>>
// NOLINTEND(bugprone-macro-parentheses)
