// Ranks that do not pass the same thing.
#include <gtest/gtest.h>

#include <complex>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

// The two types have one size, and their zeros the same bytes.
TEST(Ranks, ThatDifferInTheirScalarsAllGetAnError) {
  if (context().ranks() == 1) GTEST_SKIP() << "it takes two ranks";
  Matrix<double> real(context(), 3, 1);
  Matrix<std::complex<float>> complex(context(), 3, 1);
  const auto is_refused = [&](const auto& call) {
    return fails_with([&] { context().rank() == 0 ? call(real) : call(complex); },
                      ErrorKind::invalid_argument, {}, "not making the same call");
  };
  EXPECT_TRUE(is_refused([]<class T>(Matrix<T>&) { Matrix<T>(context(), 3, 1); }));
  EXPECT_TRUE(is_refused([]<class T>(Matrix<T>&) { (void)toeplitz<T>(context(), std::vector<T>(3)); }));
  EXPECT_TRUE(is_refused([]<class T>(Matrix<T>& a) { copy_in(std::vector<T>(3).data(), {}, a); }));
  EXPECT_TRUE(is_refused([]<class T>(Matrix<T>& a) { copy_out(a, std::vector<T>(3).data(), {}); }));
}

}  // namespace
}  // namespace tessera::test
