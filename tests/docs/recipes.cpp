// Checks the functions of docs/recipes.md against closed forms. docs_test.py puts them into recipes.inc.
#include <algorithm>
#include <cstdio>

#include "recipes.inc"

namespace {

constexpr Index n = 60;
constexpr Index tile = 16;  // so that every rank owns some

bool agree(const char* what, double found, double expected, double tolerance) {
  const bool close = std::abs(found - expected) <= tolerance * (1 + std::abs(expected));
  std::printf("%s: %.12g %s %.12g\n", what, found, close ? "agrees with" : "DIFFERS from", expected);
  return close;
}

double observed(double x) { return std::sin(6 * x); }

// An exponential covariance is that of a Markov process, so Kalman's filter gives its likelihood.
double by_kalman_filter(const Vector& x, double length, double noise) {
  double total = 0;
  double mean = 0;
  double variance = 1;
  double last = x.front();
  for (const double point : x) {
    const double memory = std::exp((last - point) / length);
    mean *= memory;
    variance = 1 + memory * memory * (variance - 1);
    const double surprise = observed(point) - mean;
    const double spread = variance + noise;
    total -= (std::log(2 * std::numbers::pi * spread) + surprise * surprise / spread) / 2;
    mean += variance / spread * surprise;
    variance *= noise / spread;
    last = point;
  }
  return total;
}

bool check_likelihood(const Context& context, const Vector& x) {
  constexpr double length = 0.3;
  constexpr double noise = 0.01;
  constexpr double step = 1e-6;
  Matrix<double> y(context, n, 1);
  y.fill([&](Index i, Index) { return observed(x[i]); });
  const Likelihood found = likelihood(x, y, length, noise);
  const auto slope = [&](double by_length, double by_noise) {
    return (by_kalman_filter(x, length + by_length, noise + by_noise) -
            by_kalman_filter(x, length - by_length, noise - by_noise)) /
           (2 * step);
  };
  return agree("likelihood", found.value, by_kalman_filter(x, length, noise), 1e-10) &&
         agree("by the length", found.by_length, slope(step, 0), 1e-6) &&
         agree("by the noise", found.by_noise, slope(0, step), 1e-6);
}

// An entry of the samples' covariance has a standard deviation of at most 1.01 √(2 / count), or 0.016.
bool check_samples(const Context& context, const Vector& x) {
  constexpr Index count = 8000;
  const Vector z = sample(covariance(context, x, 0.3, 0.01), count, 1).gather();
  double worst = 0;
  for (Index i = 0; i < n; i += 3) {
    for (Index j = 0; j <= i; j += 3) {
      double sum = 0;
      for (Index k = 0; k < count; ++k) sum += z[i + k * n] * z[j + k * n];
      const double expected = std::exp((x[j] - x[i]) / 0.3) + (i == j ? 0.01 : 0);
      worst = std::max(worst, std::abs(sum / count - expected));
    }
  }
  return agree("the error of the samples' covariance", worst, 0, 0.08);
}

// Linear finite elements on a string, whose modes are sines.
bool check_step(const Context& context) {
  constexpr Index occupied = 5;
  const auto tridiagonal = [&](double on, double beside) {
    Matrix<double> a(context, n, n);
    a.fill([&](Index i, Index j) { return (i == j ? on : 0) + (std::abs(i - j) == 1 ? beside : 0); });
    return a;
  };
  const Step found = occupy(tridiagonal(2, -1), cholesky(tridiagonal(4. / 6, 1. / 6)), occupied);
  Vector error = found.density.gather();
  bool passed = std::ssize(found.levels) == occupied;
  for (int k = 0; passed && k < occupied; ++k) {
    const double angle = std::numbers::pi * (k + 1) / (n + 1);
    const double mass = (2 + std::cos(angle)) / 3;
    passed = agree("level", found.levels[k], (2 - 2 * std::cos(angle)) / mass, 1e-12);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j)
        error[i + j * n] -= 2 * std::sin(angle * (i + 1)) * std::sin(angle * (j + 1)) / (mass * (n + 1));
    }
  }
  double squares = 0;
  for (const double entry : error) squares += entry * entry;
  return passed && agree("the error of the density", std::sqrt(squares), 0, 1e-10);
}

}  // namespace

int main() try {
  Options options;
  options.tile = tile;
  const Context context(MPI_COMM_WORLD, options);
  Vector x;
  for (int i = 0; i < n; ++i) x.push_back(std::pow(static_cast<double>(i) / n, 1.5));
  return check_likelihood(context, x) && check_samples(context, x) && check_step(context) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
