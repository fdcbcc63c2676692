#include "unmodified/loaded_lock.h"

#include "base/status_macros.h"

namespace lwsim::internal::unmodified {

MadeLock LoadedLock::Load(const LockSource& source, Purpose purpose) {
  LWSIM_ASSIGN_OR_RETURN(std::shared_ptr<Program> program,
                         Program::Make(source, purpose));
  return (purpose == Purpose::kCheck      ? MakeCheckedLock
          : purpose == Purpose::kSimulate ? MakeSimulatedLock
                                          : MakeNativeLock)(std::move(program));
}

}  // namespace lwsim::internal::unmodified
