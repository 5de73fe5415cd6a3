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

// The bits do not depend on the choice, as long as `loops` spells out every fma.
template <class Loops>
void vectorized(const Loops& loops) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return with_avx512(loops);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(loops);
#endif
  loops();
}

}  // namespace tessera::detail::cpu
