// Interpolates a function from scattered samples with a Matérn kernel. It runs alone or under mpirun, on
// GPUs where there are any.
#include <cmath>
#include <cstdio>
#include <tessera/tessera.hpp>

namespace {

using tessera::Index;

// Well spread over [0, 1), in no order.
double site(Index i) { return std::fmod(0.6180339887498949 * static_cast<double>(i), 1.0); }

double kernel(double x, double y) {
  const double r = 30 * std::abs(x - y);
  return (1 + r) * std::exp(-r);
}

double truth(double x) { return std::sin(20 * x); }

}  // namespace

int main() try {
  const Index n = 1000;
  const tessera::Context context(MPI_COMM_WORLD);

  tessera::Matrix<double> gram(context, n, n);
  tessera::Matrix<double> weights(context, n, 1);
  gram.fill([](Index i, Index j) { return kernel(site(i), site(j)); }, tessera::Threads::workers);
  weights.fill([](Index i, Index) { return truth(site(i)); });

  const auto factors = tessera::cholesky(std::move(gram));
  factors.solve(weights);
  const double rcond = factors.rcond();

  const double x = 0.5;
  double value = 0;
  for (Index i = 0; const double weight : weights.gather()) value += weight * kernel(x, site(i++));
  if (context.rank() == 0)
    std::printf("f(%g) = %.9f, truly %.9f; condition %.1e\n", x, value, truth(x), 1 / rcond);
  return std::abs(value - truth(x)) < 1e-6 ? 0 : 1;
} catch (const tessera::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
