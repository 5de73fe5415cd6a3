// What this library takes from the host program's ScaLAPACK, which comes without headers.
#pragma once

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
void blacs_get_(const int* context, const int* what, int* value);
void igamn2d_(const int* context, const char* scope, const char* topology, const int* rows, const int* cols,
              int* values, const int* ld, int* found_rows, int* found_cols, const int* found_ld,
              const int* to_row, const int* to_col);
void blacs_gridinfo_(const int* context, int* rows, int* cols, int* row, int* col);

// These lower `info` to the first illegal argument: on this process, and then over the grid, whose processes
// must also agree on the matrix and on the extra values.
void chk1mat_(const int* rows, const int* rows_position, const int* cols, const int* cols_position,
              const int* first_row, const int* first_col, const int* descriptor, const int* position,
              int* info);
void pchk1mat_(const int* rows, const int* rows_position, const int* cols, const int* cols_position,
               const int* first_row, const int* first_col, const int* descriptor, const int* position,
               const int* extra_count, const int* extras, const int* extra_positions, int* info);

void pxerbla_(const int* context, const char* routine, const int* position, std::size_t routine_length);
}
// NOLINTEND(readability-identifier-naming)
