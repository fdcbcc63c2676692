#ifndef LWSIM_DEVICE_H_
#define LWSIM_DEVICE_H_

#include <chrono>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "lwsim/platform.h"

namespace lwsim {

struct DeviceOptions {
  // A sync takes `latency`, plus its bytes at `bytes_per_second`.
  std::chrono::nanoseconds latency = std::chrono::microseconds(400);
  int64_t bytes_per_second = int64_t{250} << 20;
  // The CPU time to copy 8 kB to or from the kernel's cache.
  std::chrono::nanoseconds page_copy_cost = std::chrono::microseconds(3);
};

// The time that storage takes; it stores nothing. Reads and writes go to a
// kernel cache that holds everything, and cost only CPU. A sync sleeps, and
// syncs are served one at a time. Thread-safe.
template <Platform P>
class Device {
 public:
  static absl::StatusOr<std::unique_ptr<Device>> Create(
      const DeviceOptions& options = {});
  ~Device();

  // A read or a write.
  void Copy(uint64_t bytes);
  void Sync(uint64_t bytes);

 private:
  struct State;
  explicit Device(const DeviceOptions& options);

  const DeviceOptions options_;
  const std::unique_ptr<State> state_;
};

}  // namespace lwsim

#endif  // LWSIM_DEVICE_H_
