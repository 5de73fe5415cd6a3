// The public calls that hand each rank's tiles to a function of the caller's.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string_view>

#include "api/call.hpp"
#include "codelets/movement/gpu_access.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "runtime/memory/caller_memory.hpp"

namespace tessera::detail {

template <Scalar T>
void call_back(std::string_view name, const Matrix<T>& a, Mode mode, Threads threads,
               const std::function<void(Position, HostArray<T>)>& callback) {
  collective(a.context(), name, {same(a), threads}, [&] {
    Graph& graph = view(a).graph();
    // GPUs would copy out all their tiles long before the workers had seen them.
    const bool takes_batches = graph.machine().on_gpu && threads == Threads::workers && mode != Mode::write;
    const Index batch = Index{32} * graph.machine().grid_size();
    Index count = 0;
    view(a).for_each_tile([&](const Tile<T>& tile, Position corner) {
      access_tile<T>(tile, mode, threads,
                     [&callback, corner](HostArray<T> values) { callback(corner, values); });
      if (takes_batches && ++count % batch == 0) graph.wait();
    });
  });
}

template <Scalar T>
void call_back_on_gpu(std::string_view name, const Matrix<T>& a, Mode mode,
                      const std::function<void(Position, GpuArray<T>)>& callback) {
  collective(a.context(), name, {same(a)}, [&] {
    const Graph& graph = view(a).graph();
    const Machine& machine = graph.machine();
    require(machine.on_gpu, fmt::format("{} needs a context on GPUs", name));
    // The caller's earlier kernels may still be writing what the callback's will read.
    fail_together(graph.comm(), [&] {
      for (int gpu = 0; !machine.is_model() && gpu < machine.workers->gpu_count(); ++gpu)
        wait_for_stream(machine, gpu, nullptr);
    });
    view(a).for_each_tile([&](const Tile<T>& tile, Position corner) {
      access_tile_on_gpu<T>(tile, mode,
                            [&callback, corner](GpuArray<T> values) { callback(corner, values); });
    });
  });
}

}  // namespace tessera::detail
