// pgbench's distributions and hashes. The hashes give pgbench's own values. The
// rest have its documented distributions, but not its sequences.

#ifndef LWSIM_PLAN_SCRIPT_FUNCTIONS_H_
#define LWSIM_PLAN_SCRIPT_FUNCTIONS_H_

#include <cstdint>

#include "lwsim/internal/random.h"

namespace lwsim::internal {

// Each is in [0, count). The parameter must be in the range that pgbench takes.
int64_t DrawExponential(Random& random, int64_t count, double parameter);
int64_t DrawGaussian(Random& random, int64_t count, double parameter);
int64_t DrawZipfian(Random& random, int64_t count, double parameter);

int64_t HashMurmur2(int64_t value, int64_t seed);
int64_t HashFnv1a(int64_t value, int64_t seed);

// For each seed, a permutation of [0, size). `value` is taken modulo `size`.
int64_t Permute(int64_t value, int64_t size, int64_t seed);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_SCRIPT_FUNCTIONS_H_
