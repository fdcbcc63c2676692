#include "lwsim/result.h"

#include "stats/counter_table.h"

namespace lwsim {

LockCounts Result::Lock(std::string_view name) const {
  return internal::CountsNamed(locks, name);
}

}  // namespace lwsim
