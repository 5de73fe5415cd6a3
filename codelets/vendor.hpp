// What calls to BLAS, LAPACK, cuBLAS and cuSOLVER have in common. Only codelets' .cpp files include this.
#pragma once

#include <complex>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "runtime/starpu/worker.hpp"
#include "tessera/error.hpp"
#include "tiles/block.hpp"
#include "tiles/instantiate.hpp"

// clang-format off: these need std::complex declared
#include <cblas.h>
#include <lapacke.h>
// clang-format on

#if TESSERA_CUDA
#include <cublas_v2.h>
#include <cusolverDn.h>
#endif

namespace tessera::detail {

// Picks a routine for T from its s, d, c and z versions.
template <Scalar T, class... Routines>
constexpr auto routine(Routines... versions) {
  constexpr std::size_t index = (is_complex<T> ? 2 : 0) + (std::same_as<Real<T>, double> ? 1 : 0);
  return std::get<index>(std::tuple(versions...));
}

// Tiles fit the libraries' integers, but the panel of a very tall matrix may not.
inline int narrow(Index size) {
  if (std::in_range<int>(size)) return static_cast<int>(size);
  throw Error(ErrorKind::invalid_argument,
              "a panel has " + std::to_string(size) + " rows, which is more than BLAS can count");
}

// The op that gives a block from what is stored.
template <class T>
Op op_of(const Block<T>& a) {
  const bool conjugated = is_complex<std::remove_const_t<T>> && a.conjugated;
  if (a.transposed) return conjugated ? Op::adjoint : Op::transpose;
  if (conjugated) throw std::logic_error("BLAS cannot conjugate without transposing");
  return Op::none;
}

inline Triangle stored_triangle(Triangle seen, const Region& a) {
  return a.transposed ? opposite(seen) : seen;
}

// BLAS writes its output as stored. Where that is seen transposed or conjugated, applying this to every
// operand gives the equivalent equation.
template <class X>
X as_stored(const Region& output, X operand) {
  if (output.transposed) operand = transpose(operand);
  return output.conjugated ? conjugate(operand) : operand;
}

template <Scalar T>
T scalar_as_stored(const Region& output, T value) {
  // Conjugating 0 gives −0, which cuBLAS's complex64 gemm does not take as leave to ignore its output.
  if (value == T{0}) return 0;
  if constexpr (is_complex<T>) return output.conjugated ? std::conj(value) : value;
  return value;
}

namespace cpu {

// CBLAS takes real scalars by value, and complex ones by address.
template <Scalar T>
auto native(const T& scalar) {
  if constexpr (is_complex<T>) {
    return &scalar;
  } else {
    return scalar;
  }
}

inline CBLAS_TRANSPOSE native(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}
inline CBLAS_UPLO native(Triangle triangle) { return triangle == Triangle::lower ? CblasLower : CblasUpper; }
inline CBLAS_SIDE native(Side side) { return side == Side::left ? CblasLeft : CblasRight; }
inline CBLAS_DIAG native(Diagonal diagonal) { return diagonal == Diagonal::unit ? CblasUnit : CblasNonUnit; }

}  // namespace cpu

#if TESSERA_CUDA
namespace gpu {

template <class T>
T* native(T* pointer) {
  return pointer;
}
inline cuComplex* native(std::complex<float>* pointer) { return reinterpret_cast<cuComplex*>(pointer); }
inline cuDoubleComplex* native(std::complex<double>* pointer) {
  return reinterpret_cast<cuDoubleComplex*>(pointer);
}
inline const cuComplex* native(const std::complex<float>* pointer) {
  return reinterpret_cast<const cuComplex*>(pointer);
}
inline const cuDoubleComplex* native(const std::complex<double>* pointer) {
  return reinterpret_cast<const cuDoubleComplex*>(pointer);
}

inline cublasOperation_t native(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}
inline cublasFillMode_t native(Triangle triangle) {
  return triangle == Triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}
inline cublasSideMode_t native(Side side) {
  return side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}
inline cublasDiagType_t native(Diagonal diagonal) {
  return diagonal == Diagonal::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

template <Scalar T>
inline constexpr cudaDataType data_type = routine<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

// A scalar that cuBLAS reads through a pointer to its own, more strictly aligned, complex type.
template <Scalar T>
struct alignas(sizeof(T)) Argument {
  T value;
  [[nodiscard]] auto pointer() const { return native(&value); }
};

// The calling worker's handles, set to its stream.
cublasHandle_t cublas(Worker& worker);
cusolverDnHandle_t cusolver(Worker& worker);

void check(cublasStatus_t status, const char* what);
void check(cusolverStatus_t status, const char* what);

// Runs one of cuSOLVER's X routines, which end in the same five arguments, and returns its `info`.
// `query(device_bytes, host_bytes)` and `call(device, device_bytes, host, host_bytes, info)` add the others.
template <class Query, class Call>
int with_workspace(Worker& worker, const char* what, const Query& query, const Call& call) {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check(query(&device_bytes, &host_bytes), what);
  std::vector<std::byte> host(host_bytes);
  int* device_info = worker.scratch<int>(1);
  check(call(worker.scratch<std::byte>(static_cast<Index>(device_bytes)), device_bytes, host.data(),
             host_bytes, device_info),
        what);
  int info = 0;
  worker.download(device_info, std::span(&info, 1));
  return info;
}

}  // namespace gpu
#endif

}  // namespace tessera::detail
