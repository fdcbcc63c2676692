#ifndef LWSIM_PLAN_LOCK_MODES_H_
#define LWSIM_PLAN_LOCK_MODES_H_

#include <cstdint>

namespace lwsim::internal {

// Of heavyweight locks, with PostgreSQL's numbers.
enum class HeavyMode : uint8_t {
  kAccessShare = 1,
  kRowShare,
  kRowExclusive,
  kShareUpdateExclusive,
  kShare,
  kShareRowExclusive,
  kExclusive,
  kAccessExclusive,
};

// FOR KEY SHARE, SHARE, NO KEY UPDATE and UPDATE: the weakest first.
enum class RowLockMode : uint8_t { kKeyShare, kShare, kNoKeyUpdate, kUpdate };

enum class WaitPolicy : uint8_t { kWait, kSkipLocked, kNoWait };

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_LOCK_MODES_H_
