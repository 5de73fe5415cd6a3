#pragma once

#include <fmt/core.h>

#include <chrono>
#include <iostream>
#include <string_view>

namespace tessera::cli {

/// A line on the terminal that rewrites itself. Short runs never see it.
class ProgressLine {
 public:
  void enable() { enabled_ = true; }

  void show(std::string_view step, double fraction) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (!enabled_ || elapsed.count() < 1) return;
    std::cerr << fmt::format("{}{} {:3.0f}%  {:.0f} s", erase, step, 100 * fraction, elapsed.count());
    shown_ = true;
  }

  void clear() {
    if (shown_) std::cerr << erase;
    shown_ = false;
  }

 private:
  static constexpr std::string_view erase = "\r\033[K";
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool enabled_ = false;
  bool shown_ = false;
};

}  // namespace tessera::cli
