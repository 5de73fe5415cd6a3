// Products in float64 on the tensor cores, in a form in which a result is the next operand as it stands.
#pragma once

#include <cuda_runtime.h>

namespace tessera::detail::gpu {

// A warp's 16 × 8 matrix. Lane l has the entries 2 (l % 4) and 2 (l % 4) + 1 of the rows l / 4 and l / 4 + 8.
struct Fragment {
  double2 upper;
  double2 lower;
};

// C = A Bᵀ + C, for an 8 × 8 matrix B whose rows are held like the upper ones of a fragment: lane l has its
// entries 2 l and 2 l + 1, counted by rows. The instruction takes a lane's two entries for those of the
// columns l % 4 and l % 4 + 4, in A and in B alike, which only reorders the sum.
__device__ __forceinline__ void multiply_add(const Fragment& a, double2 b, Fragment& c) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(c.upper.x), "+d"(c.upper.y), "+d"(c.lower.x), "+d"(c.lower.y)
      : "d"(a.upper.x), "d"(a.lower.x), "d"(a.upper.y), "d"(a.lower.y), "d"(b.x), "d"(b.y));
#else
  const auto quarter = [](double left, double right, double2& sum) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sum.x), "+d"(sum.y)
        : "d"(left), "d"(right));
  };
  quarter(a.upper.x, b.x, c.upper);
  quarter(a.lower.x, b.x, c.lower);
  quarter(a.upper.y, b.y, c.upper);
  quarter(a.lower.y, b.y, c.lower);
#endif
}

}  // namespace tessera::detail::gpu
