#include "bench/peers/levinson.hpp"

#include <cmath>
#include <utility>

#include "tessera/error.hpp"

namespace tessera::bench {

template <Scalar T>
LogDet<T> levinson(const io::ToeplitzEntries<T>& t, std::vector<T>& b) {
  const std::size_t n = t.column.size();
  const std::vector<T> column_upwards(t.column.rbegin(), t.column.rend());
  // The leading block takes `forward` to pivot · e₀, and the tail of `backward` to pivot · its last unit
  // vector.
  std::vector<T> forward(n);
  std::vector<T> backward(n);
  LogDet<T> det;
  T pivot = n > 0 ? t.column[0] : T{1};
  for (std::size_t k = 0; k < n; ++k) {
    const T* last_row = &column_upwards[n - 1 - k];
    T* shifted = &backward[n - 1 - k];
    if (k == 0) forward[0] = shifted[0] = 1;
    T below = 0;
    T above = 0;
    T reached = 0;
    for (std::size_t i = 0; i < k; ++i) {
      below += last_row[i] * forward[i];
      above += t.row[i + 1] * shifted[i + 1];
      if (!b.empty()) reached += last_row[i] * b[i];
    }
    const T alpha = below / pivot;
    const T beta = above / pivot;
    for (std::size_t i = 0; i <= k; ++i) {
      const T old = forward[i];
      forward[i] -= alpha * shifted[i];
      shifted[i] -= beta * old;
    }
    pivot -= alpha * above;
    if (pivot == T{0})
      throw Error(ErrorKind::zero_pivot, "Levinson's recursion meets a singular leading minor");
    det = {det.sign * (pivot / std::abs(pivot)), det.log_abs + std::log(double{std::abs(pivot)})};
    if (b.empty()) continue;
    const T weight = (std::exchange(b[k], T{0}) - reached) / pivot;
    for (std::size_t i = 0; i <= k; ++i) b[i] += weight * shifted[i];
  }
  return det;
}

template decltype(levinson<float>) levinson<float>;
template decltype(levinson<double>) levinson<double>;
template decltype(levinson<std::complex<float>>) levinson<std::complex<float>>;
template decltype(levinson<std::complex<double>>) levinson<std::complex<double>>;

}  // namespace tessera::bench
