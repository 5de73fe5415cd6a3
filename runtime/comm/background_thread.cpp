#include "runtime/comm/background_thread.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

#include "runtime/graph/callers.hpp"

namespace tessera::detail {
namespace {

std::atomic<int> background_threads = 0;

// A library that is unloaded under a thread may crash it.
void await_background_threads() {
  for (int turns = 0; turns < 500 && background_threads > 0 && !is_forked_child(); ++turns)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace

struct BackgroundThread::Queue {
  std::mutex mutex;
  std::condition_variable change;
  std::deque<std::packaged_task<void()>> actions;
  bool is_closed = false;
  bool has_ended = false;

  void serve() {
    for (std::unique_lock lock(mutex); !has_ended;) {
      change.wait(lock, [&] { return !actions.empty() || is_closed; });
      has_ended = actions.empty();
      if (has_ended) break;
      std::packaged_task<void()> action = std::move(actions.front());
      actions.pop_front();
      lock.unlock();
      action();
      action = {};
      lock.lock();
    }
    change.notify_all();
  }
};

BackgroundThread::BackgroundThread() : queue_(std::make_shared<Queue>()) {
  std::thread([queue = queue_] { queue->serve(); }).detach();
}

BackgroundThread::~BackgroundThread() {
  std::unique_lock lock(queue_->mutex);
  queue_->is_closed = true;
  queue_->change.notify_all();
  const std::chrono::seconds patience(std::uncaught_exceptions() > 0 ? 0 : 1);
  if (queue_->change.wait_for(lock, patience, [&] { return queue_->has_ended; })) return;
  [[maybe_unused]] static const int registered = std::atexit(await_background_threads);
  ++background_threads;
  queue_->actions.emplace_back([] { --background_threads; });
}

std::future<void> BackgroundThread::order(std::function<void()> action) {
  const std::scoped_lock lock(queue_->mutex);
  queue_->change.notify_all();
  return queue_->actions.emplace_back(std::move(action)).get_future();
}

}  // namespace tessera::detail
