// What Tessera takes while the host is not calling it.
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "tests/guest/usage.hpp"
#include "tests/guest/work.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;

struct Activity {
  bool asleep = false;
  long context_switches = 0;
  friend bool operator==(Activity, Activity) = default;
};

using Activities = std::map<std::string, Activity>;

// By thread id. The CUDA driver's own threads are left out: they last as long as the process.
Activities activity_of_threads() {
  Activities threads;
  for (const auto& folder : std::filesystem::directory_iterator("/proc/self/task")) {
    std::map<std::string, std::string> fields;
    std::ifstream status(folder.path() / "status");
    for (std::string key; status >> key >> std::ws;) std::getline(status, fields[key]);
    if (fields.empty() || fields["Name:"].starts_with("cuda")) continue;
    threads[folder.path().filename()] = {fields["State:"].starts_with('S'),
                                         std::atol(fields["voluntary_ctxt_switches:"].c_str()) +
                                             std::atol(fields["nonvoluntary_ctxt_switches:"].c_str())};
  }
  return threads;
}

Activities threads_started_since(const Activities& earlier) {
  Activities threads = activity_of_threads();
  std::erase_if(threads, [&](const auto& thread) { return earlier.contains(thread.first); });
  return threads;
}

// However slow the machine, a thread that spins or polls never passes, and one that sleeps soon does.
bool come_to_rest(const Activities& earlier, int attempts = 100) {
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const Activities before = threads_started_since(earlier);
    std::this_thread::sleep_for(200ms);
    const auto asleep = [](const auto& thread) { return thread.second.asleep; };
    if (std::ranges::all_of(before, asleep) && threads_started_since(earlier) == before) return true;
  }
  return false;
}

// A leak shows in every batch of rounds. MPI's pools grow too, but seldom, so the median batch is judged.
void expect_no_growth(int rounds_in_a_batch, const std::function<void()>& round) {
  const auto growth_in_a_batch = [&] {
    const Index before = heap_bytes();
    for (int i = 0; i < rounds_in_a_batch; ++i) round();
    return heap_bytes() - before;
  };
  growth_in_a_batch();  // fills caches
  const Index files = open_files();
  std::array<Index, 5> growths{};
  std::ranges::generate(growths, growth_in_a_batch);
  std::ranges::sort(growths);
  const Index bytes_a_round = growths[2] / rounds_in_a_batch;
  if (world_rank() == 0) std::printf("The heap grows by %ld bytes a round\n", bytes_a_round);
  EXPECT_LT(bytes_a_round, 1024) << "half of one tile";
  EXPECT_EQ(open_files(), files);
}

class Footprint : public testing::Test {
 protected:
  Footprint() { release_contexts(); }
};

TEST_F(Footprint, IsMeasuredByAProbeThatSeesPolling) {
  const Activities hosts = activity_of_threads();
  const std::jthread poller([](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::sleep_for(1ms);
  });
  EXPECT_FALSE(come_to_rest(hosts, 2));
}

TEST_F(Footprint, HasNoCpuBetweenCalls) {
  const Activities hosts = activity_of_threads();
  const Context on = context_on(MPI_COMM_WORLD);
  EXPECT_FALSE(threads_started_since(hosts).empty());
  EXPECT_TRUE(come_to_rest(hosts)) << "before the first call";
  fail_to_factorize(on);
  EXPECT_TRUE(come_to_rest(hosts)) << "after a failure";
  const Lu<double> factors = lu(scaled_minima(on, 2));

  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(1s);
  const double milliseconds = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (world_rank() == 0)
    std::printf("The process used %.2f ms of CPU in the second after a call\n", milliseconds);
  EXPECT_TRUE(come_to_rest(hosts)) << "after a factorization";
  expect_log_det(factors.log_det(), 2);
}

TEST_F(Footprint, IsFlatOverManyContexts) {
  const Activities hosts = activity_of_threads();
  expect_no_growth(device() == Device::gpu ? 3 : 12, [] { factorize(context_on(MPI_COMM_WORLD)); });
  // A joined thread stays listed for a moment.
  EXPECT_TRUE(come_to_rest(hosts));
  EXPECT_EQ(threads_started_since(hosts).size(), 0U);
}

TEST_F(Footprint, IsFlatOverManyContextsBesideOneThatStays) {
  const Context staying = context_on(MPI_COMM_WORLD);
  const Activities at_first = activity_of_threads();
  expect_no_growth(12, [&] {
    factorize(context_on(MPI_COMM_WORLD));
    fail_to_factorize(staying);
  });
  EXPECT_EQ(threads_started_since(at_first).size(), 0U);
}

}  // namespace
}  // namespace tessera::test
