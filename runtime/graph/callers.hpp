// Where a collective call cannot be made, since it would wait for ever: in a callback, in a forked child, or
// beside another thread's call on the same context.
#pragma once

namespace tessera::detail {

class Graph;

// Whether this process was forked from one that had started MPI. It then has none of the workers, and shares
// its parent's connections, so it may neither use nor end them.
[[nodiscard]] bool is_forked_child();

[[nodiscard]] bool is_free_thread();

// These throw `invalid_argument`.
void require_own_process();
void require_free_thread();
void require_no_other_caller(const Graph& graph);

// While it lives, this thread runs a task or the caller's own code, inside a call.
class InCallback {
 public:
  InCallback();
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback();
};

// While it lives, this thread is running the graph.
class InCall {
 public:
  explicit InCall(const Graph& graph);
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;
  ~InCall();

 private:
  const Graph* graph_;
};

}  // namespace tessera::detail
