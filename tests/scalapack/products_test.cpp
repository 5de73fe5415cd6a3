// The PBLAS and the inverses.
#include "tests/scalapack/compare.hpp"

namespace tessera::test {
namespace {

template <class T>
class SameProducts : public testing::Test {
 protected:
  static constexpr int m = 137;
  static constexpr int n = 23;
  static constexpr Setting of_a{5, 7, 3, 11, 1};
  static constexpr Setting of_b{4, 3, 6, 1, 0};
  static constexpr Setting of_c{9, 9, 0, 2, 1};

  // With a beta of 0, C holds NaNs.
  [[nodiscard]] Embedded<T> sum_for(T beta, int rows, int cols) const {
    return {grid, (beta == T{0} ? not_a_number : 1) * random<T>(rows, cols, 3), of_c};
  }

  BlacsGrid grid;
  T alpha = Dense::as<T>({0.5, -2});
  std::vector<T> betas{T{0}, Dense::as<T>({-1, 0.25})};
};
TYPED_TEST_SUITE(SameProducts, Scalars);

TYPED_TEST(SameProducts, General) {
  using T = TypeParam;
  const int m = this->m;
  const int n = this->n;
  const int k = 31;
  for (const std::string ops : {"NN", "tN", "NC", "CT"}) {
    const auto calls = [&] {
      for (const T beta : this->betas) {
        Embedded<T> a(this->grid, ops[0] == 'N' ? random<T>(m, k) : random<T>(k, m), this->of_a);
        Embedded<T> b(this->grid, ops[1] == 'N' ? random<T>(k, n, 2) : random<T>(n, k, 2), this->of_b);
        Embedded<T> c = this->sum_for(beta, m, n);
        call<T>("gemm", ops.data(), &ops[1], m, n, k, this->alpha, a, b, beta, c);
        answer.note_all(a.local, b.local, c.local);
      }
    };
    EXPECT_THAT(compare<T>(calls), served(name_of<T>("gemm")));
  }
}

Dense with_poison(const Dense& a, const char* uplo) {
  return triangle_of(a, *uplo == 'U' ? Triangle::upper : Triangle::lower, not_a_number);
}

TYPED_TEST(SameProducts, SymmetricAndHermitian) {
  using T = TypeParam;
  const int m = this->m;
  const int n = this->n;
  for (int variant = 0; variant < (is_complex<T> ? 8 : 4); ++variant) {
    const std::string kind = variant < 4 ? "sy" : "he";
    const char* const uplo = variant % 2 == 0 ? "L" : "U";
    const bool left = variant % 4 < 2;
    const int order = left ? m : n;
    const T beta = this->betas[(variant + variant / 2) % 2];
    const auto calls = [&] {
      Embedded<T> a(this->grid, with_poison(random<T>(order, order), uplo), this->of_a);
      Embedded<T> b(this->grid, random<T>(m, n, 2), this->of_b);
      Embedded<T> c = this->sum_for(beta, m, n);
      call<T>(kind + "mm", left ? "L" : "R", uplo, m, n, this->alpha, a, b, beta, c);
      // A complex factor starts with its real part, which is all that p?herk reads.
      Embedded<T> square = this->sum_for(beta, order, order);
      const char* const turned = kind == "sy" ? "T" : "C";
      call<T>(kind + "rk", uplo, left ? "N" : turned, order, m + n - order, this->alpha, b, beta, square);
      answer.note_all(c.local, square.local);
    };
    EXPECT_THAT(compare<T>(calls),
                testing::AllOf(served(name_of<T>(kind + "mm")), served(name_of<T>(kind + "rk"))))
        << variant;
  }
}

TYPED_TEST(SameProducts, Triangular) {
  using T = TypeParam;
  for (const std::string how : {"LLNN", "LUCU", "RLTU", "RUCN", "RUNN"}) {
    const int k = how[0] == 'L' ? this->m : this->n;
    const auto calls = [&] {
      for (const char* routine : {"trsm", "trmm"}) {
        Embedded<T> a(this->grid, with_poison(1.0 / 64 * positive_definite<T>(k), &how[1]), this->of_a);
        Embedded<T> b(this->grid, random<T>(this->m, this->n, 2), this->of_b);
        call<T>(routine, how.data(), &how[1], &how[2], &how[3], this->m, this->n, this->alpha, a, b);
        answer.note(b.local);
      }
    };
    EXPECT_THAT(compare<T>(calls), testing::AllOf(served(name_of<T>("trsm")), served(name_of<T>("trmm"))))
        << how;
  }
}

TYPED_TEST(SameProducts, LetNaNsThrough) {
  using T = TypeParam;
  Dense values = random<T>(20, 20);
  values(3, 4) = not_a_number;
  const auto calls = [&] {
    for (const T alpha : {T{1}, T{0}}) {
      Embedded<T> a(this->grid, values, this->of_a);
      Embedded<T> b(this->grid, random<T>(20, 20), this->of_b);
      Embedded<T> c = this->sum_for(T{1}, 20, 20);
      call<T>("gemm", "N", "N", 20, 20, 20, alpha, a, b, T{2}, c);
      answer.note(c.local);
    }
  };
  EXPECT_THAT(compare<T>(calls), testing::HasSubstr("from ScaLAPACK because A has a NaN"));
}

TYPED_TEST(SameProducts, Inverses) {
  using T = TypeParam;
  const int n = this->m;
  constexpr Setting aligned{8, 8, 16, 16, 1};
  Work<T> work;
  for (const bool singular : {false, true}) {
    Dense values = 1.0 / 256 * positive_definite<T>(n);
    if (singular) values(130, 130) = 0;
    const auto calls = [&] {
      for (const std::string how : {"LN", "UN", "LU", "UU"}) {
        Embedded<T> a(this->grid, with_poison(values, how.data()), aligned);
        Embedded<T> b = a;
        answer.note(call<T>("trtri", how.data(), &how[1], n, a));
        answer.note(call<T>("potri", how.data(), n, b));
        answer.note_all(a.local, b.local);
      }
      Embedded<T> a(this->grid,
                    Dense(n, n, [&](Index i, Index j) { return n - 1 - i <= j ? values(n - 1 - i, j) : 0; }));
      std::vector<int> pivots(2UL * n);
      answer.note(call<T>("getrf", n, n, a, pivots));
      answer.note(call<T>("getri", n, a, pivots, work.scalars, -1, work.integers, -1));
      answer.note_all(static_cast<int>(std::real(work.scalars[0])), work.integers[0]);
      answer.note_all(call<T>("getri", n, a, pivots, work.scalars, ample, work.integers, ample));
      if (!singular) answer.note(a.local);
    };
    EXPECT_THAT(compare<T>(calls), testing::AllOf(served(name_of<T>("trtri")), served(name_of<T>("potri")),
                                                  served(name_of<T>("getri"))));
  }
}

}  // namespace
}  // namespace tessera::test
