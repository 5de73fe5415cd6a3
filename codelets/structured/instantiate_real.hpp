// For templates of the real type alone, which serve real and complex matrices with one complex arithmetic.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template names

#define TESSERA_INSTANTIATE_REAL(function)            \
  template decltype(function<float>) function<float>; \
  template decltype(function<double>) function<double>

#define TESSERA_INSTANTIATE_REAL_FOR(loop, Function)              \
  template decltype(loop<Function<float>>) loop<Function<float>>; \
  template decltype(loop<Function<double>>) loop<Function<double>>

// NOLINTEND(bugprone-macro-parentheses)
