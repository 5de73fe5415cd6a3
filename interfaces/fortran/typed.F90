! One module for each precision. They name the same generic procedures, which merge where all are used.

module tessera_in_float32
#define SCALAR real(c_float)
#define PRECISION tessera_float32
#define IS_REAL 1
#include "typed.inc"
end module tessera_in_float32

module tessera_in_float64
#define SCALAR real(c_double)
#define PRECISION tessera_float64
#define IS_REAL 1
#include "typed.inc"
end module tessera_in_float64

module tessera_in_complex64
#define SCALAR complex(c_float_complex)
#define PRECISION tessera_complex64
#define IS_REAL 0
#include "typed.inc"
end module tessera_in_complex64

module tessera_in_complex128
#define SCALAR complex(c_double_complex)
#define PRECISION tessera_complex128
#define IS_REAL 0
#include "typed.inc"
end module tessera_in_complex128
