// The log-likelihood of a stationary Gaussian process over a million evenly spaced samples. Its covariance
// matrix would fill 8 TB; as a Toeplitz matrix it is one column. An argument sets the number of samples.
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

// A signal of variance 1 that forgets its past, seen through noise. Any other covariance would do as well,
// but for this one Kalman's filter gives a second opinion.
constexpr double memory = 0.99;
constexpr double noise_variance = 0.25;
constexpr double fresh_variance = 1 - memory * memory;

double covariance(Index lag) { return std::pow(memory, lag) + (lag == 0 ? noise_variance : 0); }

std::vector<double> simulate(Index n) {
  std::mt19937_64 bits(1);
  std::normal_distribution<double> normal;
  std::vector<double> samples;
  for (double signal = normal(bits); std::ssize(samples) < n;) {
    samples.push_back(signal + std::sqrt(noise_variance) * normal(bits));
    signal = memory * signal + std::sqrt(fresh_variance) * normal(bits);
  }
  return samples;
}

double log_density(Index n, double log_det, double quadratic_form) {
  return -(static_cast<double>(n) * std::log(2 * std::numbers::pi) + log_det + quadratic_form) / 2;
}

double by_kalman_filter(const std::vector<double>& samples) {
  long double total = 0;
  double mean = 0;
  double variance = 1;
  for (const double sample : samples) {
    const double surprise = sample - mean;
    const double spread = variance + noise_variance;
    total += log_density(1, std::log(spread), surprise * surprise / spread);
    mean = memory * (mean + variance / spread * surprise);
    variance = memory * memory * variance * noise_variance / spread + fresh_variance;
  }
  return static_cast<double>(total);
}

}  // namespace

int main(int argc, char** argv) try {
  const Index n = argc > 1 ? std::llround(std::atof(argv[1])) : 1'000'000;
  if (n < 1) throw std::invalid_argument("usage: example-gaussian_process [SAMPLES]");
  const tessera::Context context(MPI_COMM_WORLD);
  const std::vector<double> samples = simulate(n);

  std::vector<double> column;
  while (std::ssize(column) < n) column.push_back(covariance(std::ssize(column)));
  const tessera::Structured<double> k = tessera::toeplitz<double>(context, column);
  const auto det = tessera::log_det(k);

  tessera::Matrix<double> weights(context, n, 1);
  weights.set({}, tessera::column_major(samples.data(), n, 1));
  tessera::solve(k, weights);
  double quadratic_form = 0;
  for (std::size_t i = 0; const double weight : weights.gather()) quadratic_form += weight * samples[i++];

  const double likelihood = log_density(n, det.log_abs, quadratic_form);
  const double expected = by_kalman_filter(samples);
  if (context.rank() == 0) {
    std::printf("log-likelihood %.6f by %s, error estimate %.0e; Kalman's filter gives %.6f\n", likelihood,
                name(det.method).data(), det.error_estimate, expected);
  }
  return std::abs(likelihood - expected) < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
