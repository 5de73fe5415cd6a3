// BLACS grids, and the contexts that serve them.
#pragma once

#include <mpi.h>

#include "tessera/context.hpp"

namespace tessera::scalapack {

struct ProcessGrid {
  explicit ProcessGrid(int blacs_context);

  [[nodiscard]] bool has_this_process() const { return shape.rows > 0; }

  // By the BLACS's own reduction, which needs no communicator. Collective.
  [[nodiscard]] bool holds_on_all(bool condition) const;

  // The reference BLACS hands out a communicator whose ranks fill the grid by rows. Others need not.
  // Collective.
  [[nodiscard]] bool has_communicator() const;
  [[nodiscard]] MPI_Comm communicator() const;

  // Made on first use, which is collective. It lasts until the grid is exited or MPI is finalized.
  [[nodiscard]] const Context& context() const;

  int handle;
  Grid shape;
  int row = 0;
  int col = 0;
};

}  // namespace tessera::scalapack
