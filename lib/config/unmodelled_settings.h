#ifndef LWSIM_LIB_CONFIG_UNMODELLED_SETTINGS_H_
#define LWSIM_LIB_CONFIG_UNMODELLED_SETTINGS_H_

#include <string>
#include <vector>

namespace lwsim::internal {

// The settings of PostgreSQL 7.2 to 18 that have no effect here, in lower case.
std::vector<std::string> UnmodelledSettings();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_UNMODELLED_SETTINGS_H_
