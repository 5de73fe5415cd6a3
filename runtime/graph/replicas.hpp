// Keeps track of which ranks hold each datum, and moves it to those that need it.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "runtime/graph/datum.hpp"

namespace tessera::detail {

// Does what the replicas decide, or in a dry run takes note of it.
class Carrier {
 public:
  virtual ~Carrier() = default;
  virtual void carry(Datum& datum, int from, Home to, Index order) = 0;
  // Frees the copies of all other ranks.
  virtual void keep_only(Datum& datum, std::optional<int> rank) = 0;
};

// Every rank makes the same calls, so all agree on the holders without exchanging a word about them.
// Between tasks, the home rank of a datum that is not blank is always a holder.
class Replicas {
 public:
  Replicas(Carrier& carrier, int gpus) : carrier_(&carrier), gpus_(gpus) {}

  // Makes a holder of the place's rank. Successive calls for one value build a binomial broadcast tree.
  void bring(Datum& datum, Home place, Index order);

  // `rank` has written the datum: the other copies go, and the new value travels home.
  void written_by(Datum& datum, int rank, Index order);

  // A task of this rank uses the datum on this GPU.
  void used_on(Datum& datum, int gpu);

  // Frees the copies away from home, on other ranks and other GPUs.
  void release(Datum& datum);
  void release_all();

  // Frees every copy, which leaves the datum blank.
  void discard(Datum& datum);

 private:
  void keep_only(Datum& datum, int rank);
  void remember(Datum& datum);

  Carrier* carrier_;
  int gpus_;
  std::unordered_map<const Datum*, std::weak_ptr<Datum>> replicated_;
  std::size_t prune_at_ = 0;
};

}  // namespace tessera::detail
