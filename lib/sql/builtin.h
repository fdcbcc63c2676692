#ifndef LWSIM_SQL_BUILTIN_H_
#define LWSIM_SQL_BUILTIN_H_

#include <cstdint>
#include <string>

namespace lwsim::internal {

// The options of `pgbench -i`.
struct PgbenchTables {
  int64_t scale = 1;
  bool is_unlogged = false;
  bool has_foreign_keys = false;
  int partitions = 0;
  bool is_hashed = false;
  int fillfactor = 100;
};

// SQL that makes and fills those tables.
std::string PgbenchSchema(const PgbenchTables& tables);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_BUILTIN_H_
