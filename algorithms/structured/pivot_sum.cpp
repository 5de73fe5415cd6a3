#include "algorithms/structured/pivot_sum.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include "codelets/number.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Kahan's, so that terms far below the sum's last place still count.
template <class Value>
struct CompensatedSum {
  Value sum{};
  Value excess{};

  void add(Value term) {
    const Value corrected = term - excess;
    const Value next = sum + corrected;
    excess = (next - sum) - corrected;
    sum = next;
  }
};

// A real pivot's sign is counted apart.
double log_of_pivot(double x) { return std::log(std::abs(x)); }
std::complex<double> log_of_pivot(std::complex<double> x) { return std::log(x); }

double log_of_one_plus(double x) { return std::abs(x) < 1e-8 ? x - x * x / 2 : std::log1p(x); }
std::complex<double> log_of_one_plus(std::complex<double> x) {
  if (std::norm(x) < 1e-16) return x - 0.5 * x * x;
  return {std::log1p(2 * x.real() + std::norm(x)) / 2, std::atan2(x.imag(), 1 + x.real())};
}

}  // namespace

template <Scalar T>
Elimination<T> sum_pivots(std::span<const SchurPivot<T>> pivots, Index stride) {
  using Log = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  // Pivots that lie a stride apart.
  struct Chain {
    CompensatedSum<Log> log;
    double error = 0;
    int column = -1;
  };
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const double slight = std::sqrt(epsilon);

  Elimination<T> result;
  std::vector<Chain> chains(static_cast<std::size_t>(stride));
  CompensatedSum<Log> total;
  double one_way = 0;  // of the generators' relative error: slight steps are alike, and may all round one way
  Index negative = 0;
  for (Index k = 0, channel = 0; k < std::ssize(pivots);
       ++k, channel = channel + 1 < stride ? channel + 1 : 0) {
    const SchurPivot<T>& pivot = pivots.begin()[k];
    Chain& chain = chains.begin()[channel];
    const double reflection = magnitude(number(pivot.reflection));
    if (reflection < slight) one_way += std::min(reflection, epsilon);
    const double noise = one_way + epsilon * std::sqrt(static_cast<double>(k + 1));
    if (pivot.column == chain.column && reflection <= 0.5) {
      chain.log.add(-log_of_one_plus(-Log(pivot.reflection)));
      chain.error += 4 * reflection * noise;
    } else {
      chain = {{log_of_pivot(Log(pivot.value))}, noise, pivot.column};
    }
    total.add(chain.log.sum);
    result.error += chain.error;
    if (std::real(pivot.value) < 0) ++negative;
    if (k + stride < std::ssize(pivots)) continue;
    const double apart = std::abs(std::real(log_of_pivot(Log(pivot.value)) - chain.log.sum));
    result.drift = std::max(result.drift, std::min(apart, noise));
  }

  result.one_sign = negative == 0 || negative == std::ssize(pivots);
  if constexpr (is_complex<T>) {
    result.determinant = {static_cast<T>(std::polar(1.0, total.sum.imag())), total.sum.real()};
  } else {
    result.determinant = {static_cast<T>(negative % 2 == 0 ? 1 : -1), total.sum};
  }
  return result;
}
TESSERA_INSTANTIATE(sum_pivots);

}  // namespace tessera::detail
