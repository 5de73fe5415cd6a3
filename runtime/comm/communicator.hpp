// The collectives that ranks use to agree.
#pragma once

#include <mpi.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "tessera/types.hpp"

namespace tessera::detail {

enum class Reduction : std::uint8_t { sum, max, min };

using Waited = std::chrono::steady_clock::duration;

// Leaves the core to others, for a small part of the time that this thread has waited.
void rest(Waited waited);

// Values end to end, with so many for each rank, or from each.
template <class Value>
struct ByRank {
  std::vector<Value> values;
  std::vector<int> counts;
};

// A private duplicate of the caller's communicator. Its collectives never block inside MPI: they call
// `while_waiting`, so that tiles keep moving and a shared core is left to whoever has work.
class Communicator {
 public:
  explicit Communicator(MPI_Comm parent, std::function<void(Waited)> while_waiting = rest,
                        std::function<void(Index bytes)> before_collective = {});
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] MPI_Comm handle() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  // Those that it has completed.
  [[nodiscard]] Index collectives() const { return collectives_; }

  void reduce(Reduction reduction, std::span<double> values) const;
  void reduce(Reduction reduction, std::span<Index> values) const;
  [[nodiscard]] Index reduce(Reduction reduction, Index value) const;

  // Gives every rank all bytes, where each was set by one rank and left 0 by the others.
  void merge(std::span<std::byte> bytes) const;

  template <class Value>
  [[nodiscard]] ByRank<Value> all_to_all(const ByRank<Value>& sent) const {
    ByRank<Value> received{{}, counts_sent_here(sent.counts)};
    received.values.resize(std::reduce(received.counts.begin(), received.counts.end(), std::size_t{0}));
    all_to_all(sizeof(Value), sent.values.data(), sent.counts, received.values.data(), received.counts);
    return received;
  }

  // Each rank's text, by rank.
  [[nodiscard]] std::vector<std::string> exchange(const std::string& text) const;

  // The same for rank 0 alone; the others get nothing.
  [[nodiscard]] std::vector<std::string> collect(const std::string& text) const;

 private:
  template <class T>
  void all_reduce(std::span<T> values, MPI_Datatype type, MPI_Op op) const;
  [[nodiscard]] std::vector<int> counts_sent_here(const std::vector<int>& counts) const;
  void all_to_all(int value_bytes, const void* sent, const std::vector<int>& sent_counts, void* received,
                  const std::vector<int>& received_counts) const;
  void complete(MPI_Request& request) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  mutable Index collectives_ = 0;
  std::function<void(Waited)> while_waiting_;
  std::function<void(Index)> before_collective_;  // lets a dry run charge for it
};

// The ranks that name the same resource as this one, and its position among them. Collective.
struct Claim {
  int position = 0;
  int claimants = 0;
};
[[nodiscard]] Claim claim(const Communicator& comm, const std::string& resource);

}  // namespace tessera::detail
