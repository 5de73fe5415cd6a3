// The QR that other algorithms call: on parts, on adjoints, and with blank tiles.
#include <gtest/gtest.h>

#include "algorithms/blas/copy.hpp"
#include "algorithms/qr/panel.hpp"
#include "algorithms/qr/qr.hpp"
#include "api/call.hpp"
#include "tests/qr/checks.hpp"

namespace tessera::test {
namespace {

using detail::collective;
using detail::view;
using Z = std::complex<double>;

// The corner leaves three rows in the first tile, fewer than a panel has columns.
TEST(QrOfAView, IsTheLqOfAnAdjointPart) {
  on_every_grid([](const Context& context) {
    for (const Index m : {50, 560}) {
      const Dense before = random<Z>(40, m + 20);
      const Matrix<Z> frame = before.on<Z>(context);
      std::vector<Z> tau;
      collective(context, "test", {},
                 [&] { tau = load_tau(factor_qr(adjoint(part(view(frame), 5, 13, 30, m)))); });
      const LapackQr found{adjoint_of(frame.block({5, 13}, 30, m)), tau};
      const Dense a(m, 30, [&](Index i, Index j) { return std::conj(before(5 + j, 13 + i)); });
      expect_qr<Z>(a, found.thin_q(), found.r());

      Dense outside = Dense(frame) - before;
      for (Index j = 13; j < 13 + m; ++j) std::fill_n(&outside(5, j), 30, 0);
      EXPECT_EQ(norm(Norm::max, outside), 0);
    }
  });
}

TEST(QrOfAView, ReducesToABandThatIsNarrowerThanATile) {
  constexpr Index n = 45;
  constexpr Index width = 4;
  on_every_grid([](const Context& context) {
    const Dense a = positive_definite<Z>(n);
    const Matrix<Z> reduced = a.on<Z>(context);
    collective(context, "test", {}, [&] {
      for (Index k = width; k + width <= n; k += width) {
        const auto h = factor_panel({}, part(view(reduced), k, k - width, n - k, width));
        reflect(detail::always({}), Op::adjoint, h, part(view(reduced), k, k, n - k, n - k));
        reflect(detail::always({}), Op::adjoint, h, adjoint(part(view(reduced), k, k, n - k, n - k)));
      }
    });
    const Dense packed = reduced;
    const Dense band(n, n, [&](Index i, Index j) {
      if (std::abs(i - j) > width) return Z{};
      return i >= j ? packed(i, j) : std::conj(packed(j, i));
    });
    EXPECT_NEAR(log_det(band).log_abs, log_det(a).log_abs, 1e-12);
    EXPECT_NEAR(norm(Norm::frobenius, band), norm(Norm::frobenius, a), 1e-11);
  });
}

TEST(QrOfAView, SkipsTheBlankTilesOfAStackedIdentity) {
  constexpr Index n = 3 * tile;
  on_every_grid([](const Context& context) {
    const Matrix<Z> top = random<Z>(n, n).on<Z>(context);
    const Matrix<Z> stacked(context, 2 * n, n);
    const Matrix<Z> q(context, 2 * n, n);
    const auto bottom = part(view(stacked), n, 0, n, n);
    collective(context, "test", {}, [&] {
      copy(view(top), square(view(stacked)));
      set_to_identity(bottom);
    });
    const Dense a = stacked.clone();
    collective(context, "test", {}, [&] { form_q(factor_qr(view(stacked)), view(q)); });
    for (const auto& half : {bottom, part(view(q), n, 0, n, n)})
      EXPECT_TRUE(half(1, 0).is_blank() && half(2, 0).is_blank() && half(2, 1).is_blank());
    expect_qr<Z>(a, q, triangle_of(stacked.block({}, n, n), Triangle::upper));
  });
}

}  // namespace
}  // namespace tessera::test
