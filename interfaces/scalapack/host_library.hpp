// The ScaLAPACK that the host program has loaded.
#pragma once

#include <string>

namespace tessera::scalapack {

// ScaLAPACK's own routine of this name, or null if it was linked statically. From then on the BLACS can be
// called.
void* original_routine(const std::string& symbol);

}  // namespace tessera::scalapack
