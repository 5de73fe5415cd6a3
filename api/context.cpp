#include "tessera/context.hpp"

#include <fmt/core.h>

#include <sstream>

#include "api/call.hpp"
#include "runtime/graph.hpp"

namespace tessera {

using detail::Internals;

std::string_view version() { return TESSERA_VERSION; }

Context::Context(MPI_Comm comm, const Options& options)
    : graph_(std::make_shared<detail::Graph>(comm, options)) {}

MPI_Comm Context::communicator() const { return Internals::graph(*this).comm().handle(); }
int Context::rank() const { return Internals::graph(*this).comm().rank(); }
int Context::ranks() const { return Internals::graph(*this).comm().size(); }
Grid Context::grid() const { return Internals::graph(*this).machine().grid; }
Device Context::device() const {
  return Internals::graph(*this).machine().on_gpu ? Device::gpu : Device::cpu;
}

Transport Context::transport() const { return Transport::mpi; }

std::vector<RankResources> Context::resources() const {
  const detail::Graph& graph = Internals::graph(*this);
  const detail::Workers& workers = *graph.machine().workers;
  std::string lines = fmt::format("{} {}\n", workers.cpu_count(), workers.placement().host);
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

Statistics Context::statistics() const {
  detail::Graph& graph = Internals::graph(*this);
  return graph.journal().totals(graph.comm());
}

void Context::start_trace() const {
  detail::Graph& graph = Internals::graph(*this);
  graph.journal().start_trace(graph.comm());
}

std::vector<TraceEvent> Context::finish_trace() const {
  detail::Graph& graph = Internals::graph(*this);
  return graph.journal().finish_trace(graph.comm());
}

}  // namespace tessera
