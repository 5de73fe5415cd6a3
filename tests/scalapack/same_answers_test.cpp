// Factorizations and solves.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/scalapack/compare.hpp"

namespace tessera::test {
namespace {

// Several tiles. Its rows are shuffled, and each column has one large entry, so that rounding changes no
// pivot.
constexpr int order = 150;
template <Scalar T>
Dense shuffled(Index rows, Index cols) {
  const Dense noise = random<T>(rows, cols);
  return {rows, cols,
          [&](Index i, Index j) { return noise(i, j) + (j < rows && i == (7 * j + 3) % rows ? 40. : 0.); }};
}

constexpr Setting aligned{8, 8, 16, 8, 1};
constexpr Setting aligned_side{8, 3, 16, 2, 1};

template <class T>
class SameAnswers : public testing::Test {
 protected:
  BlacsGrid grid;
  Work<T> work;
};
TYPED_TEST_SUITE(SameAnswers, Scalars);

TYPED_TEST(SameAnswers, Lu) {
  using T = TypeParam;
  const std::string log = compare<T>([&] {
    for (const auto& [m, n] : {std::pair{order, 60}, {60, order}}) {
      Embedded<T> a(this->grid, shuffled<T>(m, n), aligned);
      std::vector<int> pivots(2UL * order);
      answer.note(call<T>("getrf", m, n, a, pivots));
      answer.note_all(a.local, a.own_pivots(pivots));
    }
    Embedded<T> a(this->grid, shuffled<T>(order, order), aligned);
    Embedded<T> b(this->grid, random<T>(order, 7), aligned_side);
    std::vector<int> pivots(2UL * order);
    answer.note(call<T>("gesv", order, 7, a, pivots, b));
    answer.note_all(a.local, a.own_pivots(pivots), b.local);
    for (const char* op : {"n", "T", "Conjugate"}) {
      Embedded<T> c(this->grid, random<T>(order, 7), aligned_side);
      answer.note_all(call<T>("getrs", op, order, 7, a, pivots, c), c.local);
    }
  });
  for (const char* routine : {"getrf", "gesv", "getrs"}) EXPECT_THAT(log, served(name_of<T>(routine)));
}

TYPED_TEST(SameAnswers, Cholesky) {
  using T = TypeParam;
  const std::string log = compare<T>([&] {
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      const char* uplo = triangle == Triangle::lower ? "l" : "Upper";
      Embedded<T> a(this->grid, triangle_of(positive_definite<T>(order), triangle, not_a_number), aligned);
      Embedded<T> b(this->grid, 400 * random<T>(order, 7), aligned_side);
      Embedded<T> factor = a;
      Embedded<T> x = b;
      answer.note_all(call<T>("potrf", uplo, order, factor), factor.local);
      answer.note_all(call<T>("potrs", uplo, order, 7, factor, x), x.local);
      answer.note_all(call<T>("posv", uplo, order, 7, a, b), a.local, b.local);
    }
  });
  for (const char* routine : {"potrf", "potrs", "posv"}) EXPECT_THAT(log, served(name_of<T>(routine)));
}

TYPED_TEST(SameAnswers, QrAndLeastSquares) {
  using T = TypeParam;
  const std::string log = compare<T>([&] {
    for (const auto& [m, n] : {std::pair{order, 40}, {40, order}}) {
      Embedded<T> a(this->grid, shuffled<T>(m, n), {5, 3, 7, 4, 1});
      std::vector<T> tau(2UL * order);
      answer.note_all(call<T>("geqrf", m, n, a, tau, this->work.scalars, ample), a.local, tau);
      for (const char* op : {"N", adjoint_letter<T>}) {
        Embedded<T> c(this->grid, shuffled<T>(m, n), {8, 8, 8, 8, 1});
        Embedded<T> b(this->grid, random<T>(order, 5), {8, 3, 8, 2, 1});
        answer.note_all(call<T>("gels", op, m, n, 5, c, b, this->work.scalars, ample), c.local, b.local);
      }
    }
  });
  for (const char* routine : {"geqrf", "gels"}) EXPECT_THAT(log, served(name_of<T>(routine)));
}

TYPED_TEST(SameAnswers, SingularIndefiniteZeroAndEmptyMatrices) {
  using T = TypeParam;
  const std::string log = compare<T>([&] {
    Dense values = positive_definite<T>(order);
    for (Index k = 0; k < order; ++k) values(k, 140) = values(140, k) = 0;
    Embedded<T> a(this->grid, values, aligned);
    Embedded<T> b(this->grid, random<T>(order, 2), aligned_side);
    Embedded<T> factor = a;
    std::vector<int> pivots(2UL * order);
    answer.note(call<T>("gesv", order, 2, a, pivots, b));
    answer.note_all(a.local, a.own_pivots(pivots), b.local);
    answer.note_all(call<T>("posv", "L", order, 2, factor, b), b.local);
    const Dense left = factor.values();
    for (Index j = 0; j < 140; ++j) answer.rounded.insert(answer.rounded.end(), {left(j, j), left(139, j)});

    Embedded<T> zero(this->grid, Dense(order, 9), aligned);
    answer.note_all(call<T>("gels", "N", order, 9, 2, zero, b, this->work.scalars, ample), b.local);
    answer.note_all(call<T>("getrf", 0, 9, a, pivots), call<T>("posv", "U", 0, 2, a, b), a.local);
    answer.note(call<T>("geqrf", 9, 0, a, this->work.scalars, this->work.scalars, ample));
  });
  EXPECT_THAT(log, served(name_of<T>("gesv")));
  EXPECT_THAT(log, testing::HasSubstr("info 141"));
}

TYPED_TEST(SameAnswers, NotANumberAndZeroPivotsInSolves) {
  using T = TypeParam;
  const std::string log = compare<T>([&] {
    const int n = 20;
    Dense sides = random<T>(n, 3);
    sides(4, 1) = not_a_number;
    Embedded<T> a(this->grid, shuffled<T>(n, n));
    Embedded<T> b(this->grid, sides);
    std::vector<int> pivots(2UL * n);
    answer.note_all(call<T>("gesv", n, 3, a, pivots, b), a.local, b.local);

    Dense deficient = shuffled<T>(n, 6);
    for (Index i = 0; i < n; ++i) deficient(i, 5) = 0;
    Embedded<T> c(this->grid, deficient);
    Embedded<T> d(this->grid, random<T>(n, 1));
    answer.note_all(call<T>("gels", "N", n, 6, 1, c, d, this->work.scalars, ample), c.local, d.local);
  });
  EXPECT_THAT(log, testing::ContainsRegex("gesv .* from ScaLAPACK because .*right-hand side"));
  EXPECT_THAT(log, testing::ContainsRegex("gels .* from ScaLAPACK because .*singular"));
}

TYPED_TEST(SameAnswers, WorkspaceQueries) {
  using T = TypeParam;
  Work<T>& room = this->work;
  room.size = -1;
  const auto note_sizes = [&](int info) {
    answer.note_all(info, static_cast<int>(std::real(room.scalars[0])), static_cast<int>(room.reals[0]),
                    room.integers[0]);
    room.scalars[0] = room.reals[0] = 0;
    room.integers[0] = 0;
  };
  const std::string log = compare<T>([&] {
    for (const Setting at : {Setting{}, Setting{3, 3, 3, 3, 1}, Setting{32, 32, 64, 0, 1}}) {
      Embedded<T> a(this->grid, Dense(70, 70), at);
      std::vector<Real<T>> values(70);
      note_sizes(room.eigen("V", "L", 61, a, values, a));
      for (const auto& [m, n] : {std::pair{70, 21}, {21, 70}}) {
        note_sizes(call<T>("geqrf", m, n, a, room.scalars, room.scalars, -1));
        note_sizes(call<T>("gels", "N", m, n, 50, a, a, room.scalars, -1));
        for (const char* jobs : {"VV", "VN", "NV", "NN"})
          note_sizes(room.svd(jobs, jobs + 1, m, n, a, values, a, a));
      }
    }
  });
  EXPECT_EQ(log, "");
}

TYPED_TEST(SameAnswers, IllegalArguments) {
  using T = TypeParam;
  const std::string log = compare<T>([&] {
    Embedded<T> a(this->grid, Dense(20, 20));
    std::vector<int> pivots(40);
    std::vector<Real<T>> values(20);
    Work<T>& room = this->work;
    const auto call_all = [&](const char* letter, int n, Embedded<T>& first, Embedded<T>& second) {
      const auto pick = [&](const char* legal) { return letter == nullptr ? legal : letter; };
      answer.note(call<T>("potrs", pick("L"), n, 2, first, second));
      answer.note(call<T>("getrs", pick("N"), n, 2, first, pivots, second));
      answer.note(call<T>("gels", pick("N"), n, n, 2, first, second, room.scalars, ample));
      answer.note(room.eigen("V", pick("U"), n, first, values, second));
      if (&first == &a && &second != &a) return;
      answer.note(call<T>("potrf", pick("L"), n, first));
      answer.note(call<T>("posv", pick("L"), n, 2, first, second));
      if (letter != nullptr) return;
      answer.note_all(call<T>("getrf", n, n, first, pivots), call<T>("gesv", n, 2, first, pivots, second));
      answer.note(call<T>("geqrf", n, n, first, room.scalars, room.scalars, ample));
    };
    call_all("X", 20, a, a);
    call_all(nullptr, -1, a, a);
    call_all(nullptr, 24, a, a);
    if (context().ranks() > 1) call_all(nullptr, context().rank() == 0 ? 19 : 20, a, a);
    for (const std::size_t field : {0, 2, 4, 6, 8}) {
      Embedded<T> bad = a;
      bad.descriptor.at(field) = -3;
      call_all(nullptr, 20, bad, a);
      call_all(nullptr, 20, a, bad);
    }
    Embedded<T> cramped = a;
    if (context().rank() == 0) cramped.descriptor.back() = 1;
    answer.note(call<T>("gesv", 20, 2, a, pivots, cramped));
    answer.note_all(room.svd("V", "A", 20, 20, a, values, a, a), room.eigen("N", "L", 20, a, values, a));
    room.size = 2;
    answer.note_all(room.svd("V", "V", 20, 20, a, values, a, a), room.eigen("V", "L", 20, a, values, a));
    answer.note(call<T>("geqrf", 20, 20, a, room.scalars, room.scalars, 2));
    answer.note(call<T>("gels", "N", 20, 20, 2, a, a, room.scalars, 2));
    room.size = ample;
    EXPECT_THAT(answer.exact, testing::Each(testing::Lt(0)));
    EXPECT_THAT(answer.complaints, testing::HasSubstr("GEQRF 9"));
  });
  EXPECT_EQ(log, "");
}

}  // namespace

// ScaLAPACK lets a program replace its handler of illegal arguments.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void pxerbla_(const int* /*context*/, const char* routine, const int* position,
                         std::size_t length) {
  const std::string padded(routine, length);
  answer.complaints += padded.substr(0, padded.find(' ')) + " " + std::to_string(*position) + "\n";
}

}  // namespace tessera::test
