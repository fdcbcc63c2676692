// How `check` and `bench` are told which lock to take.

#ifndef LWSIM_LIB_CLI_LOCK_ARGUMENTS_H_
#define LWSIM_LIB_CLI_LOCK_ARGUMENTS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "unmodified/loaded_lock.h"

namespace lwsim::internal {

void DeclareLock(Grammar& grammar, unmodified::LockSource& given);

// Users' code, or else one of the registered designs.
struct ChosenLock {
  std::string name;
  std::string compiler;  // Empty for a design.
  LockOps ops;
  std::unique_ptr<unmodified::LoadedLock> loaded = nullptr;
};

absl::StatusOr<ChosenLock> ChooseLock(const unmodified::LockSource& given,
                                      unmodified::Purpose purpose);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_LOCK_ARGUMENTS_H_
