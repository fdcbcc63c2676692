#ifndef LWSIM_ENGINE_XACT_PROC_ARRAY_PARTS_H_
#define LWSIM_ENGINE_XACT_PROC_ARRAY_PARTS_H_

#include <functional>

#include "config/settings.h"
#include "locks/lock_choices.h"

namespace lwsim::internal {

// What a ProcArray is built from: by a server, or out of ProcArrayOptions,
// which describes the last two.
struct ProcArrayParts {
  const Settings& settings;
  const LockChoices& locks;
  int max_backends;
  std::function<void(Xid)> before_assign;
};

}  // namespace lwsim::internal

#endif  // LWSIM_ENGINE_XACT_PROC_ARRAY_PARTS_H_
