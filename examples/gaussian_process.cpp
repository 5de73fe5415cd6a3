// Fits a stationary Gaussian process to evenly spaced samples, by the gradient of its likelihood. The
// covariance matrix of a million samples would fill 8 TB; as a Toeplitz matrix it is one column. An argument
// sets their number.
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>
#include <tessera/tessera.hpp>
#include <vector>

namespace {

using tessera::Index;
using Vector = std::vector<double>;

// A signal of variance 1 that forgets its past, seen through noise. Any other covariance would do as well,
// but for this one Kalman's filter gives a second opinion. The parameters are the logarithms of its memory's
// length and of the noise.
using Parameters = std::array<double, 2>;

enum class Term : std::uint8_t { covariance, by_length, by_noise };

tessera::Structured<double> matrix_of(const tessera::Context& context, Index n, Parameters p, Term term) {
  Vector column;
  for (Index lag = 0; lag < n; ++lag) {
    const double distance = static_cast<double>(lag) / std::exp(p[0]);
    const double signal = std::exp(-distance);
    const double noise = lag == 0 ? std::exp(p[1]) : 0;
    column.push_back(std::array{signal + noise, distance * signal, noise}.at(static_cast<std::size_t>(term)));
  }
  return tessera::toeplitz<double>(context, column);
}

tessera::Matrix<double> column_of(const tessera::Context& context, const Vector& values) {
  tessera::Matrix<double> column(context, std::ssize(values), 1);
  column.set({}, tessera::column_major(values.data(), column.rows(), 1));
  return column;
}

double dot(const Vector& x, const Vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

double log_density(Index n, double log_det, double quadratic_form) {
  return -(static_cast<double>(n) * std::log(2 * std::numbers::pi) + log_det + quadratic_form) / 2;
}

struct Likelihood {
  double value = 0;
  Parameters gradient{};
  std::array<double, 3> information{};  // the average of the observed and the expected: 00, 01 and 11
};

// One elimination serves the determinant, the traces and three solves.
Likelihood likelihood_at(const tessera::Context& context, const Vector& samples, Parameters p) {
  const Index n = std::ssize(samples);
  const auto factors = tessera::factorize(matrix_of(context, n, p, Term::covariance));
  tessera::Matrix<double> weights = column_of(context, samples);
  factors.solve(weights);
  const Vector alpha = weights.gather();

  Likelihood result{log_density(n, factors.log_det().log_abs, dot(samples, alpha))};
  std::array<Vector, 2> changes;
  std::array<Vector, 2> solved;
  for (std::size_t k = 0; const Term term : {Term::by_length, Term::by_noise}) {
    const auto derivative = matrix_of(context, n, p, term);
    tessera::Matrix<double> change = tessera::multiply(derivative, weights);
    changes.at(k) = change.gather();
    result.gradient.at(k) = (dot(alpha, changes.at(k)) - factors.trace_of_solution(derivative)) / 2;
    factors.solve(change);
    solved.at(k++) = change.gather();
  }
  result.information = {dot(changes[0], solved[0]) / 2, dot(changes[0], solved[1]) / 2,
                        dot(changes[1], solved[1]) / 2};
  return result;
}

// With K = L Lᵀ, L times white noise has the covariance K.
Vector simulate(const tessera::Context& context, Index n, Parameters p) {
  std::mt19937_64 bits(1);
  std::normal_distribution<double> normal;
  Vector noise;
  while (std::ssize(noise) < n) noise.push_back(normal(bits));
  tessera::Matrix<double> samples = column_of(context, noise);
  tessera::factorize(matrix_of(context, n, p, Term::covariance)).multiply_by_lower(samples);
  return samples.gather();
}

double by_kalman_filter(const Vector& samples, Parameters p) {
  const double memory = std::exp(-1 / std::exp(p[0]));
  const double noise = std::exp(p[1]);
  long double total = 0;
  double mean = 0;
  double variance = 1;
  for (const double sample : samples) {
    const double surprise = sample - mean;
    const double spread = variance + noise;
    total += log_density(1, std::log(spread), surprise * surprise / spread);
    mean = memory * (mean + variance / spread * surprise);
    variance = memory * memory * (variance * noise / spread - 1) + 1;
  }
  return static_cast<double>(total);
}

}  // namespace

int main(int argc, char** argv) try {
  const Index n = argc > 1 ? std::llround(std::atof(argv[1])) : 1'000'000;
  if (n < 1000) throw std::invalid_argument("usage: example-gaussian_process [SAMPLES], with 1000 or more");
  const tessera::Context context(MPI_COMM_WORLD);
  const Parameters truth{std::log(100.0), std::log(0.25)};
  const Vector samples = simulate(context, n, truth);

  // Newton's method, until the likelihood has no more to gain.
  Parameters p{std::log(70.0), std::log(0.2)};
  for (int iteration = 0; iteration < 20; ++iteration) {
    const auto [value, gradient, information] = likelihood_at(context, samples, p);
    if (context.rank() == 0)
      std::printf("length %8.3f  noise %.5f  log-likelihood %.4f\n", std::exp(p[0]), std::exp(p[1]), value);
    const auto [a, b, c] = information;
    const Parameters step{(c * gradient[0] - b * gradient[1]) / (a * c - b * b),
                          (a * gradient[1] - b * gradient[0]) / (a * c - b * b)};
    if (step[0] * gradient[0] + step[1] * gradient[1] < 1e-3) {
      const double expected = by_kalman_filter(samples, p);
      if (context.rank() == 0)
        std::printf("The truth is 100 and 0.25. Kalman's filter gives %.4f\n", expected);
      const double gain_over_truth = expected - by_kalman_filter(samples, truth);
      return std::abs(value - expected) < 1e-4 && gain_over_truth > 0 && gain_over_truth < 10 ? 0 : 1;
    }
    p = {p[0] + step[0], p[1] + step[1]};
  }
  throw std::runtime_error("the fit has not converged");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
