// The symbols that take the place of ScaLAPACK's.
#include <array>
#include <complex>
#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>

#include "interfaces/scalapack/host_library.hpp"
#include "interfaces/scalapack/least_squares.hpp"
#include "interfaces/scalapack/linear_systems.hpp"
#include "interfaces/scalapack/spectral.hpp"

namespace tessera::scalapack {
namespace {

template <class... Pointers>
[[gnu::noinline]] void enter(const char* name, std::type_identity_t<void(const Call&, Pointers...)>* routine,
                             int* info, Pointers... arguments) {
  // Fortran appends the lengths of up to two texts, which a routine that has fewer never reads.
  using Original = void(Pointers..., int*, std::size_t, std::size_t);
  auto* const next = reinterpret_cast<Original*>(original_routine(std::string(name) + "_"));
  std::function<void()> original;
  if (next != nullptr) original = [&] { next(arguments..., info, 1, 1); };
  *info = 0;
  routine(Call(name, info, std::move(original)), arguments...);
}

// ScaLAPACK 2.2's p?gerfs and p?porfs read an uninitialized variable, and hang if it differs between
// processes. The addresses that a call leaves on the stack would, so they are wiped.
[[gnu::noinline]] void wipe_stack() {
  std::array<char, 4096> below;
  explicit_bzero(below.data(), below.size());
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): types, and Fortran's names

#define ENTER(...) (enter(__VA_ARGS__), wipe_stack())

// A matrix takes four arguments.
#define MATRIX(T, x) T *x, In i##x, In j##x, Desc desc##x
#define PASS(x) x, i##x, j##x, desc##x

#define COMMON_ROUTINES(p, T)                                                                                \
  void p##potrf_(Text uplo, In n, MATRIX(T, a), int* info) {                                                 \
    ENTER(#p "potrf", potrf<T>, info, uplo, n, PASS(a));                                                     \
  }                                                                                                          \
  void p##potrs_(Text uplo, In n, In nrhs, MATRIX(T, a), MATRIX(T, b), int* info) {                          \
    ENTER(#p "potrs", potrs<T>, info, uplo, n, nrhs, PASS(a), PASS(b));                                      \
  }                                                                                                          \
  void p##posv_(Text uplo, In n, In nrhs, MATRIX(T, a), MATRIX(T, b), int* info) {                           \
    ENTER(#p "posv", posv<T>, info, uplo, n, nrhs, PASS(a), PASS(b));                                        \
  }                                                                                                          \
  void p##getrf_(In m, In n, MATRIX(T, a), int* ipiv, int* info) {                                           \
    ENTER(#p "getrf", getrf<T>, info, m, n, PASS(a), ipiv);                                                  \
  }                                                                                                          \
  void p##getrs_(Text trans, In n, In nrhs, MATRIX(T, a), In ipiv, MATRIX(T, b), int* info) {                \
    ENTER(#p "getrs", getrs<T>, info, trans, n, nrhs, PASS(a), ipiv, PASS(b));                               \
  }                                                                                                          \
  void p##gesv_(In n, In nrhs, MATRIX(T, a), int* ipiv, MATRIX(T, b), int* info) {                           \
    ENTER(#p "gesv", gesv<T>, info, n, nrhs, PASS(a), ipiv, PASS(b));                                        \
  }                                                                                                          \
  void p##geqrf_(In m, In n, MATRIX(T, a), T* tau, T* work, In lwork, int* info) {                           \
    ENTER(#p "geqrf", geqrf<T>, info, m, n, PASS(a), tau, work, lwork);                                      \
  }                                                                                                          \
  void p##gels_(Text trans, In m, In n, In nrhs, MATRIX(T, a), MATRIX(T, b), T* work, In lwork, int* info) { \
    ENTER(#p "gels", gels<T>, info, trans, m, n, nrhs, PASS(a), PASS(b), work, lwork);                       \
  }

#define REAL_ROUTINES(p, T)                                                                            \
  COMMON_ROUTINES(p, T)                                                                                \
  void p##syevd_(Text jobz, Text uplo, In n, MATRIX(T, a), T* w, MATRIX(T, z), T* work, In lwork,      \
                 int* iwork, In liwork, int* info) {                                                   \
    ENTER(#p "syevd", syevd<T>, info, jobz, uplo, n, PASS(a), w, PASS(z), work, lwork, iwork, liwork); \
  }                                                                                                    \
  void p##gesvd_(Text jobu, Text jobvt, In m, In n, MATRIX(T, a), T* s, MATRIX(T, u), MATRIX(T, vt),   \
                 T* work, In lwork, int* info) {                                                       \
    ENTER(#p "gesvd", gesvd<T>, info, jobu, jobvt, m, n, PASS(a), s, PASS(u), PASS(vt), work, lwork);  \
  }

#define COMPLEX_ROUTINES(p, T)                                                                               \
  COMMON_ROUTINES(p, T)                                                                                      \
  void p##heevd_(Text jobz, Text uplo, In n, MATRIX(T, a), Real<T>* w, MATRIX(T, z), T* work, In lwork,      \
                 Real<T>* rwork, In lrwork, int* iwork, In liwork, int* info) {                              \
    ENTER(#p "heevd", heevd<T>, info, jobz, uplo, n, PASS(a), w, PASS(z), work, lwork, rwork, lrwork, iwork, \
          liwork);                                                                                           \
  }                                                                                                          \
  void p##gesvd_(Text jobu, Text jobvt, In m, In n, MATRIX(T, a), Real<T>* s, MATRIX(T, u), MATRIX(T, vt),   \
                 T* work, In lwork, Real<T>* rwork, int* info) {                                             \
    ENTER(#p "gesvd", gesvd<T, Real<T>>, info, jobu, jobvt, m, n, PASS(a), s, PASS(u), PASS(vt), work,       \
          lwork, rwork);                                                                                     \
  }

extern "C" {
REAL_ROUTINES(ps, float)
REAL_ROUTINES(pd, double)
COMPLEX_ROUTINES(pc, std::complex<float>)
COMPLEX_ROUTINES(pz, std::complex<double>)
}

// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

}  // namespace tessera::scalapack
