#include "unmodified/program.h"

#include "base/status_macros.h"

namespace lwsim::internal::unmodified {

absl::StatusOr<std::shared_ptr<Program>> Program::Make(const LockSource& source,
                                                       Purpose purpose) {
  LWSIM_ASSIGN_OR_RETURN(Image image, Build(source, purpose));
  std::shared_ptr<Program> program(new Program(std::move(image)));
  LWSIM_ASSIGN_OR_RETURN(program->idle_.emplace_back(),
                         Module::Load(program->image_));
  program->exports_ = &program->idle_.back()->exports();
  if (program->exports_->alignment > kLargestAlignment)
    return absl::UnimplementedError("a lock may be aligned to 128 at most");
  return program;
}

absl::StatusOr<Program::Loan> Program::Borrow() {
  const std::lock_guard guard(mutex_);
  if (idle_.empty()) {
    LWSIM_ASSIGN_OR_RETURN(std::unique_ptr<Module> fresh, Module::Load(image_));
    idle_.push_back(std::move(fresh));
  }
  Loan loan(idle_.back().release(), Lender{shared_from_this()});
  idle_.pop_back();
  return loan;
}

void Program::TakeBack(Module* module) {
  const std::lock_guard guard(mutex_);
  idle_.emplace_back(module);
}

}  // namespace lwsim::internal::unmodified
