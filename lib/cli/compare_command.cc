#include "cli/commands.h"

namespace lwsim::internal {

Action CompareCommand(Grammar& /*grammar*/) {
  return [] { return absl::UnimplementedError("compare is not built yet"); };
}

}  // namespace lwsim::internal
