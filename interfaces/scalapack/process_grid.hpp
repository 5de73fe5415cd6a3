// BLACS grids, and the contexts that serve them.
#pragma once

#include <mpi.h>

#include <optional>
#include <string_view>

#include "tessera/context.hpp"

namespace tessera::scalapack {

// For a failure that the host has no way to be told of.
[[noreturn]] void end_job(std::string_view reason);

struct ProcessGrid {
  explicit ProcessGrid(int blacs_context);

  [[nodiscard]] bool has_this_process() const { return shape.rows > 0; }

  // By the BLACS's own reduction, which needs no communicator. Collective.
  [[nodiscard]] bool holds_on_all(bool condition) const { return least_of(condition ? 1 : 0) == 1; }

  // The reference BLACS hands out a communicator whose ranks fill the grid by rows. Others need not.
  // Collective.
  [[nodiscard]] bool has_communicator() const;
  [[nodiscard]] MPI_Comm communicator() const;

  [[nodiscard]] bool has_context() const;
  // The next three are collective on first use, and then last until the grid is exited or MPI is finalized.
  [[nodiscard]] const Context& context() const;
  // Those that ScaLAPACK would compute on, or 0 if Tessera has no GPUs.
  [[nodiscard]] double cores_for_a_gpu() const;
  // The least TESSERA_SCALAPACK_MIN_N that any process has, since launchers do not pass the environment to
  // all nodes unasked.
  [[nodiscard]] std::optional<int> least_order() const;

  int handle;
  Grid shape;
  int row = 0;
  int col = 0;

 private:
  [[nodiscard]] int least_of(int natural) const;
  [[nodiscard]] bool has_communicator_of_its_size() const;
};

}  // namespace tessera::scalapack
