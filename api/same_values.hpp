// Checks that the ranks pass the same array, where each keeps only its own share of it.
#pragma once

#include <string_view>

#include "codelets/movement/pack_buffers.hpp"
#include "tessera/matrix.hpp"

namespace tessera::detail {

// These throw `invalid_argument` on every rank. The ranks agree on the sizes, but not on the strides.
template <Scalar T>
void require_same_values(const Graph& graph, std::string_view call, HostArray<const T> values,
                         Band band = Band::all());

template <Scalar T>
void require_same_arrays(Graph& graph, std::string_view call, CallerArray<const T> array, const Region& shape,
                         Band band);

}  // namespace tessera::detail
