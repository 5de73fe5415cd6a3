// Compiles a function's loops for several instruction sets, and runs the widest that this CPU has.
#pragma once

namespace tessera::detail::cpu {

#ifdef __x86_64__
template <class Loops>
[[gnu::target("avx512f,avx512vl,fma"), gnu::flatten]] void with_avx512(const Loops& loops) {
  loops();
}

template <class Loops>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Loops& loops) {
  loops();
}
#endif

// Calls loops.operator()<bytes of a vector register>().
template <class Loops>
void with_widest_vectors(const Loops& loops) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return with_avx512([&] { loops.template operator()<64>(); });
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return with_avx2([&] { loops.template operator()<32>(); });
#endif
  loops.template operator()<16>();
}

// The bits do not depend on the choice, as long as `loops` spells out every fma.
template <class Loops>
void vectorized(const Loops& loops) {
  with_widest_vectors([&]<int>() { loops(); });
}

}  // namespace tessera::detail::cpu
