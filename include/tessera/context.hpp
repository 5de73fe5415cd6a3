#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/types.hpp"

namespace tessera {

namespace detail {
class Graph;
struct Internals;
}  // namespace detail

/// Such as "0.1.0".
[[nodiscard]] std::string_view version();

/// `automatic` takes the GPUs if every rank has one.
enum class Device : std::uint8_t { automatic, cpu, gpu };

/// Tile (i, j) lives on rank (i mod rows) · cols + (j mod cols).
struct Grid {
  int rows = 0;
  int cols = 0;
  friend bool operator==(Grid, Grid) = default;
};

/// Zeros leave the choice to Tessera. Every rank passes the same device, grid and tile.
struct Options {
  Device device = Device::automatic;
  Grid grid{};
  Index tile = 0;
  /// CPU workers of this rank, and its bytes of tiles on each GPU. Contexts that are alive together share
  /// their workers, so the first one's values hold.
  int threads = 0;
  Index gpu_memory = 0;
  /// Told of a long call's advance, a few times a second, on the calling thread. It must not throw.
  std::function<void(std::string_view step, double fraction)> progress{};
};

/// What one rank runs on.
struct RankResources {
  std::string host;
  int threads = 0;
  std::vector<std::string> gpus;
};

/// Totals over all ranks, since the context was made.
struct Statistics {
  Index cpu_tasks = 0;
  Index cuda_tasks = 0;
  Index messages = 0;
  Index bytes_sent = 0;
};

/// A task or a message, in seconds since `start_trace`.
struct TraceEvent {
  std::string name;
  int rank = 0;
  std::string lane;  ///< The worker, or the message's destination.
  double start = 0;
  double end = 0;
};

/// The ranks of a communicator, and the cores and GPUs that they compute on.
///
/// Every call on a context or on its matrices is collective unless it says otherwise: all ranks make it,
/// in the same order, and it returns when its result is ready. Copies of a Context are the same context,
/// which lasts as long as any copy or matrix does. One thread at a time may use it.
class Context {
 public:
  /// Starts MPI if the program has not, and then also finalizes it at exit.
  explicit Context(MPI_Comm comm = MPI_COMM_WORLD, const Options& options = {});

  /// Not collective. The communicator is a duplicate, which lasts as long as the context.
  [[nodiscard]] MPI_Comm communicator() const;
  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;
  [[nodiscard]] Grid grid() const;
  [[nodiscard]] Device device() const;  ///< `cpu` or `gpu`.

  /// One entry a rank.
  [[nodiscard]] std::vector<RankResources> resources() const;
  [[nodiscard]] Statistics statistics() const;

  void start_trace() const;
  /// Rank 0 gets the events of all ranks; the others get none.
  [[nodiscard]] std::vector<TraceEvent> finish_trace() const;

 private:
  friend struct detail::Internals;
  std::shared_ptr<detail::Graph> graph_;
};

}  // namespace tessera
