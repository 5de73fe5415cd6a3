#include "runtime/comm/peer_watch.hpp"

#include <fmt/core.h>

#include <array>
#include <deque>
#include <exception>
#include <list>
#include <mutex>
#include <thread>

#include <algorithm>
#include <utility>
#include "runtime/comm/mpi_lifetime.hpp"

namespace tessera::detail {

// It lasts until both neighbours have left: MPI may hand a message that is still under way to the next
// communicator that takes the place of a freed one.
struct PeerWatch::Ring {
  struct Notice {
    Index collectives = -1;
    Index missed_calls = 0;  // since the last collective
    bool has_left = false;
    std::array<char, 200> cause{};
  };
  struct Message {
    Notice notice;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  explicit Ring(const Communicator& of)
      : watched(&of), next((of.rank() + 1) % of.size()), previous((of.rank() + of.size() - 1) % of.size()) {
    MPI_Comm_dup(of.handle(), &comm);
    listen();
  }

  void listen() {
    MPI_Irecv(&arriving.notice, sizeof(Notice), MPI_BYTE, previous, 0, comm, &arriving.request);
  }

  [[nodiscard]] Index missed_calls() const {
    return told.collectives == watched->collectives() ? told.missed_calls : 0;
  }

  void tell(bool leaves, std::string_view cause) {
    if (told.has_left) return;
    // A missed call is the likely reason for leaving.
    if (!leaves || missed_calls() == 0) {
      told.cause = {};
      cause.copy(told.cause.data(), told.cause.size() - 1);
    }
    told = {watched->collectives(), missed_calls() + (leaves ? 0 : 1), leaves, told.cause};
    Message& message = sent.emplace_back(Message{told});
    MPI_Isend(&message.notice, sizeof(Notice), MPI_BYTE, next, 0, comm, &message.request);
  }

  static bool has_ended(Message& message) {
    int ended = 0;
    MPI_Test(&message.request, &ended, MPI_STATUS_IGNORE);
    return ended != 0;
  }

  void progress() {
    while (!sent.empty() && has_ended(sent.front())) sent.pop_front();
    while (!heard.has_left && has_ended(arriving)) {
      heard = arriving.notice;
      if (!heard.has_left) listen();
    }
  }

  bool try_to_close() {
    if (!told.has_left) return false;
    progress();
    if (!heard.has_left || !sent.empty()) return false;
    MPI_Comm_free(&comm);
    return true;
  }

  const Communicator* watched;  // until this rank has left
  int next;
  int previous;
  MPI_Comm comm = MPI_COMM_NULL;
  Notice told;
  Notice heard;
  std::deque<Message> sent;
  Message arriving;
};

namespace {

// All rings that are not closed yet.
class OpenRings {
 public:
  // Never destroyed, since a host's global may hold a context.
  static OpenRings& instance() {
    static auto* const rings = new OpenRings;
    return *rings;
  }

  void add(std::shared_ptr<PeerWatch::Ring> ring) { rings_.push_back(std::move(ring)); }
  [[nodiscard]] PeerWatch::Ring* find(const PeerWatch::Ring* address) const {
    const auto found = std::ranges::find_if(rings_, [&](const auto& ring) { return ring.get() == address; });
    return found == rings_.end() ? nullptr : found->get();
  }
  void close_finished() {
    rings_.remove_if([](const auto& ring) { return ring->try_to_close(); });
  }

  std::mutex mutex;

 private:
  // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, while MPI still works.
  OpenRings() {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_all, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, this);
    MPI_Comm_free_keyval(&key);
  }

  static int close_all(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*state*/) {
    auto& self = *static_cast<OpenRings*>(value);
    const std::scoped_lock lock(self.mutex);
    for (const auto& ring : self.rings_) ring->tell(true, "it has exited, or finalized MPI");
    for (self.close_finished(); !self.rings_.empty(); self.close_finished())
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    return MPI_SUCCESS;
  }

  std::list<std::shared_ptr<PeerWatch::Ring>> rings_;
};

// Only compared, since its ring may be gone.
thread_local const PeerWatch::Ring* ring_of_last_call = nullptr;

}  // namespace

PeerWatch::PeerWatch(const Communicator& comm) {
  if (comm.size() > 1) {
    ring_ = std::make_shared<Ring>(comm);
    const std::scoped_lock lock(OpenRings::instance().mutex);
    OpenRings::instance().add(ring_);
  }
  note_call();
}

PeerWatch::~PeerWatch() {
  if (!ring_ || mpi_is_finalized()) return;
  const std::scoped_lock lock(OpenRings::instance().mutex);
  ring_->tell(true, std::uncaught_exceptions() > 0 ? "an exception has destroyed its context"
                                                   : "it has destroyed its context, or returned from main");
  OpenRings::instance().close_finished();
}

void PeerWatch::note_call() const { ring_of_last_call = ring_.get(); }

void PeerWatch::report_missed_call(std::string_view cause) {
  if (ring_of_last_call == nullptr || mpi_is_finalized()) return;
  const std::scoped_lock lock(OpenRings::instance().mutex);
  if (Ring* ring = OpenRings::instance().find(ring_of_last_call)) ring->tell(false, cause);
}

void PeerWatch::check() {
  using namespace std::chrono_literals;
  // Lets the other rank print its own message, or make the call after all.
  constexpr auto grace = 3s;
  const Clock::time_point now = Clock::now();
  if (!ring_ || now < next_check_) return;
  next_check_ = now + 100ms;
  const std::scoped_lock lock(OpenRings::instance().mutex);
  ring_->progress();
  const Ring::Notice& heard = ring_->heard;
  const Index completed = ring_->watched->collectives();
  if (heard.collectives != completed || !(heard.has_left || heard.missed_calls > ring_->missed_calls()))
    return;
  if (std::exchange(suspected_after_, completed) != completed) suspected_since_ = now;
  if (now - suspected_since_ < grace) return;
  abort_job(fmt::format("rank {} waits in a collective call that rank {} does not make: {}",
                        ring_->watched->rank(), ring_->previous, heard.cause.data()));
}

}  // namespace tessera::detail
