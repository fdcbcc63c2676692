#include "unmodified/checked_thread.h"

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "unmodified/stray_code.h"

namespace lwsim::internal::unmodified {
namespace {

using check::Execution;
using check::Trace;
using check::Verdict;

Execution::Patience PatienceOf(Timeout timeout) {
  return !timeout                ? Execution::Patience::kEndless
         : timeout->count() <= 0 ? Execution::Patience::kNone
                                 : Execution::Patience::kTimed;
}

// A wait that cannot be declined, however short.
Execution::Patience LeastPatienceOf(Timeout timeout) {
  return timeout ? Execution::Patience::kTimed : Execution::Patience::kEndless;
}

}  // namespace

void CheckedThread::Join(Execution& execution) {
  execution_ = &execution;
  site_ = {};
  unsettled_.reset();
}

void CheckedThread::OnEntry() {
  StrayCodeWatch::NoteProgress();
  Settle();
  // One less, to be inside the call and so on its line.
  site_ = {kSiteInModule, static_cast<int>(frame()->return_address - 1 -
                                           module().whole().start)};
  execution_->NoteFrame(frame()->above());
}

void CheckedThread::LeaveFrame() {
  execution_->NoteFrame(frame()->caller->above());
}

void CheckedThread::Settle() {
  if (!unsettled_) return;
  const Unsettled access = *std::exchange(unsettled_, std::nullopt);
  const uint64_t bits = access.target.Peek();
  if (bits != access.latest) access.target.Poke(access.latest);
  if (!access.writes) return;
  if (bits != access.latest) NoteChange();
  execution_->EndStore(access.target, bits,
                       {"volatile write", Order::relaxed, site_});
}

void CheckedThread::AccessVolatile(const Target& target, bool writes) {
  if (writes) {
    execution_->BeginAccess(target, {"write", Order::relaxed, site_});
    unsettled_ = {target, target.Peek(), true};
    return;
  }
  const uint64_t bits =
      execution_->Load(target, {"volatile read", Order::relaxed, site_});
  NoteLook(target.address, bits);
  execution_->RequireAlive(target.address, "read", site_);
  if (bits == target.Peek()) return;
  // The lock is to find the value that it was given, until its next hook.
  unsettled_ = {target, target.Peek(), false};
  target.Poke(bits);
}

uint64_t CheckedThread::Load(const Target& target, Order order) {
  return execution_->Load(target, {"load", order, site_});
}

uint64_t CheckedThread::Store(const Target& target, uint64_t bits,
                              Order order) {
  const AtomicCall call = {"store", order, site_};
  execution_->BeginAccess(target, call);
  const uint64_t old = target.Peek();
  execution_->EndStore(target, bits, call);
  return old;
}

// PostgreSQL's read-modify-writes promise one, which is more than seq_cst does.
void CheckedThread::FullBarrierIfPostgres(Order order) {
  if (is_postgres() && order == Order::seq_cst) execution_->Barrier();
}

uint64_t CheckedThread::Modify(const Target& target, Change change,
                               const char* name, Order order) {
  const AtomicCall call = {name, order, site_};
  execution_->BeginAccess(target, call);
  FullBarrierIfPostgres(order);
  const uint64_t old = target.Peek();
  execution_->EndModify(target, change(old), call);
  FullBarrierIfPostgres(order);
  return old;
}

bool CheckedThread::CompareExchange(const Target& target, uint64_t& expected,
                                    uint64_t desired, bool is_weak, Order order,
                                    Order failure) {
  const AtomicCall call = {"compare_exchange", order, site_};
  execution_->BeginAccess(target, call);
  FullBarrierIfPostgres(order);
  const bool is_done = execution_->CompareExchange(target, expected, desired,
                                                   is_weak, failure, call);
  FullBarrierIfPostgres(order);
  return is_done;
}

void CheckedThread::Yield() {
  execution_->Pause("yield", Execution::kYieldWeight, site_);
}

void CheckedThread::Sleep(std::chrono::nanoseconds duration) {
  execution_->Advance(duration);
  execution_->Pause("sleep", Execution::kSleepWeight, site_);
}

// The lock may look at the clock, to see whether it has really timed out.
bool CheckedThread::AfterWait(bool is_in_time, Timeout timeout) {
  if (!is_in_time && timeout) execution_->Advance(*timeout);
  return is_in_time;
}

int CheckedThread::FutexWait(const Target& target, uint64_t old,
                             Timeout timeout, uint32_t bitset) {
  const int result = execution_->FutexWait(
      target, old, LeastPatienceOf(timeout), bitset, site_);
  AfterWait(result != ETIMEDOUT, timeout);
  NoteChange();
  return result;
}

void CheckedThread::Signal(const char* name, const void* address, int most) {
  execution_->Wake(name, address, most, kAnyBit, site_);
  execution_->RequireAlive(address, name, site_);
}

bool CheckedThread::Take(const Target& target, Claim claim, Timeout timeout,
                         const char* name) {
  return AfterWait(
      execution_->Take(target, claim, PatienceOf(timeout), name, site_),
      timeout);
}

bool CheckedThread::AwaitSignal(const void* address,
                                absl::FunctionRef<void()> unlock,
                                Timeout timeout) {
  unlock();
  NoteChange();
  return AfterWait(
      execution_->AwaitSignal(address, LeastPatienceOf(timeout), site_),
      timeout);
}

void CheckedThread::Stop(bool is_fault, const std::string& what) {
  StopAs(is_fault ? Verdict::kFailed : Verdict::kBadInput, what);
}

void CheckedThread::Abandon(uintptr_t code, Verdict verdict, const char* what) {
  if (module().whole().Contains(code))
    site_ = {kSiteInModule, static_cast<int>(code - module().whole().start)};
  ForgetFrame();
  StopAs(verdict, what);
}

void CheckedThread::StopAs(Verdict verdict, const std::string& what) {
  execution_->Stop(verdict, [&] {
    Trace& trace = *execution_->trace();
    trace.Add(execution_->self(), site_, what);
    return absl::StrCat("at ", trace.LastLine(execution_->self()), ", ",
                        Trace::Who(execution_->self()), " ", what);
  });
}

}  // namespace lwsim::internal::unmodified
