#include "runtime/memory/usage.hpp"

#include <algorithm>

namespace tessera::detail {

Gauge::Peak::Peak(Gauge& gauge) : gauge_(&gauge) { reset(); }

Gauge::Peak::~Peak() {
  const std::scoped_lock lock(gauge_->mutex_);
  gauge_->earlier_peaks_.erase(this);
}

Index Gauge::Peak::value() const {
  const std::scoped_lock lock(gauge_->mutex_);
  return std::max(gauge_->earlier_peaks_.at(this), gauge_->peak_.load());
}

void Gauge::Peak::reset() {
  const std::scoped_lock lock(gauge_->mutex_);
  const Index latest = gauge_->peak_.exchange(gauge_->level_);
  for (auto& [watcher, earlier] : gauge_->earlier_peaks_) earlier = std::max(earlier, latest);
  gauge_->earlier_peaks_[this] = 0;
}

MemoryUsage& memory_usage() {
  // Never destroyed, because a global context may outlast it.
  static MemoryUsage& usage = *new MemoryUsage;
  return usage;
}

}  // namespace tessera::detail
