#include "io/builtin/toeplitz_families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

#include "tessera/error.hpp"

namespace tessera::io {
namespace {

// Sums of 10⁷ terms need the extra digits.
using Wide = long double;

Wide wide(Index k) { return static_cast<Wide>(k); }

LogDet<double> log_det_of(double sign, Wide log_abs) {
  return {sign, sign == 0 ? -std::numeric_limits<double>::infinity() : static_cast<double>(log_abs)};
}

double alternating(Index k) { return k % 2 == 0 ? 1 : -1; }

Diagonals kms_diagonals(double below, double above) {
  return [=](Index k) { return std::pow(k > 0 ? below : above, std::abs(k)); };
}

LogDet<double> kms_log_det(Index n, double below, double above) {
  return log_det_of(1, wide(n - 1) * std::log1p(-Wide{below} * above));
}

Diagonals three_diagonals(double on, double beside) {
  return [=](Index k) {
    if (k == 0) return on;
    return std::abs(k) == 1 ? beside : 0;
  };
}

// t(k) = (−1)ᵏ Γ(1 + 2α) / (Γ(1 + α + β − k) Γ(1 + α − β + k)), by the ratio of neighbours.
std::vector<double> fisher_hartwig_column(Index n, Wide alpha, Wide beta) {
  std::vector<double> column(static_cast<std::size_t>(n));
  Wide t = std::tgamma(1 + 2 * alpha) / (std::tgamma(1 + alpha + beta) * std::tgamma(1 + alpha - beta));
  for (Wide k = 0; double& entry : column) {
    entry = static_cast<double>(t);
    t *= (k - alpha - beta) / (1 + alpha - beta + k);
    ++k;
  }
  return column;
}

// The pivots tend to 1, and pivot l is pivot l − 1 times exp(g(l)). So log det = −Σ min(l, n) g(l) over all
// l ≥ 1, a sum without cancellation, whose far tail Euler and Maclaurin's formula gives.
LogDet<double> fisher_hartwig_log_det(Index n, Wide alpha, Wide beta) {
  const Wide a2 = alpha * alpha;
  const Wide b2 = beta * beta;
  const Index last = n + 1000;
  const Wide m = wide(last) + alpha + 0.5L;
  Wide sum = wide(n) * (a2 - b2) * (1 / m + (2 * (a2 + b2) - 1) / (12 * m * m * m));
  for (Index l = last; l >= 1; --l) {
    const Wide x = wide(l) + alpha;
    sum -= wide(std::min(l, n)) * std::log1p(static_cast<double>((b2 - a2) / (x * x - b2)));
  }
  return log_det_of(1, sum);
}

LogDet<double> gaussian_log_det(Index n) {
  constexpr Index last_term_that_counts = 40;
  Wide sum = 0;
  for (Index j = 1; j < std::min(n, last_term_that_counts); ++j) {
    sum += wide(n - j) * std::log1p(-std::pow(0.25L, j));
  }
  return log_det_of(1, sum);
}

bool is_odd_prime(Index p) {
  if (p < 3) return false;
  for (Index d = 2; d * d <= p; ++d) {
    if (p % d == 0) return false;
  }
  return true;
}

void check_legendre_order(Index n) {
  Index next = n;
  while (!is_odd_prime(next + 1)) ++next;
  if (next == n) return;
  throw Error(ErrorKind::invalid_argument,
              fmt::format("legendre needs an order one below an odd prime, such as {}, not {}", next, n));
}

Diagonals legendre_diagonals(Index n) {
  const Index p = n + 1;
  std::vector<bool> is_square(static_cast<std::size_t>(p));
  for (Index root = 1, square = 1; root <= p / 2; ++root) {
    is_square[static_cast<std::size_t>(square)] = true;
    square = (square + 2 * root + 1) % p;
  }
  return [p, is_square = std::move(is_square)](Index k) {
    if (k == 0) return 0.0;
    return is_square[static_cast<std::size_t>((k + p) % p)] ? 1.0 : -1.0;
  };
}

constexpr auto families = std::to_array<ToeplitzFamily>({
    {"ising", "t(k) = 1 / (pi (k + 1/2)): spin correlations of the critical Ising model",
     [](Index /*n*/) -> Diagonals {
       return [](Index k) { return std::numbers::inv_pi / (static_cast<double>(k) + 0.5); };
     },
     [](Index n) { return fisher_hartwig_log_det(n, 0, -0.5L); }},
    {"fisher-hartwig", "the pure Fisher-Hartwig symbol with alpha = 0.3, beta = 0.2",
     [](Index n) -> Diagonals {
       return [column = fisher_hartwig_column(n, 0.3L, 0.2L), row = fisher_hartwig_column(n, 0.3L, -0.2L)](
                  Index k) { return (k >= 0 ? column : row).begin()[std::abs(k)]; };
     },
     [](Index n) { return fisher_hartwig_log_det(n, 0.3L, 0.2L); }},
    {"kms", "t(k) = 0.5^|k|, positive definite", [](Index /*n*/) { return kms_diagonals(0.5, 0.5); },
     [](Index n) { return kms_log_det(n, 0.5, 0.5); }},
    {"kms-unsymmetric", "t(k) = 0.7^k and t(-k) = (-0.4)^k",
     [](Index /*n*/) { return kms_diagonals(0.7, -0.4); }, [](Index n) { return kms_log_det(n, 0.7, -0.4); }},
    {"gaussian", "t(k) = 0.5^(k^2), positive definite",
     [](Index /*n*/) -> Diagonals { return [](Index k) { return std::exp2(-std::pow(k, 2)); }; },
     gaussian_log_det},
    {"tridiagonal", "-1, 2, -1, positive definite", [](Index /*n*/) { return three_diagonals(2, -1); },
     [](Index n) { return log_det_of(1, std::log(wide(n + 1))); }},
    {"tridiagonal-ones", "1, 1, 1: every third leading minor is singular",
     [](Index /*n*/) { return three_diagonals(1, 1); },
     [](Index n) { return log_det_of(n % 3 == 2 ? 0 : alternating(n / 3), 0); }},
    {"distance", "t(k) = |k|, with a zero diagonal",
     [](Index /*n*/) -> Diagonals { return [](Index k) { return static_cast<double>(std::abs(k)); }; },
     [](Index n) {
       return log_det_of(n == 1 ? 0 : alternating(n - 1),
                         std::log(wide(n - 1)) + wide(n - 2) * std::numbers::ln2_v<Wide>);
     }},
    {"shift", "the cyclic shift: every leading minor is singular",
     [](Index n) -> Diagonals { return [n](Index k) { return (k - 1) % n == 0 ? 1.0 : 0.0; }; },
     [](Index n) { return log_det_of(alternating(n - 1), 0); }},
    {"legendre", "t(k) = the Legendre symbol (k / p), where p = N + 1 is an odd prime", legendre_diagonals,
     [](Index n) { return log_det_of(1, wide(n - 2) / 2 * std::log(wide(n + 1))); }, check_legendre_order},
});

}  // namespace

std::span<const ToeplitzFamily> toeplitz_families() { return families; }

}  // namespace tessera::io
