// Keeps track of which ranks hold each data handle, and moves it to those that need it.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "runtime/graph/data_handle.hpp"

namespace tessera::detail {

// Does what the replicas decide, or in a dry run takes note of it.
class Carrier {
 public:
  virtual ~Carrier() = default;
  virtual void carry(DataHandle& data, int from, Owner to, Index order) = 0;
  // Frees the copies of all other ranks.
  virtual void keep_only(DataHandle& data, std::optional<int> rank) = 0;
};

// Every rank makes the same calls, so all agree on the holders without exchanging a word about them.
// Between tasks, the owner of a data handle that is not blank is always a holder.
class Replicas {
 public:
  Replicas(Carrier& carrier, int gpus) : carrier_(&carrier), gpus_(gpus) {}

  // Makes a holder of the place's rank. Successive calls for one value build a binomial broadcast tree.
  void bring(DataHandle& data, Owner place, Index order);

  // `rank` has written the data handle: the other copies go, and the new value travels to the owner.
  void written_by(DataHandle& data, int rank, Index order);

  // A task of this rank uses the data handle on this GPU.
  void used_on(DataHandle& data, int gpu);

  // Frees the copies away from the owner, on other ranks and other GPUs.
  void release(DataHandle& data);
  void release_all();

  // Frees every copy, which leaves the data handle blank.
  void discard(DataHandle& data);

 private:
  void keep_only(DataHandle& data, int rank);
  void remember(DataHandle& data);

  Carrier* carrier_;
  int gpus_;
  std::unordered_map<const DataHandle*, std::weak_ptr<DataHandle>> replicated_;
  std::size_t prune_at_ = 0;
};

}  // namespace tessera::detail
