#include "base/exceptions.h"

#include <sys/resource.h>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/reservation.h"

namespace lwsim::internal {

std::string AddressSpaceLimitNote() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) return "";
  return absl::StrCat("; this process is limited to ", limit.rlim_cur >> 20,
                      " MB of address space (ulimit -v)");
}

absl::Status StatusOfException(const std::exception_ptr& thrown) {
  const auto exhausted = [](const std::string& detail) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "out of memory or address space", detail, AddressSpaceLimitNote()));
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const MappingRefused& refused) {
    return exhausted(absl::StrCat(": another ", ((refused.size - 1) >> 20) + 1,
                                  " MB was refused"));
  } catch (const std::bad_alloc&) {
    return exhausted("");
  } catch (const std::exception& error) {
    // As from Create().value().
    const auto* access = dynamic_cast<const absl::BadStatusOrAccess*>(&error);
    if (access != nullptr && absl::IsResourceExhausted(access->status())) {
      return access->status();
    }
    return absl::AbortedError(absl::StrCat("an exception: ", error.what()));
  } catch (...) {
    return absl::AbortedError("an exception: not a std::exception");
  }
}

}  // namespace lwsim::internal
