// The expert and subset eigensolvers, and the generalized problems.
#include "tests/scalapack/compare.hpp"

namespace tessera::test {
namespace {

constexpr int pencil_order = 60;

// An eigenvector's phase is free, so the magnitudes of its entries are compared.
template <Scalar T>
struct Problem {
  using R = Real<T>;

  Problem(const BlacsGrid& grid, const char* its_uplo, double last_of_b = 1)
      : uplo(its_uplo),
        a(grid, stored([](Index i) { return static_cast<double>(i - 20); }, 1)),
        b(grid, stored([&](Index i) { return i == 41 ? last_of_b : 1; }, 2)),
        z(grid, Dense(pencil_order, pencil_order)) {}

  // Its eigenvalues lie near its diagonal, far from each other.
  [[nodiscard]] Dense stored(const std::function<double(Index)>& diagonal, unsigned seed) const {
    const Dense noise = random<T>(pencil_order, pencil_order, seed);
    const Dense whole(pencil_order, pencil_order, [&](Index i, Index j) {
      return i == j ? diagonal(i) : (noise(i, j) + std::conj(noise(j, i))) / 512.;
    });
    return triangle_of(whole, *uplo == 'U' ? Triangle::upper : Triangle::lower, 9);
  }

  void note(int info, const char* job) {
    answer.note_all(info, m);
    w.resize(m);
    answer.note(w);
    if (*job == 'N') return;
    const Dense vectors = z.values();
    std::vector<R> sizes(Index{pencil_order} * m);
    for (Index k = 0; k < std::ssize(sizes); ++k) sizes[k] = std::abs(vectors.data()[k]);
    answer.note_all(nz, sizes, ifail);
  }

  const char* uplo;
  Embedded<T> a;
  Embedded<T> b;
  Embedded<T> z;
  int n = pencil_order;
  R vl = -3.5;
  R vu = 7.5;
  int il = 4;
  int iu = 19;
  R abstol = 2 * std::numeric_limits<R>::min();
  R orfac = 1;
  int m = pencil_order;
  int nz = pencil_order;
  std::vector<R> w = std::vector<R>(pencil_order);
  std::vector<int> ifail = std::vector<int>(pencil_order);
  std::vector<int> clusters = std::vector<int>(64);
  std::vector<R> gaps = std::vector<R>(32);
};

template <class T>
class SameSpectra : public testing::Test {
 protected:
  static std::string twin(const std::string& routine) { return (is_complex<T> ? "he" : "sy") + routine; }

  int expert(Problem<T>& p, const char* job, const char* range) {
    return work.symmetric("evx",
                          std::tie(job, range, p.uplo, p.n, p.a, p.vl, p.vu, p.il, p.iu, p.abstol, p.m, p.nz,
                                   p.w, p.orfac, p.z),
                          work.integers, work.size, p.ifail, p.clusters, p.gaps);
  }

  int generalized(Problem<T>& p, int type, const char* job, const char* range) {
    return work.symmetric("gvx",
                          std::tie(type, job, range, p.uplo, p.n, p.a, p.b, p.vl, p.vu, p.il, p.iu, p.abstol,
                                   p.m, p.nz, p.w, p.orfac, p.z),
                          work.integers, work.size, p.ifail, p.clusters, p.gaps);
  }

  BlacsGrid grid;
  Work<T> work;
};
TYPED_TEST_SUITE(SameSpectra, Scalars);

TYPED_TEST(SameSpectra, WholeOrInPart) {
  using T = TypeParam;
  for (const std::string how : {"VAL", "VIU", "VVL", "NVU", "NAL"}) {
    const char* const job = how.data();
    const char* const range = &how[1];
    const auto calls = [&] {
      Problem<T> x(this->grid, &how[2]);
      x.note(this->expert(x, job, range), job);
      Problem<T> r(this->grid, &how[2]);
      r.note(this->work.symmetric(
                 "evr", std::tie(job, range, r.uplo, r.n, r.a, r.vl, r.vu, r.il, r.iu, r.m, r.nz, r.w, r.z),
                 this->work.integers, this->work.size),
             job);
      Problem<T> p(this->grid, &how[2]);
      p.note(this->work.symmetric("ev", std::tie(job, p.uplo, p.n, p.a, p.w, p.z)), job);
    };
    const std::string log = compare<T>(calls);
    for (const char* routine : {"evx", "evr", "ev"})
      EXPECT_THAT(log, served(name_of<T>(this->twin(routine)))) << how;
  }
}

TYPED_TEST(SameSpectra, OfPencilsOfEachType) {
  using T = TypeParam;
  for (int variant = 0; variant < 6; ++variant) {
    const int type = 1 + variant / 2;
    const char* const uplo = variant % 2 == 0 ? "L" : "U";
    const auto calls = [&] {
      Problem<T> p(this->grid, uplo);
      const char* const job = variant == 1 ? "N" : "V";
      p.note(this->generalized(p, type, job, variant % 3 == 0 ? "V" : "I"), job);
      answer.note(p.b.local);
      Problem<T> plain(this->grid, uplo);
      Problem<T> faster(this->grid, uplo);
      std::vector<Real<T>> scales(1);
      answer.note(call<T>(this->twin("gst"), type, uplo, p.n, plain.a, p.b, scales));
      answer.note(
          call<T>(this->twin("ngst"), type, uplo, p.n, faster.a, p.b, scales, this->work.scalars, ample));
      // ScaLAPACK's faster routine writes over the other triangle.
      const Dense reduced = triangle_of(faster.a.values(), *uplo == 'U' ? Triangle::upper : Triangle::lower);
      answer.note_all(plain.a.local, scales, std::vector(reduced.data(), reduced.data() + p.n * p.n));
    };
    const std::string log = compare<T>(calls);
    for (const char* routine : {"gvx", "gst", "ngst"})
      EXPECT_THAT(log, served(name_of<T>(this->twin(routine)))) << variant;
  }
}

TYPED_TEST(SameSpectra, QueriesAndFailures) {
  using T = TypeParam;
  compare<T>([&] {
    Problem<T> p(this->grid, "L", -1);
    this->work.size = -1;
    answer.note(this->generalized(p, 1, "V", "A"));
    answer.note_all(static_cast<int>(std::real(this->work.scalars[0])), this->work.integers[0]);
    this->work.size = ample;
    answer.note_all(this->generalized(p, 4, "V", "A"), this->expert(p, "V", "X"));
    p.iu = p.n + 1;
    p.vu = p.vl;
    answer.note_all(this->expert(p, "V", "I"), this->expert(p, "N", "V"), this->generalized(p, 1, "V", "I"));
    answer.note(this->generalized(p, 1, "V", "A"));
    answer.note(p.ifail[0]);
  });
}

}  // namespace
}  // namespace tessera::test
