// Checks, and matrices in the precision that is being tested. Values are compared as `double complex`.
#pragma once

#include <complex.h>
#include <math.h>
#include <stddef.h>

#include "tessera/tessera.h"

enum { ORDER = 11, TILE = 4 };

extern tessera_context* context;
extern int rank;
extern int ranks;
extern tessera_device device;
extern tessera_precision precision;

void check_at(bool condition, const char* text, const char* file, int line);
bool failed_with(tessera_status status, tessera_status expected, int64_t index, const char* words);
bool near(double complex value, double complex expected);

#define CHECK(condition) check_at((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == TESSERA_SUCCESS)
#define FAILS(call, status, index, words) CHECK(failed_with((call), (status), (index), (words)))
#define REFUSED(call, words) FAILS(call, TESSERA_ERROR_INVALID_ARGUMENT, 0, words)

bool is_complex(void);
tessera_precision real_precision(void);
tessera_scalar scalar(double complex value);
double complex number(tessera_scalar value);

// A column-major array of zeros, which lasts for the next few calls of this function.
tessera_array scratch(tessera_precision of, int64_t rows, int64_t cols);
double complex load(tessera_array array, int64_t i, int64_t j);
void store(tessera_array array, int64_t i, int64_t j, double complex value);

typedef double complex (*Formula)(int64_t i, int64_t j);

tessera_array array_from(Formula formula, int64_t rows, int64_t cols);

// The test's matrices and factors are destroyed after it.
tessera_matrix** new_matrix(void);
tessera_factors** new_factors(void);
void destroy_handles(void);

tessera_matrix* matrix_from(Formula formula, int64_t rows, int64_t cols);
tessera_matrix* product(tessera_op op_a, const tessera_matrix* a, tessera_op op_b, const tessera_matrix* b);
bool equals(const tessera_matrix* a, Formula formula, int64_t rows, int64_t cols);

// The power of a fixed number of magnitude 1, which is not real if the precision is complex.
double complex phase(int64_t power);

double complex identity(int64_t i, int64_t j);
// All different, and not symmetric.
double complex numbered(int64_t i, int64_t j);
// phase(i − j) on and below the diagonal, and the adjoint of that.
double complex lower_ones(int64_t i, int64_t j);
double complex upper_ones(int64_t i, int64_t j);
// Their product: (min(i, j) + 1) · phase(i − j). Its inverse is tridiagonal, if it has ORDER rows.
double complex minimum(int64_t i, int64_t j);
double complex minimum_inverse(int64_t i, int64_t j);
// Column j holds (j + 1) · phase(j) in row j + 1, or in row 0 if it is column ORDER − 1.
double complex shift(int64_t i, int64_t j);

void test_contexts(void);
void test_matrices(void);
void test_layouts(void);
void test_arithmetic(void);
void test_factorizations(void);
void test_solves(void);
void test_spectral(void);
void test_structured(void);
void test_failures(void);
