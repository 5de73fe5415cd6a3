#include "io/files/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <optional>
#include <string>

namespace tessera::io {
namespace {

class ProgressDisplay : std::streambuf {
 public:
  explicit ProgressDisplay(std::string_view program) : program_(program) {
    // A stream flushes the one that it is tied to before it prints, and std::cerr is tied to std::cout.
    std::cout.tie(&eraser_);
  }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() override { std::cout.tie(nullptr); }

  void show(std::string_view step, double fraction) {
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (seconds < due_) return;
    const std::string text = fmt::format("{} {:.0f}%, after {:.0f} s", step, 100 * fraction, seconds);
    std::fputs((terminal_ ? erase + text : fmt::format("{}: {}\n", program_, text)).c_str(), stderr);
    on_screen_ = terminal_;
    due_ = seconds + (terminal_ ? 0.2 : std::min(seconds, longest_silence));
  }

 private:
  static constexpr const char* erase = "\r\033[K";
  static constexpr double longest_silence = 60;

  int sync() override {
    if (on_screen_.exchange(false)) std::fputs(erase, stderr);
    return 0;
  }

  std::string program_;
  std::ostream eraser_{this};
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  double due_ = terminal_ ? 1 : 10;
  std::atomic<bool> on_screen_ = false;  // the thread that reports a signal prints too
};

std::optional<ProgressDisplay> progress_display;

}  // namespace

void enable_progress(std::string_view program) { progress_display.emplace(program); }

void show_progress(std::string_view step, double fraction) {
  if (progress_display) progress_display->show(step, fraction);
}

}  // namespace tessera::io
