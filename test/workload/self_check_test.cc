// Each check must fire when the lock that it watches over excludes nobody. The
// runs are simulated, so that the race happens every time.

#include "locks/exclusion_check.h"
#include "run/run_resolved.h"
#include "stats/client_clock.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

template <Platform P>
struct NoLock {
  void lock() {}
  bool try_lock() { return true; }
  void unlock() {}
};

RunOptions With(const std::string& lock, const std::string& design,
                RunOptions options) {
  static const absl::Status registered =
      RegisterLockDesign(LockDesign::Of<NoLock>("NoLock"));
  EXPECT_OK(registered);
  options.clients = 16;
  options.transactions = options.transactions.value_or(200);
  options.on = kRoundMachine;
  options.settings.emplace("statement_cost", "1us");
  options.locks[lock] = design;
  return options;
}

// Without the check of exclusion, which would always be the first to fire.
std::string FailureWith(const std::string& lock, const std::string& design,
                        RunOptions options) {
  options.settings["order_plain_accesses"] = "on";
  internal::ResolvedRun run =
      internal::Resolve(With(lock, design, options)).value();
  run.workload.locks.SkipExclusionCheck();
  return ErrorOf(internal::RunResolved(run, {}));
}

// Which check is the first to notice depends on the schedule.
void ExpectFailure(const std::string& lock, RunOptions options,
                   const std::string& text) {
  const ExpectLeaks leaks;
  EXPECT_EQ(FailureWith(lock, "SpinLWLock", options), "OK");
  std::string failure;
  for (; options.random_seed < 50 && failure.find(text) == std::string::npos;
       ++options.random_seed) {
    failure = FailureWith(lock, "NoLock", options);
  }
  EXPECT_THAT(failure,
              AllOf(HasSubstr("INTERNAL: self-check failed"), HasSubstr(text)));
}

TEST(SelfCheck, HoldersThatOverlapFailARunByDefault) {
  const ExpectLeaks leaks;
  for (const char* lock : {"ProcArray", "XidGen", "XactSLRU", "WALInsert",
                           "BufferMapping", "BufferContent", "LockManager"}) {
    EXPECT_THAT(ErrorOf(lwsim::Run(With(lock, "NoLock", {.scale = 2}))),
                HasSubstr("INTERNAL: self-check failed: two holders of"))
        << lock;
  }
}

TEST(SelfCheck, HoldersThatOverlapAreSeenOnRealThreads) {
  using internal::kExclusive;
  using internal::kShared;
  const internal::LockMeter meter = {.name = "ProcArrayLock"};
  const int lock = 0;
  for (const auto first : {kShared, kExclusive}) {
    for (const auto second : {kShared, kExclusive}) {
      const auto check = std::make_unique<internal::ExclusionCheck>();
      check->NoteAcquired<Native>(meter, &lock, first);
      check->NoteAcquired<Native>(meter, &lock, second);
      check->NoteReleasing<Native>(meter, &lock, first);
      EXPECT_EQ(check->has_failed(),
                first == kExclusive || second == kExclusive);
    }
  }
}

TEST(SelfCheck, ClientTimeAddsUp) {
  EXPECT_OK(
      internal::CheckClientTime({{"CPU", 1500}, {"IO:WalSync", 500}}, 2, 1us));
  EXPECT_THAT(ErrorOf(internal::CheckClientTime({{"CPU", 1500}}, 2, 1us)),
              HasSubstr("INTERNAL: the clients' states add up to"));
}

TEST(SelfCheck, SnapshotsKeepCommitOrder) {
  ExpectFailure("ProcArray", {.scale = 4}, "a snapshot breaks commit order");
}

TEST(SelfCheck, EachCommittedXidReadsCommitted) {
  ExpectFailure("XactSLRU",
                {.scale = 10,
                 .scripts = {"simple-update"},
                 .unlogged_tables = true,
                 .settings = {{"commit_record", "off"}}},
                "ended, but CLOG does not say so");
}

TEST(SelfCheck, WalReadsBack) {
  ExpectFailure("WALInsert", {.scale = 4}, "WAL does not read back");
}

TEST(SelfCheck, BalancesAddUp) {
  ExpectFailure("BufferContent",
                {.scale = 2, .transactions = 10, .scripts = {"simple-update"}},
                "do not add up");
}

}  // namespace
}  // namespace lwsim::test
