// What stands behind a graph: StarPU and the network, or a simulation of both.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/graph/data_handle.hpp"
#include "runtime/graph/task_info.hpp"
#include "runtime/starpu/worker.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

struct GpuRoute;
struct SimulatedOperation;

// Gets the address of each data handle, in the order in which they were declared.
class Body {
 public:
  virtual ~Body() = default;
  virtual void run(cpu::Worker& worker, void* const* addresses) = 0;
  virtual void run(gpu::Worker& worker, void* const* addresses) = 0;
};

using MakeBody = std::function<std::unique_ptr<Body>()>;

// A task whose inputs have been sent to its place.
struct PlacedTask {
  const TaskInfo& info;
  Priority priority;
  Owner place;
  bool on_gpu;
  Index order;
  std::span<const Access> accesses;

  // Throws `out_of_memory` if its data cannot be on a GPU together.
  void require_room(Index gpu_memory) const;
};

struct Destination {
  Owner owner;
  Priority priority;
};

// The tasks that fill a future.
struct Writers {
  std::atomic<Index> running = 0;
  std::vector<std::shared_ptr<SimulatedOperation>> simulated;
};

// It is told of the tasks and messages of other ranks too, and picks those of the ranks that it plays.
class Executor {
 public:
  virtual ~Executor() = default;

  [[nodiscard]] virtual bool plays(int rank) const = 0;
  [[nodiscard]] virtual const GpuRoute& route() const = 0;

  virtual void begin_call() = 0;
  virtual void end_call() = 0;

  virtual void run(const PlacedTask& task, const MakeBody& make_body) = 0;
  // On the calling thread and in host memory.
  virtual void run_on_caller(const PlacedTask& task, const std::function<void(void*)>& body) = 0;
  virtual void send(DataHandle& data, int from, const Destination& to, Index order) = 0;
  // Frees the copies of all other ranks.
  virtual void keep_only(DataHandle& data, std::optional<int> rank) = 0;
  virtual void write_back(DataHandle& data) = 0;

  // Holds submission back while too much is unfinished.
  virtual void apply_flow_control() = 0;
  virtual void wait_for(Writers& writers) = 0;
  virtual void wait_for_all() = 0;
  // Called again and again while this rank waits for the others.
  virtual void work_during_collective(Waited waited) = 0;

  // What only a simulation needs to hear.
  virtual void note_next_task_writes(Writers& /*writers*/) {}
  virtual void note_collective(Index /*bytes*/) {}
  virtual void note_submitting_ranks(std::span<const int> /*ranks, or none for all*/) {}
  [[nodiscard]] virtual bool assumes_typical_values() { return false; }
};

}  // namespace tessera::detail
