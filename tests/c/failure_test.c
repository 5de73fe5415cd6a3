#include "support.h"

static tessera_precision other_precision(void) {
  return precision == TESSERA_FLOAT64 ? TESSERA_COMPLEX64 : TESSERA_FLOAT64;
}

static void null_pointers(void) {
  tessera_matrix* const a = matrix_from(identity, 5, 5);
  double value = 0;
  REFUSED(tessera_matrix_create(NULL, precision, 1, 1, 0, new_matrix()), "the context is a null pointer");
  REFUSED(tessera_matrix_create(context, precision, 1, 1, 0, NULL), "the result is a null pointer");
  REFUSED(tessera_norm(0, NULL, &value), "the matrix is a null pointer");
  REFUSED(tessera_add(scalar(1), 0, NULL, scalar(1), a), "the matrix A is a null pointer");
  REFUSED(tessera_matrix_fill(a, NULL, NULL, 0), "the callback is a null pointer");
  REFUSED(tessera_matrix_set(a, 0, 0, tessera_vector(precision, NULL, 2)), "the array is a null pointer");
  REFUSED(tessera_factors_rcond(NULL, &value), "null pointer");
  REFUSED(tessera_structured_log_det(NULL, NULL, &value, NULL, NULL), "null pointer");
  REFUSED(tessera_lu(a, NULL, NULL), "the result is a null pointer");
  CHECK(equals(a, identity, 5, 5));
  tessera_context_destroy(NULL);
  tessera_structured_destroy(NULL);
}

static tessera_scalar imaginary(int64_t i, int64_t j, void* user) {
  (void)user;
  return (tessera_scalar){0, i == 4 && j == 4 ? 1 : 0};
}

static void mixed_precisions(void) {
  tessera_matrix* const a = matrix_from(identity, 5, 5);
  tessera_matrix** const other = new_matrix();
  tessera_structured* t = NULL;
  OK(tessera_matrix_create(context, other_precision(), 5, 5, 0, other));
  REFUSED(tessera_add(scalar(1), 0, *other, scalar(1), a), "but must be");
  REFUSED(tessera_matrix_get(a, 0, 0, scratch(other_precision(), 2, 2)), "but must be");
  REFUSED(tessera_toeplitz(context, scratch(precision, 3, 1), scratch(other_precision(), 3, 1), &t),
          "the row is");
  if (is_complex()) {
    REFUSED(tessera_eig(a, NULL, scratch(precision, 5, 1), NULL, NULL), "but must be float");
  } else {
    REFUSED(tessera_add(scalar(I), 0, matrix_from(identity, 5, 5), scalar(1), a),
            "alpha has an imaginary part");
    REFUSED(tessera_matrix_fill(a, imaginary, NULL, 0), "imaginary part");
  }
}

static void bad_enumerators_and_sizes(void) {
  tessera_matrix* const a = matrix_from(identity, 5, 5);
  REFUSED(tessera_matrix_create(context, 0, 1, 1, 0, new_matrix()), "0 is not a tessera_precision");
  REFUSED(tessera_symmetrize(a, TESSERA_HERMITIAN, 0), "151 is not a tessera_triangle");
  REFUSED(tessera_symmetrize(a, INT32_MIN, 0), "is not a tessera_triangle");
  REFUSED(tessera_copy_in(scratch(precision, 5, 5), &(tessera_layout){.distribution = 1}, a), "distribution");
  REFUSED(tessera_copy_in(scratch(precision, 5, 5), &(tessera_layout){.rank = 1}, a), "TESSERA_ON_RANK");
  REFUSED(tessera_copy_out(a, scratch(precision, 5, 5), &(tessera_layout){.offset_col = 2}),
          "TESSERA_BLOCK_CYCLIC");
  REFUSED(tessera_copy_in(scratch(precision, 5, 4), NULL, a), "is 5 x 4, but must hold 5 x 5");
  REFUSED(tessera_matrix_set(a, 0, 0, tessera_row_major(precision, &rank, 1, 3, 2)),
          "leading dimension of 2");
  REFUSED(tessera_matrix_set(a, 4, 0, scratch(precision, 2, 2)), "does not lie in");
  REFUSED(tessera_svd(a, NULL, scratch(real_precision(), 4, 1), NULL, NULL, NULL),
          "has 4 entries, but must have 5");
  REFUSED(tessera_generalized_eig(a, a, NULL, scratch(real_precision(), 5, 1), NULL, NULL), "itself");
  REFUSED(tessera_lu(a, &(tessera_factor_options){.pivoting = TESSERA_PIVOTING_NONE}, new_factors()),
          "no option 'pivoting'");
  const tessera_factor_options later = {.reserved[0] = 1};
  REFUSED(tessera_least_squares(a, matrix_from(identity, 5, 1), &later, new_matrix()), "reserved");
  REFUSED(tessera_solve_mixed(a, matrix_from(identity, 5, 1), &later, NULL), "reserved");
  FAILS(tessera_matrix_create(context, precision, 1 << 30, 1 << 30, 0, new_matrix()),
        TESSERA_ERROR_OUT_OF_MEMORY, 0, "matrix");
}

static void one_rank_at_fault(void) {
  tessera_matrix* const a = matrix_from(minimum, ORDER, ORDER);
  const bool at_fault = rank == ranks - 1;
  double norm = 0;
  REFUSED(tessera_norm(at_fault ? 5 : 0, a, &norm), "5 is not a tessera_norm_kind");
  REFUSED(tessera_lu(a, NULL, at_fault ? NULL : new_factors()), ranks > 1 ? "on rank" : "null pointer");
  tessera_structured* t = NULL;
  const tessera_array column =
      tessera_vector(precision, scratch(precision, 3, 1).data, at_fault ? INT64_MAX : 3);
  FAILS(tessera_hermitian_toeplitz(context, column, &t), TESSERA_ERROR_OUT_OF_MEMORY, 0, "host memory");
  CHECK(equals(a, minimum, ORDER, ORDER));
}

static void factors_of_the_wrong_kind(void) {
  tessera_matrix* const a = matrix_from(minimum, 5, 5);
  tessera_factors** const f = new_factors();
  double value = 0;
  int64_t pivots[5];
  OK(tessera_cholesky(a, NULL, f));
  REFUSED(tessera_norm(0, a, &value), "is empty");
  REFUSED(tessera_factors_solve(*f, 0, a), "the right-hand side is empty");
  REFUSED(tessera_factors_growth(*f, &value), "a Cholesky factorization has no growth");
  REFUSED(tessera_factors_pivots(*f, pivots, 5), "has no pivots");
  REFUSED(tessera_factors_extract(*f, TESSERA_FACTOR_R, new_matrix()), "has no R");
  REFUSED(tessera_factors_extract(*f, TESSERA_LOWER, new_matrix()), "is not a tessera_factor");
  REFUSED(tessera_factors_solve(*f, TESSERA_OP_TRANSPOSE, matrix_from(identity, 5, 1)), "with an op");
}

static double complex zero_at_seven(int64_t i, int64_t j) { return i == 6 ? 0 : identity(i, j); }

static double complex nan_in_row_nine(int64_t i, int64_t j) {
  return i == 8 && j == 2 ? NAN : identity(i, j);
}

static double complex largest(int64_t i, int64_t j) {
  return phase(i - j) * (real_precision() == TESSERA_FLOAT32 ? 3e38 : 1e308);
}

static void numerical_failures(void) {
  tessera_factors** const f = new_factors();
  const tessera_factor_options unpivoted = {.pivoting = TESSERA_PIVOTING_NONE};
  FAILS(tessera_cholesky(matrix_from(upper_ones, ORDER, ORDER), NULL, f), TESSERA_ERROR_INVALID_INPUT, 2,
        "name the triangle");
  FAILS(tessera_ldl(matrix_from(upper_ones, ORDER, ORDER), NULL, f), TESSERA_ERROR_INVALID_INPUT, 2,
        "name the triangle");
  FAILS(tessera_eig(matrix_from(upper_ones, ORDER, ORDER), NULL, scratch(real_precision(), ORDER, 1), NULL,
                    NULL),
        TESSERA_ERROR_INVALID_INPUT, 2, "name the triangle");
  FAILS(tessera_cholesky(matrix_from(zero_at_seven, ORDER, ORDER), NULL, f),
        TESSERA_ERROR_NOT_POSITIVE_DEFINITE, 7, "positive definite");
  FAILS(tessera_lu(matrix_from(nan_in_row_nine, ORDER, ORDER), NULL, f), TESSERA_ERROR_INVALID_INPUT, 9,
        "a NaN");
  FAILS(tessera_ldl(matrix_from(zero_at_seven, ORDER, ORDER), &unpivoted, f), TESSERA_ERROR_ZERO_PIVOT, 7,
        "pivot");
  FAILS(tessera_svd(matrix_from(largest, 5, 5), NULL, scratch(real_precision(), 5, 1), NULL, NULL, NULL),
        TESSERA_ERROR_OVERFLOW, 1, "too large");
  CHECK(*f == NULL);

  int64_t index = 0;
  OK(tessera_lu(matrix_from(zero_at_seven, ORDER, ORDER), NULL, f));
  OK(tessera_factors_zero_pivot(*f, &index));
  CHECK(index == 7);
  FAILS(tessera_factors_solve(*f, 0, matrix_from(identity, ORDER, 1)), TESSERA_ERROR_SINGULAR, 7, "singular");

  tessera_factors** const g = new_factors();
  index = 0;
  OK(tessera_qr(matrix_from(zero_at_seven, ORDER, ORDER), NULL, g));
  OK(tessera_factors_dependent_column(*g, &index));
  CHECK(index == 7);
}

void test_failures(void) {
  null_pointers();
  mixed_precisions();
  bad_enumerators_and_sizes();
  one_rank_at_fault();
  factors_of_the_wrong_kind();
  numerical_failures();
}
