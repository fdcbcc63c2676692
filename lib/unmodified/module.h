#ifndef LWSIM_LIB_UNMODIFIED_MODULE_H_
#define LWSIM_LIB_UNMODIFIED_MODULE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "check/word_table.h"
#include "unmodified/build.h"
#include "unmodified/guest/exports.h"

namespace lwsim::internal::unmodified {

using check::AddressOf;
using check::AddressRange;

inline constexpr size_t kLargestAlignment = 128;  // That of P::Allocate.

// One loaded copy of an Image, with globals of its own.
class Module {
 public:
  using Constructor = void (*)();

  static absl::StatusOr<std::unique_ptr<Module>> Load(const Image& image);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  const lwsim_exports& exports() const { return *exports_; }
  // Of static objects. The load has not run them.
  std::span<const Constructor> constructors() const { return constructors_; }

  AddressRange whole() const { return whole_; }
  AddressRange globals() const { return globals_; }
  // As they were at the load.
  void ResetGlobals();

  // The first bytes of each thread's thread_local variables, and their size.
  std::span<const std::byte> tls_image() const { return tls_image_; }
  size_t tls_size() const { return tls_size_; }
  size_t tls_id() const { return tls_id_; }

 private:
  explicit Module(void* handle);

  void* const handle_;
  const lwsim_exports* exports_;
  std::span<const Constructor> constructors_;
  AddressRange whole_;
  AddressRange globals_;
  std::vector<std::byte> first_globals_;
  std::span<const std::byte> tls_image_;
  size_t tls_size_ = 0;
  size_t tls_id_ = 0;
};

template <class T = std::byte>
T* PointerTo(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_MODULE_H_
