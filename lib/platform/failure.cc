#include "platform/failure.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "lwsim/internal/lifetime.h"

namespace lwsim::internal {

void AbortWith(const ThreadContext* thread, std::string_view message) {
  std::string line = "lwsim: ";
  if (thread != nullptr) {
    line += "thread " + std::to_string(thread->index);
    if (thread->acquiring != nullptr) {
      line.append(", acquiring ").append(thread->acquiring->name);
    }
    line += ": ";
  }
  line.append(message).append("\n");
  std::fputs(line.c_str(), stderr);
  std::abort();
}

std::string DescribeUseAfterEnd(const Lifetime* lifetime) {
  if (lifetime == nullptr) return "a Backend is used after it was moved from";
  const std::string name = lifetime->name;
  if (lifetime->ended_with_machine) {
    return "a " + name +
           " is used after the end of the simulation or the check that created "
           "it; it must not outlive that";
  }
  return "a " + name + "::Backend has outlived its " + name +
         ", which was destroyed first";
}

}  // namespace lwsim::internal
