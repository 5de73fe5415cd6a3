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

// NOLINTEND(bugprone-macro-parentheses)
