#include "tessera/checkup.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

#include "algorithms/checkup/diagnosis.hpp"
#include "algorithms/checkup/probes.hpp"
#include "api/call.hpp"
#include "runtime/comm/gpu_route.hpp"

namespace tessera {
namespace detail {
namespace {

// The grid's ranks on each node.
using RanksByNode = std::vector<std::vector<int>>;

RanksByNode ranks_by_node(const Graph& graph) {
  const std::vector<std::string> hosts =
      graph.comm().exchange(graph.machine().workers->placement().node.host);
  std::map<std::string, std::size_t> numbers;
  RanksByNode nodes;
  for (const int rank : graph.machine().grid_ranks) {
    const auto [entry, is_new] = numbers.emplace(hosts[static_cast<std::size_t>(rank)], nodes.size());
    (is_new ? nodes.emplace_back() : nodes[entry->second]).push_back(rank);
  }
  return nodes;
}

// Each rank sends to the next on its node, or to its like on the next node.
Partners next_ranks(const Graph& graph, const RanksByNode& nodes, bool on_next_node) {
  Partners partners(static_cast<std::size_t>(graph.comm().size()));
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const std::vector<int>& others = nodes[on_next_node ? (node + 1) % nodes.size() : node];
    for (std::size_t k = on_next_node ? 0 : 1; const int rank : nodes[node]) {
      if (const int partner = others[k++ % others.size()]; partner != rank)
        partners[static_cast<std::size_t>(rank)] = partner;
    }
  }
  return partners;
}

double slowest(std::vector<double> rates) {
  std::erase(rates, 0);
  return rates.empty() ? 0 : std::ranges::min(rates);
}

// On one node, the links between its ranks stand for the network.
void time_links(Graph& graph, Checkup& checkup) {
  const RanksByNode nodes = ranks_by_node(graph);
  const Partners partners = next_ranks(graph, nodes, nodes.size() > 1);
  const std::optional<int> first_partner = partners[0];
  if (!first_partner) return;
  MachineModel& model = checkup.machine;
  model.network_latency = latency_between(graph, 0, *first_partner);
  const std::vector<double> rates = sending_rates(graph, partners);
  for (std::size_t rank = 0; rank < rates.size(); ++rank) checkup.ranks[rank].bytes_per_second = rates[rank];
  if (nodes.size() > 1)
    model.ranks_per_node = static_cast<int>(std::ranges::max(nodes, {}, &std::vector<int>::size).size());
  model.network_bytes_per_second = slowest(rates) * model.ranks_per_node;
  if (model.ranks_per_node > 1)
    model.node_link_bytes_per_second = slowest(sending_rates(graph, next_ranks(graph, nodes, false)));
}

std::vector<RankCheckup> describe_ranks(const Graph& graph) {
  const Machine& machine = graph.machine();
  const GpuRoute& route = graph.executor().route();
  std::string own_gpus;
  for (const Gpu& gpu : machine.workers->placement().gpus) own_gpus += std::to_string(gpu.id) + ' ';
  std::vector<RankCheckup> ranks;
  for (const std::string& gpus : graph.comm().exchange(machine.on_gpu ? own_gpus : "")) {
    std::istringstream ids(gpus);
    const bool in_grid = machine.is_in_grid(static_cast<int>(ranks.size()));
    const bool takes_the_route = !machine.on_gpu || machine.ranks() == 1 || (route.is_direct && in_grid);
    ranks.push_back({{std::istream_iterator<int>(ids), {}},
                     in_grid,
                     takes_the_route ? route.transport : Transport::host});
  }
  return ranks;
}

std::vector<std::string> find_problems(const Graph& graph, const std::vector<RankCheckup>& ranks) {
  const Machine& machine = graph.machine();
  const GpuRoute& route = graph.executor().route();
  std::vector<std::string> problems = problems_of_placement(
      graph.comm(), {&machine.workers->placement(), machine.on_gpu, machine.workers->is_held_back_by_blas()});
  if (!route.fallback.empty()) {
    problems.push_back(route.fallback);
  } else if (machine.on_gpu && machine.grid_size() > 1 && !route.is_direct &&
             route.transport != Transport::host) {
    problems.emplace_back(
        "tiles travel through host memory, since this MPI takes no GPU memory: NCCL needs one rank for each "
        "GPU");
  }
  std::ranges::move(problems_of_speed(ranks), std::back_inserter(problems));
  return problems;
}

}  // namespace
}  // namespace detail

Checkup check_up(const Context& context) {
  using namespace detail;
  Checkup checkup;
  collective(context, "check_up", {}, [&] {
    Graph& graph = Internals::graph(context);
    checkup.machine = model_of(context);
    checkup.ranks = describe_ranks(graph);
    exchange_between_all_ranks(graph);
    const std::vector<double> rates = product_rates(graph);
    for (std::size_t rank = 0; rank < rates.size(); ++rank)
      checkup.ranks[rank].flops_per_second = rates[rank];
    checkup.machine.flops_per_second = slowest(rates);
    time_links(graph, checkup);
    checkup.problems = find_problems(graph, checkup.ranks);
  });
  return checkup;
}

}  // namespace tessera
