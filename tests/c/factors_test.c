#include "support.h"

enum { NARROW = 6 };

static const tessera_factor_options equilibrated = {.scaling = TESSERA_SCALING_EQUILIBRATE};

static tessera_matrix* factor(const tessera_factors* factors, tessera_factor which) {
  tessera_matrix** const copy = new_matrix();
  OK(tessera_factors_extract(factors, which, copy));
  return *copy;
}

static bool inverts_minimum(const tessera_factors* factors) {
  tessera_matrix* const b = matrix_from(identity, ORDER, 3);
  OK(tessera_factors_solve(factors, TESSERA_OP_NONE, b));
  return equals(b, minimum_inverse, ORDER, 3);
}

static bool has_determinant(const tessera_factors* factors, double complex sign, double log_abs) {
  tessera_scalar found_sign = {0};
  double found_log = NAN;
  OK(tessera_factors_log_det(factors, &found_log, &found_sign));
  return near(number(found_sign), sign) && near(found_log, log_abs);
}

// ‖A‖₁ is n (n + 1) / 2 and ‖A⁻¹‖₁ is 4.
static bool has_condition_of_minimum(const tessera_factors* factors) {
  double rcond = 0;
  OK(tessera_factors_rcond(factors, &rcond));
  const double ratio = rcond * 2 * ORDER * (ORDER + 1);
  return ratio > 0.999 && ratio < 3;
}

static double complex upper_of_minimum(int64_t i, int64_t j) { return i <= j ? minimum(i, j) : 99; }

static void cholesky(void) {
  tessera_factors** const f = new_factors();
  OK(tessera_cholesky(matrix_from(upper_of_minimum, ORDER, ORDER),
                      &(tessera_factor_options){.triangle = TESSERA_UPPER}, f));
  CHECK(equals(factor(*f, TESSERA_FACTOR_L), lower_ones, ORDER, ORDER));
  CHECK(equals(factor(*f, TESSERA_FACTOR_U), upper_ones, ORDER, ORDER));
  CHECK(inverts_minimum(*f) && has_determinant(*f, 1, 0));

  tessera_factors** const adopted = new_factors();
  tessera_matrix** const inverse = new_matrix();
  OK(tessera_cholesky_from_factor(factor(*f, TESSERA_FACTOR_PACKED), TESSERA_UPPER, ORDER * (ORDER + 1) / 2.0,
                                  adopted));
  OK(tessera_factors_inverse(*adopted, inverse));
  CHECK(equals(*inverse, minimum_inverse, ORDER, ORDER) && has_condition_of_minimum(*adopted));

  tessera_factors** const scaled = new_factors();
  OK(tessera_cholesky(matrix_from(minimum, ORDER, ORDER), &equilibrated, scaled));
  CHECK(inverts_minimum(*scaled) && !equals(factor(*scaled, TESSERA_FACTOR_L), lower_ones, ORDER, ORDER));
}

static double complex weights(int64_t i, int64_t j) { return i == j ? (double)(j + 1) * phase(j) : 0; }

static double complex shift_inverse(int64_t i, int64_t j) { return shift(j, i) == 0 ? 0 : 1 / shift(j, i); }

static double complex shift_inverse_adjoint(int64_t i, int64_t j) { return conj(shift_inverse(j, i)); }

// A cycle of odd length is an even permutation.
static bool has_determinant_of_shift(const tessera_factors* factors) {
  return has_determinant(factors, phase(ORDER * (ORDER - 1) / 2), lgamma(ORDER + 1));
}

static void lu(void) {
  tessera_factors** const f = new_factors();
  OK(tessera_lu(matrix_from(shift, ORDER, ORDER), NULL, f));
  CHECK(equals(factor(*f, TESSERA_FACTOR_L), identity, ORDER, ORDER));
  CHECK(equals(factor(*f, TESSERA_FACTOR_U), weights, ORDER, ORDER) && has_determinant_of_shift(*f));

  int64_t permutation[ORDER];
  int64_t pivots[ORDER];
  int64_t zero_pivot = -1;
  OK(tessera_factors_permutation(*f, permutation, ORDER));
  OK(tessera_factors_pivots(*f, pivots, ORDER));
  OK(tessera_factors_zero_pivot(*f, &zero_pivot));
  CHECK(zero_pivot == 0);
  for (int i = 0; i < ORDER; ++i)
    CHECK(permutation[i] == (i + 1) % ORDER && pivots[i] == (i + 1 < ORDER ? i + 2 : ORDER));

  tessera_factors** const adopted = new_factors();
  tessera_matrix* const b = matrix_from(identity, ORDER, 5);
  OK(tessera_lu_from_factors(factor(*f, TESSERA_FACTOR_PACKED), pivots, ORDER, ORDER, adopted));
  OK(tessera_factors_solve(*adopted, TESSERA_OP_ADJOINT, b));
  CHECK(equals(b, shift_inverse_adjoint, ORDER, 5));
  double rcond = 0;
  OK(tessera_factors_rcond(*adopted, &rcond));
  CHECK(near(rcond, 1.0 / ORDER));

  tessera_factors** const scaled = new_factors();
  tessera_matrix** const inverse = new_matrix();
  OK(tessera_lu(matrix_from(shift, ORDER, ORDER), &equilibrated, scaled));
  OK(tessera_factors_inverse(*scaled, inverse));
  OK(tessera_factors_rcond(*scaled, &rcond));
  CHECK(equals(*inverse, shift_inverse, ORDER, ORDER) && rcond > 0.25);
}

static bool is_unitary(const tessera_matrix* q, int64_t cols) {
  return equals(product(TESSERA_OP_ADJOINT, q, 0, q), identity, cols, cols);
}

static void qr(void) {
  tessera_factors** const f = new_factors();
  const tessera_matrix* const a = matrix_from(lower_ones, ORDER, NARROW);
  OK(tessera_qr(matrix_from(lower_ones, ORDER, NARROW), NULL, f));
  const tessera_matrix* const thin = factor(*f, TESSERA_FACTOR_THIN_Q);
  CHECK(equals(product(0, thin, 0, factor(*f, TESSERA_FACTOR_R)), lower_ones, ORDER, NARROW));
  CHECK(is_unitary(thin, NARROW));
  int64_t dependent = -1;
  OK(tessera_factors_dependent_column(*f, &dependent));
  CHECK(dependent == 0);

  tessera_matrix* const q = factor(*f, TESSERA_FACTOR_Q);
  OK(tessera_factors_apply(*f, TESSERA_FACTOR_Q, TESSERA_RIGHT, TESSERA_OP_ADJOINT, q));
  CHECK(equals(q, identity, ORDER, ORDER));

  // The first column is ORDER numbers of magnitude 1, which start with 1.
  const tessera_array tau = scratch(precision, NARROW, 1);
  tessera_factors** const adopted = new_factors();
  OK(tessera_factors_tau(*f, tau));
  CHECK(near(load(tau, 0, 0), 1 + 1 / sqrt(ORDER)));
  OK(tessera_qr_from_factors(factor(*f, TESSERA_FACTOR_PACKED), tau, adopted));
  tessera_matrix* const b = product(0, a, 0, matrix_from(numbered, NARROW, 2));
  tessera_matrix** const x = new_matrix();
  OK(tessera_least_squares(matrix_from(lower_ones, ORDER, NARROW), b, NULL, x));
  OK(tessera_factors_solve(*adopted, TESSERA_OP_NONE, b));
  CHECK(equals(*x, numbered, NARROW, 2) && equals(b, numbered, NARROW, 2));

  tessera_factors** const square = new_factors();
  OK(tessera_qr(matrix_from(shift, ORDER, ORDER), &equilibrated, square));
  CHECK(has_determinant_of_shift(*square));
}

static double complex signs(int64_t i, int64_t j) { return identity(i, j) * (i % 3 == 0 ? -1 : 1); }

// L · signs · Lᵀ
static double complex symmetric_indefinite(int64_t i, int64_t j) {
  double complex sum = 0;
  for (int64_t k = 0; k < ORDER; ++k) sum += lower_ones(i, k) * signs(k, k) * lower_ones(j, k);
  return sum;
}

static void ldl(void) {
  tessera_factors** const f = new_factors();
  OK(tessera_ldl(matrix_from(upper_of_minimum, ORDER, ORDER),
                 &(tessera_factor_options){.triangle = TESSERA_UPPER}, f));
  CHECK(inverts_minimum(*f) && has_determinant(*f, 1, 0) && has_condition_of_minimum(*f));

  const tessera_factor_options plain = {.symmetry = TESSERA_SYMMETRIC, .pivoting = TESSERA_PIVOTING_NONE};
  tessera_factors** const g = new_factors();
  OK(tessera_ldl(matrix_from(symmetric_indefinite, ORDER, ORDER), &plain, g));
  CHECK(equals(factor(*g, TESSERA_FACTOR_L), lower_ones, ORDER, ORDER));
  CHECK(equals(factor(*g, TESSERA_FACTOR_D), signs, ORDER, ORDER));

  int64_t counts[3] = {-1, -1, -1};
  if (is_complex()) REFUSED(tessera_factors_inertia(*g, counts, counts + 1, counts + 2), "no inertia");
  tessera_factors** const h = new_factors();
  double growth = 0;
  OK(tessera_ldl(matrix_from(signs, ORDER, ORDER), NULL, h));
  OK(tessera_factors_inertia(*h, counts, counts + 1, counts + 2));
  OK(tessera_factors_growth(*h, &growth));
  CHECK(counts[0] == 7 && counts[1] == 4 && counts[2] == 0 && near(growth, 1));
}

static void bidiagonal(void) {
  tessera_factors** const f = new_factors();
  OK(tessera_bidiagonal(matrix_from(upper_ones, NARROW, ORDER), NULL, f));
  const tessera_array diagonal = scratch(real_precision(), NARROW, 1);
  const tessera_array beside = scratch(real_precision(), NARROW - 1, 1);
  tessera_triangle side = 0;
  OK(tessera_factors_diagonals(*f, diagonal, beside, &side));
  CHECK(side == TESSERA_LOWER);

  const tessera_array entries = scratch(precision, NARROW, NARROW);
  for (int i = 0; i < NARROW; ++i) store(entries, i, i, load(diagonal, i, 0));
  for (int i = 1; i < NARROW; ++i) store(entries, i, i - 1, load(beside, i - 1, 0));
  tessera_matrix* const b = matrix_from(identity, NARROW, NARROW);
  OK(tessera_copy_in(entries, NULL, b));
  OK(tessera_factors_apply(*f, TESSERA_FACTOR_Q, TESSERA_LEFT, TESSERA_OP_NONE, b));
  CHECK(equals(product(0, b, TESSERA_OP_ADJOINT, factor(*f, TESSERA_FACTOR_THIN_P)), upper_ones, NARROW,
               ORDER));

  tessera_matrix* const p = factor(*f, TESSERA_FACTOR_P);
  OK(tessera_factors_apply(*f, TESSERA_FACTOR_P, TESSERA_LEFT, TESSERA_OP_ADJOINT, p));
  CHECK(equals(p, identity, ORDER, ORDER));
}

// Singular in single precision, but not in double.
static double complex nearly_singular(int64_t i, int64_t j) { return 1 + identity(i, j) * 0x1p-30; }

static void mixed(void) {
  const tessera_matrix* const a = matrix_from(minimum, ORDER, ORDER);
  tessera_matrix* const b = product(0, a, 0, matrix_from(numbered, ORDER, 2));
  if (real_precision() == TESSERA_FLOAT32) {
    REFUSED(tessera_solve_mixed(a, b, NULL, NULL), "double precision");
    return;
  }
  tessera_mixed_report report;
  OK(tessera_solve_mixed(a, b, NULL, &report));
  CHECK(equals(b, numbered, ORDER, 2) && equals(a, minimum, ORDER, ORDER));
  CHECK(report.iterations > 0 && !report.fell_back && isnan(report.rcond));
  OK(tessera_solve_mixed(matrix_from(nearly_singular, ORDER, ORDER), b, NULL, &report));
  CHECK(report.fell_back && report.rcond > 1e-11 && report.rcond < 1e-9);
  CHECK(report.method == TESSERA_METHOD_LU && report.error_bound < 1e-3);
}

void test_factorizations(void) {
  cholesky();
  lu();
  mixed();
  qr();
  ldl();
  bidiagonal();
}
