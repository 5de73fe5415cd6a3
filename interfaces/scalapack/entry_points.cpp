// The symbols that take the place of ScaLAPACK's.
#include <array>
#include <complex>
#include <cstddef>
#include <cstring>
#include <tuple>

#include "interfaces/scalapack/host_library.hpp"
#include "interfaces/scalapack/inverses.hpp"
#include "interfaces/scalapack/least_squares.hpp"
#include "interfaces/scalapack/pencils.hpp"
#include "interfaces/scalapack/products.hpp"
#include "interfaces/scalapack/singular_values.hpp"

namespace tessera::scalapack {
namespace {

// An argument that this routine lacks, though its twin has it.
struct Absent {
  template <class T>
  operator T*() const {  // NOLINT(*-explicit-*): it stands for any null pointer
    return nullptr;
  }
};
constexpr Absent absent;

template <class T>
std::tuple<T*> if_present(T* argument) {
  return argument;
}
std::tuple<> if_present(Absent /*argument*/) { return {}; }

// Fortran appends the lengths of up to three texts, which a routine that has fewer never reads.
template <class... Pointers>
void call_fortran(void* routine, std::tuple<Pointers...> arguments) {
  using Routine = void(Pointers..., std::size_t, std::size_t, std::size_t);
  std::apply(reinterpret_cast<Routine*>(routine), std::tuple_cat(arguments, std::tuple(1U, 1U, 1U)));
}

template <class Routine, class Info, class... Pointers>
[[gnu::noinline]] void enter(const char* name, void* next, Routine* routine, Info info,
                             Pointers... arguments) {
  std::function<void()> original;
  if (next != nullptr)
    original = [&] { call_fortran(next, std::tuple_cat(if_present(arguments)..., if_present(info))); };
  if constexpr (!std::same_as<Info, Absent>) *info = 0;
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

#define ENTER(name, ...)                                \
  static void* const next = original_routine(name "_"); \
  enter(name, next, __VA_ARGS__);                       \
  wipe_stack()

// A matrix takes four arguments.
#define MATRIX(T, x) T *x, In i##x, In j##x, Desc desc##x
#define PASS(x) x, i##x, j##x, desc##x
#define RANGE(T) const Real<T>*vl, const Real<T>*vu, In il, In iu

#define LINEAR_SYSTEMS(p, T)                                                                                 \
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
  }                                                                                                          \
  void p##trtri_(Text uplo, Text diag, In n, MATRIX(T, a), int* info) {                                      \
    ENTER(#p "trtri", trtri<T>, info, uplo, diag, n, PASS(a));                                               \
  }                                                                                                          \
  void p##potri_(Text uplo, In n, MATRIX(T, a), int* info) {                                                 \
    ENTER(#p "potri", potri<T>, info, uplo, n, PASS(a));                                                     \
  }                                                                                                          \
  void p##getri_(In n, MATRIX(T, a), In ipiv, T* work, In lwork, int* iwork, In liwork, int* info) {         \
    ENTER(#p "getri", getri<T>, info, n, PASS(a), ipiv, work, lwork, iwork, liwork);                         \
  }

// `sy` is sy or he. WORK declares the workspace of scalars, and its arguments follow.
#define EIGENVALUES(p, sy, T, WORK, ...)                                                                    \
  void p##sy##ev_(Text jobz, Text uplo, In n, MATRIX(T, a), Real<T>* w, MATRIX(T, z), WORK(T), int* info) { \
    ENTER(#p #sy "ev", syev<T>, info, jobz, uplo, n, PASS(a), w, PASS(z), __VA_ARGS__);                     \
  }                                                                                                         \
  void p##sy##evd_(Text jobz, Text uplo, In n, MATRIX(T, a), Real<T>* w, MATRIX(T, z), WORK(T), int* iwork, \
                   In liwork, int* info) {                                                                  \
    ENTER(#p #sy "evd", syevd<T>, info, jobz, uplo, n, PASS(a), w, PASS(z), __VA_ARGS__, iwork, liwork);    \
  }                                                                                                         \
  void p##sy##evr_(Text jobz, Text range, Text uplo, In n, MATRIX(T, a), RANGE(T), int* m, int* nz,         \
                   Real<T>* w, MATRIX(T, z), WORK(T), int* iwork, In liwork, int* info) {                   \
    ENTER(#p #sy "evr", syevr<T>, info, jobz, range, uplo, n, PASS(a), vl, vu, il, iu, m, nz, w, PASS(z),   \
          __VA_ARGS__, iwork, liwork);                                                                      \
  }                                                                                                         \
  void p##sy##evx_(Text jobz, Text range, Text uplo, In n, MATRIX(T, a), RANGE(T), const Real<T>* abstol,   \
                   int* m, int* nz, Real<T>* w, const Real<T>* orfac, MATRIX(T, z), WORK(T), int* iwork,    \
                   In liwork, int* ifail, int* iclustr, Real<T>* gap, int* info) {                          \
    ENTER(#p #sy "evx", syevx<T>, info, jobz, range, uplo, n, PASS(a), vl, vu, il, iu, abstol, m, nz, w,    \
          orfac, PASS(z), __VA_ARGS__, iwork, liwork, ifail, iclustr, gap);                                 \
  }                                                                                                         \
  void p##sy##gvx_(In ibtype, Text jobz, Text range, Text uplo, In n, MATRIX(T, a), MATRIX(T, b), RANGE(T), \
                   const Real<T>* abstol, int* m, int* nz, Real<T>* w, const Real<T>* orfac, MATRIX(T, z),  \
                   WORK(T), int* iwork, In liwork, int* ifail, int* iclustr, Real<T>* gap, int* info) {     \
    ENTER(#p #sy "gvx", sygvx<T>, info, ibtype, jobz, range, uplo, n, PASS(a), PASS(b), vl, vu, il, iu,     \
          abstol, m, nz, w, orfac, PASS(z), __VA_ARGS__, iwork, liwork, ifail, iclustr, gap);               \
  }                                                                                                         \
  void p##sy##gst_(In ibtype, Text uplo, In n, MATRIX(T, a), MATRIX(T, b), Real<T>* scale, int* info) {     \
    ENTER(#p #sy "gst", sygst<T>, info, ibtype, uplo, n, PASS(a), PASS(b), scale, absent, absent);          \
  }                                                                                                         \
  void p##sy##ngst_(In ibtype, Text uplo, In n, MATRIX(T, a), MATRIX(T, b), Real<T>* scale, T* work,        \
                    In lwork, int* info) {                                                                  \
    ENTER(#p #sy "ngst", sygst<T>, info, ibtype, uplo, n, PASS(a), PASS(b), scale, work, lwork);            \
  }

#define SYMMETRIC_PRODUCTS(p, sy, T, symmetry, Factor)                                                       \
  void p##sy##mm_(Text side, Text uplo, In m, In n, const T* alpha, MATRIX(T, a), MATRIX(T, b),              \
                  const T* beta, MATRIX(T, c)) {                                                             \
    ENTER(#p #sy "mm", symm<T, symmetry>, absent, side, uplo, m, n, alpha, PASS(a), PASS(b), beta, PASS(c)); \
  }                                                                                                          \
  void p##sy##rk_(Text uplo, Text trans, In n, In k, const Factor* alpha, MATRIX(T, a), const Factor* beta,  \
                  MATRIX(T, c)) {                                                                            \
    ENTER(#p #sy "rk", syrk<T, Factor>, absent, uplo, trans, n, k, alpha, PASS(a), beta, PASS(c));           \
  }

#define TRIANGULAR(p, name, T, apply)                                                                    \
  void p##name##_(Text side, Text uplo, Text trans, Text diag, In m, In n, const T* alpha, MATRIX(T, a), \
                  MATRIX(T, b)) {                                                                        \
    ENTER(#p #name, triangular<T, apply<T>>, absent, side, uplo, trans, diag, m, n, alpha, PASS(a),      \
          PASS(b));                                                                                      \
  }

#define COMMON_ROUTINES(p, T)                                                                           \
  LINEAR_SYSTEMS(p, T)                                                                                  \
  SYMMETRIC_PRODUCTS(p, sy, T, Symmetry::symmetric, T)                                                  \
  TRIANGULAR(p, trsm, T, solve_triangular)                                                              \
  TRIANGULAR(p, trmm, T, multiply_triangular)                                                           \
  void p##gemm_(Text transa, Text transb, In m, In n, In k, const T* alpha, MATRIX(T, a), MATRIX(T, b), \
                const T* beta, MATRIX(T, c)) {                                                          \
    ENTER(#p "gemm", gemm<T>, absent, transa, transb, m, n, k, alpha, PASS(a), PASS(b), beta, PASS(c)); \
  }

#define REAL_WORK(T) T *work, In lwork
#define REAL_ROUTINES(p, T)                                                                          \
  COMMON_ROUTINES(p, T)                                                                              \
  EIGENVALUES(p, sy, T, REAL_WORK, work, lwork, absent, absent)                                      \
  void p##gesvd_(Text jobu, Text jobvt, In m, In n, MATRIX(T, a), T* s, MATRIX(T, u), MATRIX(T, vt), \
                 T* work, In lwork, int* info) {                                                     \
    ENTER(#p "gesvd", gesvd<T>, info, jobu, jobvt, m, n, PASS(a), s, PASS(u), PASS(vt), work, lwork, \
          absent);                                                                                   \
  }

#define COMPLEX_WORK(T) T *work, In lwork, Real<T>*rwork, In lrwork
#define COMPLEX_ROUTINES(p, T)                                                                               \
  COMMON_ROUTINES(p, T)                                                                                      \
  SYMMETRIC_PRODUCTS(p, he, T, Symmetry::hermitian, Real<T>)                                                 \
  EIGENVALUES(p, he, T, COMPLEX_WORK, work, lwork, rwork, lrwork)                                            \
  void p##gesvd_(Text jobu, Text jobvt, In m, In n, MATRIX(T, a), Real<T>* s, MATRIX(T, u), MATRIX(T, vt),   \
                 T* work, In lwork, Real<T>* rwork, int* info) {                                             \
    ENTER(#p "gesvd", gesvd<T>, info, jobu, jobvt, m, n, PASS(a), s, PASS(u), PASS(vt), work, lwork, rwork); \
  }

extern "C" {
REAL_ROUTINES(ps, float)
REAL_ROUTINES(pd, double)
COMPLEX_ROUTINES(pc, std::complex<float>)
COMPLEX_ROUTINES(pz, std::complex<double>)
}

// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

}  // namespace tessera::scalapack
