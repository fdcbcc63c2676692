#include "lwsim/device.h"

#include <algorithm>
#include <limits>
#include <mutex>

#include "base/exceptions.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "engine/storage/page.h"
#include "platform/instantiate.h"
#include "platform/memory.h"
#include "platform/untimed.h"

namespace lwsim {
namespace {

// A century. Longer times are cut to it, so that no sum of them overflows.
constexpr int64_t kLongestServiceNs = int64_t{36'525} * 86'400 * std::nano::den;

int64_t TimeFor(uint64_t count, std::chrono::nanoseconds each) {
  int64_t ns = 0;
  return __builtin_mul_overflow(count, each.count(), &ns)
             ? kLongestServiceNs
             : std::min(ns, kLongestServiceNs);
}

}  // namespace

template <Platform P>
struct Device<P>::State : internal::InPlatformMemory<P> {
  // As iostat's %util, it is busy while it has any request.
  void NoteInFlight(int64_t from, int64_t to) {
    const std::lock_guard guard(mutex);
    in_flight_ns += std::max<int64_t>(0, to - std::max(from, answered_ns));
    answered_ns = std::max(answered_ns, to);
  }

  Atomic<P, int64_t> busy_until_ns{0};
  // These are no part of the machine. No fiber switches while it holds this.
  std::mutex mutex;
  int64_t in_flight_ns = 0;
  int64_t answered_ns = 0;
};

template <Platform P>
absl::StatusOr<std::unique_ptr<Device<P>>> Device<P>::Create(
    const DeviceOptions& options) {
  constexpr int64_t kMinute = 60 * std::nano::den;
  LWSIM_RETURN_IF_ERROR(internal::CheckRange(
      "latency in ns", options.latency.count(), 0, kMinute));
  LWSIM_RETURN_IF_ERROR(internal::CheckRange(
      "page_copy_cost in ns", options.page_copy_cost.count(), 0, kMinute));
  LWSIM_RETURN_IF_ERROR(
      internal::CheckRange("seek in ns", options.seek.count(), 0, kMinute));
  LWSIM_RETURN_IF_ERROR(
      internal::CheckRange("bytes_per_second", options.bytes_per_second, 1,
                           std::numeric_limits<int64_t>::max()));
  LWSIM_RETURN_IF_ERROR(
      internal::CheckRange("queue_depth", options.queue_depth, 1, 4096));
  return internal::UnlessOutOfMemory(
      [&]() -> absl::StatusOr<std::unique_ptr<Device>> {
        return std::unique_ptr<Device>(new Device(options));
      });
}

template <Platform P>
absl::StatusOr<std::unique_ptr<Device<P>>> Device<P>::CreateOnSameDisk(
    const DeviceOptions& options) const {
  absl::StatusOr<std::unique_ptr<Device>> device = Create(options);
  if (device.ok()) (*device)->state_ = state_;
  return device;
}

template <Platform P>
Device<P>::Device(const DeviceOptions& options)
    : options_(options),
      state_(std::make_shared<internal::Owned<P, State>>(
          "Device", std::make_unique<State>())) {}

template <Platform P>
Device<P>::~Device() = default;

template <Platform P>
void Device<P>::Copy(uint64_t bytes) {
  const uint64_t pages =
      bytes / internal::kPageSize + (bytes % internal::kPageSize != 0 ? 1 : 0);
  P::Work(std::chrono::nanoseconds(TimeFor(pages, options_.page_copy_cost)));
}

template <Platform P>
void Device<P>::Sync(uint64_t bytes) {
  if (options_.syncs) P::Sleep(Submit(bytes, 0));
}

template <Platform P>
std::chrono::nanoseconds Device<P>::Submit(uint64_t bytes, uint64_t seeks) {
  Atomic<P, int64_t>& busy_until_ns = (*state_)->busy_until_ns;
  const double transfer_ns = 1e9 * static_cast<double>(bytes) /
                             static_cast<double>(options_.bytes_per_second);
  const int64_t service_ns =
      (options_.latency.count() + TimeFor(seeks, options_.seek)) /
          options_.queue_depth +
      static_cast<int64_t>(std::min(transfer_ns, double{kLongestServiceNs}));
  const int64_t overlapped_ns = options_.latency.count() -
                                options_.latency.count() / options_.queue_depth;
  const int64_t now = P::Now().count();
  int64_t busy_until = busy_until_ns.load(std::memory_order_relaxed);
  int64_t done = 0;
  do {
    const int64_t start = std::max(busy_until, now);
    done = start +
           std::min(service_ns, std::numeric_limits<int64_t>::max() - start);
  } while (!busy_until_ns.compare_exchange_weak(busy_until, done,
                                                std::memory_order_relaxed));
  const int64_t answered =
      done +
      std::min(overlapped_ns, std::numeric_limits<int64_t>::max() - done);
  (*state_)->NoteInFlight(now, answered);
  return std::chrono::nanoseconds(answered - now);
}

template <Platform P>
std::chrono::nanoseconds Device<P>::BusyTime() const {
  const int64_t now = P::Now().count();
  State& state = **state_;
  const std::lock_guard guard(state.mutex);
  return std::chrono::nanoseconds(
      state.in_flight_ns - std::max<int64_t>(0, state.answered_ns - now));
}

template class Device<internal::ThisPlatform>;

}  // namespace lwsim
