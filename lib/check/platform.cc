// The members of Check, in terms of the current Execution. Outside one, atomics
// are bare values, so that objects can be built and read.

#include <algorithm>

#include "check/execution.h"
#include "lwsim/check_platform.h"
#include "platform/failure.h"

namespace lwsim {
namespace internal {
namespace {

using check::Execution;

Execution& Executing() {
  Execution* execution = Execution::Current();
  if (execution == nullptr) [[unlikely]] {
    AbortWith(nullptr, "lwsim::Check is used outside a check");
  }
  return *execution;
}

// Inlined, so that the frame is that of the code under test.
[[gnu::always_inline]] inline Execution& Entering() {
  Execution& execution = Executing();
  execution.NoteFrame(__builtin_dwarf_cfa());
  return execution;
}

bool IsChecking() { return Execution::Current() != nullptr; }

constexpr std::chrono::nanoseconds kCentury = std::chrono::hours(24 * 36'525);

bool TakePost(Execution& execution, CheckWord& posts,
              Execution::Patience patience, Site site) {
  const auto one_fewer = [](uint64_t count) {
    return count > 0 ? std::optional(count - 1) : std::nullopt;
  };
  return execution.Take(posts, one_fewer, patience, "takes a post of", site);
}

}  // namespace

uint64_t CheckLoad(CheckWord& word, const AtomicCall& call) {
  return IsChecking() ? Entering().Load(word, call) : word.bits;
}

void CheckStore(CheckWord& word, uint64_t bits, const AtomicCall& call) {
  if (IsChecking()) {
    Entering().BeginAccess(word, call);
    return Executing().EndStore(word, bits, call);
  }
  word.bits = bits;
}

void CheckBeginModify(CheckWord& word, const AtomicCall& call) {
  if (IsChecking()) Entering().BeginAccess(word, call);
}

void CheckEndModify(CheckWord& word, uint64_t bits, const AtomicCall& call) {
  if (IsChecking()) return Executing().EndModify(word, bits, call);
  word.bits = bits;
}

bool CheckCompareExchange(CheckWord& word, uint64_t& expected, uint64_t desired,
                          bool is_weak, std::memory_order failure,
                          const AtomicCall& call) {
  if (IsChecking()) {
    Entering().BeginAccess(word, call);
    return Executing().CompareExchange(word, expected, desired, is_weak,
                                       failure, call);
  }
  const bool matches = std::exchange(expected, word.bits) == word.bits;
  if (matches) word.bits = desired;
  return matches;
}

void CheckWait(CheckWord& word, uint64_t old, const AtomicCall& call) {
  NoteWait<Check>(&LockCounters::blocks);
  Entering().Wait(word, old, call);
}

void CheckNotify(CheckWord& word, bool all, Site site) {
  Entering().Wake(all ? "notify_all" : "notify_one", &word,
                  all ? check::kMaxCheckedThreads : 1, Execution::kAnyWaiter,
                  site);
}

}  // namespace internal

using internal::Entering;
using internal::Executing;
using internal::check::Execution;
using std::chrono::nanoseconds;

Check::Semaphore::~Semaphore() {
  // Or the compiler would drop a store to an object that is ending.
  *static_cast<volatile uint64_t*>(&posts_.mark) = internal::CheckWord::kEnded;
}

void Check::Semaphore::Post(Site site) {
  Entering().Give(
      posts_, [](uint64_t count) { return count + 1; }, "post", site);
}

void Check::Semaphore::Wait(Site site) {
  internal::NoteWait<Check>(&internal::LockCounters::blocks);
  internal::TakePost(Entering(), posts_, Execution::Patience::kEndless, site);
}

void Check::Semaphore::WaitUncounted(Site site) {
  internal::TakePost(Entering(), posts_, Execution::Patience::kEndless, site);
}

bool Check::Semaphore::WaitFor(nanoseconds timeout, Site site) {
  if (timeout >= internal::kCentury) {
    Wait(site);
    return true;
  }
  constexpr auto kAtOnce = Execution::Patience::kNone;
  if (internal::TakePost(Entering(), posts_, kAtOnce, site)) return true;
  if (timeout <= nanoseconds::zero()) return false;
  if (Executing().TimesOutAtOnce()) {
    Executing().Advance(timeout);
    return false;
  }
  Sleep(timeout, site);
  return internal::TakePost(Entering(), posts_, kAtOnce, site);
}

void Check::Fence(std::memory_order order, Site site) {
  if (internal::IsChecking()) Entering().Fence(order, site);
}

void Check::NoteRead(const void* address, size_t size, Site site) {
  if (internal::IsChecking())
    Entering().AccessPlain(address, size, /*writes=*/false, site);
}

void Check::NoteWrite(const void* address, size_t size, Site site) {
  if (internal::IsChecking())
    Entering().AccessPlain(address, size, /*writes=*/true, site);
}

void Check::Pause(Site site) { Entering().Pause("pause", 1, site); }

void Check::Yield(Site site) {
  Entering().Pause("yield", Execution::kYieldWeight, site);
}

void Check::Sleep(nanoseconds duration, Site site) {
  Executing().Advance(duration);
  Entering().Pause("sleep", Execution::kSleepWeight, site);
}

void Check::Work(nanoseconds duration) {
  Executing().Advance(duration);
  Entering().Work();
}

nanoseconds Check::Now() { return Executing().Now(); }

uint64_t Check::Random() {
  Executing().NoteIdentity();
  return Context().random.Next();
}

int Check::ThreadIndex() {
  Executing().NoteIdentity();
  return Context().index;
}

int Check::Node() { return Executing().Node(); }

void Check::NoteLocal(const void* address, size_t size, bool owns_more) {
  Executing().NoteLocal(internal::check::AddressRange::Of(address, size),
                        owns_more);
}

Check::Semaphore& Check::ThreadSemaphore() { return Executing().semaphore(); }

void* Check::SingletonFor(const void* type, size_t size) {
  return Executing().Singleton(type, size);
}

void* Check::Allocate(size_t size) { return Executing().Allocate(size); }

void Check::Free(void* address, size_t /*size*/, Site site) {
  if (internal::IsChecking()) Entering().Free(address, site);
}

void Check::Adopt(std::shared_ptr<internal::Lifetime> lifetime) {
  Executing().residents().Add(std::move(lifetime));
}

void Check::Label(const void* address, size_t size, std::string_view name) {
  if (Execution::Current() != nullptr && Executing().trace() != nullptr) {
    Executing().trace()->Label(address, size, name);
  }
}

absl::Status Check::RunThreads(int count,
                               const std::function<void(int)>& body) {
  return Executing().RunThreads(count, body);
}

void Check::Fail(std::string_view message) {
  if (Execution::Current() == nullptr) internal::AbortWith(nullptr, message);
  Executing().Stop(CheckResult::Verdict::kFailed,
                   [&] { return std::string(message); });
}

internal::ThreadContext& Check::Context() { return Executing().context(); }

}  // namespace lwsim
