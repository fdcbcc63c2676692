#ifndef LWSIM_LIB_UNMODIFIED_PROGRAM_H_
#define LWSIM_LIB_UNMODIFIED_PROGRAM_H_

#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "unmodified/build.h"
#include "unmodified/module.h"

namespace lwsim::internal::unmodified {

// An Image and its loaded copies, which are lent out. Thread-safe.
class Program : public std::enable_shared_from_this<Program> {
 public:
  struct Lender {
    void operator()(Module* module) const { program->TakeBack(module); }
    std::shared_ptr<Program> program;
  };
  using Loan = std::unique_ptr<Module, Lender>;

  static absl::StatusOr<std::shared_ptr<Program>> Make(const LockSource& source,
                                                       Purpose purpose);

  const Image& image() const { return image_; }
  // Of one of the copies, so its calls are of use only with no state in them.
  const lwsim_exports& exports() const { return *exports_; }
  // Each of its threads then needs a copy, as a process has of its globals.
  bool is_postgres() const { return exports_->process_size != 0; }

  // A copy that nobody else has.
  absl::StatusOr<Loan> Borrow();

 private:
  explicit Program(Image image) : image_(std::move(image)) {}
  void TakeBack(Module* module);

  const Image image_;
  const lwsim_exports* exports_ = nullptr;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Module>> idle_;
};

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_PROGRAM_H_
