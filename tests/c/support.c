#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HANDLES = 200, ARRAYS = 8 };

static tessera_matrix* matrices[MOST_HANDLES];
static tessera_factors* factor_handles[MOST_HANDLES];
static int handles;

static bool is_single(tessera_precision of) { return of == TESSERA_FLOAT32 || of == TESSERA_COMPLEX64; }

bool is_complex(void) { return precision == TESSERA_COMPLEX64 || precision == TESSERA_COMPLEX128; }

tessera_precision real_precision(void) { return is_single(precision) ? TESSERA_FLOAT32 : TESSERA_FLOAT64; }

bool failed_with(tessera_status status, tessera_status expected, int64_t index, const char* words) {
  return status == expected && tessera_error_index() == index &&
         strstr(tessera_error_message(), words) != NULL;
}

bool near(double complex value, double complex expected) {
  return cabs(value - expected) <= (is_single(precision) ? 2e-4 : 1e-12) * (1 + cabs(expected));
}

tessera_scalar scalar(double complex value) { return (tessera_scalar){creal(value), cimag(value)}; }

double complex number(tessera_scalar value) { return value.real + value.imag * I; }

tessera_array scratch(tessera_precision of, int64_t rows, int64_t cols) {
  static void* arrays[ARRAYS];
  static int made;
  void** const data = &arrays[made++ % ARRAYS];
  free(*data);
  *data = calloc((size_t)(rows * cols) + 1, sizeof(double complex));
  return tessera_column_major(of, *data, rows, cols, rows);
}

static int64_t place(tessera_array array, int64_t i, int64_t j) {
  return array.order == TESSERA_ROW_MAJOR ? i * array.leading_dimension + j : i + j * array.leading_dimension;
}

double complex load(tessera_array array, int64_t i, int64_t j) {
  switch (array.precision) {
    case TESSERA_FLOAT32: return ((float*)array.data)[place(array, i, j)];
    case TESSERA_FLOAT64: return ((double*)array.data)[place(array, i, j)];
    case TESSERA_COMPLEX64: return ((float complex*)array.data)[place(array, i, j)];
    default: return ((double complex*)array.data)[place(array, i, j)];
  }
}

void store(tessera_array array, int64_t i, int64_t j, double complex value) {
  switch (array.precision) {
    case TESSERA_FLOAT32: ((float*)array.data)[place(array, i, j)] = (float)creal(value); break;
    case TESSERA_FLOAT64: ((double*)array.data)[place(array, i, j)] = creal(value); break;
    case TESSERA_COMPLEX64: ((float complex*)array.data)[place(array, i, j)] = (float complex)value; break;
    default: ((double complex*)array.data)[place(array, i, j)] = value;
  }
}

tessera_array array_from(Formula formula, int64_t rows, int64_t cols) {
  const tessera_array array = scratch(precision, rows, cols);
  for (int64_t k = 0; k < rows * cols; ++k) store(array, k % rows, k / rows, formula(k % rows, k / rows));
  return array;
}

static int next_handle(void) {
  if (handles == MOST_HANDLES) abort();
  return handles++;
}

tessera_matrix** new_matrix(void) { return &matrices[next_handle()]; }

tessera_factors** new_factors(void) { return &factor_handles[next_handle()]; }

void destroy_handles(void) {
  while (handles > 0) {
    --handles;
    tessera_matrix_destroy(matrices[handles]);
    tessera_factors_destroy(factor_handles[handles]);
    matrices[handles] = NULL;
    factor_handles[handles] = NULL;
  }
}

static tessera_scalar evaluate(int64_t i, int64_t j, void* formula) {
  return scalar((*(Formula*)formula)(i, j));
}

tessera_matrix* matrix_from(Formula formula, int64_t rows, int64_t cols) {
  tessera_matrix** const a = new_matrix();
  OK(tessera_matrix_create(context, precision, rows, cols, 0, a));
  OK(tessera_matrix_fill(*a, evaluate, (void*)&formula, 0));
  return *a;
}

tessera_matrix* product(tessera_op op_a, const tessera_matrix* a, tessera_op op_b, const tessera_matrix* b) {
  tessera_matrix_info left = {0};
  tessera_matrix_info right = {0};
  OK(tessera_matrix_inquire(a, &left));
  OK(tessera_matrix_inquire(b, &right));
  tessera_matrix** const c = new_matrix();
  OK(tessera_matrix_create(context, precision, op_a == 0 ? left.rows : left.cols,
                           op_b == 0 ? right.cols : right.rows, 0, c));
  OK(tessera_multiply(scalar(1), op_a, a, op_b, b, scalar(0), *c));
  return *c;
}

bool equals(const tessera_matrix* a, Formula formula, int64_t rows, int64_t cols) {
  const tessera_array values = scratch(precision, rows, cols);
  bool same = tessera_copy_out(a, values, NULL) == TESSERA_SUCCESS;
  for (int64_t k = 0; k < rows * cols; ++k)
    same = same && near(load(values, k % rows, k / rows), formula(k % rows, k / rows));
  return same;
}

double complex phase(int64_t power) {
  if (is_complex()) return cexp(0.7 * I * (double)power);
  return power % 2 == 0 ? 1 : -1;
}

double complex identity(int64_t i, int64_t j) { return i == j ? 1 : 0; }

double complex numbered(int64_t i, int64_t j) { return (double)(1 + i + 20 * j) / 64 * phase(i); }

double complex lower_ones(int64_t i, int64_t j) { return i >= j ? phase(i - j) : 0; }

double complex upper_ones(int64_t i, int64_t j) { return conj(lower_ones(j, i)); }

double complex minimum(int64_t i, int64_t j) { return (double)((i < j ? i : j) + 1) * phase(i - j); }

double complex minimum_inverse(int64_t i, int64_t j) {
  if (i == j) return i == ORDER - 1 ? 1 : 2;
  return llabs(i - j) == 1 ? -phase(i - j) : 0;
}

double complex shift(int64_t i, int64_t j) { return i == (j + 1) % ORDER ? (double)(j + 1) * phase(j) : 0; }
