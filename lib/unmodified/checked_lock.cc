// An unmodified lock under the checker. Each schedule begins by constructing
// it, and so with a fresh copy of its globals.

#include <array>

#include "base/status_macros.h"
#include "unmodified/checked_thread.h"
#include "unmodified/guest_ops.h"
#include "unmodified/loaded_lock.h"
#include "unmodified/place_names.h"

namespace lwsim::internal::unmodified {
namespace {

// The scenario's, and the most that CheckLock starts.
constexpr size_t kCheckedThreads = 6;

class CheckedLock final : public LoadedLock {
 public:
  CheckedLock(std::shared_ptr<Program> program,
              std::vector<Program::Loan> copies)
      : LoadedLock(std::move(program)),
        copies_(std::move(copies)),
        debug_info_(image().bytes) {
    set_ops(GuestOps<Check, CheckedLock>::Of(exports(), *this));
  }

  void Construct(void* lock) {
    check::Execution& execution = *check::Execution::Current();
    started_ = 0;
    if (program().is_postgres()) {
      const size_t bytes = exports().process_size * kCheckedThreads;
      processes_ = AddressRange::Of(execution.Allocate(bytes), bytes);
    } else {
      copies_[0]->ResetGlobals();
      execution.NoteGlobal(copies_[0]->globals());
    }
    if (check::Trace* trace = execution.trace()) {
      trace->UseSymbols(NamePlaces(
          debug_info_, {AddressRange::Of(lock, exports().size), processes_,
                        exports().process_size, [this](size_t index) {
                          return (started_ & check::Only(index)) != 0
                                     ? &threads_[index]
                                     : nullptr;
                        }}));
    }
    Self().RunConstructors();
    CallIfAny(*this, exports(), lock, {lwsim_op_construct, lwsim_op_init});
  }
  void Destroy(void* lock) {
    CallIfAny(*this, exports(), lock, {lwsim_op_finish, lwsim_op_destroy});
  }
  uint64_t Call(lwsim_op_number op, void* lock, void* pointer,
                uint64_t number) {
    return Self().Call(op, lock, pointer, number);
  }

 private:
  CheckedThread& Self() {
    check::Execution& execution = *check::Execution::Current();
    const size_t index = execution.self();
    CheckedThread& self = threads_.at(index);
    if ((started_ & check::Only(index)) != 0) return self;
    started_ |= check::Only(index);
    Module& module = *copies_[program().is_postgres() ? index : 0];
    if (program().is_postgres()) {
      module.ResetGlobals();
      execution.NoteLocal(module.globals(), /*owns_more=*/false);
      Check::Label(&execution.semaphore(), sizeof(Check::Semaphore),
                   execution.trace() != nullptr
                       ? "the semaphore of " + check::Trace::Who(index)
                       : "");
    }
    self.Join(execution);
    self.Start(module, processes_, &execution.semaphore(),
               static_cast<int>(index));
    return self;
  }

  const std::vector<Program::Loan> copies_;
  const DebugInfo debug_info_;
  std::array<CheckedThread, kCheckedThreads> threads_;
  check::ThreadSet started_ = 0;
  AddressRange processes_;
};

}  // namespace

MadeLock MakeCheckedLock(std::shared_ptr<Program> program) {
  std::vector<Program::Loan> copies(program->is_postgres() ? kCheckedThreads
                                                           : 1);
  for (Program::Loan& copy : copies) {
    LWSIM_ASSIGN_OR_RETURN(copy, program->Borrow());
  }
  return std::make_unique<CheckedLock>(std::move(program), std::move(copies));
}

}  // namespace lwsim::internal::unmodified
