// What the rest of the library sees of a dry run.
#pragma once

#include <algorithm>

#include "tessera/types.hpp"

namespace tessera::detail {

class Simulator;

// When something is ready, and the longest chain of tasks and messages that leads there.
struct SimTime {
  double seconds = 0;
  double path_seconds = 0;
  Index path_tasks = 0;

  void be_no_earlier_than(const SimTime& other) {
    seconds = std::max(seconds, other.seconds);
    if (other.path_seconds <= path_seconds) return;
    path_seconds = other.path_seconds;
    path_tasks = other.path_tasks;
  }
};

// For futures: the end of the task that is being submitted counts towards the moment, which lasts till then.
void note_end_of_next_task(Simulator& simulator, SimTime& time);
void wait_until(Simulator& simulator, const SimTime& time);

}  // namespace tessera::detail
