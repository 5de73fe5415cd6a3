// Checks a determinant, in a program that calls MPI itself.
#include <math.h>
#include <stdio.h>
#include <tessera/tessera.h>

static void check(tessera_status status) {
  if (status == TESSERA_SUCCESS) return;
  fprintf(stderr, "%s\n", tessera_error_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  const double values[] = {4, 2, 2, 3};
  tessera_context* context = NULL;
  tessera_matrix* a = NULL;
  tessera_factors* factors = NULL;
  double log_abs = 0;
  tessera_scalar sign = {0, 0};

  MPI_Init(&argc, &argv);
  check(tessera_context_create(MPI_COMM_WORLD, NULL, &context));
  check(tessera_matrix_create(context, TESSERA_FLOAT64, 2, 2, 1, &a));
  check(tessera_matrix_set(a, 0, 0, tessera_column_major(TESSERA_FLOAT64, values, 2, 2, 0)));
  check(tessera_lu(a, NULL, &factors));
  check(tessera_factors_log_det(factors, &log_abs, &sign));
  tessera_factors_destroy(factors);
  tessera_matrix_destroy(a);
  tessera_context_destroy(context);
  MPI_Finalize();
  return fabs(sign.real * exp(log_abs) - 8) < 1e-12 ? 0 : 1;
}
