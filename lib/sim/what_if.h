// Holds of a lock whose length a what-if has changed.
//
// Time that others have already seen pass cannot be taken back. So while such a
// lock is the last that a thread took, the thread is frozen: it runs on without
// giving anyone a turn. When it thaws, the time that it used is scaled. A free
// lock's is put off until the release, so that holds overlap in time although
// the host runs them one after another, and the data stays correct.
//
// It thaws for whatever needs other threads: another LWLock, a spin or a sleep.
// That time is not scaled, and meanwhile even a free lock keeps others out.

#ifndef LWSIM_LIB_SIM_WHAT_IF_H_
#define LWSIM_LIB_SIM_WHAT_IF_H_

#include <chrono>

namespace lwsim::internal {

struct HoldChange {
  bool IsAny() const { return is_free || factor != 1; }

  double factor = 1;
  bool is_free = false;
};

// These surround every acquisition and release of a run that has such holds.
// `lock` is null if the attempt failed.
void SimBeforeAcquire(const HoldChange& change);
void SimAfterAcquire(const HoldChange& change, const void* lock);
void SimBeforeRelease();
void SimAfterRelease(const void* lock);

// Lets other threads run for a while, which grows with the time `waited`, and
// returns the new total. It touches no cache line, and nobody has to wake it.
std::chrono::nanoseconds SimBackOff(std::chrono::nanoseconds waited);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SIM_WHAT_IF_H_
