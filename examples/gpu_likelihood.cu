// The likelihood of a Gaussian process, whose covariance is computed on the GPU, in the tiles where it stays.
// For exp(−|x − y| / length) on a line, the process is Markov, which gives a second way to the answer.
//
//   example-gpu_likelihood [POINTS]
#include <thrust/device_vector.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <tessera/cuda.cuh>
#include <tessera/tessera.hpp>
#include <vector>

namespace {

using tessera::Index;

constexpr double length = 0.1;
constexpr int no_gpu = 77;

// Both give −2 log p, less its constant.
double deviance(const tessera::Context& context, const std::vector<double>& sites,
                const std::vector<double>& values) {
  const Index n = std::ssize(sites);
  cudaSetDevice(tessera::gpus_of(context).front());
  const thrust::device_vector<double> on_gpu(sites);
  const double* const x = on_gpu.data().get();

  tessera::Matrix<double> covariance(context, n, n);
  tessera::fill_on_gpu(covariance,
                       [=] __device__(Index i, Index j) { return exp(-fabs(x[i] - x[j]) / length); });
  const auto factors = tessera::cholesky(std::move(covariance));

  tessera::Matrix<double> y(context, n, 1);
  y.set({}, tessera::column_major(values.data(), n, 1));
  tessera::Matrix<double> weights = y.clone();
  factors.solve(weights);
  return tessera::dot(y, weights) + factors.log_det().log_abs;
}

double markov_deviance(const std::vector<double>& sites, const std::vector<double>& values) {
  double sum = values[0] * values[0];
  for (std::size_t i = 1; i < sites.size(); ++i) {
    const double decay = (sites[i - 1] - sites[i]) / length;
    const double variance = -std::expm1(2 * decay);
    sum += std::pow(values[i] - std::exp(decay) * values[i - 1], 2) / variance + std::log(variance);
  }
  return sum;
}

}  // namespace

int main(int argc, char** argv) try {
  const int n = std::max(argc > 1 ? std::atoi(argv[1]) : 10000, 1);
  const tessera::Context context(MPI_COMM_WORLD, {.gpus = 1});
  if (context.device() != tessera::Device::gpu) {
    std::puts("This example needs a GPU.");
    return no_gpu;
  }

  std::vector<double> sites;
  std::vector<double> values;
  for (int i = 0; i < n; ++i) {
    sites.push_back((i + 0.4 * std::sin(i)) / n);
    values.push_back(std::sin(30 * sites.back()));
  }
  const double found = deviance(context, sites, values);
  const double expected = markov_deviance(sites, values);
  if (context.rank() == 0) std::printf("the deviance is %.6f, and should be %.6f\n", found, expected);
  return std::abs(found - expected) < 1e-9 * n ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
