#include <fmt/format.h>

#include "runtime/comm/link.hpp"
#include "tessera/error.hpp"

#if TESSERA_NCCL
#include <nccl.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "runtime/comm/end_job.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/starpu/worker.hpp"

namespace tessera::detail {
namespace {

void check_nccl(ncclResult_t status) {
  if (status == ncclSuccess) return;
  const std::string_view hint =
      status == ncclInvalidUsage ? "; it needs a GPU for each rank, which the transport mpi does not" : "";
  throw Error(ErrorKind::device, fmt::format("NCCL failed: {} {}{}", ncclGetErrorString(status),
                                             ncclGetLastError(nullptr), hint));
}

// NCCL blocks while it connects to a peer, and CUDA while another thread frees memory. So it has a thread,
// which leaves the submitting one free to answer MPI, and a stream, beside which the workers go on.
class NcclLink final : public Link {
 public:
  explicit NcclLink(int gpu) : thread_([this, gpu] { serve(gpu); }) {}
  NcclLink(const NcclLink&) = delete;
  NcclLink& operator=(const NcclLink&) = delete;

  ~NcclLink() override {
    order([this] {
      if (comm_ != nullptr) ncclCommDestroy(comm_);
      if (stream_ != nullptr) cudaStreamDestroy(stream_);
    });
    order(nullptr);
    thread_.join();
  }

  // Makes the call on the link's thread, and passes on what it throws.
  void call(std::function<void()> action) {
    std::packaged_task<void()> task(std::move(action));
    std::future<void> result = task.get_future();
    order([owned = std::make_shared<std::packaged_task<void()>>(std::move(task))] { (*owned)(); });
    result.get();
  }

  void join(const ncclUniqueId& id, int rank, int ranks) {
    check_nccl(ncclCommInitRank(&comm_, ranks, id, rank));
    stream_ = gpu::make_urgent_stream();
  }

  void start(std::vector<Transfer*> round, std::function<void()> done) override {
    order([this, round = std::move(round), done = std::move(done)] {
      try {
        carry(round);
      } catch (const Error& error) {
        std::set<int> peers;
        for (const Transfer* transfer : round) peers.insert(transfer->peer);
        end_job(fmt::format("the link to rank {} is lost: {}", fmt::join(peers, " or "), error.what()));
      }
      done();
    });
  }

 private:
  // A group's sends and receives run at the same time.
  void carry(const std::vector<Transfer*>& round) {
    check_nccl(ncclGroupStart());
    for (Transfer* transfer : round) {
      transfer->start = Tracer::Clock::now();
      const auto bytes = static_cast<std::size_t>(transfer->bytes);
      check_nccl(transfer->outgoing
                     ? ncclSend(transfer->address, bytes, ncclChar, transfer->peer, comm_, stream_)
                     : ncclRecv(transfer->address, bytes, ncclChar, transfer->peer, comm_, stream_));
    }
    check_nccl(ncclGroupEnd());
    cudaError_t status = cudaSuccess;
    while ((status = cudaStreamQuery(stream_)) == cudaErrorNotReady) {
      ncclResult_t health = ncclSuccess;
      ncclCommGetAsyncError(comm_, &health);
      check_nccl(health);
      std::this_thread::yield();
    }
    gpu::check_cuda(status, "a transfer");
  }

  void order(std::function<void()> action) {
    const std::scoped_lock lock(mutex_);
    orders_.push_back(std::move(action));
    arrival_.notify_one();
  }

  void serve(int gpu) {
    cudaSetDevice(gpu);
    for (;;) {
      std::unique_lock lock(mutex_);
      arrival_.wait(lock, [&] { return !orders_.empty(); });
      const std::function<void()> action = std::move(orders_.front());
      orders_.pop_front();
      lock.unlock();
      if (!action) return;
      action();
    }
  }

  ncclComm_t comm_ = nullptr;
  cudaStream_t stream_ = nullptr;
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::deque<std::function<void()>> orders_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Link> connect_by_nccl(const Communicator& comm, int gpu) {
  auto link = std::make_unique<NcclLink>(gpu);
  ncclUniqueId id{};
  fail_together(comm, [&] {
    if (comm.rank() == 0) link->call([&] { check_nccl(ncclGetUniqueId(&id)); });
  });
  comm.merge(std::as_writable_bytes(std::span(&id, 1)));
  fail_together(comm, [&] { link->call([&] { link->join(id, comm.rank(), comm.size()); }); });
  return link;
}

}  // namespace tessera::detail
#else
std::unique_ptr<tessera::detail::Link> tessera::detail::connect_by_nccl(const Communicator& /*comm*/,
                                                                        int /*gpu*/) {
  throw Error(ErrorKind::device, "Tessera was built without NCCL");
}
#endif
