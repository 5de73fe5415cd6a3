#include "support.h"

// Every row has another unit.
static double complex graded(int64_t i, int64_t j) {
  return minimum(i, j) * pow(4, (double)i - ORDER / 2.0 + 0.5);
}

static double complex barely_regular(int64_t i, int64_t j) {
  return i == 1 && j == 1 ? 1 + (real_precision() == TESSERA_FLOAT32 ? 0x1p-23 : 0x1p-52) : 1;
}

static void one_call(void) {
  const tessera_matrix* const a = matrix_from(graded, ORDER, ORDER);
  tessera_matrix* const b = product(0, a, 0, matrix_from(numbered, ORDER, 2));
  tessera_dense_report report;
  OK(tessera_solve(a, b, NULL, &report));
  CHECK(equals(b, numbered, ORDER, 2) && equals(a, graded, ORDER, ORDER));
  CHECK(report.method == TESSERA_METHOD_LU && report.rcond > 1e-3 && report.error_bound > 0 &&
        report.error_bound < 1e-3);

  double log_abs = NAN;
  tessera_scalar sign = {0};
  OK(tessera_log_det(a, &(tessera_dense_options){.method = TESSERA_METHOD_QR}, &log_abs, &sign, &report));
  CHECK(near(log_abs, 0) && near(number(sign), 1) && report.method == TESSERA_METHOD_QR && !report.singular);
  REFUSED(tessera_log_det(a, &(tessera_dense_options){.method = TESSERA_METHOD_FFT}, &log_abs, NULL, NULL),
          "structured");

  const tessera_matrix* const tall = matrix_from(lower_ones, ORDER, 4);
  tessera_matrix* const fitted = product(0, tall, 0, matrix_from(numbered, 4, 2));
  OK(tessera_solve(tall, fitted, NULL, NULL));
  CHECK(equals(fitted, numbered, 4, 2));
}

static void safeguards(void) {
  tessera_matrix* const b = matrix_from(identity, 2, 1);
  FAILS(tessera_solve(matrix_from(barely_regular, 2, 2), b, NULL, NULL), TESSERA_ERROR_SINGULAR, 0,
        "working precision");
  const tessera_factor_options off = {.safeguards = TESSERA_SAFEGUARDS_OFF};
  tessera_factors** const f = new_factors();
  REFUSED(tessera_qr(b, &off, f), "safeguards");
  OK(tessera_lu(matrix_from(barely_regular, 2, 2), &off, f));
  OK(tessera_factors_solve(*f, TESSERA_OP_NONE, b));
  OK(tessera_factors_set_safeguards(*f, TESSERA_SAFEGUARDS_ON));
  FAILS(tessera_factors_solve(*f, TESSERA_OP_NONE, b), TESSERA_ERROR_SINGULAR, 0, "working precision");
}

static double complex all_ones(int64_t i, int64_t j) { return phase(i - j); }
static double complex quarters(int64_t i, int64_t j) { return phase(i - j) / 4; }

static void least_norm(void) {
  tessera_matrix* const b = matrix_from(all_ones, ORDER, 2);
  tessera_dense_report report;
  const tessera_matrix* const a = matrix_from(all_ones, ORDER, 4);
  REFUSED(tessera_solve(a, b, &(tessera_dense_options){.cutoff = 0.1}, NULL), "cutoff");
  OK(tessera_solve(a, b, &(tessera_dense_options){.method = TESSERA_METHOD_SVD, .cutoff = 1e-3}, &report));
  CHECK(equals(b, quarters, 4, 2) && report.rank == 1 && report.method == TESSERA_METHOD_SVD);
}

static double complex border(int64_t i, int64_t j) { return minimum(i, j + 6); }
static double complex corner(int64_t i, int64_t j) { return minimum(i + 6, j + 6); }

static void changes_a_factor(void) {
  tessera_factors** const f = new_factors();
  tessera_matrix** const l = new_matrix();
  double log_abs = NAN;
  OK(tessera_cholesky(matrix_from(minimum, 6, 6), NULL, f));
  OK(tessera_factors_extend(*f, matrix_from(border, 6, ORDER - 6), matrix_from(corner, ORDER - 6, ORDER - 6),
                            0));
  const tessera_matrix* const v = matrix_from(lower_ones, ORDER, 2);
  OK(tessera_factors_update(*f, v));
  OK(tessera_factors_log_det(*f, &log_abs, NULL));
  CHECK(near(log_abs, log(4)));
  OK(tessera_factors_downdate(*f, v));
  OK(tessera_factors_extract(*f, TESSERA_FACTOR_L, l));
  CHECK(equals(*l, lower_ones, ORDER, ORDER));

  tessera_factors** const lu = new_factors();
  OK(tessera_lu(matrix_from(minimum, ORDER, ORDER), NULL, lu));
  REFUSED(tessera_factors_update(*lu, v), "cannot be changed");
}

void test_solves(void) {
  least_norm();
  changes_a_factor();
  one_call();
  safeguards();
}
