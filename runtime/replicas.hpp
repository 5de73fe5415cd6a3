// Keeps track of which ranks hold each datum, and moves it to those that need it.
#pragma once

#include <memory>
#include <unordered_map>

#include "runtime/datum.hpp"
#include "runtime/mailbox.hpp"

namespace tessera::detail {

// Every rank makes the same calls, so all agree on the holders without exchanging a word about them.
// Between tasks, the home rank of a datum that is not blank is always a holder.
class Replicas {
 public:
  Replicas(int rank, Mailbox& mailbox) : rank_(rank), mailbox_(&mailbox) {}

  // Makes `rank` a holder. Successive calls for one value build a binomial broadcast tree.
  void bring(Datum& datum, int rank, Index order);

  // `rank` has written the datum: the other copies go, and the new value travels home.
  void written_by(Datum& datum, int rank, Index order);

  // Frees the copies away from home.
  void release(Datum& datum);
  void release_all();

  // Frees every copy, which leaves the datum blank.
  void discard(Datum& datum);

 private:
  void keep_only(Datum& datum, int rank);

  int rank_;
  Mailbox* mailbox_;
  std::unordered_map<const Datum*, std::weak_ptr<Datum>> replicated_;
  std::size_t prune_at_ = 0;
};

// This rank's buffer, made on first use.
Handle local_handle(Datum& datum);

}  // namespace tessera::detail
