#include "support.h"

static double complex sum(int64_t i, int64_t j) { return phase(1) * numbered(j, i) + 3 * minimum(i, j); }

static double complex scaled_product(int64_t i, int64_t j) {
  return phase(1) * minimum(i, j) - 2 * numbered(i, j);
}

static double complex updated_upper(int64_t i, int64_t j) {
  return i <= j ? 2 * minimum(i, j) - identity(i, j) : 0;
}

static double complex mirrored_upper(int64_t i, int64_t j) {
  return i <= j ? numbered(i, j) : numbered(j, i);
}

// What lies outside the strict lower triangle must not be read.
static double complex strictly_lower_ones(int64_t i, int64_t j) { return i > j ? lower_ones(i, j) : 99; }

static void adds_and_multiplies(void) {
  tessera_matrix* c = matrix_from(minimum, 5, ORDER);
  OK(tessera_add(scalar(phase(1)), TESSERA_OP_TRANSPOSE, matrix_from(numbered, ORDER, 5), scalar(3), c));
  CHECK(equals(c, sum, 5, ORDER));

  const tessera_matrix* const l = matrix_from(lower_ones, ORDER, ORDER);
  const tessera_matrix* const u = matrix_from(upper_ones, ORDER, ORDER);
  c = matrix_from(numbered, ORDER, ORDER);
  OK(tessera_multiply(scalar(phase(1)), TESSERA_OP_NONE, l, TESSERA_OP_ADJOINT, l, scalar(-2), c));
  CHECK(equals(c, scaled_product, ORDER, ORDER));

  c = matrix_from(identity, ORDER, ORDER);
  OK(tessera_hermitian_update(2, TESSERA_OP_ADJOINT, u, -1, TESSERA_UPPER, c));
  CHECK(equals(c, updated_upper, ORDER, ORDER));
}

static void solves_with_a_triangle(void) {
  tessera_matrix* b = matrix_from(minimum, ORDER, ORDER);
  OK(tessera_solve_triangular(TESSERA_LEFT, TESSERA_LOWER, TESSERA_DIAGONAL_UNIT, TESSERA_OP_NONE,
                              matrix_from(strictly_lower_ones, ORDER, ORDER), b));
  CHECK(equals(b, upper_ones, ORDER, ORDER));

  b = matrix_from(minimum, ORDER, ORDER);
  OK(tessera_solve_triangular(TESSERA_RIGHT, TESSERA_UPPER, TESSERA_DIAGONAL_STORED, TESSERA_OP_NONE,
                              matrix_from(upper_ones, ORDER, ORDER), b));
  CHECK(equals(b, lower_ones, ORDER, ORDER));
}

static void measures(void) {
  const tessera_matrix* const a = matrix_from(lower_ones, ORDER, 3);
  const tessera_norm_kind kinds[] = {TESSERA_NORM_MAX, TESSERA_NORM_ONE, TESSERA_NORM_INFINITY,
                                     TESSERA_NORM_FROBENIUS};
  const double expected[] = {1, ORDER, 3, sqrt(3 * ORDER - 3)};
  for (int k = 0; k < 4; ++k) {
    double norm = 0;
    OK(tessera_norm(kinds[k], a, &norm));
    CHECK(near(norm, expected[k]));
  }
}

static void multiplies_by_a_triangle(void) {
  tessera_matrix* const b = matrix_from(upper_ones, ORDER, ORDER);
  OK(tessera_multiply_triangular(TESSERA_LEFT, TESSERA_LOWER, TESSERA_DIAGONAL_UNIT, TESSERA_OP_NONE,
                                 matrix_from(strictly_lower_ones, ORDER, ORDER), b));
  CHECK(equals(b, minimum, ORDER, ORDER));
}

static double complex scaled_lines(int64_t i, int64_t j) {
  return numbered(i, 0) * minimum(i, j) * minimum(j, 0);
}

static void scales_and_sums(void) {
  tessera_matrix* const a = matrix_from(minimum, ORDER, 5);
  OK(tessera_scale_rows(array_from(numbered, ORDER, 1), a));
  OK(tessera_scale_columns(array_from(minimum, 5, 1), a));
  CHECK(equals(a, scaled_lines, ORDER, 5));

  const tessera_matrix* const l = matrix_from(lower_ones, ORDER, ORDER);
  double norms[ORDER];
  OK(tessera_row_norms(TESSERA_NORM_ONE, l, norms, ORDER));
  CHECK(near(norms[3], 4));
  OK(tessera_column_norms(0, l, norms, ORDER));
  CHECK(near(norms[3], sqrt(ORDER - 3)));
  REFUSED(tessera_column_norms(0, l, norms, 3), "the result");

  tessera_scalar total;
  OK(tessera_trace(l, &total));
  CHECK(near(number(total), ORDER));
  OK(tessera_dot(0, l, l, &total));
  CHECK(near(number(total), ORDER * (ORDER + 1) / 2.0));
  OK(tessera_dot(TESSERA_OP_NONE, l, l, &total));
  CHECK(near(number(total), ORDER));
}

static void symmetrizes(void) {
  int64_t row = 0;
  int64_t col = 0;
  OK(tessera_find_asymmetry(matrix_from(minimum, ORDER, ORDER), TESSERA_HERMITIAN, &row, &col));
  CHECK(row == -1 && col == -1);

  tessera_matrix* const a = matrix_from(numbered, ORDER, ORDER);
  OK(tessera_find_asymmetry(a, TESSERA_SYMMETRIC, &row, &col));
  CHECK(row == 1 && col == 0);
  OK(tessera_symmetrize(a, TESSERA_UPPER, TESSERA_SYMMETRIC));
  CHECK(equals(a, mirrored_upper, ORDER, ORDER));
}

void test_arithmetic(void) {
  adds_and_multiplies();
  solves_with_a_triangle();
  multiplies_by_a_triangle();
  scales_and_sums();
  measures();
  symmetrizes();
}
