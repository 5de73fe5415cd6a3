// p?syevd, p?heevd and p?gesvd. Their arguments are ScaLAPACK's, without `info`.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "interfaces/scalapack/call.hpp"
#include "tessera/eigen.hpp"
#include "tessera/svd.hpp"

namespace tessera::scalapack {

// Returns `info`. ScaLAPACK's iterations may crash on a NaN, so it is answered here, as not converging.
template <class R, class Compute>
int store_spectrum(R* values, int count, const Compute& compute) {
  try {
    std::ranges::copy(compute(), values);
    return 0;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid_input) throw;
    std::fill_n(values, count, std::numeric_limits<R>::quiet_NaN());
    return 1;
  }
}

// What p?syevd and p?heevd share.
template <Scalar T>
struct EigenCall {
  EigenCall(In n, T* a_data, In ia, In ja, Desc desca, T* z_data, In iz, In jz, Desc descz)
      : a{{{*n, 3}, {*n, 3}, *ia, *ja, *desca, 7}, a_data},
        z{{{*n, 3}, {*n, 3}, *iz, *jz, *descz, 12}, z_data} {}

  void serve(const Call& call, Text jobz, Text uplo, Real<T>* w, std::vector<Workspace> workspaces) const {
    if (a.rows.value == 0) return;  // ScaLAPACK then looks at no other argument
    const Letter part(uplo, 2, "LU");
    call.serve({{a, z}, {{jobz, 1, "V"}, part}, std::move(workspaces)}, [&] {
      return store_spectrum(w, a.rows.value, [&] {
        const Eigensystem<T> result = eig(a.load(part.triangle()), part.triangle());
        z.store(result.vectors);
        return result.values;
      });
    });
  }

  Operand<T> a;
  Operand<T> z;
};

template <Scalar T>
void syevd(const Call& call, Text jobz, Text uplo, In n, T* a, In ia, In ja, Desc desca, T* w, T* z, In iz,
           In jz, Desc descz, T* work, In lwork, int* iwork, In liwork) {
  const EigenCall<T> eigen(n, a, ia, ja, desca, z, iz, jz, descz);
  eigen.serve(call, jobz, uplo, w,
              {{work, {*lwork, 14}, [&] { return syevd_work(eigen.a); }},
               {iwork, {*liwork, 16}, [&] { return evd_integer_work(eigen.a); }}});
}

template <Scalar T>
void heevd(const Call& call, Text jobz, Text uplo, In n, T* a, In ia, In ja, Desc desca, Real<T>* w, T* z,
           In iz, In jz, Desc descz, T* work, In lwork, Real<T>* rwork, In lrwork, int* iwork, In liwork) {
  const EigenCall<T> eigen(n, a, ia, ja, desca, z, iz, jz, descz);
  eigen.serve(call, jobz, uplo, w,
              {{work, {*lwork, 14}, [&] { return heevd_work(eigen.a); }},
               {rwork, {*lrwork, 16}, [&] { return heevd_real_work(eigen.a); }},
               {iwork, {*liwork, 18}, [&] { return evd_integer_work(eigen.a); }}});
}

// Only the complex routines have `rwork`. The descriptor of a factor that is not wanted may be a dummy.
template <Scalar T, class... RealWork>
void gesvd(const Call& call, Text jobu, Text jobvt, In m, In n, T* a_data, In ia, In ja, Desc desca,
           Real<T>* s, T* u_data, In iu, In ju, Desc descu, T* vt_data, In ivt, In jvt, Desc descvt, T* work,
           In lwork, RealWork*... rwork) {
  const Operand<T> a{{{*m, 3}, {*n, 4}, *ia, *ja, *desca, 8}, a_data};
  const Numbered count{std::min(*m, *n), *m >= *n ? 1 : 3};
  const Letter left(jobu, 1, "VN");
  const Letter right(jobvt, 2, "VN");
  Arguments arguments{{a}, {left, right}};
  std::optional<Operand<T>> u;
  std::optional<Operand<T>> vt;
  if (left.value == 'V')
    arguments.matrices.push_back(u.emplace(Operand<T>{{a.rows, count, *iu, *ju, *descu, 13}, u_data}));
  if (right.value == 'V')
    arguments.matrices.push_back(vt.emplace(Operand<T>{{count, a.cols, *ivt, *jvt, *descvt, 17}, vt_data}));
  arguments.workspaces.emplace_back(work, Numbered{*lwork, 19}, [&] {
    return gesvd_work(a, u ? &*u : nullptr, vt ? &*vt : nullptr, is_complex<T>);
  });
  // It has no size among the arguments, but a query tells one.
  (arguments.workspaces.emplace_back(rwork, Numbered{std::numeric_limits<int>::max(), 20},
                                     [&] { return 1 + 4 * Index{std::max(*m, *n)}; }),
   ...);

  call.serve(arguments, [&] {
    return store_spectrum(s, count.value, [&] {
      const auto wanted = [](bool is) { return is ? SingularVectors::thin : SingularVectors::none; };
      const Svd<T> result = svd(a.load(), wanted(u.has_value()), wanted(vt.has_value()));
      if (vt) vt->store(adjoint_of(result.v));
      if (u) u->store(result.u);
      return result.values;
    });
  });
}

}  // namespace tessera::scalapack
