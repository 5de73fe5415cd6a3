// Short messages between thread blocks that run at the same time.
#pragma once

#include <cuda_runtime.h>

#include <cstring>

namespace tessera::detail::gpu {

// Two words, each beside the number of its step. Eight bytes arrive whole, so a reader that finds the number
// has the word, and needs no fence. Notes start as zeros, and steps at 1.
struct alignas(16) Note {
  __device__ void post(uint2 words, unsigned step) {
    asm volatile("st.volatile.global.v4.u32 [%0], {%1, %3, %2, %3};" ::"l"(this), "r"(words.x), "r"(words.y),
                 "r"(step));
  }

  [[nodiscard]] __device__ bool read(uint2& words, unsigned step) const {
    uint2 steps;
    asm volatile("ld.volatile.global.v4.u32 {%0, %2, %1, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(steps.x), "=r"(steps.y)
                 : "l"(this));
    return steps.x == step && steps.y == step;
  }

  uint4 stored;
};

// As many notes as a value needs.
template <class Value>
class NoteOf {
 public:
  __device__ void post(Value value, unsigned step) {
    uint2 words[count]{};
    memcpy(words, &value, sizeof(Value));
#pragma unroll
    for (int k = 0; k < count; ++k) notes_[k].post(words[k], step);
  }

  [[nodiscard]] __device__ bool read(Value& value, unsigned step) const {
    uint2 words[count];
    bool complete = true;
#pragma unroll
    for (int k = 0; k < count; ++k) complete &= notes_[k].read(words[k], step);
    memcpy(&value, words, sizeof(Value));
    return complete;
  }

  [[nodiscard]] __device__ Value await(unsigned step) const {
    Value value;
    while (!read(value, step)) {
    }
    return value;
  }

 private:
  static constexpr int count = (sizeof(Value) + sizeof(uint2) - 1) / sizeof(uint2);
  Note notes_[count];
};

}  // namespace tessera::detail::gpu
