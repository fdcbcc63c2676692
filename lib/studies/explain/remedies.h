// What `lwsim explain` tries against each limit.

#ifndef LWSIM_LIB_STUDIES_EXPLAIN_REMEDIES_H_
#define LWSIM_LIB_STUDIES_EXPLAIN_REMEDIES_H_

#include <string>
#include <vector>

#include "lwsim/run_options.h"
#include "report/limits.h"

namespace lwsim::internal {

struct Alternative {
  std::string name;  // The options that make it, as one would type them.
  RunOptions options;
};

// The likeliest first. Each is valid, and changes something. `spelled` is the
// config of a result of `options`.
std::vector<Alternative> RemediesFor(const Limit& limit,
                                     const RunOptions& options,
                                     const RunOptions& spelled);

// The newest server, and another design for a lock. Each may be left out.
std::vector<Alternative> VersionsAndDesignsFor(const Limit& limit,
                                               const RunOptions& options,
                                               const RunOptions& spelled);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_EXPLAIN_REMEDIES_H_
