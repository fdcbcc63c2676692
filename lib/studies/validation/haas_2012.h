// Robert Haas, "some longer, larger pgbench tests with various
// performance-related patches", pgsql-hackers, January 2012: one run of each
// patch, at scale 300 for 30 minutes, with 32 clients on the machine of 2011.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_HAAS_2012_H_
#define LWSIM_LIB_STUDIES_VALIDATION_HAAS_2012_H_

#include <string>
#include <vector>

#include "config/versions.h"
#include "lwsim/run_options.h"

namespace lwsim::internal {

struct Patch {
  std::string name;  // The mail's.
  double tps;
  // The patches' texts are lost. These are our reading of their names.
  SettingTexts switches;
};

// The first is the unpatched server.
const std::vector<Patch>& Haas2012Patches();

// The study's configuration is lost too, so this has that of Haas 2011.
RunOptions Haas2012Run(const Patch& patch);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_HAAS_2012_H_
