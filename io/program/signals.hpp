#pragma once

#include <functional>
#include <string_view>
#include <thread>

namespace tessera::io {

/// While it lives, Ctrl-C, SIGTERM and SIGHUP end the process in good order: its drafts go, `last_words` gets
/// the signal's name on another thread, and the process dies of that signal. A process has one at a time.
class SignalWatch {
 public:
  explicit SignalWatch(std::function<void(std::string_view signal)> last_words);
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

 private:
  std::thread watcher_;
};

}  // namespace tessera::io
