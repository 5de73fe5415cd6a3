// Keeps track of which ranks hold each piece of data, and chooses the routes to those that need it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>

#include "runtime/graph/executor.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

// Every rank makes the same calls, so all agree on the holders without exchanging a word about them.
// Between tasks, the owner of data that is not blank is always a holder.
class Replicas {
 public:
  using Send = std::function<void(DataHandle& data, int from, const Destination& to)>;

  Replicas(Executor& executor, int gpus, Send send)
      : executor_(&executor), gpus_(gpus), send_(std::move(send)) {}

  // Makes a holder of one rank. Successive calls for one value build a binomial tree.
  void bring(DataHandle& data, const Destination& to);

  // Makes holders of several. It starts from one of them that holds the data, if there is one.
  void broadcast(DataHandle& data, std::span<const Destination> to, Broadcast shape);

  // `rank` has written the data: the other copies go, and the new value travels to the owner.
  void written_by(DataHandle& data, int rank, Priority priority = {});

  // A task of this rank uses the data on this GPU.
  void used_on(DataHandle& data, int gpu);

  // Frees the copies on other ranks and other GPUs than the owner.
  void release(DataHandle& data);
  void release_all();

  // Frees every copy, which leaves the data blank.
  void discard(DataHandle& data);

 private:
  void add_holder(DataHandle& data, int parent, const Destination& to);
  void keep_only(DataHandle& data, int rank);
  void remember(DataHandle& data);

  Executor* executor_;
  int gpus_;
  Send send_;
  std::unordered_map<const DataHandle*, std::weak_ptr<DataHandle>> replicated_;
  std::size_t prune_at_ = 0;
};

}  // namespace tessera::detail
