#pragma once

namespace tessera::detail {

// The workers are the parallelism, so BLAS has one thread while this lives. Then the host's setting returns.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();
};

}  // namespace tessera::detail
