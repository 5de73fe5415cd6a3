#pragma once

#include "tessera/types.hpp"

namespace tessera {

/// Two or more consecutive values that lie so close that only the span of their vectors is defined.
struct Cluster {
  Index first = 0;
  Index count = 0;
  friend bool operator==(Cluster, Cluster) = default;
};

}  // namespace tessera
