#include "unmodified/guest_thread.h"

#include <algorithm>
#include <exception>

namespace lwsim::internal::unmodified {

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local GuestThread* GuestThread::current =
    nullptr;

void GuestThread::Start(Module& module, AddressRange processes, void* semaphore,
                        int number) {
  module_ = &module;
  processes_ = processes;
  private_ = is_postgres() ? module.whole() : AddressRange();
  frame_ = nullptr;
  stack_at_call_ = 0;
  error_ = 0;
  thread_locals_ = nullptr;
  if (module.tls_size() > 0) {
    thread_locals_ = static_cast<std::byte*>(Allocate(module.tls_size()));
    std::ranges::copy(module.tls_image(), thread_locals_);
  }
  if (is_postgres())
    Call(lwsim_op_attach, PointerTo(processes.start), semaphore,
         static_cast<uint64_t>(number));
}

[[gnu::always_inline]] inline void GuestThread::BeginCall() {
  current = this;
  looks_.clear();
  stack_at_call_ = AddressOf(__builtin_frame_address(0));
}

void GuestThread::EndCall() {
  OnReturn();
  frame_ = nullptr;
  stack_at_call_ = 0;
}

void GuestThread::RunConstructors() {
  BeginCall();
  for (const Module::Constructor constructor : module_->constructors())
    constructor();
  EndCall();
}

uint64_t GuestThread::Call(lwsim_op_number op, void* lock, void* pointer,
                           uint64_t number) {
  BeginCall();
  const uint64_t result = module_->exports().ops[op](lock, pointer, number);
  EndCall();
  return result;
}

void GuestThread::NoteLook(const void* address, uint64_t value) {
  constexpr size_t kLongestLoop = 32;
  const Look look = {frame_->return_address, address, value};
  const bool is_repeat = std::ranges::find(looks_, look) != looks_.end();
  if (is_repeat || looks_.size() == kLongestLoop) looks_.clear();
  looks_.push_back(look);
  if (is_repeat) Pause();
}

bool GuestThread::RacesByDesign(const void* address) const {
  const lwsim_exports& exports = module_->exports();
  return processes_.Contains(AddressOf(address)) &&
         (AddressOf(address) - processes_.start) % exports.process_size ==
             exports.racy_offset;
}

void GuestThread::Fail(const std::string& what) {
  Stop(/*is_fault=*/true, what);
  std::terminate();  // Stop does not return.
}

void GuestThread::Refuse(const std::string& what) {
  Stop(/*is_fault=*/false, what);
  std::terminate();
}

}  // namespace lwsim::internal::unmodified
