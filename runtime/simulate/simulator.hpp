// The executor of a dry run. It counts what each rank does, works out what waits for what as StarPU would,
// and hands that to a virtual cluster for the time.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/comm/gpu_route.hpp"
#include "runtime/graph/executor.hpp"
#include "runtime/simulate/simulated_copies.hpp"
#include "runtime/simulate/virtual_cluster.hpp"

namespace tessera::detail {

class Simulator final : public Executor {
 public:
  Simulator(const MachineModel& model, const Machine& machine, const MemoryBudget& budget);

  [[nodiscard]] bool plays(int /*rank*/) const override { return true; }
  [[nodiscard]] const GpuRoute& route() const override { return route_; }

  void begin_call() override {}
  void end_call() override {}

  void run(const PlacedTask& task, const MakeBody& make_body) override;
  void run_on_caller(const PlacedTask& task, const std::function<void(void*)>& body) override;
  void send(DataHandle& data, int from, const Destination& to, Index order) override;
  void keep_only(DataHandle& data, std::optional<int> rank) override;
  void write_back(DataHandle& /*data*/) override {}

  // The virtual ranks apply it themselves.
  void apply_flow_control() override {}
  void wait_for(Writers& writers) override;
  void wait_for_all() override;
  void work_during_collective(Waited /*waited*/) override {}

  void note_next_task_writes(Writers& writers) override { futures_.push_back(&writers); }
  void note_collective(Index bytes) override;
  void note_submitting_ranks(std::span<const int> ranks) override { submitting_ = ranks; }
  [[nodiscard]] bool assumes_typical_values() override { return depends_on_data_ = true; }

  void release_copies(SimulatedCopies& data, std::optional<int> kept);

  [[nodiscard]] const Costs& costs() const { return costs_; }

  // Between calls.
  void start_forecast();
  [[nodiscard]] Forecast forecast() const;

 private:
  struct Rank {
    RankForecast counts;
    MemoryAccount memory;
    Index seen = 0;         // tasks and messages that only some ranks saw
    Index working_set = 0;  // the bytes that it holds and this forecast has used
    Index paid_for = 0;     // of all that it saw
  };

  Rank& rank(int number) { return ranks_[static_cast<std::size_t>(number)]; }
  SimulatedCopies::Copy& copy_on(DataHandle& data, int number);
  void note_memory(int number, Index scratch);
  Operation new_operation(SimulatedOperation::Kind kind, int number, Priority priority, Cost cost);
  Operation add_task(const PlacedTask& task);
  void append(int number, double seconds, VirtualCluster::Action action,
              const Operation& operation = nullptr);

  const Machine* machine_;
  const MemoryBudget* budget_;
  GpuRoute route_;
  Costs costs_;
  VirtualCluster cluster_;
  std::vector<Rank> ranks_;
  std::span<const int> submitting_;
  Index seen_by_all_ = 0;
  Index sequence_ = 0;
  std::vector<Writers*> futures_;  // that the next task fills
  CriticalPath submission_path_;   // to the latest result that the ranks have waited for
  CriticalPath longest_path_;
  CriticalPath start_path_;
  double start_seconds_ = 0;
  Index forecasts_ = 0;
  Index largest_working_set_ = 0;
  bool depends_on_data_ = false;
  std::shared_ptr<Simulator*> self_ = std::make_shared<Simulator*>(this);
};

}  // namespace tessera::detail
