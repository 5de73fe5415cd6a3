#pragma once

#include <functional>
#include <future>
#include <memory>

namespace tessera::detail {

// Carries out actions in turn. Nothing waits long for its end, since its last action may wait for other
// ranks.
class BackgroundThread {
 public:
  BackgroundThread();
  BackgroundThread(const BackgroundThread&) = delete;
  BackgroundThread& operator=(const BackgroundThread&) = delete;
  // The actions that are left still run.
  ~BackgroundThread();

  std::future<void> order(std::function<void()> action);

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace tessera::detail
