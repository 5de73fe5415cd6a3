#pragma once

#include "algorithms/structured/cauchy_matrix.hpp"

namespace tessera::detail::cauchy {

// Finds the best pivots for a panel among all live rows, and trades them into its window. Waits for them.
template <class R>
void hold_tournament(Generators<R>& c, Panel panel);

}  // namespace tessera::detail::cauchy
