// Calls that cannot work are errors on every rank, and leave the context usable.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

#include "tessera/tessera.h"
#include "tests/guest/work.hpp"

namespace tessera::test {
namespace {

testing::AssertionResult is_refused(const std::function<void()>& call, const std::string& text) {
  return fails_with(call, ErrorKind::invalid_argument, {}, text);
}

bool is_last_rank() { return world_rank() + 1 == world_size(); }

TEST(Misuse, ValuesThatDifferBetweenRanks) {
  if (world_size() == 1) GTEST_SKIP() << "it takes two ranks";
  on_every_grid([](const Context& on) {
    Matrix<double> a = scaled_minima(on, 2);
    const std::vector<double> before = a.gather();
    std::vector<double> values = before;
    values[3 * order + 1] += is_last_rank() ? 1e-15 : 0;
    EXPECT_TRUE(is_refused([&] { a.set({}, column_major(values.data(), order, order)); }, "the values"));
    EXPECT_TRUE(is_refused([&] { copy_in(values.data(), {}, a); }, "the values"));
    EXPECT_TRUE(is_refused([&] { copy_in(values.data(), {.triangle = Triangle::upper}, a); }, "the values"));
    copy_in(values.data(), {.triangle = Triangle::lower}, a);
    EXPECT_EQ(a.gather(), before);
    EXPECT_TRUE(is_refused(
        [&] { (void)Cholesky<double>::from_factor(a.clone(), Triangle::lower, on.rank()); }, "the norm"));

    const std::vector<double> by_columns{1, 2, 3, 4, 5, 0.0};
    const std::vector<double> by_rows{1, 3, 5, 9, 2, 4, -0.0, 9};
    a.set({15, 15},
          is_last_rank() ? row_major(by_rows.data(), 2, 3, 4) : column_major(by_columns.data(), 2, 3));
    EXPECT_EQ(a.block({15, 15}, 2, 3).gather(), by_columns);
  });
}

#if TESSERA_CUDA
TEST(Misuse, DeviceArraysThatDifferBetweenRanks) {
  if (world_size() == 1 || device() != Device::gpu) GTEST_SKIP() << "it takes two ranks on GPUs";
  Matrix<double> a = scaled_minima(context(), 2);
  std::vector<double> values = a.gather();
  values[3 * order + 1] += is_last_rank() ? 1e-15 : 0;
  void* array = nullptr;
  cudaSetDevice(gpus_of(context()).front());
  cudaMalloc(&array, values.size() * sizeof(double));
  cudaMemcpy(array, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice);
  const auto copy = [&](std::optional<Triangle> triangle) {
    copy_in(static_cast<double*>(array), {.triangle = triangle, .memory = Memory::device}, a);
  };
  EXPECT_TRUE(is_refused([&] { copy({}); }, "the values"));
  EXPECT_NO_THROW(copy(Triangle::lower));
  cudaFree(array);
}

TEST(Misuse, AStreamThatWasNotNamedIsWaitedFor) {
  if (device() != Device::gpu) GTEST_SKIP() << "it takes a GPU";
  Matrix<double> a = scaled_minima(context(), 2);
  constexpr std::size_t bytes = order * order * sizeof(double);
  void* array = nullptr;
  cudaStream_t stream = nullptr;
  cudaSetDevice(gpus_of(context()).front());
  cudaMalloc(&array, bytes);
  copy_out(a, static_cast<double*>(array), {.memory = Memory::device});
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaLaunchHostFunc(stream, [](void*) { usleep(200'000); }, nullptr);
  cudaMemsetAsync(array, 0, bytes, stream);
  copy_in(static_cast<double*>(array), {.memory = Memory::device}, a);
  EXPECT_EQ(norm(Norm::max, a), 0);
  cudaStreamDestroy(stream);
  cudaFree(array);
}
#endif

TEST(Misuse, WhatACallbackDoesNotSetIsZero) {
  for (const Threads threads : {Threads::caller, Threads::workers}) {
    Matrix<double> a = scaled_minima(context(), 2);
    a.fill_tiles([](Position corner, HostArray<double> values) { values(0, 0) = corner.col == 0; }, threads);
    EXPECT_EQ(norm(Norm::frobenius, a), 2);
  }
}

template <class Object>
Object& moved_from(Object&& object) {
  const Object taker = std::move(object);  // NOLINT(bugprone-move-forwarding-reference): always a temporary
  return object;                           // NOLINT(bugprone-use-after-move): that is what is tested
}

template <class Object, class... Members>
void expect_moved_from(Object object, Members... members) {
  const Object& empty = moved_from(std::move(object));
  for (const std::function<void()>& call : {std::function<void()>([&] { (void)(empty.*members)(); })...})
    EXPECT_TRUE(is_refused(call, "moved from"));
}

TEST(Misuse, ObjectsThatWereMovedFrom) {
  const auto a = [] { return scaled_minima(context(), 2); };
  using M = Matrix<double>;
  expect_moved_from(a(), &M::rows, &M::cols, &M::tile, &M::clone, &M::gather);
  using C = Cholesky<double>;
  expect_moved_from(cholesky(a()), &C::inverse, &C::log_det, &C::rcond, &C::lower, &C::upper);
  using L = Ldl<double>;
  expect_moved_from(ldl(a()), &L::inverse, &L::rcond, &L::growth, &L::lower, &L::block_diagonal, &L::log_det,
                    &L::inertia, &L::permutation, &L::zero_pivot);
  using B = Bidiagonal<double>;
  expect_moved_from(bidiagonal(a()), &B::diagonal, &B::off_diagonal, &B::triangle, &B::thin_q, &B::thin_p,
                    &B::full_q, &B::full_p);
  expect_moved_from(context(), &Context::rank, &Context::resources, &Context::statistics,
                    &Context::release_memory, &Context::start_trace);
  expect_moved_from(toeplitz<double>(context(), std::vector{2.0, 1.0}), &Structured<double>::size);

  M b = a();
  EXPECT_TRUE(is_refused([&] { moved_from(cholesky(a())).solve(b); }, "moved from"));
  EXPECT_TRUE(is_refused([&] { moved_from(ldl(a())).solve(b); }, "moved from"));
  EXPECT_TRUE(
      is_refused([&] { moved_from(bidiagonal(a())).apply_q(Side::left, Op::none, b); }, "moved from"));
  EXPECT_TRUE(is_refused([&] { (void)eig(a(), std::move(moved_from(a()))); }, "moved from"));
  EXPECT_TRUE(is_refused([&] { (void)moved_from(DryRun({})).forecast([] {}); }, "moved from"));
  const C factors = cholesky(a());
  if (is_last_rank()) moved_from(std::move(b));
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_TRUE(is_refused([&] { factors.solve(b); }, world_size() == 1 ? "moved from" : "which matrix"));
}

TEST(Misuse, ACallbackThatCallsTessera) {
  const Matrix<double> other = scaled_minima(context(), 2);
  Matrix<double> a(context(), order, order);
  const std::vector<std::function<void()>> calls{
      [&] { (void)norm(Norm::one, other); }, [&] { (void)other.gather(); },
      [&] { (void)context().statistics(); }, [] { (void)context_on(MPI_COMM_SELF); }};
  for (const Threads threads : {Threads::caller, Threads::workers}) {
    for (const auto& call : calls) {
      const auto entry = [&](Index i, Index j) {
        if (i == 20 && j == 30) call();
        return 1;
      };
      EXPECT_TRUE(is_refused([&] { a.fill(entry, threads); }, "a callback may not"));
    }
    a.fill([&](Index, Index) { return other.rows(); }, threads);
    EXPECT_EQ(norm(Norm::max, a), order);
  }
  const auto on_a_new_thread = [&](Position, HostArray<double>) {
    std::thread([&] { EXPECT_TRUE(is_refused(calls[0], "another thread")); }).join();
  };
  a.fill_tiles(on_a_new_thread);
  factorize(context());
}

TEST(Misuse, ACallbackThatCallsTheCInterface) {
  tessera_context* handle = nullptr;
  tessera_matrix* a = nullptr;
  tessera_options options{};
  options.device = device() == Device::gpu ? TESSERA_DEVICE_GPU : TESSERA_DEVICE_CPU;
  ASSERT_EQ(tessera_context_create(MPI_COMM_WORLD, &options, &handle), TESSERA_SUCCESS);
  ASSERT_EQ(tessera_matrix_create(handle, TESSERA_FLOAT64, 5, 5, 0, &a), TESSERA_SUCCESS);
  const auto fill = [](int64_t, int64_t, tessera_array, void* matrix) -> int {
    double size = 0;
    return tessera_norm(0, static_cast<tessera_matrix*>(matrix), &size);
  };
  for (const tessera_threads threads : {TESSERA_THREADS_CALLER, TESSERA_THREADS_WORKERS}) {
    EXPECT_EQ(tessera_matrix_fill_tiles(a, fill, a, threads), TESSERA_ERROR_CALLBACK);
    EXPECT_STREQ(tessera_error_message(), "the callback returned 1");
  }
  tessera_matrix_destroy(a);
  tessera_context_destroy(handle);
}

TEST(Misuse, AProgressListenerThatCallsTessera) {
  std::function<void()> on_progress;
  const Context on(MPI_COMM_WORLD,
                   {.device = device(), .tile = tile, .progress = [&](std::string_view, double) {
                      if (on_progress) on_progress();
                    }});
  if (is_last_rank()) on_progress = [&] { (void)on.statistics(); };
  // Reports come only in long calls, so the order grows until there is one.
  const auto factorize_ever_larger = [&] {
    for (Index n = 200; n < 5000; n += n / 2) {
      Matrix<double> a(on, n, n);
      a.fill([](Index i, Index j) { return std::min(i, j) + 1; });
      (void)cholesky(std::move(a));
    }
  };
  EXPECT_TRUE(is_refused(factorize_ever_larger, "a callback may not"));
  on_progress = nullptr;
  factorize(on);
}

TEST(Misuse, AForkedChild) {
  std::optional<Context> on = context_on(MPI_COMM_WORLD);
  std::optional<Matrix<double>> a = scaled_minima(*on, 2);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    tessera_context* handle = nullptr;
    const bool refuses = is_refused([] { (void)context_on(MPI_COMM_SELF); }, "forked") &&
                         is_refused([&] { (void)a->gather(); }, "forked") &&
                         is_refused([&] { on->release_memory(); }, "forked") &&
                         tessera_context_create(MPI_COMM_WORLD, nullptr, &handle) != TESSERA_SUCCESS;
    a.reset();
    on.reset();
    release_contexts();
    std::_Exit(refuses ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  expect_log_det(cholesky(std::move(*a)).log_det(), 2);
}

}  // namespace
}  // namespace tessera::test
