#include "kit/lock_trials.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "locks/lock_array.h"
#include "lwsim/internal/window.h"
#include "lwsim/simulate.h"
#include "native/host.h"
#include "run/lock_options.h"
#include "run/run_resolved.h"

namespace lwsim::internal {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::nanoseconds;

constexpr const char* kMachine = "xeon-64";

const LockOps& AnyOpsOf(const LockDesign& design) {
  return DesignAccess::OpsOf(design).front();
}

const char* NameOf(LockMode mode) {
  return mode == kShared ? "a reader" : "a writer";
}

absl::Status WithSimulatedLock(
    const LockDesign& design, int threads,
    const std::function<void(LockRef<Sim>, int)>& body) {
  LockStats stats;
  return Simulate({.machine = kMachine, .time_limit = std::chrono::seconds(10)},
                  [&] {
                    const LockArray<Sim> lock(kProcArrayLock, design, &stats);
                    return Sim::RunThreads(
                        threads, [&](int thread) { body(lock[0], thread); });
                  })
      .status();
}

// Whether a try in `mode` succeeds while another thread holds the lock in
// `held`. A try may fail spuriously, so it has several.
absl::StatusOr<bool> TrySucceeds(const LockDesign& design, LockMode mode,
                                 std::optional<LockMode> held) {
  bool succeeds = false;
  LWSIM_RETURN_IF_ERROR(
      WithSimulatedLock(design, 2, [&](LockRef<Sim> lock, int thread) {
        if (thread == 0) {
          if (!held) return;
          const Hold hold(lock, *held);
          return Sim::Sleep(milliseconds(2));
        }
        Sim::Sleep(microseconds(500));
        for (int i = 0; i < 10 && !succeeds; ++i) succeeds = lock.TryLock(mode);
        if (Sim::Now() > milliseconds(2))
          Sim::Fail("a try_ form waited for the holder");
        if (succeeds) lock.Unlock(mode);
      }));
  return succeeds;
}

}  // namespace

absl::StatusOr<std::string> TestTryForms(const LockDesign& design) {
  const LockOps& ops = AnyOpsOf(design);
  int cases = 0;
  for (const LockMode mode : {kExclusive, kShared}) {
    if (ops.try_lock[mode] == nullptr) continue;
    for (const std::optional<LockMode> held :
         {std::optional<LockMode>(), {kShared}, {kExclusive}}) {
      LWSIM_ASSIGN_OR_RETURN(const bool succeeds,
                             TrySucceeds(design, mode, held));
      ++cases;
      if (succeeds == (!held || (ops.has_shared_mode && mode == kShared &&
                                 held == kShared)))
        continue;
      return absl::InternalError(
          absl::StrCat(mode == kShared ? "try_lock_shared " : "try_lock ",
                       succeeds ? "succeeds" : "fails", " while ",
                       held ? NameOf(*held) : "nobody", " holds the lock"));
    }
  }
  if (cases == 0) return absl::UnimplementedError("it has no try_ form");
  return absl::StrCat(cases, " combinations of a try and a holder");
}

absl::StatusOr<std::string> TestReadersOverlap(const LockDesign& design) {
  if (!AnyOpsOf(design).has_shared_mode)
    return absl::UnimplementedError("it has no shared mode");
  constexpr int kReaders = 8;
  int inside = 0;
  int most_inside = 0;
  LWSIM_RETURN_IF_ERROR(WithSimulatedLock(
      design, kReaders, [&](LockRef<Sim> lock, int /*thread*/) {
        const Hold hold(lock, kShared);
        most_inside = std::max(most_inside, ++inside);
        Sim::Sleep(milliseconds(5));
        --inside;
      }));
  std::string seen =
      absl::StrCat(most_inside, " of ", kReaders, " readers held it at once");
  if (most_inside < 2) return absl::InternalError(seen);
  return seen;
}

absl::StatusOr<std::string> TestInEngine(const LockDesign& design) {
  LWSIM_ASSIGN_OR_RETURN(ResolvedRun run,
                         Resolve({.clients = 8,
                                  .scale = 2,
                                  .transactions = 40,
                                  .on = kMachine,
                                  .settings = {{"order_plain_accesses", "on"},
                                               {"statement_cost", "2us"},
                                               {"shared_buffers", "1MB"},
                                               {"wal_buffers", "256kB"}}}));
  int replaced = 0;
  for (const LockKind& kind : LockKinds()) {
    if (!Unfitness(run, kind, design).empty()) continue;
    run.workload.locks.Choose(kind, design);
    ++replaced;
  }
  LWSIM_ASSIGN_OR_RETURN(const Result result, RunResolved(run, {}));
  return absl::StrCat("as ", replaced, " of the engine's ", LockKinds().size(),
                      " locks, ", result.transactions.value_or(0),
                      " simulated transactions passed the self-checks");
}

absl::StatusOr<Starvation> MeasureStarvation(const LockDesign& design,
                                             LockMode mode) {
  constexpr microseconds kHold(1);
  const nanoseconds end = Starvation::kLength;
  Starvation result;
  std::optional<nanoseconds> asked_at;
  uint64_t overtaken = 0;
  const auto compete = [&](LockRef<Sim> lock) {
    const nanoseconds asked = Sim::Now();
    const Hold hold(lock, mode == kShared ? kExclusive : kShared);
    overtaken += asked_at && asked > *asked_at ? 1U : 0U;
    Sim::Work(kHold);
  };
  const auto observe = [&](LockRef<Sim> lock) {
    Sim::Work(microseconds(50));
    const nanoseconds asked = asked_at.emplace(Sim::Now());
    const Hold hold(lock, mode);
    asked_at.reset();
    const nanoseconds wait = std::min(Sim::Now(), end) - asked;
    result.worst_wait = std::max(result.worst_wait, wait);
    result.most_overtaken =
        std::max(result.most_overtaken, std::exchange(overtaken, 0));
    result.is_starved = Sim::Now() >= end && wait > end / 2;
    result.acquisitions += Sim::Now() < end ? 1U : 0U;
    Sim::Work(kHold);
  };
  LWSIM_RETURN_IF_ERROR(
      WithSimulatedLock(design, 64, [&](LockRef<Sim> lock, int thread) {
        while (Sim::Now() < end) thread == 0 ? observe(lock) : compete(lock);
      }));
  return result;
}

std::string ToString(const Starvation& starvation, LockMode mode) {
  return absl::StrFormat(
      "%s got in %d times; it waited up to %.0f us, and was overtaken up to %s "
      "times%s",
      NameOf(mode), starvation.acquisitions,
      static_cast<double>(starvation.worst_wait.count()) / 1e3,
      WithCommas(starvation.most_overtaken),
      starvation.is_starved ? "; it STILL WAITS at the end" : "");
}

absl::StatusOr<std::string> TestStarvation(const LockDesign& design) {
  std::string text =
      absl::StrCat("in ", Starvation::kLength.count(), " simulated ms on ",
                   kMachine, ", against 63 threads in the other mode:");
  bool starves = false;
  for (const LockMode mode : {kExclusive, kShared}) {
    LWSIM_ASSIGN_OR_RETURN(const Starvation starvation,
                           MeasureStarvation(design, mode));
    absl::StrAppend(&text, "\n  ", ToString(starvation, mode));
    starves |= starvation.is_starved;
  }
  if (starves && AnyOpsOf(design).is_fair)
    return absl::InternalError("it declares kIsFair, but " + text);
  return text;
}

// Writers keep two numbers equal, and readers compare them.
absl::StatusOr<std::string> TestOnRealThreads(const LockDesign& design) {
  // A lock that only spins would crawl with more threads than cores.
  const int threads = std::clamp(HostCores(), 2, 8);
  LockStats stats;
  const LockArray<Native> lock(kProcArrayLock, design, &stats);
  Window<Native> window(threads, milliseconds(200));
  std::array<volatile uint64_t, 2> numbers{};
  std::atomic<uint64_t> writes{0};
  std::atomic<uint64_t> torn_reads{0};
  LWSIM_RETURN_IF_ERROR(Native::RunThreads(threads, [&](int thread) {
    uint64_t own_writes = 0;
    uint64_t steps = 0;
    window.Run(thread, [&] {
      // Long runs of reads too, for designs that adapt to them.
      const bool is_write =
          Native::Random() % (++steps / 4096 % 2 == 0 ? 4 : 2000) == 0;
      const LockMode mode = is_write ? kExclusive : kShared;
      if (steps % 8 != 0 || !lock[0].TryLock(mode)) lock[0].Lock(mode);
      const uint64_t first = numbers[0];
      if (is_write) numbers[0] = first + 1;
      Native::Pause();
      if (numbers[1] != first) ++torn_reads;
      if (is_write) numbers[1] = first + 1;
      lock[0].Unlock(mode);
      own_writes += is_write ? 1U : 0U;
    });
    writes += own_writes;
  }));
  if (torn_reads > 0 || numbers[1] != writes) {
    return absl::InternalError(absl::StrCat(
        "holders overlapped: ", torn_reads.load(), " saw half a write, and ",
        writes - numbers[1], " writes were lost"));
  }
  return absl::StrCat(WithCommas(window.Finish().Steps()), " acquisitions on ",
                      threads, " real threads");
}

}  // namespace lwsim::internal
