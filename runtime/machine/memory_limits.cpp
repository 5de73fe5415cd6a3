#include "runtime/machine/memory_limits.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <string>
#include <utility>

namespace tessera::detail {

Index Cgroup::room() const {
  std::map<std::string, Index> bytes;
  std::ifstream statistics(folder / "memory.stat");
  for (std::string name; statistics >> name;) statistics >> bytes[name];
  const bool is_version_1 = bytes.contains("total_rss");
  return limit - (is_version_1 ? bytes["total_rss"] + bytes["total_shmem"] : bytes["anon"] + bytes["shmem"]);
}

std::optional<Cgroup> tightest_cgroup(const std::filesystem::path& root) {
  std::optional<Cgroup> tightest;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(std::getline(std::getline(lines, number, ':'), controllers, ':'), path);) {
    const bool is_version_1 = controllers == "memory";
    if (!is_version_1 && !controllers.empty()) continue;
    const std::filesystem::path mount = root / (is_version_1 ? "sys/fs/cgroup/memory" : "sys/fs/cgroup");
    // A container has its own group at the top, where the rest of the path leads nowhere.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      Index limit = 0;
      std::ifstream file(mount / group / (is_version_1 ? "memory.limit_in_bytes" : "memory.max"));
      // Among equal limits the highest group has the most processes.
      if (file >> limit && (!tightest || limit <= tightest->limit)) tightest = {mount / group, limit};
      if (group.empty()) break;
    }
  }
  return tightest;
}

std::optional<Index> address_space_left() {
  constexpr std::size_t all_pages = 0;
  constexpr std::size_t data_pages = 5;
  std::optional<Index> left;
  for (const auto& [resource, field] :
       {std::pair(RLIMIT_AS, all_pages), std::pair(RLIMIT_DATA, data_pages)}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || !std::in_range<Index>(limit.rlim_cur)) continue;
    std::array<Index, data_pages + 1> pages{};
    std::ifstream usage("/proc/self/statm");
    for (Index& count : pages) usage >> count;
    const Index room = static_cast<Index>(limit.rlim_cur) - pages.at(field) * sysconf(_SC_PAGESIZE);
    left = std::min(left.value_or(room), room);
  }
  return left;
}

}  // namespace tessera::detail
