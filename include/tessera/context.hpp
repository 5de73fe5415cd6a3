#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <optional>
#include "tessera/types.hpp"

namespace tessera {

namespace detail {
class Graph;
struct Internals;
}  // namespace detail

/// Such as "0.1.0".
[[nodiscard]] std::string_view version();

/// The bytes of a size such as 512M, 1.5GB or 8GiB, in powers of 1024. Nothing for any other text.
[[nodiscard]] std::optional<Index> bytes_named(std::string_view size);

/// Throws `invalid_argument` where every collective call would: in a callback, and in a process that was
/// forked after MPI had started. For wrappers that use MPI before they make the call.
void require_callable();

/// For a wrapper whose collective call has failed before it knew the context, as with a null handle. If other
/// ranks then wait for this one in a call on the thread's last context, they end the job with this cause.
void report_missed_call(std::string_view cause);

/// `automatic` takes what the variable TESSERA_DEVICE names, or else the GPUs if every rank has one.
enum class Device : std::uint8_t { automatic, cpu, gpu };

/// How tiles travel between ranks. `nccl` goes from GPU to GPU, as `mpi` does if it is CUDA-aware. `host` is
/// MPI through host memory. `automatic` takes what the variable TESSERA_TRANSPORT names, or else NCCL where
/// each rank of the grid has one GPU of its own.
enum class Transport : std::uint8_t { automatic, mpi, nccl, host };

/// Tile (i, j) lives in place (i mod rows) · cols + (j mod cols). If the caller names a grid, that is its
/// rank.
struct Grid {
  int rows = 0;
  int cols = 0;
  friend bool operator==(Grid, Grid) = default;
};

/// How a tile reaches several ranks. In a `chain` each rank passes it on once, and a panel's tiles follow one
/// another as in a pipeline. A `binomial` tree has fewer hops, but its root sends several copies. `automatic`
/// takes the tree where the next panel waits for all the ranks, and the chain otherwise.
enum class Broadcast : std::uint8_t { automatic, chain, binomial };

/// What a scaling study may vary. It changes results only by rounding, and zeros leave the choice to Tessera.
struct Tuning {
  Index lookahead = 0;  ///< The steps by which panels may run ahead of the updates.
  Index qr_panel = 0;   ///< The widest panel of QR.
  Index band = 0;       ///< The band of eigenvalues and singular values: at most 64, or 32 for complex128.
  Broadcast broadcast = Broadcast::automatic;
  Index sends_in_flight = 0;  ///< The messages that a rank hands to the network at a time.
  /// The fewest entries of a structured matrix's generators that are worth a rank of their own.
  Index generator_piece = 0;
  Index chase_range = 0;  ///< The fewest columns of a band whose bulges a rank or a GPU chases for itself.
};

/// Zeros leave the choice to Tessera. Every rank passes the same device, grid, tile, transport and tuning.
struct Options {
  Device device = Device::automatic;
  Grid grid{};
  Index tile = 0;
  Transport transport = Transport::automatic;
  /// This rank's CPU workers, the most GPUs that it takes, and the bytes that it may fill on each. Contexts
  /// that are alive together share their workers, so the first one's values hold. The variable
  /// TESSERA_GPU_MEMORY stands in for a `gpu_memory` of 0.
  int threads = 0;
  int gpus = 0;
  Index gpu_memory = 0;
  /// Told of a long call's advance, a few times a second, on the calling thread. If it throws, or makes a
  /// collective call, the long call fails on every rank.
  std::function<void(std::string_view step, double fraction)> progress{};
  Tuning tuning{};
  /// The ranks that own the tiles, rising from 0, and the same on all ranks. By default these are all, but of
  /// ranks that share a GPU only the first, unless `grid` is named.
  std::vector<int> grid_ranks{};
  /// The CUDA device that this rank takes. Here too the first context's value holds.
  std::optional<int> gpu{};
  /// Whether the node's ranks outside the communicator compute meanwhile. Cores that the launcher has not
  /// divided are then shared with those too.
  bool shares_node = false;
};

/// What one rank runs on.
struct RankResources {
  std::string host;
  int threads = 0;
  std::vector<std::string> gpus;
};

/// Counts since the context was made, or since `reset_statistics`. Those from `bytes_to_gpus` on cover all
/// contexts of the process.
struct Statistics {
  Index cpu_tasks = 0;
  Index cuda_tasks = 0;
  Index messages = 0;
  Index bytes_sent = 0;
  Index bytes_sent_from_gpus = 0;  ///< The part of `bytes_sent` that did not pass through the host.
  Index bytes_to_gpus = 0;
  Index bytes_from_gpus = 0;
  Index bytes_between_gpus = 0;
  Index peak_host_bytes = 0;  ///< Tiles, their copies, and the tasks' scratch memory.
  Index peak_gpu_bytes = 0;
};

/// A task, a message or a copy, in seconds since `start_trace`.
struct TraceEvent {
  std::string name;
  int rank = 0;
  std::string lane;  ///< The worker, the message's other end, or the copy's direction.
  double start = 0;
  double end = 0;
};

/// The ranks of a communicator, and the cores and GPUs that they compute on.
///
/// Every call on a context or on its matrices is collective unless it says otherwise: all ranks make it,
/// in the same order and on the same matrices, and it returns when its result is ready. Copies of a Context
/// are the same context, which lasts as long as any copy or matrix does. One thread at a time may use it.
class Context {
 public:
  /// Starts MPI if the program has not, and then also finalizes it at exit.
  explicit Context(MPI_Comm comm = MPI_COMM_WORLD, const Options& options = {});

  /// Not collective. The communicator is a duplicate, which lasts as long as the context.
  [[nodiscard]] MPI_Comm communicator() const;
  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;
  [[nodiscard]] Grid grid() const;
  [[nodiscard]] std::vector<int> grid_ranks() const;  ///< One for each place.
  [[nodiscard]] Device device() const;                ///< `cpu` or `gpu`.
  [[nodiscard]] Transport transport() const;  ///< `mpi`, `nccl`, or `host` if it was named or is a fallback.

  /// The least of the ranks' values. For wrappers whose ranks compare their arguments before a call.
  [[nodiscard]] Index least_over_ranks(Index value) const;

  /// One entry a rank.
  [[nodiscard]] std::vector<RankResources> resources() const;
  [[nodiscard]] std::vector<Statistics> statistics_by_rank() const;
  /// The sums over all ranks.
  [[nodiscard]] Statistics statistics() const;
  /// Not collective.
  void reset_statistics() const;

  /// Memory of GPUs, and pinned host memory, is kept for later calls. This frees all that no matrix of this
  /// process is using. Not collective.
  void release_memory() const;

  void start_trace() const;
  /// Rank 0 gets the events of all ranks; the others get none.
  [[nodiscard]] std::vector<TraceEvent> finish_trace() const;

 private:
  friend struct detail::Internals;
  explicit Context(std::shared_ptr<detail::Graph> graph) : graph_(std::move(graph)) {}

  std::shared_ptr<detail::Graph> graph_;
};

}  // namespace tessera
