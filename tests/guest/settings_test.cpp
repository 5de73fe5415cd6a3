// What belongs to the whole process or to the calling thread, and so to the host.
#include <cblas.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>
#include <thread>

#include "tests/guest/new_machine.hpp"
#include "tests/guest/work.hpp"

namespace tessera::test {
namespace {

// A line for each setting.
std::string host_settings() {
  std::set<std::string> lines;
  for (char** variable = environ; *variable != nullptr; ++variable) lines.insert(*variable);

  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    lines.insert(fmt::format("signal {}: handler {}, blocked {}", number,
                             reinterpret_cast<void*>(action.sa_handler), sigismember(&blocked, number)));
  }

  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores)) lines.insert(fmt::format("may run on CPU {}", core));
  }

  volatile double smallest = std::numeric_limits<double>::min();
  lines.insert(fmt::format("rounding {}, subnormals {}", std::fegetround(), smallest / 2 > 0));
  lines.insert(fmt::format("BLAS threads {}", openblas_get_num_threads()));
  lines.insert(fmt::format("locale {}", std::setlocale(LC_ALL, nullptr)));
  lines.insert(fmt::format("folder {}", std::filesystem::current_path().string()));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

TEST_F(NewMachine, KeepsTheHostsSettingsAndPrintsNothing) {
  std::signal(SIGINT, [](int) {});
  openblas_set_num_threads(3);
  setenv("STARPU_SILENT", "0", 1);
  std::srand(1);
  const int first_random_number = std::rand();
  std::srand(1);
  const std::string settings = host_settings();

  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  {
    const Context on = context_on(MPI_COMM_WORLD);
    EXPECT_EQ(host_settings(), settings) << "once the context is made";
    use_every_library(on);
    EXPECT_EQ(host_settings(), settings) << "between calls";
  }
  EXPECT_EQ(host_settings(), settings) << "once the context is gone";
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(std::rand(), first_random_number);

  // The CUDA driver keeps its own cache there, and a StarPU without our patch its measurements.
  std::filesystem::remove_all(home + "/.nv");
  if constexpr (TESSERA_PRIVATE_STARPU != 0) EXPECT_TRUE(std::filesystem::is_empty(home));
}

TEST(Environment, IsNotTouchedWhileTheWorkersStart) {
  if constexpr (TESSERA_PRIVATE_STARPU == 0) GTEST_SKIP() << "this StarPU has no other source of settings";
  MPI_Init(nullptr, nullptr);
  std::atomic<bool> was_set = false;
  {
    const std::jthread reader([&](const std::stop_token& end) {
      while (!end.stop_requested() && !was_set) was_set = std::getenv("STARPU_WORKERS_NOBIND") != nullptr;
    });
    for (int start = 0; start < 10; ++start) context_on(MPI_COMM_WORLD);
  }
  EXPECT_FALSE(was_set);
  MPI_Finalize();
}

}  // namespace
}  // namespace tessera::test
