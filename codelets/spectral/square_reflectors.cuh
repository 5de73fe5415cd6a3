// Householder reflectors on a small square in shared memory. A few lanes of a warp take each of its lines,
// and each such group has the whole reflector in its registers.
#pragma once

#include "codelets/lapack/householder.cuh"
#include "codelets/spectral/chase_job.hpp"

namespace tessera::detail::gpu {

inline constexpr int line_lanes = 4;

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

// H = I − tau v vᴴ, the identity at first. Every thread of a block makes each call. Positions and lines are
// counted round the square from `lead`, where v has its 1.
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

  // Becomes the H that leaves the leading line real and zero but for its leading entry. Calls known(what
  // becomes of that entry), and applies itself.
  template <class Lines, class Known>
  __device__ void clear_leading(Lines lines, int lead, const Known& known) {
    const Value beta{aim(lines, lead)};
    known(beta);
    __syncthreads();
    reflect_own_line(lines);
    if (own_line() == lead) {
#pragma unroll
      for (int e = 0; e < share<T>; ++e) lines.set(lead, position(e), position(e) == lead ? beta : Value{});
    }
    __syncthreads();
  }

  // Calls visit(position, entry) in one thread for each position, with tau in the place of the 1.
  template <class Visit>
  __device__ void pack(int lead, const Visit& visit) const {
    const int own = static_cast<int>(threadIdx.x);
    if (own >= widest_band<T>) return;
    Value entry{};
#pragma unroll
    for (int e = 0; e < share<T>; ++e) entry = position(e) == own ? v_[e] : entry;
    visit(own, own == lead ? tau_ : entry);
  }

  // The reverse, from entry(position).
  template <class Entry>
  __device__ void unpack(int lead, const Entry& entry) {
    tau_ = entry(lead);
#pragma unroll
    for (int e = 0; e < share<T>; ++e) v_[e] = position(e) == lead ? Value{1} : entry(position(e));
  }

 private:
  __device__ static int position(int e) {
    return static_cast<int>(threadIdx.x) % line_lanes + e * line_lanes;
  }

  // A warp's lines lie apart, which spreads its accesses over all banks in both directions.
  __device__ static int own_line() {
    const int group = static_cast<int>(threadIdx.x) / line_lanes;
    constexpr int in_a_warp = 32 / line_lanes;
    return group % in_a_warp * line_lanes + group / in_a_warp % line_lanes + group / 32 * 32;
  }

  template <class Lines>
  __device__ Real<T> aim(Lines lines, int lead) {
    const Value alpha = lines.get(lead, lead);
    double squares[2]{};
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      v_[e] = lines.get(lead, position(e));
      if (position(e) != lead) squares[e % 2] += squared_in_double(v_[e]);
    }
    const Householder<T> h(alpha, sum_over_line(squares[0] + squares[1]));
    tau_ = h.tau;
#pragma unroll
    for (int e = 0; e < share<T>; ++e) v_[e] = position(e) == lead ? Value{1} : v_[e] * h.factor;
    return h.beta;
  }

  template <class Lines>
  __device__ void reflect_own_line(Lines lines) const {
    Value x[share<T>];
    Value products[2]{};
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      x[e] = lines.get(own_line(), position(e));
      products[e % 2] = products[e % 2] + conj(v_[e]) * x[e];
    }
    const Value weight = conj(tau_) * sum_over_line(products[0] + products[1]);
#pragma unroll
    for (int e = 0; e < share<T>; ++e) lines.set(own_line(), position(e), x[e] - weight * v_[e]);
  }

  Value v_[share<T>]{};
  Value tau_{};
};

}  // namespace tessera::detail::gpu
