// A ScaLAPACK program that knows nothing of Tessera. It times pdgetrf on a random matrix, and then solves
// with the factors and checks the residual.
//
//   mpirun -n 4 example-scalapack [ORDER [BLOCK [CALLS]]]
#include <float.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming): ScaLAPACK's names
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int cols);
void Cblacs_gridinfo(int context, int* rows, int* cols, int* row, int* col);
void Cblacs_gridexit(int context);
int numroc_(const int* n, const int* block, const int* place, const int* source, const int* places);
void descinit_(int* desc, const int* m, const int* n, const int* mb, const int* nb, const int* source_row,
               const int* source_col, const int* context, const int* ld, int* info);
void pdgetrf_(const int* m, const int* n, double* a, const int* ia, const int* ja, const int* desca,
              int* ipiv, int* info);
void pdgetrs_(const char* trans, const int* n, const int* nrhs, const double* a, const int* ia, const int* ja,
              const int* desca, const int* ipiv, double* b, const int* ib, const int* jb, const int* descb,
              int* info, size_t trans_length);
void pdgemv_(const char* trans, const int* m, const int* n, const double* alpha, const double* a,
             const int* ia, const int* ja, const int* desca, const double* x, const int* ix, const int* jx,
             const int* descx, const int* incx, const double* beta, double* y, const int* iy, const int* jy,
             const int* descy, const int* incy);
double pdlange_(const char* norm, const int* m, const int* n, const double* a, const int* ia, const int* ja,
                const int* desca, double* work, size_t norm_length);
// NOLINTEND(readability-identifier-naming)

static const int zero = 0;
static const int one = 1;

typedef struct {
  int rows;
  int cols;
  int desc[9];
  size_t local_count;
  double* local;
} Distributed;

static void require(int condition, const char* complaint) {
  if (condition) return;
  fprintf(stderr, "%s\n", complaint);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exit(EXIT_FAILURE);
}

static void* allocate(size_t count, size_t size) {
  void* memory = calloc(count + 1, size);
  require(memory != NULL, "out of memory");
  return memory;
}

// Entries in [-1, 1).
static Distributed random_matrix(int context, int rows, int cols, int block) {
  int grid_rows, grid_cols, row, col, info;
  Cblacs_gridinfo(context, &grid_rows, &grid_cols, &row, &col);
  const int local_rows = numroc_(&rows, &block, &row, &zero, &grid_rows);
  const int ld = local_rows > 0 ? local_rows : 1;
  Distributed a = {.rows = rows, .cols = cols};
  descinit_(a.desc, &rows, &cols, &block, &block, &zero, &zero, &context, &ld, &info);
  a.local_count = (size_t)ld * (size_t)numroc_(&cols, &block, &col, &zero, &grid_cols);
  a.local = allocate(a.local_count, sizeof(double));
  uint64_t state = (uint64_t)row * 1000003 + (uint64_t)col * 1009 + (uint64_t)cols;
  for (size_t i = 0; i < a.local_count; ++i) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    a.local[i] = (double)(state >> 11) * 0x1p-52 - 1;
  }
  return a;
}

static Distributed copy_of(Distributed a) {
  a.local = memcpy(allocate(a.local_count, sizeof(double)), a.local, a.local_count * sizeof(double));
  return a;
}

static double one_norm(const Distributed* a) {
  double* work = allocate((size_t)a->cols, sizeof(double));
  const double norm = pdlange_("1", &a->rows, &a->cols, a->local, &one, &one, a->desc, work, 1);
  free(work);
  return norm;
}

static double seconds_to_factorize(const Distributed* a, Distributed* lu, int* pivots) {
  int info;
  memcpy(lu->local, a->local, a->local_count * sizeof(double));
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  pdgetrf_(&a->rows, &a->cols, lu->local, &one, &one, lu->desc, pivots, &info);
  MPI_Barrier(MPI_COMM_WORLD);
  require(info == 0, "pdgetrf failed");
  return MPI_Wtime() - start;
}

// |b - A x| / (n eps |A| |x|), which LAPACK's tests accept below 30. Overwrites b.
static double scaled_residual(const Distributed* a, const Distributed* lu, const int* pivots,
                              Distributed* b) {
  const double plus = 1;
  const double minus = -1;
  int info;
  const Distributed x = copy_of(*b);
  pdgetrs_("N", &a->rows, &one, lu->local, &one, &one, lu->desc, pivots, x.local, &one, &one, x.desc, &info,
           1);
  require(info == 0, "pdgetrs failed");
  pdgemv_("N", &a->rows, &a->cols, &minus, a->local, &one, &one, a->desc, x.local, &one, &one, x.desc, &one,
          &plus, b->local, &one, &one, b->desc, &one);
  const double residual = one_norm(b) / (a->rows * DBL_EPSILON * one_norm(a) * one_norm(&x));
  free(x.local);
  return residual;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int n = argc > 1 ? atoi(argv[1]) : 1200;
  const int block = argc > 2 ? atoi(argv[2]) : 64;
  const int calls = argc > 3 ? atoi(argv[3]) : 1;
  require(n > 0 && block > 0 && calls > 0, "usage: example-scalapack [ORDER [BLOCK [CALLS]]], all positive");

  int rank, ranks, context;
  int shape[2] = {0, 0};
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, shape);
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "Row", shape[1], shape[0]);

  const Distributed a = random_matrix(context, n, n, block);
  Distributed b = random_matrix(context, n, 1, block);
  Distributed lu = copy_of(a);
  int* pivots = allocate((size_t)n + (size_t)block, sizeof(int));
  const double first = seconds_to_factorize(&a, &lu, pivots);
  double later = 0;
  for (int call = 1; call < calls; ++call) later += seconds_to_factorize(&a, &lu, pivots);
  const double residual = scaled_residual(&a, &lu, pivots, &b);
  if (rank == 0) {
    printf("pdgetrf, order %d, block %d, grid %dx%d: %.3g s\n", n, block, shape[1], shape[0], first);
    if (calls > 1) printf("%d later calls: %.3g s each\n", calls - 1, later / (calls - 1));
    printf("scaled residual: %.2g\n", residual);
  }

  free(pivots);
  free(lu.local);
  free(b.local);
  free(a.local);
  Cblacs_gridexit(context);
  MPI_Finalize();
  return residual < 30 ? EXIT_SUCCESS : EXIT_FAILURE;
}
