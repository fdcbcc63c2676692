#ifndef LWSIM_ENGINE_WAL_WAL_PARTS_H_
#define LWSIM_ENGINE_WAL_WAL_PARTS_H_

#include <atomic>
#include <functional>

#include "config/settings.h"
#include "engine/wal/wal_segments.h"
#include "locks/lock_choices.h"
#include "lwsim/wal_buffer.h"

namespace lwsim::internal {

// What a WalBuffer is built from: by a server, or out of WalBufferOptions,
// which describes `device` and the two functions.
template <Platform P>
struct WalParts {
  const Settings& settings;
  const LockChoices& locks;
  Device<P>* device;
  std::function<void(const WrittenWalRecord&)> on_written;
  std::function<void()> wake_writer;
  // Only a server has these.
  WalSegments* segments = nullptr;
  const std::atomic<int>* active_transactions = nullptr;
};

}  // namespace lwsim::internal

#endif  // LWSIM_ENGINE_WAL_WAL_PARTS_H_
