#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tessera/types.hpp"

namespace tessera::detail {

// Host values that many tasks capture, and that last until the last of them ends. An empty array stands
// for one that is absent: its slices are empty too, and kernels get a null pointer.
template <class T>
class SharedArray {
 public:
  explicit SharedArray(std::vector<T> values)
      : owner_(std::make_shared<const std::vector<T>>(std::move(values))), values_(*owner_) {}

  [[nodiscard]] SharedArray slice(Index first, Index count) const {
    if (values_.empty()) return *this;
    SharedArray result = *this;
    result.values_ = values_.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
    return result;
  }

  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] T operator[](Index i) const { return values_.begin()[i]; }

  // The values where the worker's kernels can read them.
  template <class Worker>
  [[nodiscard]] const T* on(Worker& worker) const {
    return values_.empty() ? nullptr : worker.upload(values_);
  }

 private:
  std::shared_ptr<const std::vector<T>> owner_;
  std::span<const T> values_;
};

}  // namespace tessera::detail
