#include "algorithms/checkup/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/movement/host_transfer.hpp"

namespace tessera::detail {
namespace {

// It differs from rank to rank, and has as many digits as real data, on which a GPU's power depends.
double probe_entry(int rank, Index i, Index j) {
  return static_cast<double>((rank + 7 * i + 13 * j) % 1009) / 1009;
}

Tile<double> probe_tile(Graph& graph, Owner owner, Index side) {
  const Tile<double> tile = scratch_tile<double>(graph, owner, side, side);
  produce_tile<double>(tile, Threads::caller, [rank = owner.rank](HostArray<double> entries) {
    for (Index j = 0; j < entries.cols; ++j) {
      for (Index i = 0; i < entries.rows; ++i) entries(i, j) = probe_entry(rank, i, j);
    }
  });
  return tile;
}

void require_unchanged(const Tile<double>& copy, int sender) {
  change_tile<double>(copy, [sender, receiver = copy.owner().rank](HostArray<double> entries) {
    for (Index j = 0; j < entries.cols; ++j) {
      for (Index i = 0; i < entries.rows; ++i) {
        if (entries(i, j) == probe_entry(sender, i, j)) continue;
        throw Error(ErrorKind::device,
                    fmt::format("a tile from rank {} has reached rank {} with other entries: "
                                "try the transport host",
                                sender, receiver));
      }
    }
  });
}

// Each rank's time for its part of the work, from a common start. A first run pays for memory and
// connections.
std::vector<double> seconds_by_rank(Graph& graph, const std::function<void()>& submit) {
  submit();
  graph.wait();
  const auto start = std::chrono::steady_clock::now();
  submit();
  graph.executor().wait_for_all();
  std::vector<double> seconds(static_cast<std::size_t>(graph.comm().size()));
  seconds[static_cast<std::size_t>(graph.comm().rank())] =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  graph.wait();
  graph.comm().reduce(Reduction::sum, seconds);
  return seconds;
}

// Each sender's tile goes to its partner, so many times.
std::vector<double> seconds_to_exchange(Graph& graph, const Partners& partners, Index side, int times) {
  std::vector<std::pair<Tile<double>, Tile<double>>> ends;
  for (int rank = 0; const std::optional<int> partner : partners) {
    if (partner)
      ends.emplace_back(probe_tile(graph, {rank, 0}, side),
                        scratch_tile<double>(graph, {*partner, 0}, side, side));
    ++rank;
  }
  const std::vector<double> seconds = seconds_by_rank(graph, [&] {
    for (int time = 0; time < times; ++time) {
      for (const auto& [tile, copy] : ends) {
        geadd({}, 1, tile, 0, copy);
        tile.release_remote_copies();
      }
    }
  });
  for (const auto& [tile, copy] : ends) require_unchanged(copy, tile.owner().rank);
  graph.wait();
  return seconds;
}

// Large tiles, unless the caller leaves a GPU little room.
Index largest_side(const Machine& machine) {
  const auto fitting = static_cast<Index>(std::sqrt(static_cast<double>(machine.gpu_memory) / 256));
  return machine.on_gpu ? std::clamp<Index>(fitting, 64, 2048) : 1024;
}

}  // namespace

void exchange_between_all_ranks(Graph& graph) {
  constexpr Index side = 96;  // too large for MPI to send eagerly
  const int ranks = graph.comm().size();
  for (int shift = 1; shift < ranks; ++shift) {
    Partners partners;
    for (int rank = 0; rank < ranks; ++rank) partners.emplace_back((rank + shift) % ranks);
    seconds_to_exchange(graph, partners, side, 1);
  }
}

// The tiles grow until the time can be trusted, so a slow network takes no longer than a fast one.
std::vector<double> sending_rates(Graph& graph, const Partners& partners) {
  constexpr int tiles = 8;
  for (Index side = 64;; side *= 2) {
    std::vector<double> rates = seconds_to_exchange(graph, partners, side, tiles);
    if (std::ranges::max(rates) < 0.25 && 2 * side <= largest_side(graph.machine())) continue;
    for (std::size_t rank = 0; rank < rates.size(); ++rank)
      rates[rank] = partners[rank] ? volume(side, side, tiles * Index{sizeof(double)}) / rates[rank] : 0;
    return rates;
  }
}

double latency_between(Graph& graph, int one, int other) {
  constexpr int hops = 40;
  const auto seconds_a_hop = [&](int far_end) {
    const Tile<double> here = probe_tile(graph, {one, 0}, 1);
    const Tile<double> there = probe_tile(graph, {far_end, 0}, 1);
    const auto to_and_fro = [&] {
      for (int hop = 0; hop < hops; hop += 2) {
        geadd(critical(0), 1, here, 0, there);
        geadd(critical(0), 1, there, 0, here);
      }
    };
    return seconds_by_rank(graph, to_and_fro)[static_cast<std::size_t>(one)] / hops;
  };
  const double with_messages = seconds_a_hop(other);
  constexpr double shortest = 1e-6;  // a dry run would take 0 for its default
  return std::max(with_messages - seconds_a_hop(one), shortest);
}

std::vector<double> product_rates(Graph& graph) {
  constexpr Index products_a_device = 32;
  const Machine& machine = graph.machine();
  const Index side = machine.on_gpu ? largest_side(machine) : 384;
  const Index devices = std::max<Index>(machine.devices / machine.grid_size(), 1);
  const Index sums_in_a_memory = machine.on_gpu ? 4 : devices;
  std::vector<std::pair<Tile<double>, Tile<double>>> factors_and_sums;
  for (Index memory = 0; memory < machine.memories(); ++memory) {
    const Tile<double> factor = probe_tile(graph, machine.owner_in_turn(memory), side);
    for (Index k = 0; k < sums_in_a_memory; ++k)
      factors_and_sums.emplace_back(factor, scratch_like(factor, factor.owner()));
  }
  const Index rounds = machine.on_gpu ? products_a_device / sums_in_a_memory : products_a_device;
  std::vector<double> rates = seconds_by_rank(graph, [&] {
    for (Index round = 0; round < rounds; ++round) {
      for (const auto& [factor, sum] : factors_and_sums) gemm({}, 1, factor, transpose(factor), 1, sum);
    }
  });
  for (int rank = 0; double& rate : rates)
    rate = machine.is_in_grid(rank++) ? 2 * products_a_device * volume(side, side, side) / rate : 0;
  return rates;
}

}  // namespace tessera::detail
