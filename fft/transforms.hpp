// Discrete Fourier transforms on the CPU, in place, by ducc0. Any thread may call them.
#pragma once

#include <complex>
#include <cstddef>

namespace tessera::detail {

template <class R>
struct FftColumns {
  std::complex<R>* data;
  std::size_t rows, cols, ld;
};

// Entry k of a column becomes Σⱼ xⱼ exp(∓2πi jk / n). With `real`, n is 2 (rows − 1): n real numbers at the
// start of a column become the first entries of their transform, or the reverse.
struct FftKind {
  bool forward;
  bool real = false;
};

namespace portable {
template <class R>
void transform_columns(FftKind kind, FftColumns<R> columns);
}

// The same source, compiled for x86-64 with AVX2 and FMA.
namespace avx2 {
template <class R>
void transform_columns(FftKind kind, FftColumns<R> columns);
}

}  // namespace tessera::detail
