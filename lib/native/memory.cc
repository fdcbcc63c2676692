#include <cstring>
#include <new>

#include "base/reservation.h"
#include "lwsim/native.h"

namespace lwsim {
namespace {

constexpr size_t kLargeBlock = size_t{64} << 10;
constexpr size_t kAlignment = 128;

}  // namespace

void* Native::Allocate(size_t size) {
  if (size >= kLargeBlock) return internal::ReservePages(size);
  // Rounded up, so that no stranger shares the last cache line.
  size = (size + kAlignment - 1) / kAlignment * kAlignment;
  return std::memset(::operator new(size, std::align_val_t(kAlignment)), 0,
                     size);
}

void Native::Free(void* address, size_t size) {
  if (size >= kLargeBlock) {
    internal::ReleasePages(address, size);
  } else {
    ::operator delete(address, std::align_val_t(kAlignment));
  }
}

}  // namespace lwsim
