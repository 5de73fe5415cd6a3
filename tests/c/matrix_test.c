#include <stdio.h>

#include "support.h"

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

static double complex numbered_block(int64_t i, int64_t j) { return numbered(i + 3, j + 2); }

static void creates_and_copies(void) {
  tessera_matrix** const blank = new_matrix();
  tessera_matrix_info info = {0};
  OK(tessera_matrix_create(context, precision, 7, 0, 5, blank));
  OK(tessera_matrix_inquire(*blank, &info));
  CHECK(info.precision == precision && info.rows == 7 && info.cols == 0 && info.tile == 5);
  OK(tessera_copy_in(tessera_column_major(precision, NULL, 7, 0, 0), NULL, *blank));

  const tessera_matrix* const a = matrix_from(numbered, ORDER, 9);
  tessera_matrix** const clone = new_matrix();
  tessera_matrix** const block = new_matrix();
  OK(tessera_matrix_clone(a, clone));
  OK(tessera_matrix_block(a, 3, 2, 6, 5, block));
  CHECK(equals(*clone, numbered, ORDER, 9));
  CHECK(equals(*block, numbered_block, 6, 5));
}

static int fill_tile(int64_t row, int64_t col, tessera_array tile, void* result) {
  for (int64_t j = 0; j < tile.cols; ++j) {
    for (int64_t i = 0; i < tile.rows; ++i) store(tile, i, j, numbered(row + i, col + j));
  }
  return row == TILE && col == 0 ? *(int*)result : 0;
}

static void fills_by_tiles(void) {
  tessera_matrix* const a = matrix_from(identity, ORDER, 6);
  int result = 42;
  FAILS(tessera_matrix_fill_tiles(a, fill_tile, &result, TESSERA_THREADS_CALLER), TESSERA_ERROR_CALLBACK, 0,
        "returned 42");
  result = 0;
  OK(tessera_matrix_fill_tiles(a, fill_tile, &result, TESSERA_THREADS_WORKERS));
  CHECK(equals(a, numbered, ORDER, 6));
}

static double complex identity_with_block(int64_t i, int64_t j) {
  return i >= 2 && i < 7 && j >= 3 && j < 6 ? numbered(i - 2, j - 3) : identity(i, j);
}

static void sets_and_gets_blocks(void) {
  tessera_matrix* const a = matrix_from(identity, ORDER, ORDER);
  tessera_array padded = array_from(numbered, 8, 3);
  padded.rows = 5;
  OK(tessera_matrix_set(a, 2, 3, padded));
  CHECK(equals(a, identity_with_block, ORDER, ORDER));

  const tessera_array by_rows = tessera_row_major(precision, scratch(precision, 7, 4).data, 4, 5, 7);
  OK(tessera_matrix_get(a, 1, 2, by_rows));
  for (int k = 0; k < 20; ++k)
    CHECK(near(load(by_rows, k % 4, k / 4), identity_with_block(1 + k % 4, 2 + k / 4)));
}

static double complex identity_with_entries(int64_t i, int64_t j) {
  if (i == 9 && j == 1) return numbered(0, 0) + numbered(2, 0);
  return identity(i, j) + (i == 5 && j == 5 ? numbered(1, 0) : 0);
}

static void adds_entries(void) {
  tessera_matrix* const a = matrix_from(identity, ORDER, ORDER);
  const int64_t rows[] = {9, 5, 9};
  const int64_t cols[] = {1, 5, 1};
  OK(tessera_matrix_add_entries(a, rows, cols,
                                tessera_vector(precision, array_from(numbered, 3, 1).data, 3)));
  CHECK(equals(a, identity_with_entries, ORDER, ORDER));
}

static double complex shifted_twice(int64_t i, int64_t j) {
  return identity(i, j) * (1 + phase(1) + numbered(i, 0));
}

static void writes_blocks_and_diagonals(void) {
  tessera_matrix* a = matrix_from(identity, ORDER, ORDER);
  OK(tessera_matrix_set_block(a, 2, 3, matrix_from(numbered, 5, 3)));
  CHECK(equals(a, identity_with_block, ORDER, ORDER));

  a = matrix_from(identity, ORDER, 6);
  OK(tessera_matrix_shift_diagonal(a, scalar(phase(1))));
  OK(tessera_matrix_add_to_diagonal(a, array_from(numbered, 6, 1)));
  CHECK(equals(a, shifted_twice, ORDER, 6));
  const tessera_array diagonal = scratch(precision, 6, 1);
  OK(tessera_matrix_get_diagonal(a, diagonal));
  CHECK(near(load(diagonal, 5, 0), shifted_twice(5, 5)));
}

static int is_not_numbered(int64_t row, int64_t col, tessera_array tile, void* unused) {
  (void)unused;
  return !near(load(tile, tile.rows - 1, 0), numbered(row + tile.rows - 1, col));
}

// Between the tile and its place in a whole array on the host.
static int copy_on_gpu(int64_t row, int64_t col, tessera_array tile, void* stream, const tessera_array* whole,
                       bool to_gpu) {
#if TESSERA_CUDA
  const size_t bytes = (size_t)(real_precision() == TESSERA_FLOAT32 ? 4 : 8) * (is_complex() ? 2 : 1);
  void* const ends[] = {(char*)whole->data + (row + col * whole->rows) * bytes, tile.data};
  const size_t pitches[] = {whole->rows * bytes, tile.leading_dimension * bytes};
  return cudaMemcpy2DAsync(ends[to_gpu], pitches[to_gpu], ends[!to_gpu], pitches[!to_gpu], tile.rows * bytes,
                           tile.cols, cudaMemcpyDefault, stream);
#else
  return 1;
#endif
}

static int upload(int64_t row, int64_t col, tessera_array tile, void* stream, void* whole) {
  return copy_on_gpu(row, col, tile, stream, whole, true);
}

static int download(int64_t row, int64_t col, tessera_array tile, void* stream, void* whole) {
  return copy_on_gpu(row, col, tile, stream, whole, false);
}

static void visits_tiles(void) {
  tessera_matrix* const a = matrix_from(identity, ORDER, 6);
  int result = 0;
  FAILS(tessera_matrix_visit_tiles(a, TESSERA_READ, is_not_numbered, NULL, 0), TESSERA_ERROR_CALLBACK, 0,
        "returned 1");
  OK(tessera_matrix_visit_tiles(a, TESSERA_UPDATE, fill_tile, &result, TESSERA_THREADS_WORKERS));
  OK(tessera_matrix_visit_tiles(a, TESSERA_READ, is_not_numbered, NULL, 0));

  tessera_array whole = array_from(minimum, ORDER, 6);
  if (device == TESSERA_DEVICE_CPU) {
    REFUSED(tessera_matrix_fill_tiles_on_gpu(a, upload, &whole), "on GPUs");
    REFUSED(tessera_matrix_visit_tiles_on_gpu(a, TESSERA_READ, download, &whole), "on GPUs");
    return;
  }
  OK(tessera_matrix_fill_tiles_on_gpu(a, upload, &whole));
  CHECK(equals(a, minimum, ORDER, 6));
  whole = scratch(precision, ORDER, 6);
  tessera_matrix* const b = matrix_from(identity, ORDER, 6);
  OK(tessera_matrix_visit_tiles_on_gpu(a, TESSERA_READ, download, &whole));
  OK(tessera_matrix_visit_tiles_on_gpu(b, TESSERA_UPDATE, upload, &whole));
  CHECK(equals(b, minimum, ORDER, 6));
}

static double complex lower_numbered(int64_t i, int64_t j) { return i >= j ? numbered(i, j) : 0; }

static void saves_and_loads(void) {
  char path[40];
  snprintf(path, sizeof path, "from-c-%d-%d.npy", ranks, device);
  tessera_matrix** const loaded = new_matrix();
  OK(tessera_save(path, matrix_from(numbered, ORDER, 6)));
  OK(tessera_load(context, path, precision, TESSERA_LOWER, loaded));
  CHECK(equals(*loaded, lower_numbered, ORDER, 6));
  CHECK(rank != 0 || remove(path) == 0);
  FAILS(tessera_save("no/such/folder.npy", *loaded), TESSERA_ERROR_OUTPUT, 0, "cannot write");
  REFUSED(tessera_save(NULL, *loaded), "null");
}

void test_matrices(void) {
  creates_and_copies();
  fills_by_tiles();
  sets_and_gets_blocks();
  adds_entries();
  writes_blocks_and_diagonals();
  visits_tiles();
  saves_and_loads();
}
