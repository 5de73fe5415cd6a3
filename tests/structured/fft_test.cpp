#include "codelets/structured/fft.hpp"

#include <gtest/gtest.h>

#include <numbers>

#include "api/call.hpp"
#include "runtime/graph/task.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

using detail::Fourier;

template <class T>
class FftOf : public testing::Test {};
using ComplexScalars = testing::Types<std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(FftOf, ComplexScalars);

Dense fourier_matrix(Index n, Fourier direction) {
  const double angle = (direction == Fourier::forward ? -2 : 2) * std::numbers::pi / static_cast<double>(n);
  return {n, n, [&](Index j, Index k) { return std::polar(1.0, angle * static_cast<double>(j * k % n)); }};
}

TYPED_TEST(FftOf, TransformsPartsOfColumnsOfAnyLength) {
  using T = TypeParam;
  for (const Index n : {1, 2, 15, 64, 131}) {
    for (const Fourier direction : {Fourier::forward, Fourier::backward}) {
      const Dense x = random<T>(n + 3, 3);
      const Matrix<T> a = x.on<T>(context(), n + 3);
      detail::collective(context(), "fft", {}, [&] {
        detail::submit(
            {"fft"}, [=](auto& worker, auto block) { fft(worker, direction, part(block, 1, 0, n, 3)); },
            update(detail::view(a)(0, 0)));
      });
      const Dense f = fourier_matrix(n, direction);
      const Dense padded(n + 3, n + 3, [&](Index i, Index j) {
        return std::min(i, j) >= 1 && std::max(i, j) <= n ? f(i - 1, j - 1) : Dense::Value(i == j ? 1 : 0);
      });
      EXPECT_LT(norm(Norm::max, padded * x - a), 8 * static_cast<double>(n) * epsilon<T>) << n;
    }
  }
}

TEST(Fft, FastLengthsAreCloseAndSmooth) {
  for (Index least = 1; least < 3000; ++least) {
    Index length = detail::fast_fft_length(least);
    EXPECT_GE(length, least);
    EXPECT_LE(length, least + least / 4);
    for (const Index prime : {2, 3, 5}) {
      while (length % prime == 0) length /= prime;
    }
    EXPECT_EQ(length, 1);
  }
}

}  // namespace
}  // namespace tessera::test
