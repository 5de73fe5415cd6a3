#pragma once

#include "tessera/types.hpp"

namespace tessera {

/// Consecutive values that lie so close that only the span of their vectors is defined. There are two or
/// more, unless the others lie outside the part of the spectrum that was asked for.
struct Cluster {
  Index first = 0;
  Index count = 0;
  friend bool operator==(Cluster, Cluster) = default;
};

}  // namespace tessera
