// Gaussian-process regression on scattered points, with a Matérn 3/2 kernel: the likelihood and its gradient,
// predictive variances, a sample, and new data. Each result is checked against another way to it.
//
//   mpirun -n 4 example-kriging [POINTS]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <random>
#include <tessera/tessera.hpp>
#include <vector>

namespace {

using namespace tessera;
using Dense = Matrix<double>;

struct Sites {
  Index first;
  Index count;
};

struct Model {
  double length = 0.2;
  double nugget = 0.01;
};

// Every rank draws the same.
class Survey {
 public:
  Survey(Context context, Index count) : context_(std::move(context)) {
    std::mt19937_64 bits(static_cast<std::uint64_t>(count));
    std::uniform_real_distribution<double> uniform;
    std::normal_distribution<double> normal;
    for (Index i = 0; i < count; ++i) {
      const double x = uniform(bits);
      const double y = uniform(bits);
      points_.push_back({x, y, std::cos(7 * x) * y + normal(bits) / 10});
    }
  }

  // `shape` gets √3 · distance / length. It only reads, so all workers may call it at once.
  template <class Shape>
  [[nodiscard]] Dense between(Sites rows, Sites cols, double length, const Shape& shape) const {
    Dense k(context_, rows.count, cols.count);
    k.fill(
        [&](Index i, Index j) {
          const Point& p = at(rows.first + i);
          const Point& q = at(cols.first + j);
          return shape(std::numbers::sqrt3 * std::hypot(p.x - q.x, p.y - q.y) / length);
        },
        Threads::workers);
    return k;
  }

  [[nodiscard]] Dense cross(Sites rows, Sites cols, Model model) const {
    return between(rows, cols, model.length, [](double r) { return (1 + r) * std::exp(-r); });
  }

  [[nodiscard]] Dense covariance(Sites sites, Model model) const {
    Dense k = cross(sites, sites, model);
    k.add_to_diagonal(model.nugget);
    return k;
  }

  [[nodiscard]] Dense values(Index count) const {
    Dense y(context_, count, 1);
    y.fill([&](Index i, Index) { return at(i).value; });
    return y;
  }

 private:
  struct Point {
    double x;
    double y;
    double value;
  };
  [[nodiscard]] const Point& at(Index i) const { return points_[static_cast<std::size_t>(i)]; }

  Context context_;
  std::vector<Point> points_;
};

Dense solved(const Cholesky<double>& factors, const Dense& b) {
  Dense x = b.clone();
  factors.solve(x);
  return x;
}

// Without its constant.
double log_likelihood(const Survey& survey, const Cholesky<double>& factors) {
  const Dense y = survey.values(factors.packed().rows());
  return -(dot(y, solved(factors, y)) + factors.log_det().log_abs) / 2;
}

}  // namespace

int main(int argc, char** argv) try {
  const Context context(MPI_COMM_WORLD);
  const Sites known{0, argc > 1 ? std::atol(argv[1]) : 1000};
  const Sites later{known.count, 24};
  const Survey survey(context, known.count + later.count);
  const Model model;
  bool passed = true;
  const auto check = [&](const char* what, double found, double expected, double tolerance) {
    passed = passed && std::abs(found - expected) <= tolerance * (1 + std::abs(expected));
    if (context.rank() == 0) std::printf("%-32s %14.8g, and should be %.8g\n", what, found, expected);
  };
  const auto afresh = [&](Sites sites, Model other) {
    return log_likelihood(survey, cholesky(survey.covariance(sites, other)));
  };

  Cholesky<double> factors = cholesky(survey.covariance(known, model));

  // With w = K⁻¹ y, the derivative along dK is the sum of (w wᵀ − K⁻¹) ∘ dK / 2.
  const Dense weights = solved(factors, survey.values(known.count));
  Dense gradient = factors.inverse();
  multiply(0.5, Op::none, weights, Op::transpose, weights, -0.5, gradient);
  const Dense by_length = survey.between(known, known, model.length,
                                         [&](double r) { return r * r * std::exp(-r) / model.length; });
  const auto slope = [&](Model step) {
    return (afresh(known, {model.length + step.length, model.nugget + step.nugget}) -
            afresh(known, {model.length - step.length, model.nugget - step.nugget})) /
           (2 * (step.length + step.nugget));
  };
  check("the derivative by the length", dot(gradient, by_length), slope({1e-5, 0}), 1e-4);
  check("the derivative by the nugget", trace(gradient), slope({0, 1e-7}), 1e-3);

  // The data explain ‖L⁻¹ k‖² of the variance at a new site.
  const Dense border = survey.cross(known, later, model);
  Dense whitened = border.clone();
  solve_triangular(Side::left, Triangle::lower, Diagonal::stored, Op::none, factors.packed(), whitened);
  double explained = 0;
  for (const double length : column_norms(Norm::frobenius, whitened)) explained += length * length;
  check("the variance that is explained", explained, dot(border, solved(factors, border)), 1e-10);

  // For white noise z, L z has the covariance K. Any z keeps its length under K⁻¹.
  const Dense z = survey.values(known.count);
  Dense sample = z.clone();
  multiply_triangular(Side::left, Triangle::lower, Diagonal::stored, Op::none, factors.packed(), sample);
  check("a sample's squared length", dot(sample, solved(factors, sample)), dot(z, z), 1e-9);

  factors.extend(border, survey.covariance(later, model));
  check("the likelihood with new data", log_likelihood(survey, factors),
        afresh({0, known.count + later.count}, model), 1e-10);
  return passed ? 0 : 1;
} catch (const tessera::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
