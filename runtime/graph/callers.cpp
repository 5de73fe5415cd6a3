#include "runtime/graph/callers.hpp"

#include <mpi.h>
#include <pthread.h>

#include <map>
#include <mutex>
#include <thread>

#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

bool forked_from_mpi = false;
thread_local int callback_depth = 0;

// From the library's start, since the host may have started MPI itself.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  int initialized = 0;
  MPI_Initialized(&initialized);
  forked_from_mpi = initialized != 0;
});

struct Runners {
  std::mutex mutex;
  std::map<const Graph*, std::thread::id> by_graph;
};

// Never destroyed, since the destructor of a host's global may still make a call.
Runners& runners() {
  static auto* const instance = new Runners;
  return *instance;
}

}  // namespace

bool is_forked_child() { return forked_from_mpi; }

bool is_free_thread() { return !forked_from_mpi && callback_depth == 0; }

void require_own_process() {
  if (!forked_from_mpi) return;
  throw Error(ErrorKind::invalid_argument,
              "this process was forked after MPI had started, and cannot make or use a context: fork before "
              "MPI and the first context start, or start a new program");
}

void require_free_thread() {
  require_own_process();
  if (callback_depth == 0) return;
  throw Error(ErrorKind::invalid_argument,
              "a callback may not make a collective call to Tessera: get what it needs beforehand");
}

void require_no_other_caller(const Graph& graph) {
  const std::scoped_lock lock(runners().mutex);
  const auto found = runners().by_graph.find(&graph);
  if (found == runners().by_graph.end() || found->second == std::this_thread::get_id()) return;
  throw Error(ErrorKind::invalid_argument, "another thread is in a call on this context");
}

InCallback::InCallback() { ++callback_depth; }

InCallback::~InCallback() { --callback_depth; }

InCall::InCall(const Graph& graph) : graph_(&graph) {
  const std::scoped_lock lock(runners().mutex);
  runners().by_graph[graph_] = std::this_thread::get_id();
}

InCall::~InCall() {
  const std::scoped_lock lock(runners().mutex);
  runners().by_graph.erase(graph_);
}

}  // namespace tessera::detail
