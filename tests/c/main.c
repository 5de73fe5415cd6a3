// Runs every test of the C API in every precision.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

tessera_context* context;
int rank;
int ranks;
tessera_device device;
tessera_precision precision = TESSERA_FLOAT64;

static int checks;
static int failures;

void check_at(bool condition, const char* text, const char* file, int line) {
  ++checks;
  if (condition) return;
  ++failures;
  printf("rank %d, precision %d: %s:%d: %s\n  the last error: %s\n", rank, precision, file, line, text,
         tessera_error_message());
  fflush(stdout);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* const name = getenv("TESSERA_TEST_DEVICE");
  device = name != NULL && strcmp(name, "gpu") == 0 ? TESSERA_DEVICE_GPU : TESSERA_DEVICE_CPU;
  const tessera_status status =
      tessera_context_create(MPI_COMM_WORLD, &(tessera_options){.device = device, .tile = TILE}, &context);
  if (device == TESSERA_DEVICE_GPU && status == TESSERA_ERROR_DEVICE) {
    printf("Skipped: there is no GPU to test on (%s)\n", tessera_error_message());
    return MPI_Finalize();
  }
  OK(status);

  test_contexts();
  void (*const tests[])(void) = {test_matrices, test_layouts,  test_arithmetic, test_factorizations,
                                 test_solves,   test_spectral, test_structured, test_failures};
  for (precision = TESSERA_FLOAT32; precision <= TESSERA_COMPLEX128; ++precision) {
    for (size_t i = 0; i < sizeof tests / sizeof tests[0]; ++i) {
      tests[i]();
      destroy_handles();
    }
  }

  tessera_context_destroy(context);
  MPI_Finalize();
  if (rank == 0) printf("%d of %d checks failed\n", failures, checks);
  return failures == 0 ? 0 : 1;
}
