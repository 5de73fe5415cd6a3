#include "codelets/cuda/entries.cuh"
#include "codelets/piece.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(for_each_entry, CopyPiece);

}  // namespace tessera::detail::gpu
