#include "io/program/signals.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "io/files/atomic_file.hpp"

namespace tessera::io {
namespace {

struct StopSignal {
  int number;
  std::string_view name;
};

constexpr auto stop_signals =
    std::to_array<StopSignal>({{SIGINT, "SIGINT"}, {SIGTERM, "SIGTERM"}, {SIGHUP, "SIGHUP"}});

sem_t watcher_bell;
std::atomic<int> caught_signal = 0;

// A handler may do next to nothing, and any thread may run it: libraries start theirs before main.
void ring_watcher(int number) {
  constexpr unsigned seconds_for_last_words = 5;
  if (caught_signal.exchange(number) == 0) alarm(seconds_for_last_words);
  sem_post(&watcher_bell);
}

// What the parent had us ignore, as nohup does, stays ignored.
void handle_stop_signals(void (*handler)(int)) {
  for (const StopSignal& stop : stop_signals) {
    if (std::signal(stop.number, handler) == SIG_IGN) std::signal(stop.number, SIG_IGN);
  }
}

}  // namespace

SignalWatch::SignalWatch(std::function<void(std::string_view)> last_words) {
  sem_init(&watcher_bell, 0, 0);
  watcher_ = std::thread([last_words = std::move(last_words)] {
    while (sem_wait(&watcher_bell) != 0) {
    }
    const int number = caught_signal;
    if (number == 0) return;
    AtomicFile::abandon_all();
    last_words(std::ranges::find(stop_signals, number, &StopSignal::number)->name);
    std::signal(number, SIG_DFL);
    std::raise(number);
  });
  handle_stop_signals(ring_watcher);
  std::signal(SIGXFSZ, SIG_IGN);  // a write beyond `ulimit -f` then fails like any other
}

SignalWatch::~SignalWatch() {
  handle_stop_signals(SIG_DFL);
  sem_post(&watcher_bell);
  watcher_.join();
}

}  // namespace tessera::io
