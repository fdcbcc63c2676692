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

constexpr std::chrono::nanoseconds kCentury = std::chrono::hours(24 * 36'525);

// The clock neither goes back nor overflows.
void Advance(std::chrono::nanoseconds duration) {
  std::chrono::nanoseconds& clock = Executing().clock();
  clock += std::max(std::min(duration, 2 * kCentury - clock), {});
}

}  // namespace

uint64_t CheckLoad(CheckWord& word, const AtomicCall& call) {
  return Execution::Current() != nullptr ? Executing().Load(word, call)
                                         : word.bits;
}

void CheckStore(CheckWord& word, uint64_t bits, const AtomicCall& call) {
  if (Execution::Current() != nullptr)
    return Executing().Store(word, bits, call);
  word.bits = bits;
}

void CheckBeginModify(const AtomicCall& call) {
  if (Execution::Current() != nullptr) Executing().BeginStep(call.site);
}

void CheckEndModify(CheckWord& word, uint64_t bits, const AtomicCall& call) {
  if (Execution::Current() != nullptr)
    return Executing().EndModify(word, bits, call);
  word.bits = bits;
}

bool CheckCompareExchange(CheckWord& word, uint64_t& expected, uint64_t desired,
                          bool is_weak, std::memory_order failure,
                          const AtomicCall& call) {
  if (Execution::Current() != nullptr) {
    return Executing().CompareExchange(word, expected, desired, is_weak,
                                       failure, call);
  }
  const bool matches = std::exchange(expected, word.bits) == word.bits;
  if (matches) word.bits = desired;
  return matches;
}

void CheckWait(CheckWord& word, uint64_t old, const AtomicCall& call) {
  NoteWait<Check>(&LockCounters::blocks);
  Executing().Wait(word, old, call);
}

void CheckNotify(CheckWord& word, bool all, Site site) {
  Executing().Notify(word, all, site);
}

}  // namespace internal

using internal::Executing;
using internal::check::Execution;
using std::chrono::nanoseconds;

void Check::Semaphore::Post(Site site) { Executing().Post(posts_, site); }

void Check::Semaphore::Wait(Site site) {
  internal::NoteWait<Check>(&internal::LockCounters::blocks);
  WaitUncounted(site);
}

void Check::Semaphore::WaitUncounted(Site site) {
  Executing().Take(posts_, /*blocks=*/true, site);
}

bool Check::Semaphore::WaitFor(nanoseconds timeout, Site site) {
  if (timeout >= internal::kCentury) {
    Wait(site);
    return true;
  }
  if (Executing().Take(posts_, /*blocks=*/false, site)) return true;
  if (timeout <= nanoseconds::zero()) return false;
  Sleep(timeout, site);
  return Executing().Take(posts_, /*blocks=*/false, site);
}

void Check::Fence(std::memory_order order, Site site) {
  if (Execution::Current() != nullptr) Executing().Fence(order, site);
}

void Check::NoteRead(const void* address, size_t size, Site site) {
  if (Execution::Current() != nullptr)
    Executing().AccessPlain(address, size, /*writes=*/false, site);
}

void Check::NoteWrite(const void* address, size_t size, Site site) {
  if (Execution::Current() != nullptr)
    Executing().AccessPlain(address, size, /*writes=*/true, site);
}

void Check::Pause(Site site) { Executing().Pause("pause", 1, site); }

void Check::Yield(Site site) { Executing().Pause("yield", 10, site); }

// A loop may sleep a hundred times before it is taken for endless.
void Check::Sleep(nanoseconds duration, Site site) {
  internal::Advance(duration);
  Executing().Pause("sleep", Execution::kSpinLimit / 100, site);
}

void Check::Work(nanoseconds duration) {
  internal::Advance(duration);
  Executing().Work();
}

nanoseconds Check::Now() {
  return Executing().clock() += std::chrono::microseconds(1);
}

Check::Semaphore& Check::ThreadSemaphore() { return Executing().semaphore(); }

void* Check::SingletonFor(const void* type, size_t size) {
  return Executing().singletons().Get<Check>(type, size);
}

void* Check::Allocate(size_t size) { return Executing().Allocate(size); }

void Check::Free(void* /*address*/, size_t /*size*/) {}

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
