// Each of the kit's cases must be able to fail.

#include "kit/lock_trials.h"

#include "kit/platform_use.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

template <class P>
struct TryNeverWorks : SpinLWLock<P> {
  bool try_lock() { return false; }
};

template <class P>
struct TryWaits : SpinLWLock<P> {
  bool try_lock() { return this->lock(), true; }
};

template <class P>
struct ReadersQueue : McsLock<P> {
  void lock_shared() { this->lock(); }
  void unlock_shared() { this->unlock(); }
};

template <class P>
struct ClaimsFairness : FetchAddLock<P> {
  static constexpr bool kIsFair = true;
};

template <class P>
struct WritersShare : SpinLWLock<P> {
  void lock() { this->lock_shared(); }
  bool try_lock() { return this->try_lock_shared(); }
  void unlock() { this->unlock_shared(); }
};

TEST(LockKit, EachCaseFailsALockThatDeservesIt) {
  const ExpectLeaks leaks;
  EXPECT_THAT(
      ErrorOf(internal::TestTryForms(LockDesign::Of<TryNeverWorks>(""))),
      HasSubstr("try_lock fails while nobody holds"));
  EXPECT_THAT(ErrorOf(internal::TestTryForms(LockDesign::Of<TryWaits>(""))),
              HasSubstr("waited"));
  EXPECT_THAT(
      ErrorOf(internal::TestReadersOverlap(LockDesign::Of<ReadersQueue>(""))),
      HasSubstr("1 of 8 readers"));
  EXPECT_THAT(
      ErrorOf(internal::TestStarvation(LockDesign::Of<ClaimsFairness>(""))),
      AllOf(HasSubstr("declares kIsFair"), HasSubstr("STILL WAITS")));
  EXPECT_FALSE(internal::TestInEngine(LockDesign::Of<WritersShare>("")).ok());
}

template <class P>
struct OnStdAtomic {
  void lock() {
    while (is_held.exchange(true)) {
    }
  }
  void unlock() { is_held.store(false); }
  std::atomic<bool> is_held{false};
};

template <class P>
struct CountsButBlocksOnStdMutex : std::mutex {
  void lock() { ++arrivals, std::mutex::lock(); }
  Atomic<P, int> arrivals{0};
};

TEST(LockKit, NamesALockThatBypassesItsPlatform) {
  const auto use = [](const LockDesign& design) {
    return ErrorOf(internal::CheckPlatformUse(design));
  };
  EXPECT_EQ(use(LockDesign::Of<McsLock>("")), "OK");
  EXPECT_THAT(use(LockDesign::Of<OnStdAtomic>("")),
              HasSubstr("the lock makes no access through P"));
  EXPECT_THAT(CheckLock<OnStdAtomic>().summary,
              HasSubstr("the lock makes no access through P"));
  EXPECT_THAT(ErrorOf(internal::CheckPlatformUse(
                  LockDesign::Of<CountsButBlocksOnStdMutex>(""), 1s)),
              HasSubstr("waits in a way that makes no access through P"));
}

TEST(AdaptiveLockFairness, NeitherModeWaitsTwoSimulatedMilliseconds) {
  for (const internal::LockMode mode :
       {internal::kShared, internal::kExclusive}) {
    const auto starvation =
        internal::MeasureStarvation(LockDesign::Of<AdaptiveLock>(""), mode);
    ASSERT_OK(starvation);
    EXPECT_LT(starvation->worst_wait, 2ms);
  }
}

}  // namespace
}  // namespace lwsim::test
