// An unmodified lock on simulated machines, each of which has its own copy.

#include <deque>
#include <vector>

#include "lwsim/internal/lifetime.h"
#include "unmodified/guest_ops.h"
#include "unmodified/loaded_lock.h"
#include "unmodified/simulated_thread.h"

namespace lwsim::internal::unmodified {
namespace {

// One lock's threads in one simulation.
class SimulatedGuest {
 public:
  explicit SimulatedGuest(Program& program) : program_(program) {
    if (program.is_postgres()) {
      const size_t bytes = program.exports().process_size * kMaxThreads;
      processes_ = AddressRange::Of(Sim::Allocate(bytes), bytes);
      Sim::Label(PointerTo(processes_.start), bytes, "PGPROC, of lwlock.c");
      return;
    }
    const size_t bytes = Borrow().globals().size + kLargestAlignment;
    kernel_.globals = static_cast<std::byte*>(Sim::Allocate(bytes));
    Sim::Label(kernel_.globals, bytes, "the lock's globals");
    Self().RunConstructors();
  }

  const Program& program() const { return program_; }

  // A later thread with the same index goes on with the same thread_locals.
  SimulatedThread& Self() {
    const auto index = static_cast<size_t>(Sim::ThreadIndex());
    if (index >= threads_.size()) threads_.resize(index + 1);
    if (threads_[index] == nullptr) [[unlikely]] {
      const Sim::UntimedScope untimed;
      threads_[index] = std::make_unique<SimulatedThread>(kernel_);
      threads_[index]->Start(program_.is_postgres() ? Borrow() : *copies_[0],
                             processes_, &Sim::ThreadSemaphore(),
                             static_cast<int>(index));
    }
    return *threads_[index];
  }

 private:
  Module& Borrow() {
    absl::StatusOr<Program::Loan> copy = program_.Borrow();
    if (!copy.ok()) Sim::Fail(std::string(copy.status().message()));
    (*copy)->ResetGlobals();
    return *copies_.emplace_back(*std::move(copy));
  }

  Program& program_;
  AddressRange processes_;
  SimulatedKernel kernel_;
  std::vector<Program::Loan> copies_;
  std::vector<std::unique_ptr<SimulatedThread>> threads_;
};

// The guests of the simulation on this real thread. They outlast it, since one
// that fails runs no destructors, and are dropped when the next begins.
class Guests {
 public:
  SimulatedGuest& Of(Program& program) {
    if (simulation_ == nullptr || simulation_->ended_with_machine)
        [[unlikely]] {
      guests_.clear();
      simulation_ = std::make_shared<Lifetime>();
      Sim::Adopt(simulation_);
    }
    for (SimulatedGuest& guest : guests_) {
      if (&guest.program() == &program) return guest;
    }
    return guests_.emplace_back(program);
  }

 private:
  std::shared_ptr<Lifetime> simulation_;
  std::deque<SimulatedGuest> guests_;
};

thread_local Guests guests;

class SimulatedLock final : public LoadedLock {
 public:
  explicit SimulatedLock(std::shared_ptr<Program> program)
      : LoadedLock(std::move(program)) {
    set_ops(GuestOps<Sim, SimulatedLock>::Of(exports(), *this));
  }

  // It takes no time, as a design's constructor takes none.
  void Construct(void* lock) {
    const Sim::UntimedScope untimed;
    CallIfAny(*this, exports(), lock, {lwsim_op_construct, lwsim_op_init});
  }
  void Destroy(void* /*lock*/) {}  // All that it has goes with the machine.
  uint64_t Call(lwsim_op_number op, void* lock, void* pointer,
                uint64_t number) {
    return guests.Of(program()).Self().Call(op, lock, pointer, number);
  }
};

}  // namespace

MadeLock MakeSimulatedLock(std::shared_ptr<Program> program) {
  return std::make_unique<SimulatedLock>(std::move(program));
}

}  // namespace lwsim::internal::unmodified
