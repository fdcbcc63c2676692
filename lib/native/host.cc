#include "native/host.h"

#include <sched.h>

#include <cstddef>
#include <fstream>

#include "platform/text.h"

namespace lwsim::internal {

std::vector<int> HostCpus() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return {0};
  std::vector<int> cpus;
  for (size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

std::string HostModel() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) {
      return std::string(
          Trimmed(std::string_view(line).substr(line.find(':') + 1)));
    }
  }
  return "An unnamed CPU";
}

}  // namespace lwsim::internal
