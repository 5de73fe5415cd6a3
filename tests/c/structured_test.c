#include <mpi.h>

#include "support.h"

// Kac, Murdock and Szegő's matrix, whose pivots are 1, 3/4, 3/4, …
static double complex decaying(int64_t i, int64_t j) {
  return pow(0.5, fabs((double)(i - j))) * phase(i - j);
}

static double complex by_diagonals(int64_t i, int64_t j) { return (double)(i - j + 20) * phase(i - j); }

static double complex first_row(int64_t i, int64_t j) { return by_diagonals(j, i); }

static double complex by_antidiagonals(int64_t i, int64_t j) { return numbered(i + j, 0); }

static double complex last_row(int64_t i, int64_t j) { return by_antidiagonals(ORDER - 1 + j, i); }

static double complex by_blocks(int64_t i, int64_t j) {
  return numbered(i / 2 - j / 2 + 9, i % 2 + 2 * (j % 2));
}

static double complex conjugate_phases(int64_t i, int64_t j) { return conj(lower_ones(i, j)); }

// Destroys the matrix.
static bool expands_to(tessera_structured* a, Formula formula, int64_t n) {
  tessera_matrix_info info = {0};
  tessera_matrix** const dense = new_matrix();
  OK(tessera_structured_inquire(a, &info));
  CHECK(info.precision == precision && info.rows == n && info.cols == n);
  OK(tessera_structured_dense(a, 3, dense));
  OK(tessera_matrix_inquire(*dense, &info));
  tessera_structured_destroy(a);
  return equals(*dense, formula, n, n) && info.tile == 3;
}

static void every_kind(void) {
  tessera_structured* a = NULL;
  OK(tessera_toeplitz(context, array_from(by_diagonals, ORDER, 1), array_from(first_row, ORDER, 1), &a));
  CHECK(expands_to(a, by_diagonals, ORDER));
  OK(tessera_hankel(context, array_from(by_antidiagonals, ORDER, 1), array_from(last_row, ORDER, 1), &a));
  CHECK(expands_to(a, by_antidiagonals, ORDER));
  OK(tessera_block_toeplitz(context, array_from(by_blocks, 10, 2), array_from(by_blocks, 2, 10), &a));
  CHECK(expands_to(a, by_blocks, 10));
  OK(tessera_from_generators(context, array_from(lower_ones, ORDER, 1),
                             array_from(conjugate_phases, ORDER, 1), &a));
  CHECK(expands_to(a, minimum, ORDER));
}

// The resultant of x − 2 and g is g(2).
static void resultant(void) {
  const tessera_array f = scratch(precision, 2, 1);
  const tessera_array g = scratch(precision, 4, 1);
  store(f, 0, 0, 1);
  store(f, 1, 0, -2);
  store(g, 0, 0, 1);
  store(g, 3, 0, -13);
  tessera_structured* a = NULL;
  double log_abs = 0;
  tessera_scalar sign = {0};
  OK(tessera_sylvester(context, f, g, &a));
  OK(tessera_structured_log_det(a, NULL, &log_abs, &sign, NULL));
  CHECK(near(number(sign) * exp(log_abs), -5));
  tessera_structured_destroy(a);
}

static void every_method(void) {
  tessera_structured* a = NULL;
  OK(tessera_hermitian_toeplitz(context, array_from(decaying, ORDER, 1), &a));
  const tessera_array pivots = scratch(precision, ORDER, 1);
  OK(tessera_structured_schur_pivots(a, pivots));
  for (int k = 0; k < ORDER; ++k) CHECK(near(load(pivots, k, 0), k == 0 ? 1 : 0.75));

  double log_abs = 0;
  tessera_accuracy accuracy = {0};
  for (tessera_method method = TESSERA_METHOD_SCHUR; method <= TESSERA_METHOD_PIVOTED; ++method) {
    OK(tessera_structured_log_det(a, &(tessera_structured_options){.method = method}, &log_abs, NULL,
                                  &accuracy));
    CHECK(near(log_abs, (ORDER - 1) * log(0.75)) && accuracy.method == method);
    CHECK(accuracy.within_tolerance && !accuracy.singular && near(accuracy.error_estimate, 0));
  }
  const tessera_structured_options unchecked = {.method = TESSERA_METHOD_SCHUR, .skip_check = true};
  OK(tessera_structured_log_det(a, &unchecked, &log_abs, NULL, &accuracy));
  CHECK(isnan(accuracy.error_estimate));
  REFUSED(tessera_structured_log_det(a, &(tessera_structured_options){.tolerance = -1}, &log_abs, NULL, NULL),
          "tolerance");

  tessera_matrix** const b = new_matrix();
  OK(tessera_structured_multiply(a, matrix_from(identity, ORDER, 3), b));
  CHECK(equals(*b, decaying, ORDER, 3));
  accuracy.residual = NAN;
  OK(tessera_structured_solve(a, NULL, *b, &accuracy));
  CHECK(equals(*b, identity, ORDER, 3) && near(accuracy.residual, 0));
  tessera_structured_destroy(a);
}

// Its inverse is tridiagonal, and its Cholesky factor is the matrix's lower triangle, times √3 / 2 after the
// first column.
static double complex decaying_factor(int64_t i, int64_t j) {
  return i < j ? 0 : decaying(i, j) * (j == 0 ? 1 : sqrt(0.75));
}

static void kept_factors(void) {
  tessera_structured* a = NULL;
  tessera_structured_factors* factors = NULL;
  OK(tessera_hermitian_block_toeplitz(context, array_from(decaying, ORDER, 1), &a));
  OK(tessera_structured_factorize(a, NULL, &factors));
  double log_abs = 0;
  tessera_scalar trace = {0};
  const tessera_array diagonal = scratch(precision, ORDER, 1);
  OK(tessera_structured_factors_log_det(factors, &log_abs, NULL, NULL));
  OK(tessera_structured_factors_trace_of_solution(factors, a, &trace));
  OK(tessera_structured_factors_inverse_diagonal(factors, diagonal));
  CHECK(near(log_abs, (ORDER - 1) * log(0.75)) && near(number(trace), ORDER));
  CHECK(near(load(diagonal, 0, 0), 4.0 / 3) && near(load(diagonal, 1, 0), 5.0 / 3));

  tessera_matrix* const x = matrix_from(decaying, ORDER, 3);
  OK(tessera_structured_factors_solve(factors, x, NULL));
  OK(tessera_structured_factors_multiply_by_lower(factors, x));
  CHECK(equals(x, decaying_factor, ORDER, 3));
  OK(tessera_structured_factors_solve_with_lower(factors, x));
  CHECK(equals(x, identity, ORDER, 3));
  tessera_structured_factors_destroy(factors);
  tessera_structured_destroy(a);
}

// The last rank has every row.
static void pieces(void) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int64_t rows = rank == ranks - 1 ? ORDER : 0;
  const tessera_array row = array_from(first_row, rows, 1);
  tessera_structured* a = NULL;
  OK(tessera_toeplitz_from_pieces(context, ORDER, 0, array_from(by_diagonals, rows, 1), &row, &a));
  CHECK(expands_to(a, by_diagonals, ORDER));
  OK(tessera_toeplitz_from_pieces(context, ORDER, 0, array_from(decaying, rows, 1), NULL, &a));
  CHECK(expands_to(a, decaying, ORDER));
  OK(tessera_generators_from_pieces(context, ORDER, 0, array_from(lower_ones, rows, 1),
                                    array_from(conjugate_phases, rows, 1), &a));
  CHECK(expands_to(a, minimum, ORDER));
  REFUSED(tessera_toeplitz_from_pieces(context, ORDER + 1, 0, row, &row, &a), "no rank has row");
}

void test_structured(void) {
  kept_factors();
  pieces();
  every_kind();
  resultant();
  every_method();
}
