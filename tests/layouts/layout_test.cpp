#include "tessera/layout.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <chrono>
#include <limits>
#include <memory>
#include <numeric>
#include <random>
#include <thread>

#include "tessera/dry_run.hpp"
#include "tests/layouts/arrays.hpp"
#include "tests/support/contexts.hpp"

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tessera::test {
namespace {

// A copy of some values in the memory that a layout names.
template <class T>
class Placed {
 public:
  Placed(std::vector<T> values, [[maybe_unused]] Memory memory) : host_(std::move(values)) {
#if TESSERA_CUDA
    if (memory == Memory::host || host_.empty()) return;
    void* address = nullptr;
    cudaSetDevice(gpus_of(context()).back());
    EXPECT_EQ(cudaMalloc(&address, bytes()), cudaSuccess);
    device_.reset(static_cast<T*>(address), cudaFree);
    cudaMemcpy(address, host_.data(), bytes(), cudaMemcpyHostToDevice);
#endif
  }

  T* data() { return device_ ? device_.get() : host_.data(); }
  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(T); }

  const std::vector<T>& values() {
#if TESSERA_CUDA
    if (device_) cudaMemcpy(host_.data(), device_.get(), bytes(), cudaMemcpyDeviceToHost);
#endif
    return host_;
  }

 private:
  std::vector<T> host_;
  std::shared_ptr<T> device_;
};

std::vector<Memory> memories() {
  return device() == Device::gpu ? std::vector{Memory::host, Memory::device} : std::vector{Memory::host};
}

// In and out are checked apart, so that two mistakes cannot cancel. Without padding, the leading dimension is
// left at 0.
template <Scalar T>
void check_both_ways(const Context& context, Layout layout, Index rows, Index cols, Index padding,
                     Index tile_size = 0) {
  const auto* cyclic = std::get_if<BlockCyclic>(&layout.distribution);
  const Position offset = cyclic == nullptr ? Position{} : cyclic->offset;
  const Index margin = cyclic == nullptr ? 0 : padding;
  const Dense callers = random<T>(offset.row + rows + margin, offset.col + cols + margin, 1);
  const Dense ours = random<T>(rows, cols, 2);
  const auto is_copied = [&](Index i, Index j) {
    return i >= 0 && i < rows && j >= 0 && j < cols && (layout.triangle != Triangle::lower || i >= j) &&
           (layout.triangle != Triangle::upper || i <= j);
  };
  const Held held(layout, context.rank(), callers.rows(), callers.cols());
  if (padding > 0) layout.leading_dimension = held.leading(layout.order) + padding;
  Placed<T> array(held.array<T>(layout, std::cref(callers)), layout.memory);

  Matrix<T> a = ours.on<T>(context, tile_size);
  copy_in(array.data(), layout, a);
  EXPECT_TRUE(Dense(a) == Dense(rows, cols, [&](Index i, Index j) {
                return is_copied(i, j) ? callers(offset.row + i, offset.col + j) : ours(i, j);
              }));

  copy_out(ours.on<T>(context, tile_size), array.data(), layout);
  EXPECT_TRUE(array.values() == held.array<T>(layout, [&](Index i, Index j) {
    return is_copied(i - offset.row, j - offset.col) ? ours(i - offset.row, j - offset.col) : callers(i, j);
  }));
}

// Any grid that the ranks can fill, in any order.
BlockCyclic any_block_cyclic(std::mt19937& generator, int ranks) {
  const auto pick = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(generator);
  };
  const int places = pick(0, 2) == 0 ? pick(1, ranks) : ranks;
  int height = pick(1, places);
  while (places % height != 0) --height;
  BlockCyclic result{.block_rows = pick(1, pick(0, 1) == 0 ? 5 : 40),
                     .block_cols = pick(1, pick(0, 1) == 0 ? 5 : 40),
                     .grid = {height, places / height},
                     .source_row = pick(0, height - 1),
                     .source_col = pick(0, places / height - 1),
                     .offset = {pick(0, 20), pick(0, 20)},
                     .grid_order = static_cast<Order>(pick(0, 1))};
  if (pick(0, 1) == 0) {
    result.ranks.resize(static_cast<std::size_t>(ranks));
    std::iota(result.ranks.begin(), result.ranks.end(), 0);
    std::ranges::shuffle(result.ranks, generator);
    result.ranks.resize(static_cast<std::size_t>(places));
  }
  return result;
}

BlockCyclic on_all_ranks(const Context& context, Index block) {
  return {.block_rows = block, .block_cols = block, .grid = context.grid()};
}

const std::array<std::optional<Triangle>, 3> parts{std::nullopt, Triangle::lower, Triangle::upper};

template <class T>
class LayoutOf : public testing::Test {};
TYPED_TEST_SUITE(LayoutOf, Scalars);

TYPED_TEST(LayoutOf, CopiesWholeArraysOnOneRankOrOnAll) {
  for (const Memory memory : memories()) {
    for (const Order order : {Order::column_major, Order::row_major}) {
      for (const auto triangle : parts) {
        Layout layout{.triangle = triangle, .order = order, .memory = memory};
        check_both_ways<TypeParam>(context(), layout, 70, 37, triangle ? 3 : 0);
        layout.distribution = OnRank{context().ranks() - 1};
        check_both_ways<TypeParam>(context(), layout, 37, 70, triangle ? 0 : 3);
      }
    }
  }
}

TYPED_TEST(LayoutOf, CopiesAnyBlockCyclicDistribution) {
  std::mt19937 generator(sizeof(TypeParam) + (is_complex<TypeParam> ? 1 : 0));
  on_every_grid([&](const Context& context) {
    for (std::size_t trial = 0; trial < 12; ++trial) {
      SCOPED_TRACE(fmt::format("trial {}", trial));
      Layout layout{any_block_cyclic(generator, context.ranks()), parts.at(trial % 3)};
      // Each rank orders its own array as it likes.
      layout.order = static_cast<Order>((generator() + static_cast<unsigned>(context.rank())) % 2);
      const auto rows = static_cast<Index>(1 + generator() % 90);
      const auto cols = static_cast<Index>(1 + generator() % 70);
      for (const Memory memory : memories()) {
        layout.memory = memory;
        check_both_ways<TypeParam>(context, layout, rows, cols, static_cast<Index>(trial % 4));
      }
    }
  });
}

TEST(Layout, CopiesTilesThatTakeSeveralParcels) {
  BlockCyclic shifted = on_all_ranks(context(), 33);
  shifted.offset = {5, 40};
  for (const Memory memory : memories()) {
    check_both_ways<std::complex<double>>(context(), {.distribution = shifted, .memory = memory}, 420, 330, 1,
                                          300);
    check_both_ways<double>(
        context(),
        {.distribution = OnRank{}, .triangle = Triangle::upper, .order = Order::row_major, .memory = memory},
        330, 420, 0, 300);
  }
}

TEST(Layout, CopiesEmptyAndBlankMatricesAndTakesHugeBlocks) {
  check_both_ways<double>(context(), {on_all_ranks(context(), 4)}, 0, 9, 0);
  check_both_ways<double>(context(), {on_all_ranks(context(), 4)}, 9, 0, 2);
  check_both_ways<double>(context(), {on_all_ranks(context(), std::numeric_limits<Index>::max())}, 40, 20, 2);
  std::vector<double> values(40UL * 20, 1);
  copy_out(Matrix<double>(context(), 40, 20), values.data(), {});
  EXPECT_EQ(values, std::vector<double>(40UL * 20, 0));
}

TEST(Layout, ListsTheRowsAndColumnsOfEachRank) {
  std::mt19937 generator(5);
  for (int trial = 0; trial < 50; ++trial) {
    const BlockCyclic distribution = any_block_cyclic(generator, 6);
    for (int rank = 0; rank < 6; ++rank) {
      const Held held({distribution}, rank, 61, 47);
      EXPECT_EQ(local_rows(distribution, rank, 61), held.rows);
      EXPECT_EQ(local_cols(distribution, rank, 47), held.cols);
    }
  }
}

TEST(Layout, SendsAParcelForEachPairOfRanksAndColumnOfTiles) {
  if (std::ssize(grid_ranks()) < context().ranks()) GTEST_SKIP() << "the counts are for a grid of all ranks";
  const Index n = 8 * tile;
  const Layout layout{on_all_ranks(context(), 1)};
  std::vector<double> array =
      Held(layout, context().rank(), n, n).array<double>(layout, [](Index, Index) { return 1; });
  Matrix<double> a(context(), n, n);
  const Statistics before = context().statistics();
  copy_in(array.data(), layout, a);
  copy_out(a, array.data(), layout);
  const Index ranks = context().ranks();
  const Statistics after = context().statistics();
  EXPECT_EQ(after.messages - before.messages, (ranks - 1) * context().grid().rows * 8 * 2);
  EXPECT_EQ(after.bytes_sent - before.bytes_sent, 2 * n * n * Index{sizeof(double)} / ranks * (ranks - 1));
}

TEST(Layout, StagesAFewColumnsOfTilesAtATime) {
  const Index size = 64;
  const Index rows = 8 * size;
  const Index cols = 64 * size;
  const Index column = rows * size * Index{sizeof(double)};
  const Index share = 64 * column / std::ssize(context().grid_ranks());
  std::vector<double> array(context().rank() == 0 ? rows * cols : 0, 1);
  context().reset_statistics();
  const Index before = context().statistics_by_rank().at(context().rank()).peak_host_bytes;
  Matrix<double> a(context(), rows, cols, size);
  copy_in(array.data(), {OnRank{0}}, a);
  copy_out(a, array.data(), {OnRank{0}});
  const Index peak = context().statistics_by_rank().at(context().rank()).peak_host_bytes;
  EXPECT_LE(peak - before, (device() == Device::gpu ? 0 : share) + 8 * column);
}

TEST(Layout, HasItsMessagesForecastWithoutAnyArray) {
  const Index n = 64 * tile;
  const DryRun dry({.device = Device::gpu, .grid = {4, 8}, .tile = tile});
  Matrix<double> a(dry.context(), n, n);
  const Forecast forecast = dry.forecast([&] { copy_in<double>(nullptr, {OnRank{5}}, a); });
  EXPECT_EQ(forecast.ranks.at(5).bytes_sent, n * n * Index{sizeof(double)} / 32 * 31);
  EXPECT_EQ(forecast.ranks.at(0).bytes_sent, 0);
}

TEST(Layout, RejectsBadDistributions) {
  Matrix<double> a(context(), 20, 20);
  std::vector<double> array(40UL * 40);
  const auto rejects = [&](const std::function<void(BlockCyclic&)>& spoil, const char* text) {
    BlockCyclic distribution = on_all_ranks(context(), 4);
    spoil(distribution);
    return fails_with([&] { copy_in(array.data(), {distribution}, a); }, ErrorKind::invalid_argument, {},
                      text);
  };
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d.block_cols = 0; }, "blocks cannot be 4 x 0"));
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d.grid = {}; }, "a grid cannot be 0x0"));
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d.grid = {50, 2}; }, "needs more ranks"));
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d.source_row = d.grid.rows; }, "no place of"));
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d.offset.col = -1; }, "an offset cannot be (0, -1)"));
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d.ranks.resize(9); }, "but 9 are named"));
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d = {4, 4, {1, 2}, 0, 0, {}, {}, {0, 0}}; }, "two places"));
  EXPECT_TRUE(fails_with([&] { copy_out(a, array.data(), {OnRank{context().ranks()}}); },
                         ErrorKind::invalid_argument, {}, "the layout names rank"));
  if (context().ranks() == 1) return;
  EXPECT_TRUE(rejects([](BlockCyclic& d) { d.block_rows *= context().rank(); }, "the ranks disagree"));
}

TEST(Layout, TellsAllRanksOfOneRanksBadArrayAndChangesNothing) {
  const Dense values = random<double>(20, 30);
  Matrix<double> a = values.on<double>(context());
  std::vector<double> array(20UL * 30, 5);
  const int last = context().ranks() - 1;
  const bool is_last = context().rank() == last;
  const auto rejects = [&](double* data, const Layout& layout, const std::string& text) {
    EXPECT_TRUE(fails_with([&] { copy_in(data, layout, a); }, ErrorKind::invalid_argument, {}, text));
    EXPECT_TRUE(fails_with([&] { copy_out(a, data, layout); }, ErrorKind::invalid_argument, {}, text));
  };
  rejects(is_last ? nullptr : array.data(), {}, fmt::format("on rank {}, the array is a null pointer", last));
  rejects(array.data(), {.order = Order::row_major, .leading_dimension = is_last ? 29 : 30},
          fmt::format("on rank {}, the leading dimension is 29, but must be at least 30", last));
  if (device() == Device::gpu) {
    Placed<double> on_gpu(array, Memory::device);
    rejects(is_last ? array.data() : on_gpu.data(), {.memory = Memory::device},
            fmt::format("on rank {}, the array is in host memory", last));
    rejects(is_last ? on_gpu.data() : array.data(), {},
            fmt::format("on rank {}, the array is in device memory", last));
  } else {
    EXPECT_TRUE(gpus_of(context()).empty());
    rejects(array.data(), {.memory = Memory::device}, "needs a context on GPUs");
  }
  EXPECT_EQ(Dense(a), values);
  EXPECT_EQ(array, std::vector<double>(20UL * 30, 5));
}

#if TESSERA_CUDA
TEST(Layout, FollowsTheCallersStreamAndLeavesDeviceDataOnTheDevice) {
  if (device() != Device::gpu) GTEST_SKIP() << "this needs a context on GPUs";
  const Index n = 50;
  Placed<double> ones(std::vector<double>(n * n, 1), Memory::device);
  Placed<double> array(std::vector<double>(n * n, 0), Memory::device);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const auto write_ones_late = [&] {
    cudaLaunchHostFunc(
        stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }, nullptr);
    cudaMemcpyAsync(array.data(), ones.data(), ones.bytes(), cudaMemcpyDeviceToDevice, stream);
  };
  const Layout layout{.memory = Memory::device, .stream = stream};

  Matrix<double> a(context(), n, n);
  const Statistics before = context().statistics();
  write_ones_late();
  copy_in(array.data(), layout, a);
  const Statistics after = context().statistics();
  EXPECT_EQ(after.bytes_to_gpus + after.bytes_from_gpus, before.bytes_to_gpus + before.bytes_from_gpus);
  EXPECT_EQ(after.cpu_tasks, before.cpu_tasks);
  EXPECT_EQ(a.gather(), std::vector<double>(n * n, 1));

  a.fill([](Index, Index) { return 2; });
  write_ones_late();
  copy_out(a, array.data(), layout);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(array.values(), std::vector<double>(n * n, 2));
  cudaStreamDestroy(stream);
}
#endif

}  // namespace
}  // namespace tessera::test
