// Draws a random field on a two-dimensional grid, and checks its model by predicting each point from all the
// others. With the points in rows, a stationary covariance matrix is Toeplitz in blocks of a row's length.
// Two arguments set the number of rows and their length.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <random>
#include <stdexcept>
#include <tessera/tessera.hpp>
#include <vector>

namespace {

using tessera::Index;

// Matérn's covariance of smoothness 3/2, with a little noise.
double covariance(Index rows_apart, Index cols_apart) {
  constexpr double length = 8;
  const double r = std::numbers::sqrt3 * std::hypot(rows_apart, cols_apart) / length;
  return (1 + r) * std::exp(-r) + (r == 0 ? 0.01 : 0);
}

}  // namespace

int main(int argc, char** argv) try {
  const Index rows = argc > 2 ? std::llround(std::atof(argv[1])) : 256;
  const Index width = argc > 2 ? std::llround(std::atof(argv[2])) : 64;
  if (rows < 1 || width < 1) throw std::invalid_argument("usage: example-gaussian_field [ROWS WIDTH]");
  const tessera::Context context(MPI_COMM_WORLD);
  const Index n = rows * width;

  // The covariances of all points with those of the first row.
  std::vector<double> block_column;
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i < n; ++i) block_column.push_back(covariance(i / width, i % width - j));
  }
  const auto factors = tessera::factorize(
      tessera::block_toeplitz<double>(context, tessera::column_major(block_column.data(), n, width)));

  std::mt19937_64 bits(1);
  std::normal_distribution<double> normal;
  std::vector<double> noise;
  while (std::ssize(noise) < n) noise.push_back(normal(bits));
  tessera::Matrix<double> field(context, n, 1);
  field.set({}, tessera::column_major(noise.data(), n, 1));
  factors.multiply_by_lower(field);

  // Left out, point i misses its prediction by (K⁻¹ y)ᵢ / (K⁻¹)ᵢᵢ, with a variance of 1 / (K⁻¹)ᵢᵢ.
  factors.solve(field);
  const std::vector<double> precisions = factors.inverse_diagonal();
  double standardized = 0;
  for (std::size_t i = 0; const double weight : field.gather())
    standardized += weight * weight / precisions[i++];
  standardized /= static_cast<double>(n);

  if (context.rank() == 0) {
    std::printf("log det %.6f; the squared misses average %.4f times their variances\n",
                factors.log_det().log_abs, standardized);
  }
  return std::abs(standardized - 1) < 8 / std::sqrt(static_cast<double>(n)) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
