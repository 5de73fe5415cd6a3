// Ends a job in which ranks wait for one that will never come.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "runtime/comm/communicator.hpp"

namespace tessera::detail {

// The ranks form a ring. One that leaves the context, or misses a call, tells the next how many collectives
// it has completed. If that one then waits for a later collective, it ends the job, since no exception could
// reach the other ranks.
class PeerWatch {
 public:
  // Collective. The communicator outlives the watch.
  explicit PeerWatch(const Communicator& comm);
  PeerWatch(const PeerWatch&) = delete;
  PeerWatch& operator=(const PeerWatch&) = delete;
  // Waits for no other rank.
  ~PeerWatch();

  // Called again and again while this rank waits, in a collective or on its way to one.
  void check();

  // A call that failed before it knew its context was probably meant for the thread's last one.
  void note_call() const;
  static void report_missed_call(std::string_view cause);

  struct Ring;

 private:
  using Clock = std::chrono::steady_clock;

  std::shared_ptr<Ring> ring_;  // none on one rank
  Clock::time_point next_check_{};
  Clock::time_point suspected_since_{};
  std::optional<Index> suspected_after_;
};

}  // namespace tessera::detail
