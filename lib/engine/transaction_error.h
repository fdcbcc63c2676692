// Errors that end a transaction and are counted, as pgbench counts them. Any
// other status ends the run.

#ifndef LWSIM_LIB_ENGINE_TRANSACTION_ERROR_H_
#define LWSIM_LIB_ENGINE_TRANSACTION_ERROR_H_

#include "absl/status/status.h"
#include "engine/lmgr/lock_manager.h"

namespace lwsim::internal {

// `kind` is its key in Result::activity, after "failed_".
inline absl::Status TransactionError(const char* kind) {
  return absl::FailedPreconditionError(kind);
}

inline bool IsTransactionError(const absl::Status& status) {
  return absl::IsFailedPrecondition(status);
}

inline absl::Status StatusOf(LockOutcome outcome) {
  if (IsHeld(outcome)) return absl::OkStatus();
  if (outcome == LockOutcome::kHeldForEver) {
    return absl::InvalidArgumentError(
        "it waits for a lock that a --beside connection holds, and would wait "
        "for ever");
  }
  return TransactionError(
      outcome == LockOutcome::kDeadlock ? "deadlock" : "lock_not_available");
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_TRANSACTION_ERROR_H_
