#include <string.h>

#include "support.h"

// A program that was compiled against an earlier header relies on these.
static void structs_keep_their_sizes(void) {
  CHECK(sizeof(tessera_array) == 40 && sizeof(tessera_options) == 184 && sizeof(tessera_context_info) == 88);
  CHECK(sizeof(tessera_statistics) == 192 && sizeof(tessera_machine) == 120);
  CHECK(sizeof(tessera_rank_forecast) == 96 && sizeof(tessera_forecast) == 96);
  CHECK(sizeof(tessera_matrix_info) == 64 && sizeof(tessera_layout) == 152);
  CHECK(sizeof(tessera_factor_options) == 80 && sizeof(tessera_eig_options) == 72);
  CHECK(sizeof(tessera_svd_options) == 72 && sizeof(tessera_polar_options) == 80);
  CHECK(sizeof(tessera_polar_report) == 96 && sizeof(tessera_structured_options) == 80);
  CHECK(sizeof(tessera_accuracy) == 88 && sizeof(tessera_mixed_report) == 64);
}

static void names(void) {
  CHECK(strchr(tessera_version(), '.') != NULL);
  CHECK(strcmp(tessera_status_name(TESSERA_SUCCESS), "success") == 0);
  CHECK(strcmp(tessera_status_name(TESSERA_ERROR_NO_CONVERGENCE), "no_convergence") == 0);
  CHECK(strcmp(tessera_status_name(TESSERA_ERROR_CALLBACK), "callback") == 0);
  CHECK(strcmp(tessera_status_name(TESSERA_ERROR_INTERNAL), "internal") == 0);
  CHECK(strcmp(tessera_status_name(-7), "unknown") == 0);
  FAILS(tessera_set_error(TESSERA_ERROR_OVERFLOW, "my own"), TESSERA_ERROR_OVERFLOW, 0, "my own");
}

static void visit_resources(const tessera_resources* resources, void* visits) {
  CHECK(resources->rank == (*(int*)visits)++ && resources->threads > 0 && strlen(resources->host) > 0);
  if (device == TESSERA_DEVICE_GPU) CHECK(resources->gpus > 0 && strlen(resources->gpu_names[0]) > 0);
}

static void describes_itself(void) {
  tessera_context_info info = {0};
  OK(tessera_context_inquire(context, &info));
  CHECK(info.rank == rank && info.ranks == ranks && info.grid_rows * info.grid_cols == ranks);
  CHECK(info.device == device && (device == TESSERA_DEVICE_GPU || info.transport == TESSERA_TRANSPORT_MPI));

  int owners[64] = {0};
  OK(tessera_context_grid_ranks(context, owners, ranks));
  for (int place = 0; place < ranks; ++place) CHECK(owners[place] == place);

  MPI_Comm comm = MPI_COMM_NULL;
  int likeness = MPI_UNEQUAL;
  OK(tessera_context_communicator(context, &comm));
  MPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness);
  CHECK(likeness == MPI_CONGRUENT);

  int visits = 0;
  OK(tessera_context_resources(context, visit_resources, &visits));
  CHECK(visits == ranks);
}

static void count_potrf(const tessera_trace_event* event, void* count) {
  CHECK(event->start <= event->end && event->rank < ranks && strlen(event->lane) > 0);
  if (strcmp(event->name, "potrf") == 0) ++*(int*)count;
}

static void counts_and_traces_its_tasks(void) {
  tessera_matrix* const a = matrix_from(minimum, ORDER, ORDER);
  tessera_statistics sums = {0};
  OK(tessera_context_reset_statistics(context));
  OK(tessera_context_statistics(context, &sums));
  CHECK(sums.cpu_tasks == 0 && sums.cuda_tasks == 0 && sums.messages == 0);

  int diagonal_tiles = 0;
  OK(tessera_context_start_trace(context));
  OK(tessera_cholesky(a, NULL, new_factors()));
  OK(tessera_context_finish_trace(context, count_potrf, &diagonal_tiles));
  CHECK(diagonal_tiles == (rank == 0 ? (ORDER + TILE - 1) / TILE : 0));

  tessera_statistics by_rank[ranks];
  OK(tessera_context_statistics(context, &sums));
  OK(tessera_context_statistics_by_rank(context, by_rank, ranks));
  CHECK((device == TESSERA_DEVICE_GPU ? sums.cuda_tasks : sums.cpu_tasks) > 0);
  CHECK((sums.bytes_sent > 0) == (ranks > 1));
  for (int r = 0; r < ranks; ++r) sums.cpu_tasks -= by_rank[r].cpu_tasks;
  CHECK(sums.cpu_tasks == 0);
  REFUSED(tessera_context_statistics_by_rank(context, by_rank, ranks + 1), "entries, but must have");

  int gpus = -1;
  OK(tessera_gpus_of(context, &gpus, NULL));
  CHECK(device == TESSERA_DEVICE_GPU ? gpus > 0 : gpus == 0);

  tessera_matrix* const kept = matrix_from(numbered, ORDER, 2);
  OK(tessera_context_release_memory(context));
  CHECK(equals(kept, numbered, ORDER, 2));
}

// Its matrix outlives it, too.
static void works_on_part_of_the_ranks(void) {
  MPI_Comm half = MPI_COMM_NULL;
  int size = 0;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Comm_size(half, &size);
  const MPI_Fint handle = MPI_Comm_c2f(half);
  const tessera_options options = {
      .device = device, .transport = TESSERA_TRANSPORT_MPI, .grid_rows = size, .grid_cols = 1, .tile = 3};
  tessera_context* part = NULL;
  OK(tessera_context_create_fortran(&handle, &options, &part));
  MPI_Comm_free(&half);
  tessera_context_info info = {0};
  OK(tessera_context_inquire(part, &info));
  CHECK(info.rank == rank / 2 && info.grid_rows == size && info.grid_cols == 1);

  tessera_matrix** const a = new_matrix();
  OK(tessera_matrix_create(part, precision, ORDER, ORDER, 0, a));
  tessera_context_destroy(part);
  tessera_matrix_info shape = {0};
  OK(tessera_matrix_inquire(*a, &shape));
  CHECK(shape.tile == 3);
  OK(tessera_copy_in(array_from(numbered, ORDER, ORDER), NULL, *a));
  CHECK(equals(*a, numbered, ORDER, ORDER));
}

static void refuses_bad_options(void) {
  tessera_context* made = NULL;
  const MPI_Fint no_handle = 123456;
  REFUSED(tessera_context_create(MPI_COMM_NULL, NULL, &made), "MPI_COMM_NULL");
  REFUSED(tessera_context_create_fortran(&no_handle, NULL, &made), "not valid");
  REFUSED(tessera_context_create(MPI_COMM_WORLD, NULL, NULL), "null pointer");
  REFUSED(tessera_context_create(MPI_COMM_WORLD, &(tessera_options){.reserved[13] = 1}, &made), "reserved");
  REFUSED(tessera_context_create(MPI_COMM_WORLD, &(tessera_options){.device = rank == 0 ? 7 : 0}, &made),
          "7 is not a tessera_device");
  const tessera_options too_large = {.device = device, .grid_rows = ranks, .grid_cols = 2};
  REFUSED(tessera_context_create(MPI_COMM_WORLD, &too_large, &made), "grid");
  CHECK(made == NULL);
}

static tessera_scalar never_called(int64_t i, int64_t j, void* user) {
  (void)user;
  CHECK(false);
  return scalar(numbered(i, j));
}

static tessera_status factorize(const tessera_context* dry_run, void* order) {
  tessera_matrix** const a = new_matrix();
  const int64_t n = *(int64_t*)order;
  tessera_status status = tessera_matrix_create(dry_run, TESSERA_FLOAT64, n, n, 0, a);
  if (status == TESSERA_SUCCESS) status = tessera_matrix_fill(*a, never_called, NULL, 0);
  return status == TESSERA_SUCCESS ? tessera_lu(*a, NULL, new_factors()) : status;
}

static void forecasts(void) {
  tessera_machine machine = {0};
  OK(tessera_context_machine(context, &machine));
  CHECK(machine.device == device && machine.grid_rows * machine.grid_cols == ranks);

  tessera_context* dry_run = NULL;
  OK(tessera_dry_run_create(&(tessera_machine){.grid_rows = 2, .grid_cols = 3, .tile = 256}, &dry_run));
  int64_t n = 12288;
  tessera_forecast forecast = {0};
  tessera_rank_forecast by_rank[6] = {{0}};
  OK(tessera_dry_run_forecast(dry_run, factorize, &n, &forecast, by_rank, 6));
  double flops = 0;
  for (int r = 0; r < 6; ++r) {
    flops += by_rank[r].flops;
    CHECK(by_rank[r].peak_bytes >= n * n * 8 / 6 && by_rank[r].peak_bytes <= forecast.peak_bytes);
    CHECK(by_rank[r].tasks > 0 && by_rank[r].messages > 0 && by_rank[r].bytes_sent > 0);
  }
  CHECK(fabs(flops / (2 * pow((double)n, 3) / 3) - 1) < 0.1);
  CHECK(forecast.depends_on_data && forecast.critical_path_tasks >= 6);
  CHECK(forecast.critical_path_seconds > 0 && forecast.seconds >= forecast.critical_path_seconds);

  n = -1;
  REFUSED(tessera_dry_run_forecast(dry_run, factorize, &n, &forecast, NULL, 0), "negative");
  REFUSED(tessera_dry_run_forecast(dry_run, factorize, &n, &forecast, by_rank, 5), "must have 6");
  REFUSED(tessera_dry_run_forecast(context, factorize, &n, &forecast, NULL, 0), "dry run");
  tessera_context_destroy(dry_run);
}

void test_contexts(void) {
  structs_keep_their_sizes();
  names();
  describes_itself();
  counts_and_traces_its_tasks();
  works_on_part_of_the_ranks();
  refuses_bad_options();
  forecasts();
  destroy_handles();
}
