#include "cli/commands.h"

namespace lwsim::internal {

Action ReportCommand(Grammar& /*grammar*/) {
  return [] { return absl::UnimplementedError("report is not built yet"); };
}

}  // namespace lwsim::internal
