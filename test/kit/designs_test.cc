// Each of the library's designs goes through the kit, as a user's would.

#include "locks/designs.h"
#include "lwsim/testing.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

const bool registered = [] {
  for (const internal::RegisteredDesign& one : internal::RegisteredDesigns()) {
    internal::RegisterLockTests(one.design, __FILE__, __LINE__);
  }
  return true;
}();

// No schedule of the checker is long enough to reach the usual bias.
template <class P>
using AdaptiveLockBiasedAtOnce =
    AdaptiveLock<P, std::integral_constant<uint32_t, 1>>;

LWSIM_TEST_LOCK(AdaptiveLockBiasedAtOnce);

}  // namespace
}  // namespace lwsim::test
