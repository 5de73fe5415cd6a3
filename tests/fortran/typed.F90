module float32_tests
#define SCALAR real(wp)
#define KIND kind(1.0)
#define PRECISION tessera_float32
#include "typed.inc"
end module

module float64_tests
#define SCALAR real(wp)
#define KIND kind(1d0)
#define PRECISION tessera_float64
#include "typed.inc"
end module

module complex64_tests
#define SCALAR complex(wp)
#define KIND kind(1.0)
#define PRECISION tessera_complex64
#include "typed.inc"
end module

module complex128_tests
#define SCALAR complex(wp)
#define KIND kind(1d0)
#define PRECISION tessera_complex128
#include "typed.inc"
end module
