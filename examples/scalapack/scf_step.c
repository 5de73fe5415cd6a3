// A ScaLAPACK program that knows nothing of Tessera. It times the dense algebra in a self-consistent step of
// a code like CP2K: H C = S C diag(w) with S = Uᵀ U, and the density P of the lowest quarter of the states.
//
//   mpirun -n 16 example-scalapack-scf [ORDER [BLOCK [STEPS]]]
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming): ScaLAPACK's names
#define MATRIX double*, const int*, const int*, const int*
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
void Cblacs_gridinfo(int, int*, int*, int*, int*);
void Cblacs_gridexit(int);
int numroc_(const int*, const int*, const int*, const int*, const int*);
void pdpotrf_(const char*, const int*, MATRIX, int*, size_t);
void pdtrsm_(const char*, const char*, const char*, const char*, const int*, const int*, const double*,
             MATRIX, MATRIX);
void pdsyevd_(const char*, const char*, const int*, MATRIX, double*, MATRIX, double*, const int*, int*,
              const int*, int*, size_t, size_t);
void pdgemm_(const char*, const char*, const int*, const int*, const int*, const double*, MATRIX, MATRIX,
             const double*, MATRIX);
// NOLINTEND(readability-identifier-naming)

#define WHOLE(a) (a), &one, &one, desc

static const int zero = 0;
static const int one = 1;
static const double nothing = 0;
static const double unit = 1;

static int n, block, rank, desc[9];
static int shape[2], place[2], held[2];  // rows, then columns
static size_t entries;

static void require(int condition, const char* complaint) {
  if (condition) return;
  fprintf(stderr, "%s\n", complaint);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exit(EXIT_FAILURE);
}

static void* zeros(size_t count) {
  void* memory = calloc(count + 1, sizeof(double));
  require(memory != NULL, "there is not enough memory");
  return memory;
}

static double overlap(int i, int j) { return 1 / (1 + 4.0 * (i - j) * (i - j)); }
static double hamiltonian(int i, int j) {
  return cos(0.7 * i * j + 1) / sqrt(n) + overlap(i, j) * (sin(i) + sin(j));
}

static double* matrix_of(double (*entry)(int, int)) {
  double* const a = zeros(entries);
  for (size_t k = 0; k < entries; ++k) {
    int at[2] = {(int)(k % (size_t)held[0]), (int)(k / (size_t)held[0])};
    for (int axis = 0; axis < 2; ++axis)
      at[axis] = (at[axis] / block * shape[axis] + place[axis]) * block + at[axis] % block;
    a[k] = entry(at[0] < at[1] ? at[0] : at[1], at[0] < at[1] ? at[1] : at[0]);
  }
  return a;
}

// For symmetric matrices.
static double trace_of_product(const double* a, const double* b) {
  double sum = 0;
  for (size_t k = 0; k < entries; ++k) sum += a[k] * b[k];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

// Prints the seconds since the last call, unless there is no name.
static double lap(const char* name) {
  static double last;
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = MPI_Wtime() - last;
  if (rank == 0 && name != NULL) printf("%s %.3f s, ", name, seconds);
  last += seconds;
  return seconds;
}

// A becomes the density. Returns the sum of the occupied values.
static double step(double* u, double* a, double* c, int occupied) {
  int info = 0;
  const int query = -1;
  double least_size;
  double* const w = zeros((size_t)n);
  int integer_size;
  pdsyevd_("V", "U", &n, WHOLE(a), w, WHOLE(c), &least_size, &query, &integer_size, &query, &info, 1, 1);
  // The query leaves out what the last stage needs where blocks are large.
  const int size = (int)least_size + 2 * n * block + 2 * block * block;
  double* const work = zeros((size_t)size);
  int* const integer_work = zeros((size_t)integer_size);

  lap(NULL);
  pdtrsm_("R", "U", "N", "N", &n, &n, &unit, WHOLE(u), WHOLE(a));
  pdtrsm_("L", "U", "T", "N", &n, &n, &unit, WHOLE(u), WHOLE(a));
  double seconds = lap("reduce");
  pdsyevd_("V", "U", &n, WHOLE(a), w, WHOLE(c), work, &size, integer_work, &integer_size, &info, 1, 1);
  require(info == 0, "pdsyevd failed");
  seconds += lap("solve");
  pdtrsm_("L", "U", "N", "N", &n, &occupied, &unit, WHOLE(u), WHOLE(c));
  seconds += lap("back-transform");
  pdgemm_("N", "T", &n, &n, &occupied, &unit, WHOLE(c), WHOLE(c), &nothing, WHOLE(a));
  seconds += lap("density");
  if (rank == 0) printf("in all %.3f s\n", seconds);

  double energy = 0;
  for (int k = 0; k < occupied; ++k) energy += w[k];
  free(integer_work);
  free(work);
  free(w);
  return energy;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  n = argc > 1 ? atoi(argv[1]) : 600;
  block = argc > 2 ? atoi(argv[2]) : 64;
  const int steps = argc > 3 ? atoi(argv[3]) : 1;
  require(n > 0 && block > 0 && steps > 0,
          "usage: example-scalapack-scf [ORDER [BLOCK [STEPS]]], all positive");

  int ranks, context, info;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, shape);
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "Row", shape[0], shape[1]);
  Cblacs_gridinfo(context, shape, shape + 1, place, place + 1);
  for (int axis = 0; axis < 2; ++axis) held[axis] = numroc_(&n, &block, place + axis, &zero, shape + axis);
  entries = (size_t)held[0] * (size_t)held[1];
  memcpy(desc, (int[]){1, context, n, n, block, block, 0, 0, held[0] > 0 ? held[0] : 1}, sizeof desc);

  double* const s = matrix_of(overlap);
  double* const h = matrix_of(hamiltonian);
  double* const u = matrix_of(overlap);
  double* const p = zeros(entries);
  double* const c = zeros(entries);
  lap(NULL);
  pdpotrf_("U", &n, WHOLE(u), &info, 1);
  require(info == 0, "pdpotrf failed");
  lap("once: Cholesky");
  if (rank == 0) printf("on a %dx%d grid\n", shape[0], shape[1]);

  const int occupied = (n + 3) / 4;
  double energy = 0;
  for (int k = 0; k < steps; ++k) energy = step(u, memcpy(p, h, entries * sizeof(double)), c, occupied);
  const double error = fabs(trace_of_product(p, s) - occupied) + fabs(trace_of_product(p, h) - energy);
  if (rank == 0) printf("energy %.9f; tr P S and tr P H are off by %.1e\n", energy, error);

  free(c);
  free(p);
  free(u);
  free(h);
  free(s);
  Cblacs_gridexit(context);
  MPI_Finalize();
  return error < 1e-11 * n ? EXIT_SUCCESS : EXIT_FAILURE;
}
