// Times what a job does around its factorization, on a GPU and through the public API. Each result is
// checked.
//
//   bench-jobs fill N | likelihood N | rcond N | solve N | tall M N | change N K ...
#include <thrust/device_vector.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <tessera/cuda.cuh>
#include <tessera/tessera.hpp>
#include <vector>

namespace {

using namespace tessera;
using Dense = Matrix<double>;

constexpr double nugget = 0.01;

void expect_small(double error, const char* what) {
  if (!(std::abs(error) < 1e-8)) throw std::runtime_error(what + (" is off by " + std::to_string(error)));
}

// The median of the runs after the first.
void report(const std::string& what, const std::function<void()>& prepare, const std::function<void()>& work,
            int runs = 5) {
  std::vector<double> seconds;
  for (int run = 0; run <= runs; ++run) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin() + 1, seconds.end());
  std::printf("%-36s%.4f s, and %.4f s at first\n", what.c_str(), seconds[seconds.size() / 2],
              seconds.front());
  std::fflush(stdout);
}

void report(const std::string& what, const std::function<void()>& work, int runs = 5) {
  report(what, [] {}, work, runs);
}

// exp(−5 · distance), for points in the unit square.
struct Kernel {
  const double2* points;
  __host__ __device__ double operator()(Index i, Index j) const {
    return exp(-5 * hypot(points[i].x - points[j].x, points[i].y - points[j].y));
  }
};

struct Points {
  explicit Points(Index n) {
    std::mt19937_64 bits(static_cast<std::uint64_t>(n));
    std::uniform_real_distribution<double> uniform;
    for (Index i = 0; i < n; ++i) on_host.push_back({uniform(bits), uniform(bits)});
    on_gpu = on_host;
  }

  [[nodiscard]] Dense covariance(const Context& context, Index n) const {
    Dense k(context, n, n);
    fill_on_gpu(k, Kernel{on_gpu.data().get()});
    k.add_to_diagonal(nugget);
    return k;
  }

  std::vector<double2> on_host;
  thrust::device_vector<double2> on_gpu;
};

// Uniform between −1 and 1.
Dense random_matrix(const Context& context, Index rows, Index cols) {
  Dense a(context, rows, cols);
  a.fill_tiles(
      [=](Position corner, HostArray<double> tile) {
        std::mt19937_64 bits(static_cast<std::uint64_t>(corner.row + corner.col * rows + cols));
        std::uniform_real_distribution<double> uniform(-1, 1);
        std::generate_n(tile.data, tile.rows * tile.cols, [&] { return uniform(bits); });
      },
      Threads::workers);
  return a;
}

// ‖A X − B‖ / ‖B‖
double misfit(const Dense& a, const Dense& x, Dense b, Op op_x = Op::none) {
  const double size = norm(Norm::frobenius, b);
  multiply(1, Op::none, a, op_x, x, -1, b);
  return norm(Norm::frobenius, b) / size;
}

void time_fill(const Context& context, Index n) {
  const Points points(n);
  const Kernel kernel{points.on_host.data()};
  double sum = 0;
  report(
      "the function alone, in a loop",
      [&] {
        sum = 0;
        for (Index j = 0; j < n; ++j) {
          for (Index i = 0; i < n; ++i) sum += kernel(i, j);
        }
      },
      1);
  Dense k(context, n, n);
  const auto check = [&] {
    const std::vector<double> sums = column_norms(Norm::one, k);
    expect_small(std::reduce(sums.begin(), sums.end()) / sum - 1, "the fill");
    k = Dense(context, n, n);
  };
  report("fill, by default", [&] { k.fill(kernel); }, 1);
  check();
  report("fill, on the workers", [&] { k.fill(kernel, Threads::workers); }, 1);
  check();
  report("fill_on_gpu", [&] { fill_on_gpu(k, Kernel{points.on_gpu.data().get()}); });
  check();
}

void time_likelihood(const Context& context, Index n) {
  const Points points(n);
  const Dense y = random_matrix(context, n, 1);
  Dense weights = y.clone();
  double likelihood = 0;
  report("fill, Cholesky, solve and log det", [&] {
    const Cholesky<double> factors = cholesky(points.covariance(context, n));
    weights = y.clone();
    factors.solve(weights);
    likelihood = -(dot(y, weights) + factors.log_det().log_abs) / 2;
  });
  std::printf("the log-likelihood is %.10g\n", likelihood);
  expect_small(misfit(points.covariance(context, n), weights, y.clone()), "the solve");
}

template <class Factorize>
void time_rcond(const std::string& name, const Dense& a, const Factorize& factorize) {
  const Dense b = random_matrix(a.context(), a.rows(), 1);
  Dense x = b.clone();
  Dense copy = b.clone();
  std::optional<decltype(factorize(a.clone()))> factors;
  const auto clone = [&] { copy = a.clone(); };
  const auto anew = [&] { factors.emplace(factorize(std::move(copy))); };
  double rcond = 0;
  report(name, [&] { factors.reset(), clone(); }, anew);
  report("  its rcond", [&] { clone(), anew(); }, [&] { rcond = factors->rcond(); });
  report("  a solve with one column", [&] { x = b.clone(); }, [&] { factors->solve(x); });
  expect_small(rcond * misfit(a, x, b.clone()) * 1e4, "the solve");
}

void time_solve(const Context& context, Index n) {
  const Dense a = random_matrix(context, n, n);
  const Dense b = random_matrix(context, n, 1);
  Dense x = b.clone();
  report("solve, with its error bound", [&] { x = b.clone(); }, [&] { solve(a, x); });
  expect_small(misfit(a, x, b.clone()), "the solve");
  double log_abs = 0;
  report("log_det, with its error bound", [&] { log_abs = log_det(a).log_abs; });
  expect_small(log_abs / qr(a.clone()).log_det().log_abs - 1, "log det");
}

void time_tall(const Context& context, Index m, Index n) {
  const Dense a = random_matrix(context, m, n);
  const Dense b = random_matrix(context, m, 1);
  Dense copy = b.clone();
  const auto clone = [&] { copy = a.clone(); };
  std::unique_ptr<Qr<double>> factors;
  report(
      "qr", [&] { factors.reset(), clone(); },
      [&] { factors = std::make_unique<Qr<double>>(std::move(copy)); });
  std::unique_ptr<Dense> q;
  report("  thin_q", [&] { q.reset(); }, [&] { q = std::make_unique<Dense>(factors->thin_q()); });
  expect_small(misfit(*q, factors->r(), a.clone()), "Q R");

  Dense x = b.clone();
  const auto check_fit = [&] {
    Dense projected(context, n, 1);
    multiply(1, Op::adjoint, *q, Op::none, b, 0, projected);
    expect_small(misfit(factors->r(), x, std::move(projected)), "the fit");
  };
  report("least_squares", [&] { x = least_squares(a, b); });
  check_fit();
  report("solve, with its error bound", [&] { x = b.clone(); }, [&] { solve(a, x); }, 3);
  check_fit();

  std::unique_ptr<Svd<double>> triplets;
  report(
      "svd", [&] { triplets.reset(), clone(); },
      [&] { triplets = std::make_unique<Svd<double>>(svd(std::move(copy))); });
  scale_columns(triplets->values, triplets->u);
  expect_small(misfit(triplets->u, triplets->v, a.clone(), Op::adjoint), "the SVD");
}

void time_change(const Context& context, Index n, Index k) {
  const Dense whole = Points(n + k).covariance(context, n + k);
  const Dense v = random_matrix(context, n, k);
  const auto leading = [&] { return cholesky(whole.block({}, n, n)); };
  Cholesky<double> factors = leading();
  const double before = factors.log_det().log_abs;
  report("update", [&] { factors.update(v); }, 3);
  report("downdate", [&] { factors.downdate(v); }, 3);
  expect_small(factors.log_det().log_abs / before - 1, "log det");
  const Dense border = whole.block({0, n}, n, k);
  const Dense corner = whole.block({n, n}, k, k);
  report("extend", [&] { factors = leading(); }, [&] { factors.extend(border, corner); }, 3);
  expect_small(factors.log_det().log_abs / cholesky(whole.clone()).log_det().log_abs - 1, "log det");
}

// Returns how many sizes it has taken.
std::size_t run_job(const Context& context, const std::string& job, std::span<char* const> words) {
  const std::size_t count = job == "tall" || job == "change" ? 2 : 1;
  if (words.size() < count) throw std::runtime_error(job + " needs its sizes");
  const Index n = std::stol(words[0]);
  const Index k = std::stol(words[count - 1]);
  std::printf("%s %s %s\n", job.c_str(), words[0], count > 1 ? words[1] : "");
  if (job == "fill") {
    time_fill(context, n);
  } else if (job == "likelihood") {
    time_likelihood(context, n);
  } else if (job == "rcond") {
    time_rcond("cholesky", Points(n).covariance(context, n), [](Dense a) { return cholesky(std::move(a)); });
    time_rcond("lu", random_matrix(context, n, n), [](Dense a) { return lu(std::move(a)); });
  } else if (job == "solve") {
    time_solve(context, n);
  } else if (job == "tall") {
    time_tall(context, n, k);
  } else if (job == "change") {
    time_change(context, n, k);
  } else {
    throw std::runtime_error("there is no job " + job);
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) try {
  const Context context(MPI_COMM_WORLD, {.device = Device::gpu});
  for (std::span words(argv + 1, argv + argc); !words.empty();)
    words = words.subspan(1 + run_job(context, words[0], words.subspan(1)));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench-jobs: %s\n", error.what());
  return 1;
}
