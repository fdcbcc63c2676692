// Every option of pgbench 7 to 18, and what `run` and `sweep` make of it.

#ifndef LWSIM_LIB_CLI_PGBENCH_OPTIONS_H_
#define LWSIM_LIB_CLI_PGBENCH_OPTIONS_H_

#include <span>
#include <string_view>

namespace lwsim::internal {

struct PgbenchOption {
  enum Treatment {
    kOwn,      // The command has it too.
    kIgnored,  // It cannot change the result.
    kRefused,  // It would, and is not modelled.
  };

  char letter;  // Or 0.
  std::string_view name;
  bool takes_value;
  Treatment treatment;
  std::string_view reason = {};
  // A value with which a refused option asks only for what lwsim does anyway.
  std::string_view harmless_value = {};
};

std::span<const PgbenchOption> PgbenchOptions();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_PGBENCH_OPTIONS_H_
