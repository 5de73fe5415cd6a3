// Householder reflectors on a small square in shared memory. A few lanes of a warp take each of its lines,
// and each such group has the whole reflector in its registers.
#pragma once

#include "codelets/number.hpp"
#include "codelets/spectral/chase.hpp"

namespace tessera::detail::gpu {

inline constexpr int line_lanes = 8;

template <Scalar T>
inline constexpr int square_threads = widest_band<T> * line_lanes;

// The entries of a line that one lane has.
template <Scalar T>
inline constexpr int share = widest_band<T> / line_lanes;

template <Scalar T>
struct Square {
  Number<T> columns[widest_band<T>][widest_band<T> + 1];
  __device__ Number<T>& operator()(int i, int j) { return columns[j][i]; }
};

template <Scalar T>
struct Columns {
  Square<T>& square;
  [[nodiscard]] __device__ Number<T> get(int line, int i) const { return square(i, line); }
  __device__ void set(int line, int i, Number<T> value) const { square(i, line) = value; }
};

// The columns of the adjoint.
template <Scalar T>
struct Rows {
  Square<T>& square;
  [[nodiscard]] __device__ Number<T> get(int line, int i) const { return conj(square(line, i)); }
  __device__ void set(int line, int i, Number<T> value) const { square(line, i) = conj(value); }
};

template <std::floating_point R>
__device__ R real_part(R x) {
  return x;
}
template <class R>
__device__ R real_part(Complex<R> x) {
  return x.re;
}

template <std::floating_point R>
__device__ double squared_in_double(R x) {
  return double{x} * double{x};
}
template <class R>
__device__ double squared_in_double(Complex<R> x) {
  return squared_in_double(x.re) + squared_in_double(x.im);
}

// Every lane gets the same bits.
template <std::floating_point R>
__device__ R sum_over_line(R x) {
#pragma unroll
  for (int gap = line_lanes / 2; gap > 0; gap /= 2) x += __shfl_xor_sync(~0U, x, gap);
  return x;
}
template <class R>
__device__ Complex<R> sum_over_line(Complex<R> x) {
  return {sum_over_line(x.re), sum_over_line(x.im)};
}

// H = I − tau v vᴴ, the identity at first. Every thread of a block makes each call.
template <Scalar T>
class LaneReflector {
  using Value = Number<T>;

 public:
  // Multiplies each line by Hᴴ.
  template <class Lines>
  __device__ void apply(Lines lines) const {
    reflect_own_line(lines);
    __syncthreads();
  }

  // Becomes the H that leaves the first line real and zero after its first entry, and applies itself.
  template <class Lines>
  __device__ void clear_first(Lines lines) {
    const Value beta{aim_at_first(lines)};
    __syncthreads();
    reflect_own_line(lines);
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      if (own_line() == 0) lines.set(0, position(e), position(e) == 0 ? beta : Value{});
    }
    __syncthreads();
  }

  __device__ void record(Value* column, int length) const {
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      if (own_line() == 0 && position(e) < length) column[position(e)] = position(e) == 0 ? tau_ : v_[e];
    }
  }

 private:
  // A sum of squares below this would lose digits, and is nothing beside a matrix of size 1.
  static constexpr double negligible = sizeof(Real<T>) == 4 ? 1e-62 : 1e-290;

  __device__ static int position(int e) {
    return static_cast<int>(threadIdx.x) % line_lanes + e * line_lanes;
  }

  // A warp's lines lie apart, which spreads its accesses over all banks in both directions.
  __device__ static int own_line() {
    const int group = static_cast<int>(threadIdx.x) / line_lanes;
    return group % line_lanes * share<T> + group / line_lanes;
  }

  // Returns what becomes of the line's first entry.
  template <class Lines>
  __device__ Real<T> aim_at_first(Lines lines) {
    const Value alpha = lines.get(0, 0);
    const Value real_alpha{real_part(alpha)};
    double squares = 0;
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      v_[e] = lines.get(0, position(e));
      squares += squared_in_double(position(e) == 0 ? alpha - real_alpha : v_[e]);
    }
    squares = sum_over_line(squares);
    const bool is_clear = squares < negligible;
    const auto length = static_cast<Real<T>>(sqrt(squares + squared_in_double(real_alpha)));
    const Real<T> beta = real_part(alpha) < 0 ? length : -length;
    const Value gap = alpha - Value{beta};
    const Value factor = is_clear ? Value{} : reciprocal(gap);
    tau_ = is_clear ? Value{} : gap * Value{-1 / beta};
#pragma unroll
    for (int e = 0; e < share<T>; ++e) v_[e] = position(e) == 0 ? Value{1} : v_[e] * factor;
    return is_clear ? real_part(alpha) : beta;
  }

  template <class Lines>
  __device__ void reflect_own_line(Lines lines) const {
    Value x[share<T>];
    Value product{};
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      x[e] = lines.get(own_line(), position(e));
      product = product + conj(v_[e]) * x[e];
    }
    const Value weight = conj(tau_) * sum_over_line(product);
#pragma unroll
    for (int e = 0; e < share<T>; ++e) lines.set(own_line(), position(e), x[e] - weight * v_[e]);
  }

  Value v_[share<T>]{};
  Value tau_{};
};

}  // namespace tessera::detail::gpu
