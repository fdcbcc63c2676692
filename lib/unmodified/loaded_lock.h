// An unmodified lock, ready for one platform.

#ifndef LWSIM_LIB_UNMODIFIED_LOADED_LOCK_H_
#define LWSIM_LIB_UNMODIFIED_LOADED_LOCK_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "lwsim/internal/lock_ops.h"
#include "unmodified/program.h"

namespace lwsim::internal::unmodified {

class LoadedLock {
 public:
  // Fails as Build does.
  static absl::StatusOr<std::unique_ptr<LoadedLock>> Load(
      const LockSource& source, Purpose purpose);

  LoadedLock(const LoadedLock&) = delete;
  LoadedLock& operator=(const LoadedLock&) = delete;
  virtual ~LoadedLock() = default;

  // The checker's serve one check at a time, and the others any number of runs.
  const LockOps& ops() const { return ops_; }
  const Image& image() const { return program_->image(); }

 protected:
  explicit LoadedLock(std::shared_ptr<Program> program)
      : program_(std::move(program)) {}

  Program& program() const { return *program_; }
  const lwsim_exports& exports() const { return program_->exports(); }
  void set_ops(const LockOps& ops) { ops_ = ops; }

 private:
  const std::shared_ptr<Program> program_;
  LockOps ops_;
};

// Each is in the file of its name.
using MadeLock = absl::StatusOr<std::unique_ptr<LoadedLock>>;
MadeLock MakeCheckedLock(std::shared_ptr<Program> program);
MadeLock MakeSimulatedLock(std::shared_ptr<Program> program);
MadeLock MakeNativeLock(std::shared_ptr<Program> program);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_LOADED_LOCK_H_
