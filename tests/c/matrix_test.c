#include "support.h"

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

void test_matrices(void) {
  creates_and_copies();
  fills_by_tiles();
  sets_and_gets_blocks();
  adds_entries();
}
