// What the manual's C fragments may use without declaring it.
#pragma once

#include <stdio.h>
#include <tessera/tessera.h>

extern tessera_matrix* a;
extern int64_t n, lda;
extern double *entries, *right_side;
int launch_my_kernel(void* data, int64_t rows, int64_t cols, int64_t ld, int64_t row, int64_t col,
                     void* stream);
