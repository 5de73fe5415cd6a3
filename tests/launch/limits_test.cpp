// Cgroups as Slurm and containers lay them out, in a folder of our own.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "runtime/machine/memory_limits.hpp"

namespace tessera::detail {
namespace {

class Cgroups : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }
  [[nodiscard]] Cgroup tightest() const { return tightest_cgroup(root).value_or(Cgroup{}); }

  std::filesystem::path root =
      std::filesystem::temp_directory_path() / fmt::format("tessera-cgroups-{}", getpid());
};

TEST_F(Cgroups, AreFollowedUpwardsInVersion2) {
  const std::string job = "sys/fs/cgroup/system.slice/slurmstepd.scope/job_7";
  write("proc/self/cgroup", "0::/system.slice/slurmstepd.scope/job_7/step_0/user/task_1\n");
  write(job + "/step_0/user/task_1/memory.max", "max\n");
  write(job + "/step_0/user/memory.max", "9000\n");
  write(job + "/memory.max", "8000\n");
  write(job + "/memory.stat", "anon 1000\nfile 5000\nshmem 200\n");
  EXPECT_EQ(tightest().limit, 8000);
  EXPECT_EQ(tightest().folder, root / job);
  EXPECT_EQ(tightest().room(), 6800);
}

TEST_F(Cgroups, AreFollowedUpwardsInVersion1) {
  const std::string job = "sys/fs/cgroup/memory/slurm/uid_5/job_7";
  write("proc/self/cgroup", "9:cpu,cpuacct:/other\n4:memory:/slurm/uid_5/job_7/step_0\n0::/\n");
  write(job + "/step_0/memory.limit_in_bytes", "9223372036854771712\n");
  write(job + "/memory.limit_in_bytes", "4096\n");
  write(job + "/memory.stat", "cache 2000\nrss 1\ntotal_rss 1000\ntotal_shmem 96\n");
  EXPECT_EQ(tightest().limit, 4096);
  EXPECT_EQ(tightest().room(), 3000);
}

TEST_F(Cgroups, StandAtTheTopInAContainer) {
  write("proc/self/cgroup", "4:memory:/docker/0123\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "512\n");
  EXPECT_EQ(tightest().limit, 512);
}

TEST_F(Cgroups, MayHaveNoLimit) {
  write("proc/self/cgroup", "0::/user.slice\n");
  write("sys/fs/cgroup/user.slice/memory.max", "max\n");
  EXPECT_FALSE(tightest_cgroup(root));
}

}  // namespace
}  // namespace tessera::detail
