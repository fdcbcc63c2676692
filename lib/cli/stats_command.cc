#include "cli/commands.h"

namespace lwsim::internal {

Action StatsCommand(Grammar& /*grammar*/) {
  return [] { return absl::UnimplementedError("stats is not built yet"); };
}

}  // namespace lwsim::internal
