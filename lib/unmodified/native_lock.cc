// An unmodified lock on real threads. It is compiled with no hooks, but for
// those that stand for the rest of a PostgreSQL backend.

#include <vector>

#include "absl/strings/str_cat.h"
#include "lwsim/platform.h"
#include "unmodified/guest_ops.h"
#include "unmodified/hooks.h"
#include "unmodified/imports.h"
#include "unmodified/loaded_lock.h"

namespace lwsim::internal::unmodified {
namespace {

// One copy serves every thread.
class NativeLock final : public LoadedLock {
 public:
  explicit NativeLock(std::shared_ptr<Program> program)
      : LoadedLock(std::move(program)), calls_(exports()) {
    set_ops(GuestOps<Native, NativeLock>::Of(calls_, *this));
  }

  void Construct(void* lock) {
    CallIfAny(*this, calls_, lock, {lwsim_op_construct, lwsim_op_init});
  }
  void Destroy(void* lock) {
    CallIfAny(*this, calls_, lock, {lwsim_op_finish, lwsim_op_destroy});
  }
  uint64_t Call(lwsim_op_number op, void* lock, void* pointer,
                uint64_t number) const {
    return calls_.ops[op](lock, pointer, number);
  }

 private:
  const lwsim_exports calls_;
};

// Each thread has a copy, and a PGPROC, by its index.
class NativePostgresLock final : public LoadedLock {
 public:
  explicit NativePostgresLock(std::shared_ptr<Program> program)
      : LoadedLock(std::move(program)),
        bytes_(exports().process_size * kMaxThreads),
        processes_(Native::Allocate(bytes_)) {
    set_ops(GuestOps<Native, NativePostgresLock>::Of(exports(), *this));
  }
  NativePostgresLock(const NativePostgresLock&) = delete;
  NativePostgresLock& operator=(const NativePostgresLock&) = delete;
  ~NativePostgresLock() override { Native::Free(processes_, bytes_); }

  void Construct(void* lock) { Call(lwsim_op_init, lock, nullptr, 0); }
  void Destroy(void* /*lock*/) {}
  uint64_t Call(lwsim_op_number op, void* lock, void* pointer,
                uint64_t number) {
    const auto index = static_cast<size_t>(Native::ThreadIndex());
    if (copies_[index] == nullptr) [[unlikely]]
      Attach(index);
    return copies_[index]->exports().ops[op](lock, pointer, number);
  }

 private:
  [[gnu::noinline]] void Attach(size_t index) {
    absl::StatusOr<Program::Loan> copy = program().Borrow();
    if (!copy.ok()) Native::Fail(std::string(copy.status().message()));
    copies_[index] = *std::move(copy);
    copies_[index]->exports().ops[lwsim_op_attach](
        processes_, &Native::ThreadSemaphore(), index);
  }

  const size_t bytes_;
  void* const processes_;
  std::vector<Program::Loan> copies_ = std::vector<Program::Loan>(kMaxThreads);
};

void NativeWait(Native::Semaphore* semaphore) { semaphore->Wait(); }
void NativePost(Native::Semaphore* semaphore) { semaphore->Post(); }
void NativeSleep(int64_t us) { Native::Sleep(std::chrono::microseconds(us)); }
void NativeFail(const char* message) { Native::Fail(message); }

}  // namespace

Hooks NativeHooks() {
  return {{"lwsim_semaphore_wait", NativeWait},
          {"lwsim_semaphore_post", NativePost},
          {"lwsim_sleep", NativeSleep},
          {"lwsim_fail", NativeFail}};
}

void FailAtMissingCall(const char* name) {
  Native::Fail(absl::StrCat("the lock calls ", Demangled(name),
                            ", which none of its files defines"));
}

MadeLock MakeNativeLock(std::shared_ptr<Program> program) {
  if (program->is_postgres())
    return std::make_unique<NativePostgresLock>(std::move(program));
  return std::make_unique<NativeLock>(std::move(program));
}

}  // namespace lwsim::internal::unmodified
