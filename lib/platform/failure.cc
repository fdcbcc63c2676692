#include "platform/failure.h"

#include <cstdio>
#include <cstdlib>
#include <string>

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

}  // namespace lwsim::internal
