// The source that is compiled with a lock, and gives lwsim its calls.

#ifndef LWSIM_LIB_UNMODIFIED_ADAPTER_H_
#define LWSIM_LIB_UNMODIFIED_ADAPTER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "unmodified/lock_source.h"

namespace lwsim::internal::unmodified {

// Those in guest/, in the order in which lib/CMakeLists.txt embeds them.
enum class GuestFile : uint8_t {
  kAtomicWait,
  kExports,
  kForms,
  kPostgresAdapter,
  kPostgresPrelude,
};
std::string_view TextOf(GuestFile file);

// It defines lwsim_exported, and comes after the lock's first file.
std::string AdapterFor(const LockSource& source, bool is_c);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_ADAPTER_H_
