// Thousands of calls of every kind in one context, over a third of which fail.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/guest/usage.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

struct Call {
  std::function<void()> make;
  std::optional<ErrorKind> failure{};
};

template <Scalar T>
std::vector<Call> calls_of_order(Index n) {
  // min(i, j), with `change` added to the last entry but one of its diagonal.
  const auto a = [n](double change = 0) {
    Matrix<T> matrix(context(), n, n);
    matrix.fill([=](Index i, Index j) {
      return static_cast<double>(std::min(i, j) + 1) + (i == n - 2 && j == i ? change : 0);
    });
    return matrix;
  };
  const auto ones = [n](Index cols) {
    Matrix<T> matrix(context(), n, cols);
    matrix.fill([](Index, Index) { return 1; }, Threads::workers);
    return matrix;
  };
  const auto solve_with = [=](const auto& factors) {
    Matrix<T> b = ones(2);
    factors.solve(b);
  };
  // Of one order, since the plans of Fourier transforms are kept for their lengths, up to 128 of them.
  const auto solve_toeplitz = [](T diagonal, Method method) {
    std::vector<T> column(41);
    column[0] = diagonal;
    column[1] = 1;
    Matrix<T> b = random<T>(std::ssize(column), 1).template on<T>(context());
    solve(toeplitz<T>(context(), column), b, {method});
  };
  const auto through_an_array = [=] {
    std::vector<T> array(n * n);
    Matrix<T> matrix = a();
    copy_out(matrix, array.data(), {OnRank{0}});
    copy_in(array.data(), {OnRank{0}}, matrix);
  };
  const auto solve_in_mixed_precision = [n] {
    Matrix<double> b = random<double>(n, 1).on<double>(context());
    solve_mixed(random<double>(n, n).on<double>(context()), b);
  };
  const auto throwing = [n](Index i, Index) { return i < n - 1 ? 0 : throw std::runtime_error("no entry"); };
  return {
      {[=] { solve_with(cholesky(a())); }},
      {[=] { solve_with(cholesky(a(-2))); }, ErrorKind::not_positive_definite},
      {[=] { (void)lu(a(), Scaling::equilibrate).rcond(); }},
      {[=] { solve_with(lu(ones(n))); }, ErrorKind::singular},
      {[=] { (void)lu(a()).inverse(); }},
      {[=] { (void)lu(a(not_a_number)); }, ErrorKind::invalid_input},
      {[=] { (void)qr(a()).thin_q(); }},
      {[=] { (void)least_squares(ones(3), ones(1)); }, ErrorKind::singular},
      {[=] { solve_with(ldl(a(-2))); }},
      {[=] { (void)ldl(a(-1), {.pivoting = Pivoting::none}); }, ErrorKind::zero_pivot},
      {[=] { (void)eig(a()); }},
      {[=] { (void)eig(a(), a(-2)); }, ErrorKind::not_positive_definite},
      {[=] { (void)eigenvalues(a()); }},
      {[=] { (void)svd(ones(5)); }},
      {[=] { (void)singular_values(a()); }},
      {[=] { (void)polar(ones(n + 1)); }, ErrorKind::invalid_argument},
      {[=] { (void)bidiagonal(a()).thin_p(); }},
      {[=] { solve_toeplitz(3, Method::schur); }},
      {[=] { solve_toeplitz(1, Method::schur); }, ErrorKind::zero_pivot},
      {[=] { solve_toeplitz(3, Method::fft); }},
      {[=] { solve_toeplitz(3, Method::pivoted); }},
      {through_an_array},
      {[=] { ones(n).fill(throwing, Threads::workers); }, ErrorKind::callback},
      {solve_in_mixed_precision},
      {[] { Matrix<T>(context(), Index{1} << 30, Index{1} << 30); }, ErrorKind::out_of_memory},
  };
}

// Returns how many there were.
Index make_calls_of_order(Index n) {
  const std::vector<Call> calls =
      n % 2 == 0 ? calls_of_order<double>(n) : calls_of_order<std::complex<float>>(n);
  for (const Call& call : calls) {
    std::optional<ErrorKind> failure;
    try {
      call.make();
    } catch (const Error& error) {
      failure = error.kind();
    }
    EXPECT_EQ(failure, call.failure) << "call " << &call - calls.data() << " of order " << n;
  }
  return std::ssize(calls);
}

// A peak starts from what is held.
Index bytes_in_tiles() {
  context().reset_statistics();
  const Statistics now = context().statistics();
  return now.peak_host_bytes + now.peak_gpu_bytes;
}

Index peak_of_a_pair_of_orders(Index n) {
  context().reset_statistics();
  for (const Index order : {n, n + 1}) make_calls_of_order(order);
  const Statistics after = context().statistics();
  return after.peak_host_bytes + after.peak_gpu_bytes;
}

Index gpu_bytes_at_rest() {
  if (device() != Device::gpu) return 0;
  context().release_memory();
  MPI_Barrier(context().communicator());
  const Index bytes = gpu_bytes_in_use();
  MPI_Barrier(context().communicator());
  return bytes;
}

Index median(std::vector<Index> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// On the CPU every round has a new order, so that a cache which keeps something for each size shows as a leak
// does. CUDA's libraries have such caches, in each worker's handles, so on a GPU the batches repeat, and more
// are needed to outlast their filling. MPI's pools grow too, but seldom, so the median batch is judged.
TEST(Memory, IsFlatOverThousandsOfCallsWithFailures) {
  constexpr Index rounds_in_a_batch = 8;
  const bool on_gpu = device() == Device::gpu;
  const Index last_order = on_gpu ? 48 : 96;
  const Index first_peak = peak_of_a_pair_of_orders(last_order + 1);
  const Index tiles = bytes_in_tiles();
  const Index files = open_files();

  Index calls = 0;
  std::vector<Index> heap_growths;
  std::vector<Index> gpu_growths;
  for (Index n = last_order; calls < (on_gpu ? 4000 : 2200); n -= on_gpu ? 0 : rounds_in_a_batch) {
    const Index gpu = gpu_bytes_at_rest();
    const Index heap = heap_bytes();
    for (Index round = 0; round < rounds_in_a_batch; ++round) calls += make_calls_of_order(n - round);
    gpu_growths.push_back(gpu_bytes_at_rest() - gpu);
    heap_growths.push_back(heap_bytes() - heap);
    EXPECT_EQ(bytes_in_tiles(), tiles) << "after " << calls << " calls";
  }
  const Index last_peak = peak_of_a_pair_of_orders(last_order + 1);
  if (context().rank() == 0) {
    std::printf("Over %ld calls the heap grew by %s bytes and the GPU by %s; the peak went from %ld to %ld\n",
                calls, testing::PrintToString(heap_growths).c_str(),
                testing::PrintToString(gpu_growths).c_str(), first_peak, last_peak);
  }
  EXPECT_LT(median(heap_growths), rounds_in_a_batch * (on_gpu ? 1024 : 32))
      << testing::PrintToString(heap_growths)
      << "; freed blocks count too, unless GLIBC_TUNABLES is glibc.malloc.tcache_count=0";
  EXPECT_LE(median(gpu_growths), 0);
  EXPECT_LT(last_peak, 2 * first_peak) << "the order of the tasks explains less";
  EXPECT_EQ(open_files(), files);
}

}  // namespace
}  // namespace tessera::test
