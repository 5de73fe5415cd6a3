// What is said of a task besides its operands and its body.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "runtime/graph/data_handle.hpp"
#include "runtime/graph/priority.hpp"
#include "tessera/types.hpp"

namespace tessera::detail {

// How a task fares on a GPU, as traces of an H100 or an H200 show it.
struct GpuKernel {
  double efficiency = 1;    // its share of the rate of large products
  double step_seconds = 0;  // for each step that must wait for the one before
  double step_load = 0;     // the share of the GPU that it takes meanwhile
};

// For dry runs. Without it, a task costs one pass over its operands.
struct Work {
  double flops = 0;
  bool is_single = false;
  Index steps = 0;    // that must follow one another, such as the columns of a panel
  Index scratch = 0;  // bytes
  Index bytes = 0;    // that it touches, where these are few of its operands'
  GpuKernel kernel{};

  [[nodiscard]] Work by(const GpuKernel& its_kernel) const {
    Work work = *this;
    work.kernel = its_kernel;
    return work;
  }
};

template <Scalar T>
Work multiply_adds(double count, Index steps = 0, Index scratch_entries = 0) {
  return {(is_complex<T> ? 8 : 2) * count, std::same_as<Real<T>, float>, steps,
          scratch_entries * Index{sizeof(T)}};
}

// A product of sizes, which may overflow an integer.
inline double volume(Index a, Index b, Index c) {
  return static_cast<double>(a) * static_cast<double>(b) * static_cast<double>(c);
}

struct TaskInfo {
  const char* name;
  Priority priority{};
  // By default a task runs at the owner of the first data handle that it writes, or else of the first it
  // reads.
  std::optional<Owner> place{};
  Work work{};
};

enum class Runs : std::uint8_t { on_device, on_cpu };

}  // namespace tessera::detail
