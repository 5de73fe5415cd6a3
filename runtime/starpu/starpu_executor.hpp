// Runs this rank's tasks on StarPU's workers, and keeps its messages moving whenever it waits.
#pragma once

#include <optional>

#include "runtime/comm/message_router.hpp"
#include "runtime/graph/executor.hpp"
#include "runtime/graph/progress.hpp"
#include "runtime/graph/rank_state.hpp"

namespace tessera::detail {

class StarpuExecutor final : public Executor {
 public:
  // Collective.
  StarpuExecutor(const RankState& rank, Progress& progress)
      : rank_(rank), progress_(&progress), router_(rank) {}

  [[nodiscard]] bool plays(int rank) const override { return rank == rank_.comm->rank(); }
  [[nodiscard]] const GpuRoute& route() const override { return router_.route(); }

  void begin_call() override;
  void end_call() override;

  void run(const PlacedTask& task, const MakeBody& make_body) override;
  void run_on_caller(const PlacedTask& task, const std::function<void(void*)>& body) override;
  void send(DataHandle& data, int from, const Destination& to, Index order) override;
  void keep_only(DataHandle& data, std::optional<int> rank) override;
  void write_back(DataHandle& data) override;

  void apply_flow_control() override;
  void wait_for(Writers& writers) override;
  void wait_for_all() override;
  void work_during_collective(Waited waited) override;

 private:
  void wake_workers();
  void work_until(const std::function<bool()>& done);
  void work_or_rest(bool ranks_are_waiting);

  RankState rank_;
  Progress* progress_;
  MessageRouter router_;
  std::optional<Workers::Awake> awake_;
  Index launched_ = 0;
  Index submitted_ = 0;
};

}  // namespace tessera::detail
