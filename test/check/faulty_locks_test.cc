#include "check/faulty_locks.h"

#include "check/twins.h"

namespace lwsim::test {
namespace {

using Verdict = CheckResult::Verdict;

template <template <bool> class Lock>
void ExpectCaught(Verdict verdict) {
  const CheckResult fault = ExpectTwinsDiffer<Lock<true>, Lock<false>>(verdict);
  EXPECT_THAT(fault.steps, HasSubstr("faulty_locks.h:"));
  EXPECT_LT(fault.token.size(), 20);
}

#define LWSIM_FAULT(Lock, verdict) \
  TEST(FaultyLock, Lock) { ExpectCaught<Lock>(Verdict::verdict); }

LWSIM_FAULT(TestsThenSets, kDataRace)
LWSIM_FAULT(RelaxedRelease, kDataRace)
LWSIM_FAULT(NoAcquireFence, kDataRace)
LWSIM_FAULT(ReleaseFenceTooLate, kDataRace)
LWSIM_FAULT(ExpectedIsNotReset, kBrokenExclusion)
LWSIM_FAULT(TrustsAWeakFailure, kLostWakeUp)
LWSIM_FAULT(DrawsATicketInTwoSteps, kDataRace)
LWSIM_FAULT(TicketsWrapTooSoon, kBrokenExclusion)
LWSIM_FAULT(WakesTheWrongWaiter, kLostWakeUp)
LWSIM_FAULT(ForgetsTheOtherSleepers, kLostWakeUp)
LWSIM_FAULT(LooksForSleepersTooEarly, kLostWakeUp)
LWSIM_FAULT(SleepsWithoutLookingAgain, kLostWakeUp)
LWSIM_FAULT(ReaderMissesTheWriter, kDataRace)
LWSIM_FAULT(RelaxedSharedRelease, kDataRace)
LWSIM_FAULT(WriterIgnoresReaders, kDataRace)
LWSIM_FAULT(AFailedTryLeavesItsCount, kLivelock)
LWSIM_FAULT(InnerLocksInBothOrders, kLivelock)
LWSIM_FAULT(PeeksWithoutItsSpinlock, kDataRace)
LWSIM_FAULT(LeavesBeforeItsSuccessorLinks, kLivelock)

TEST(FaultyLock, IsFoundAtRandomTooAndReplays) {
  const CheckResult found =
      CheckOne<ForgetsTheOtherSleepers<true>>({.max_schedules = 0});
  EXPECT_EQ(found.verdict, Verdict::kLostWakeUp) << found.ToString();
  EXPECT_EQ(
      CheckOne<ForgetsTheOtherSleepers<true>>({.replay = found.token}).steps,
      found.steps);
}

}  // namespace
}  // namespace lwsim::test
