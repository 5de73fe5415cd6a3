#include <fmt/format.h>

#include "runtime/comm/link.hpp"
#include "tessera/error.hpp"

#if TESSERA_NCCL
#include <nccl.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "runtime/comm/background_thread.hpp"
#include "runtime/comm/connect.hpp"
#include "runtime/comm/end_job.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/starpu/worker.hpp"

namespace tessera::detail {
namespace {

void check_nccl(ncclResult_t status) {
  if (status == ncclSuccess || status == ncclInProgress) return;
  const std::string_view hint =
      status == ncclInvalidUsage ? "; it needs a GPU for each rank, which the transport mpi does not" : "";
  throw Error(ErrorKind::device, fmt::format("NCCL failed: {} {}{}", ncclGetErrorString(status),
                                             ncclGetLastError(nullptr), hint));
}

// A non-blocking communicator, since only that can be given up while it connects. For one thread.
class NcclCommunicator {
 public:
  NcclCommunicator(std::span<const int> members, int gpu)
      : members_(members.begin(), members.end()), gpu_(gpu) {}

  // NCCL connects two ranks, on all their channels, only when they first exchange a message.
  void connect(const ncclUniqueId& id, int rank) {
    constexpr std::size_t bytes = 1 << 20;
    gpu::check_cuda(cudaSetDevice(gpu_), "starting NCCL");
    stream_ = gpu::make_urgent_stream();
    gpu::check_cuda(cudaMalloc(reinterpret_cast<void**>(&trial_), 2 * bytes), "starting NCCL");
    const auto count = static_cast<int>(members_.size());
    const int own = index_of(rank);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    check_nccl(ncclCommInitRankConfig(&comm_, count, id, own, &config));
    await();
    for (int shift = 1; shift < count; ++shift) {
      group([&] {
        check_nccl(ncclSend(trial_, bytes, ncclChar, (own + shift) % count, comm_, stream_));
        check_nccl(ncclRecv(trial_ + bytes, bytes, ncclChar, (own + count - shift) % count, comm_, stream_));
      });
    }
  }

  void carry(const std::vector<Transfer*>& round) {
    group([&] {
      for (Transfer* transfer : round) {
        transfer->start = Tracer::Clock::now();
        const auto bytes = static_cast<std::size_t>(transfer->bytes);
        const int peer = index_of(transfer->peer);
        check_nccl(transfer->outgoing ? ncclSend(transfer->address, bytes, ncclChar, peer, comm_, stream_)
                                      : ncclRecv(transfer->address, bytes, ncclChar, peer, comm_, stream_));
      }
    });
  }

  // Either call may wait until the node's other ranks have made it.
  void close() {
    if (comm_ != nullptr) is_given_up ? ncclCommAbort(comm_) : ncclCommDestroy(comm_);
    if (stream_ != nullptr) cudaStreamDestroy(stream_);
    if (trial_ != nullptr) cudaFree(trial_);
  }

  std::atomic<bool> is_given_up = false;  // any thread may set this

 private:
  [[nodiscard]] int index_of(int rank) const {
    return static_cast<int>(std::ranges::find(members_, rank) - members_.begin());
  }

  // Its sends and receives run at the same time.
  void group(const std::function<void()>& enqueue) {
    check_nccl(ncclGroupStart());
    try {
      enqueue();
    } catch (const Error&) {
      ncclGroupEnd();
      throw;
    }
    check_nccl(ncclGroupEnd());
    await();
  }

  // The stream has the kernels only once the communicator is no longer in progress.
  void await() {
    for (; !is_given_up; std::this_thread::yield()) {
      ncclResult_t state = ncclSuccess;
      check_nccl(ncclCommGetAsyncError(comm_, &state));
      check_nccl(state);
      const cudaError_t status = state == ncclInProgress ? cudaErrorNotReady : cudaStreamQuery(stream_);
      if (status != cudaErrorNotReady) return gpu::check_cuda(status, "a transfer");
    }
    throw Error(ErrorKind::device, "NCCL was given up");
  }

  std::vector<int> members_;
  int gpu_;
  ncclComm_t comm_ = nullptr;
  cudaStream_t stream_ = nullptr;
  char* trial_ = nullptr;
};

// CUDA blocks while another thread frees memory. So NCCL has a thread, which leaves the submitting one free
// to answer MPI, and a stream, beside which the workers go on.
class NcclLink final : public Link {
 public:
  NcclLink(std::span<const int> members, int gpu) : nccl_(std::make_shared<NcclCommunicator>(members, gpu)) {}
  NcclLink(const NcclLink&) = delete;
  NcclLink& operator=(const NcclLink&) = delete;
  ~NcclLink() override {
    thread_.order([nccl = nccl_] { nccl->close(); });
  }

  std::future<void> connect(const ncclUniqueId& id, int rank) {
    return thread_.order([nccl = nccl_, id, rank] { nccl->connect(id, rank); });
  }
  void give_up() { nccl_->is_given_up = true; }

  void start(std::vector<Transfer*> round, std::function<void()> done) override {
    thread_.order([nccl = nccl_, round = std::move(round), done = std::move(done)] {
      try {
        nccl->carry(round);
      } catch (const Error& error) {
        std::set<int> peers;
        for (const Transfer* transfer : round) peers.insert(transfer->peer);
        end_job(fmt::format("the link to rank {} is lost: {}", fmt::join(peers, " or "), error.what()));
      }
      done();
    });
  }

 private:
  std::shared_ptr<NcclCommunicator> nccl_;
  BackgroundThread thread_;
};

}  // namespace

std::unique_ptr<Link> connect_by_nccl(const Communicator& comm, std::span<const int> members, int gpu) {
  ncclUniqueId id{};
  fail_together(comm, [&] {
    if (comm.rank() == members[0])
      std::async(std::launch::async, [&] { check_nccl(ncclGetUniqueId(&id)); }).get();
  });
  comm.merge(std::as_writable_bytes(std::span(&id, 1)));
  if (std::ranges::count(members, comm.rank()) == 0) {
    connect_together(comm, [] { return true; });
    return nullptr;
  }

  auto link = std::make_unique<NcclLink>(members, gpu);
  std::future<void> connected = link->connect(id, comm.rank());
  try {
    connect_together(comm, [&] {
      if (connected.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
      connected.get();
      return true;
    });
  } catch (const Error&) {
    link->give_up();
    throw;
  }
  return link;
}

}  // namespace tessera::detail
#else
std::unique_ptr<tessera::detail::Link> tessera::detail::connect_by_nccl(const Communicator& /*comm*/,
                                                                        std::span<const int> /*members*/,
                                                                        int /*gpu*/) {
  throw Error(ErrorKind::device, "Tessera was built without NCCL");
}
#endif
