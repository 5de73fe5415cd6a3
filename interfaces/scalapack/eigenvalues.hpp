// The Hermitian eigensolvers, under the names of the real ones: p?syev, p?syevd, p?syevr and p?syevx. Their
// arguments are ScaLAPACK's, without `info`. Only the complex ones have `rwork`.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "interfaces/scalapack/call.hpp"
#include "interfaces/scalapack/spectrum.hpp"
#include "tessera/eigen.hpp"

namespace tessera::scalapack {

// RANGE, and VL, VU, IL and IU, which stand from `position` on. Those that it does not name are not read.
template <class R>
struct Range {
  Letter letter;
  const R* vl;
  const R* vu;
  In il;
  In iu;
  int position;

  [[nodiscard]] int illegal(int n) const {
    if (letter.value == 'V') return n > 0 && !(*vl < *vu) ? position + 1 : 0;
    if (letter.value != 'I') return 0;
    if (*il < 1 || *il > std::max(n, 1)) return position + 2;
    return *iu < std::min(n, *il) || *iu > n ? position + 3 : 0;
  }

  [[nodiscard]] Selection selection(int n) const {
    if (letter.value == 'A' || n == 0) return Selection::all();
    return letter.value == 'V' ? Selection::interval(*vl, *vu) : Selection::indices(*il - 1, *iu - *il + 1);
  }
};

// WORK, RWORK and IWORK, as far as the routine has them, from this position of LWORK on.
template <Scalar T>
std::vector<Workspace> eigen_workspaces(int position, T* work, In lwork, Real<T>* rwork, In lrwork,
                                        int* iwork = nullptr, In liwork = nullptr) {
  std::vector<Workspace> all{{work, {*lwork, position}}};
  if (lrwork != nullptr) all.emplace_back(rwork, Numbered{*lrwork, position += 2});
  if (liwork != nullptr) all.emplace_back(iwork, Numbered{*liwork, position + 2});
  return all;
}

template <Scalar T>
struct EigenCall {
  // The descriptor of Z is not read unless vectors are wanted.
  EigenCall(Letter jobz, Letter uplo, Operand<T> matrix, Real<T>* values, T* z_data, In iz, In jz, Desc descz,
            int z_position)
      : job(jobz), part(uplo), a(matrix), w(values) {
    if (job.value == 'V') z.emplace(Operand<T>{{a.rows, a.cols, *iz, *jz, *descz, z_position}, z_data});
  }

  // Half of ScaLAPACK's reduction is bound by memory, and still faster on CPUs than two stages.
  [[nodiscard]] Arguments arguments(std::vector<Workspace> workspaces) const {
    Arguments all{cubic_effort<T>(a.rows.value, z ? 6 : 3, z ? 1.5 : 0.5, Gains::on_gpus),
                  {a},
                  {job, part},
                  std::move(workspaces)};
    if (z) all.matrices.push_back(*z);
    return all;
  }

  [[nodiscard]] Arguments arguments(const Range<Real<T>>& range, std::vector<Workspace> workspaces) const {
    Arguments all = arguments(std::move(workspaces));
    all.letters.insert(all.letters.begin() + 1, range.letter);
    all.illegal = range.illegal(a.rows.value);
    return all;
  }

  // The vectors are empty unless they are wanted.
  template <class... Metric>
  [[nodiscard]] Eigensystem<T> solve(Matrix<T> matrix, Selection which, const Metric&... metric) const {
    if (z) return eig(std::move(matrix), metric..., which, part.triangle());
    Matrix<T> none(matrix.context(), 0, 0);
    return {eigenvalues(std::move(matrix), metric..., which, part.triangle()), std::move(none), {}};
  }

  // Returns `info`, and tells how many values and vectors there are.
  template <class Compute>
  int store(const Compute& compute, int* m = nullptr, int* nz = nullptr) const {
    int count = 0;
    const int info = store_spectrum(w, a.rows.value, [&] {
      const Eigensystem<T> result = compute();
      if (z) z->store(result.vectors);
      count = static_cast<int>(result.values.size());
      return result.values;
    });
    if (m != nullptr) *m = count;
    if (nz != nullptr && z) *nz = count;
    return info;
  }

  int store_standard(Selection which, int* m = nullptr, int* nz = nullptr) const {
    return store([&] { return solve(a.load(part.triangle()), which); }, m, nz);
  }

  // All vectors converge and are orthogonal, so the expert drivers have no failures and no clusters to list.
  void clear_lists(int* ifail, int* iclustr, Real<T>* gap) const {
    if (!z) return;
    const int processes = a.grid().shape.rows * a.grid().shape.cols;
    std::fill_n(ifail, a.rows.value, 0);
    std::fill_n(iclustr, 2 * processes, 0);
    std::fill_n(gap, processes, 0);
  }

  Letter job;
  Letter part;
  Operand<T> a;
  Real<T>* w;
  std::optional<Operand<T>> z;
};

template <Scalar T>
void syev(const Call& call, Text jobz, Text uplo, In n, T* a, In ia, In ja, Desc desca, Real<T>* w, T* z,
          In iz, In jz, Desc descz, T* work, In lwork, Real<T>* rwork, In lrwork) {
  if (*n == 0) return;  // ScaLAPACK then looks at no other argument
  const EigenCall<T> eigen({jobz, 1, "VN"}, {uplo, 2, "LU"}, {{{*n, 3}, {*n, 3}, *ia, *ja, *desca, 7}, a}, w,
                           z, iz, jz, descz, 12);
  Arguments arguments = eigen.arguments(eigen_workspaces(14, work, lwork, rwork, lrwork));
  if (eigen.z) arguments.effort.gains = Gains::anywhere;  // ScaLAPACK then takes the slow QR iteration
  call.serve(arguments, [&] { return eigen.store_standard(Selection::all()); });
}

template <Scalar T>
void syevd(const Call& call, Text jobz, Text uplo, In n, T* a, In ia, In ja, Desc desca, Real<T>* w, T* z,
           In iz, In jz, Desc descz, T* work, In lwork, Real<T>* rwork, In lrwork, int* iwork, In liwork) {
  if (*n == 0) return;
  const EigenCall<T> eigen({jobz, 1, "V"}, {uplo, 2, "LU"}, {{{*n, 3}, {*n, 3}, *ia, *ja, *desca, 7}, a}, w,
                           z, iz, jz, descz, 12);
  std::vector<Workspace> workspaces{
      {work, {*lwork, 14}, [&] { return is_complex<T> ? heevd_work(eigen.a) : syevd_work(eigen.a); }}};
  if (is_complex<T>)
    workspaces.emplace_back(rwork, Numbered{*lrwork, 16}, [&] { return heevd_real_work(eigen.a); });
  workspaces.emplace_back(iwork, Numbered{*liwork, is_complex<T> ? 18 : 16},
                          [&] { return evd_integer_work(eigen.a); });
  call.serve(eigen.arguments(std::move(workspaces)), [&] { return eigen.store_standard(Selection::all()); });
}

template <Scalar T>
void syevr(const Call& call, Text jobz, Text letter, Text uplo, In n, T* a, In ia, In ja, Desc desca,
           const Real<T>* vl, const Real<T>* vu, In il, In iu, int* m, int* nz, Real<T>* w, T* z, In iz,
           In jz, Desc descz, T* work, In lwork, Real<T>* rwork, In lrwork, int* iwork, In liwork) {
  const EigenCall<T> eigen({jobz, 1, "VN"}, {uplo, 3, "LU"}, {{{*n, 4}, {*n, 4}, *ia, *ja, *desca, 8}, a}, w,
                           z, iz, jz, descz, 19);
  const Range<Real<T>> range{{letter, 2, "AVI"}, vl, vu, il, iu, 9};
  call.serve(eigen.arguments(range, eigen_workspaces(21, work, lwork, rwork, lrwork, iwork, liwork)),
             [&] { return eigen.store_standard(range.selection(*n), m, nz); });
}

template <Scalar T>
void syevx(const Call& call, Text jobz, Text letter, Text uplo, In n, T* a, In ia, In ja, Desc desca,
           const Real<T>* vl, const Real<T>* vu, In il, In iu, const Real<T>* /*abstol*/, int* m, int* nz,
           Real<T>* w, const Real<T>* /*orfac*/, T* z, In iz, In jz, Desc descz, T* work, In lwork,
           Real<T>* rwork, In lrwork, int* iwork, In liwork, int* ifail, int* iclustr, Real<T>* gap) {
  const EigenCall<T> eigen({jobz, 1, "VN"}, {uplo, 3, "LU"}, {{{*n, 4}, {*n, 4}, *ia, *ja, *desca, 8}, a}, w,
                           z, iz, jz, descz, 21);
  const Range<Real<T>> range{{letter, 2, "AVI"}, vl, vu, il, iu, 9};
  call.serve(eigen.arguments(range, eigen_workspaces(23, work, lwork, rwork, lrwork, iwork, liwork)), [&] {
    eigen.clear_lists(ifail, iclustr, gap);
    return eigen.store_standard(range.selection(*n), m, nz);
  });
}

}  // namespace tessera::scalapack
