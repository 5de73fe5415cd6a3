// Takes the place of the workers and the network in a dry run. It books each task and message as it is
// submitted and keeps none, so a graph of any size fits.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "runtime/graph/replicas.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/memory/memory_budget.hpp"
#include "runtime/simulate/costs.hpp"
#include "runtime/simulate/sim_time.hpp"
#include "runtime/simulate/timeline.hpp"

namespace tessera::detail {

class Simulator final : public Carrier {
 public:
  Simulator(const MachineModel& model, const Machine& machine, const MemoryBudget& budget);

  void run_task(const TaskInfo& info, Owner place, bool on_gpu, std::span<const Access> accesses);
  void run_on_caller(Access access);
  void carry(DataHandle& data, int from, Owner to, Index order) override;
  void keep_only(DataHandle& data, std::optional<int> rank) override;

  void note_end_of_next_task(SimTime& time) { futures_.push_back(&time); }
  void note_dependence_on_data() { depends_on_data_ = true; }
  void wait_until(const SimTime& time);
  void wait_for_all();

  // Between calls.
  void start_forecast();
  [[nodiscard]] Forecast forecast() const;

  // The bytes that a rank holds. Data may outlive the simulator.
  struct MemoryAccount {
    Index held = 0;
    std::deque<Index> released;  // copies that a real run would not have freed yet
    Index lingering = 0;
  };

 private:
  struct Device {
    Timeline all;
    Timeline urgent;
  };
  struct Rank {
    std::vector<Device> gpus;
    Device cpus;
    Timeline sending;
    Timeline receiving;
    double submitted = 0;
    Index largest_message = 0;
    RankForecast counts;
  };

  Rank& rank(int number) { return ranks_[static_cast<std::size_t>(number)]; }
  SimTime& copy_on(DataHandle& data, int number);
  void note_memory(int number, Index scratch);

  Costs costs_;
  const MemoryBudget* budget_;
  std::vector<Rank> ranks_;
  std::shared_ptr<std::vector<MemoryAccount>> accounts_;
  std::vector<SimTime*> futures_;
  SimTime start_;
  SimTime submission_;  // how far every rank's submitting thread has got, at least
  SimTime end_;
  bool depends_on_data_ = false;
};

}  // namespace tessera::detail
