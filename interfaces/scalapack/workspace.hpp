// Tessera needs no workspace. It asks for what ScaLAPACK does, so that ScaLAPACK can take over any call.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "interfaces/scalapack/submatrix.hpp"

namespace tessera::scalapack {

class Workspace {
 public:
  // `formula` is called only once the descriptors are known to be legal. Without one, any size will do, and
  // ScaLAPACK itself answers queries.
  template <class Element>
  Workspace(Element* work, Numbered given, std::function<Index()> formula = {})
      : size(given), formula_(std::move(formula)), tell_([work](int count) { tell(work, count); }) {}

  [[nodiscard]] bool has_formula() const { return formula_ != nullptr; }

  // A size that no integer can pass would only lock the host out.
  [[nodiscard]] int least() const {
    const Index count = has_formula() ? formula_() : 1;
    return count < std::numeric_limits<int>::max() - 128 ? static_cast<int>(count) : 1;
  }

  [[nodiscard]] bool suits_scalapack() const { return !has_formula() || size.value >= formula_(); }

  void tell_size() const { tell_(has_formula() ? least() : std::max(size.value, 1)); }

  Numbered size;

 private:
  static void tell(int* work, int count) { *work = count; }

  // Single precision may have to round, and must not round down.
  template <Scalar T>
  static void tell(T* work, int count) {
    const auto rounded = static_cast<Real<T>>(count);
    *work = static_cast<Index>(rounded) < count ? std::nextafter(rounded, 2 * rounded) : rounded;
  }

  std::function<Index()> formula_;
  std::function<void(int)> tell_;
};

Index geqrf_work(const Submatrix& a);
Index gels_work(const Submatrix& a, const Submatrix& b);
Index syevd_work(const Submatrix& a);
Index heevd_work(const Submatrix& a);
Index heevd_real_work(const Submatrix& a);
Index evd_integer_work(const Submatrix& a);

// U and Vᴴ are null unless they are wanted.
Index gesvd_work(const Submatrix& a, const Submatrix* u, const Submatrix* vt, bool complex);

}  // namespace tessera::scalapack
