#include "tessera/context.hpp"

#include <fmt/core.h>

#include <sstream>

#include "api/call.hpp"
#include "runtime/comm/gpu_route.hpp"
#include "runtime/graph/callers.hpp"
#include "runtime/graph/graph.hpp"

namespace tessera {

using detail::Internals;

std::string_view version() { return TESSERA_VERSION; }

void require_callable() { detail::require_free_thread(); }

void report_missed_call(std::string_view cause) {
  if (detail::is_free_thread()) detail::PeerWatch::report_missed_call(cause);
}

Context::Context(MPI_Comm comm, const Options& options)
    : graph_(Internals::own(std::make_unique<detail::Graph>(comm, options))) {}

MPI_Comm Context::communicator() const { return Internals::graph(*this).comm().handle(); }
int Context::rank() const { return Internals::graph(*this).comm().rank(); }
int Context::ranks() const { return Internals::graph(*this).machine().ranks(); }
Grid Context::grid() const { return Internals::graph(*this).machine().grid; }
std::vector<int> Context::grid_ranks() const { return Internals::graph(*this).machine().grid_ranks; }
Device Context::device() const {
  return Internals::graph(*this).machine().on_gpu ? Device::gpu : Device::cpu;
}

Transport Context::transport() const { return Internals::graph(*this).executor().route().transport; }

Index Context::least_over_ranks(Index value) const {
  const detail::Graph& graph = detail::begin_call(*this);
  return graph.machine().is_model() ? value : graph.comm().reduce(detail::Reduction::min, value);
}

std::vector<RankResources> Context::resources() const {
  detail::agree(*this, "resources");
  const detail::Graph& graph = Internals::graph(*this);
  detail::require(!graph.machine().is_model(), "a dry run has no resources");
  const detail::Workers& workers = *graph.machine().workers;
  std::string lines = fmt::format("{} {}\n", workers.cpu_count(), workers.placement().node.host);
  for (const detail::Gpu& gpu : workers.placement().gpus) lines += gpu.name + '\n';

  std::vector<RankResources> all;
  for (const std::string& text : graph.comm().exchange(lines)) {
    RankResources& rank = all.emplace_back();
    std::istringstream stream(text);
    std::getline(stream >> rank.threads >> std::ws, rank.host);
    for (std::string gpu; std::getline(stream, gpu);) rank.gpus.push_back(gpu);
  }
  return all;
}

std::vector<Statistics> Context::statistics_by_rank() const {
  detail::agree(*this, "statistics");
  detail::Graph& graph = Internals::graph(*this);
  return graph.tracer().counts_by_rank(graph.comm());
}

Statistics Context::statistics() const {
  using S = Statistics;
  Statistics sums;
  for (const Statistics& rank : statistics_by_rank()) {
    for (Index S::* count : {&S::cpu_tasks, &S::cuda_tasks, &S::messages, &S::bytes_sent,
                             &S::bytes_sent_from_gpus, &S::bytes_to_gpus, &S::bytes_from_gpus,
                             &S::bytes_between_gpus, &S::peak_host_bytes, &S::peak_gpu_bytes}) {
      sums.*count += rank.*count;
    }
  }
  return sums;
}

void Context::reset_statistics() const { Internals::graph(*this).tracer().reset_counts(); }

void Context::release_memory() const {
  detail::require_own_process();
  if (const auto& workers = Internals::graph(*this).machine().workers) workers->release_idle_memory();
}

void Context::start_trace() const {
  detail::agree(*this, "start_trace");
  detail::Graph& graph = Internals::graph(*this);
  graph.tracer().start_trace(graph.comm());
}

std::vector<TraceEvent> Context::finish_trace() const {
  detail::agree(*this, "finish_trace");
  detail::Graph& graph = Internals::graph(*this);
  return graph.tracer().finish_trace(graph.comm());
}

}  // namespace tessera
