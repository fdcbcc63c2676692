#ifndef LWSIM_DEVICE_H_
#define LWSIM_DEVICE_H_

#include <chrono>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "lwsim/internal/lifetime.h"
#include "lwsim/platform.h"

namespace lwsim {

struct DeviceOptions {
  // A sync takes `latency`, plus its bytes at `bytes_per_second`.
  std::chrono::nanoseconds latency = std::chrono::microseconds(400);
  int64_t bytes_per_second = int64_t{250} << 20;
  // The CPU time to copy 8 kB to or from the kernel's cache.
  std::chrono::nanoseconds page_copy_cost = std::chrono::microseconds(3);
  // For the library's own use: what each of Submit's seeks adds.
  std::chrono::nanoseconds seek{0};
  // So many syncs overlap their latencies, as on NVMe. They share the
  // bandwidth.
  int queue_depth = 1;
  // False, as with fsync=off: Sync returns at once.
  bool syncs = true;
};

// The time that storage takes; it stores nothing. Reads and writes go to a
// kernel cache that holds everything, and cost only CPU. A sync sleeps, and
// syncs are served in order of arrival. A structure that is given it may
// outlive it. Thread-safe.
template <Platform P>
class Device {
 public:
  static absl::StatusOr<std::unique_ptr<Device>> Create(
      const DeviceOptions& options = {});
  // For the library's own use. Another part of the same disk: the two have
  // their own speeds, but each one's syncs wait for the other's.
  absl::StatusOr<std::unique_ptr<Device>> CreateOnSameDisk(
      const DeviceOptions& options) const;
  // For the library's own use. The same device, or null, for as long as needed.
  static std::unique_ptr<Device> Share(const Device* device) {
    return device != nullptr ? std::make_unique<Device>(*device) : nullptr;
  }
  Device(const Device&) = default;
  ~Device();

  // A read or a write.
  void Copy(uint64_t bytes);
  void Sync(uint64_t bytes);
  // For the library's own use. Queues a transfer without waiting, and returns
  // how long until it is done.
  std::chrono::nanoseconds Submit(uint64_t bytes, uint64_t seeks);
  // For the library's own use. How long its disk has been at work so far.
  std::chrono::nanoseconds BusyTime() const;

 private:
  struct State;
  explicit Device(const DeviceOptions& options);

  const DeviceOptions options_;
  std::shared_ptr<internal::Owned<P, State>> state_;
};

}  // namespace lwsim

#endif  // LWSIM_DEVICE_H_
