// The sizes that are compiled into PostgreSQL.

#ifndef LWSIM_CONFIG_BUILD_CONSTANTS_H_
#define LWSIM_CONFIG_BUILD_CONSTANTS_H_

#include <cstddef>
#include <cstdint>

namespace lwsim::internal {

// BLCKSZ: of tables, indexes, SLRUs and WAL alike.
inline constexpr size_t kPageSize = 8192;
inline constexpr int64_t kPageBytes = kPageSize;  // For sums with settings.
inline constexpr uint64_t kWalSegmentSize = uint64_t{16} << 20;

}  // namespace lwsim::internal

#endif  // LWSIM_CONFIG_BUILD_CONSTANTS_H_
