// p?gesvd. Its arguments are ScaLAPACK's, without `info`.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "interfaces/scalapack/call.hpp"
#include "interfaces/scalapack/spectrum.hpp"
#include "tessera/svd.hpp"

namespace tessera::scalapack {

// Only the complex routines have `rwork`. The descriptor of a factor that is not wanted may be a dummy.
template <Scalar T>
void gesvd(const Call& call, Text jobu, Text jobvt, In m, In n, T* a_data, In ia, In ja, Desc desca,
           Real<T>* s, T* u_data, In iu, In ju, Desc descu, T* vt_data, In ivt, In jvt, Desc descvt, T* work,
           In lwork, Real<T>* rwork) {
  const Operand<T> a{{{*m, 3}, {*n, 4}, *ia, *ja, *desca, 8}, a_data};
  const Numbered count{std::min(*m, *n), *m >= *n ? 1 : 3};
  const Letter left(jobu, 1, "VN");
  const Letter right(jobvt, 2, "VN");
  Arguments arguments{factoring_effort(a, 20), {a}, {left, right}};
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
  if (is_complex<T>) {
    arguments.workspaces.emplace_back(rwork, Numbered{std::numeric_limits<int>::max(), 20},
                                      [&] { return 1 + 4 * Index{std::max(*m, *n)}; });
  }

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
