// What the manual's C++ fragments may use without declaring it. A fragment's own declarations hide these.
#pragma once

#include <cmath>
#include <cstdio>
#include <tessera/tessera.hpp>
#include <vector>

extern tessera::Context context;
extern tessera::Matrix<double> a, b, c, d, h, k, l, m, v, dk, gradient, overlap;
extern tessera::Structured<double> t, dt;
extern tessera::Index n, count, first_row, local_ld;
extern std::vector<double> column, row, mine, points;
extern double *data, *local, *points_on_gpu;
extern double norm_of_a;
extern int colour;
double covariance(tessera::Index lag);
