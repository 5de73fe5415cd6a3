#include "codelets/entrywise/entries.cuh"
#include "codelets/movement/piece.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(for_each_entry, CopyPiece);

}  // namespace tessera::detail::gpu
