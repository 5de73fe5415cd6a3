// What Tessera sees of a host program's MKL or BLIS. With FOREIGN_BLAS_ILP64 set, its integers have 64 bits.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming): their names
void ilaver_(void* major, void* minor, void* patch) {
  const size_t width = getenv("FOREIGN_BLAS_ILP64") ? 8 : 4;
  memset(major, 0, width);
  memset(minor, 0, width);
  memset(patch, 0, width);
}

int MKL_Set_Num_Threads_Local(int threads) { return fprintf(stderr, "MKL %d\n", threads); }

int64_t bli_thread_get_num_threads(void) { return 12; }

void bli_thread_set_num_threads(int64_t threads) { fprintf(stderr, "BLIS %d\n", (int)threads); }
// NOLINTEND(readability-identifier-naming)
