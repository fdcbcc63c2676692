#include "cli/commands.h"

namespace lwsim::internal {

Action SweepCommand(Grammar& /*grammar*/) {
  return [] { return absl::UnimplementedError("sweep is not built yet"); };
}

}  // namespace lwsim::internal
