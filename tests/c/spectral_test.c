#include "support.h"

enum { THIN = 6 };

// Of `minimum_inverse`, ascending.
static double eigenvalue(int64_t k) { return 2 - 2 * cos(acos(-1) * (double)(2 * k + 1) / (2 * ORDER + 1)); }

static double complex eigenvalues(int64_t i, int64_t j) { return identity(i, j) * eigenvalue(i); }

static double complex upper_of_inverse(int64_t i, int64_t j) { return i <= j ? minimum_inverse(i, j) : 99; }

static tessera_matrix* congruence(const tessera_matrix* v, Formula middle) {
  return product(TESSERA_OP_ADJOINT, v, 0, product(0, matrix_from(middle, ORDER, ORDER), 0, v));
}

static void eig(void) {
  const tessera_array values = scratch(real_precision(), ORDER, 1);
  OK(tessera_eig(matrix_from(upper_of_inverse, ORDER, ORDER),
                 &(tessera_eig_options){.triangle = TESSERA_UPPER}, values, NULL, NULL));
  for (int k = 0; k < ORDER; ++k) CHECK(near(load(values, k, 0), eigenvalue(k)));

  tessera_matrix** const v = new_matrix();
  OK(tessera_eig(matrix_from(minimum_inverse, ORDER, ORDER), NULL, values, v, NULL));
  CHECK(equals(congruence(*v, minimum_inverse), eigenvalues, ORDER, ORDER));
}

static double complex four(int64_t i, int64_t j) { return 4 * identity(i, j); }

static double complex quarter_eigenvalues(int64_t i, int64_t j) { return eigenvalues(i, j) / 4; }

static void generalized_eig(void) {
  const tessera_array values = scratch(real_precision(), ORDER, 1);
  OK(tessera_generalized_eig(matrix_from(identity, ORDER, ORDER), matrix_from(minimum, ORDER, ORDER), NULL,
                             values, NULL, NULL));
  for (int k = 0; k < ORDER; ++k) CHECK(near(load(values, k, 0), eigenvalue(k)));

  tessera_matrix** const v = new_matrix();
  OK(tessera_generalized_eig(matrix_from(minimum_inverse, ORDER, ORDER), matrix_from(four, ORDER, ORDER),
                             NULL, values, v, NULL));
  CHECK(equals(congruence(*v, minimum_inverse), quarter_eigenvalues, ORDER, ORDER));
}

static void part_of_a_spectrum(void) {
  const tessera_array values = scratch(real_precision(), ORDER, 1);
  int64_t found = 0;
  tessera_matrix** const v = new_matrix();
  const tessera_selection lowest = {.part = TESSERA_PART_INDICES, .count = 3};
  OK(tessera_eig_part(matrix_from(minimum_inverse, ORDER, ORDER), NULL, NULL, &lowest, NULL,
                      scratch(real_precision(), 3, 1), &found, v, NULL));
  CHECK(found == 3 && equals(congruence(*v, minimum_inverse), eigenvalues, 3, 3));

  tessera_factors** const b = new_factors();
  OK(tessera_cholesky(matrix_from(minimum, ORDER, ORDER), NULL, b));
  const tessera_selection middle = {
      .part = TESSERA_PART_INTERVAL, .low = eigenvalue(3) + 0.01, .high = eigenvalue(5) + 0.01};
  OK(tessera_eig_part(matrix_from(identity, ORDER, ORDER), NULL, *b, &middle, NULL, values, &found, NULL,
                      NULL));
  CHECK(found == 2 && near(load(values, 0, 0), eigenvalue(4)));

  tessera_matrix* const a = matrix_from(identity, ORDER, ORDER);
  const tessera_selection muddled = {.part = TESSERA_PART_HIGHEST, .first = 1, .count = 1};
  REFUSED(tessera_eig_part(a, NULL, NULL, &muddled, NULL, values, NULL, NULL, NULL), "does not use");
  REFUSED(tessera_eig_part(a, NULL, NULL, &middle, NULL, scratch(real_precision(), 3, 1), NULL, NULL, NULL),
          "eigenvalues");
}

// 1, 1, 1, 2, 2, 2, …
static double complex triples(int64_t i, int64_t j) { return identity(i, j) * floor((double)i / 3 + 1); }

static void clusters(void) {
  const tessera_array values = scratch(real_precision(), 7, 1);
  int64_t first[7];
  OK(tessera_eig(matrix_from(triples, 7, 7), NULL, values, new_matrix(), first));
  for (int k = 0; k < 7; ++k) CHECK(first[k] == k - k % 3);
  OK(tessera_svd(matrix_from(triples, 7, 7), NULL, values, NULL, NULL, first));
  for (int k = 0; k < 7; ++k) CHECK(first[k] == (k == 0 ? 0 : k - (k - 1) % 3));
}

static double complex singular_values(int64_t i, int64_t j) { return identity(i, j) * (double)(THIN - i); }

static void svd(void) {
  const tessera_array values = scratch(real_precision(), THIN, 1);
  tessera_matrix** const u = new_matrix();
  tessera_matrix** const v = new_matrix();
  OK(tessera_svd(matrix_from(shift, ORDER, THIN), &(tessera_svd_options){.full_u = true}, values, u, v,
                 NULL));
  for (int k = 0; k < THIN; ++k) CHECK(near(load(values, k, 0), THIN - k));
  CHECK(equals(product(TESSERA_OP_ADJOINT, *u, 0, product(0, matrix_from(shift, ORDER, THIN), 0, *v)),
               singular_values, ORDER, THIN));

  tessera_matrix** const leading = new_matrix();
  const tessera_array largest = scratch(real_precision(), 2, 1);
  OK(tessera_truncated_svd(matrix_from(shift, ORDER, THIN), largest, NULL, leading, NULL));
  CHECK(near(load(largest, 1, 0), THIN - 1) &&
        equals(product(TESSERA_OP_ADJOINT, *leading, 0, *leading), identity, 2, 2));

  tessera_matrix** const wide_v = new_matrix();
  OK(tessera_svd(matrix_from(upper_ones, THIN, ORDER), &(tessera_svd_options){.full_v = true},
                 scratch(real_precision(), THIN, 1), NULL, wide_v, NULL));
  CHECK(equals(product(TESSERA_OP_ADJOINT, *wide_v, 0, *wide_v), identity, ORDER, ORDER));
}

static double complex unit_shift(int64_t i, int64_t j) { return shift(i, j) / (double)(j + 1); }

static double complex stretch(int64_t i, int64_t j) { return identity(i, j) * (double)(j + 1); }

// Singular, once what lies below the diagonal is ignored.
static double complex singular_stretch(int64_t i, int64_t j) {
  return i > j ? 99 : identity(i, j) * (double)j;
}

static void polar(void) {
  tessera_matrix** const u = new_matrix();
  tessera_matrix** const h = new_matrix();
  tessera_polar_report report = {0};
  OK(tessera_polar(matrix_from(shift, ORDER, THIN), NULL, u, h, &report));
  CHECK(equals(*u, unit_shift, ORDER, THIN) && equals(*h, stretch, THIN, THIN));
  CHECK(near(report.norm, sqrt(91)) && near(report.residual, 0) && report.perturbation == 0);
  CHECK(report.iterations > 0 && report.rcond > 0.01 && report.rcond < 1);

  const tessera_polar_options options = {
      .upper_triangular = true, .has_perturbation = true, .perturbation = 1e-3};
  OK(tessera_polar(matrix_from(singular_stretch, THIN, THIN), &options, new_matrix(), NULL, &report));
  CHECK(near(report.norm, sqrt(55)) && isnan(report.residual) && report.perturbation == 1e-3);
}

void test_spectral(void) {
  eig();
  generalized_eig();
  part_of_a_spectrum();
  clusters();
  svd();
  polar();
}
