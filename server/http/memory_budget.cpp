#include "server/http/memory_budget.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace hopstage {

namespace {

std::size_t resource_limit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

// Any group above ours may have the lowest limit. In a container, ours is often the top folder.
std::size_t lowest_limit(const std::string& mount, std::string group, const std::string& name) {
  std::size_t lowest = SIZE_MAX;
  while (true) {
    std::size_t limit = 0;
    if (std::ifstream(std::string(mount).append(group).append("/").append(name)) >> limit) {
      lowest = std::min(lowest, limit);
    }
    const std::size_t slash = group.rfind('/');
    if (slash == std::string::npos) return lowest;
    group.resize(slash);
  }
}

std::size_t control_group_limit() {
  std::size_t lowest = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) {
      lowest = std::min(lowest, lowest_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      lowest =
          std::min(lowest, lowest_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return lowest;
}

std::size_t default_budget() {
  const auto machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const std::size_t allowed =
      std::min({control_group_limit(), resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)});
  return std::min(machine / 2, allowed / 4 * 3);
}

}  // namespace

MemoryBudget::MemoryBudget(std::size_t total) : total(total != 0 ? total : default_budget()) {}

bool has_address_limit() { return resource_limit(RLIMIT_AS) != RLIM_INFINITY; }

}  // namespace hopstage
