// One run of a benchmark case, with its hot loop compiled for the exact types.
//
// A load is a class template over a Platform. Load(stats, threads, shape)
// builds what is shared, and Connect(thread) returns that thread's step, a
// callable.

#ifndef LWSIM_INTERNAL_TRIAL_H_
#define LWSIM_INTERNAL_TRIAL_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "lwsim/counted.h"
#include "lwsim/internal/lock_load.h"
#include "lwsim/internal/window.h"
#include "lwsim/sim.h"

namespace lwsim::internal {

class Trial {
 public:
  virtual ~Trial() = default;
  // Each thread calls it once.
  virtual void Run(int thread) = 0;
  virtual Measurement Finish() const = 0;
};

using MakeTrial = std::function<std::unique_ptr<Trial>(
    LockStats& stats, int threads, std::chrono::nanoseconds length)>;

template <Platform P, class Load, class Shape>
MakeTrial TrialOf(const Shape& shape) {
  class LoadTrial : public Trial {
   public:
    LoadTrial(LockStats& stats, int threads, const Shape& its_shape,
              std::chrono::nanoseconds length)
        : load_(stats, threads, its_shape), window_(threads, length) {}
    void Run(int thread) override {
      window_.Run(thread, load_.Connect(thread));
    }
    Measurement Finish() const override { return window_.Finish(); }

   private:
    Load load_;
    Window<P> window_;
  };
  return
      [shape](LockStats& stats, int threads, std::chrono::nanoseconds length) {
        return std::make_unique<LoadTrial>(stats, threads, shape, length);
      };
}

// `Lock` is Counted, or else bare and uncounted.
template <Platform P, class Lock>
class LockLoad {
 public:
  LockLoad(LockStats& stats, int /*threads*/, const LockMix& mix)
      : mix_(mix), lock_(Build(stats)) {}

  auto Connect(int thread) {
    return [this, mix = mix_,
            random = Random(1, static_cast<uint64_t>(thread))]() mutable {
      UseLock<P>(lock_, mix, random);
    };
  }

 private:
  static Lock Build(LockStats& stats) {
    if constexpr (std::is_default_constructible_v<Lock>) {
      return Lock();
    } else {
      return Lock(stats, "the lock");
    }
  }

  const LockMix mix_;
  alignas(128) Lock lock_;
};

// How to try one lock under any mix. A peer has no simulated form.
struct LockTrials {
  template <template <class...> class Design, class = Design<Native>>
  static LockTrials OfCounted() {
    return {TrialOf<Native, LockLoad<Native, Counted<Native, Design>>, LockMix>,
            TrialOf<Sim, LockLoad<Sim, Counted<Sim, Design>>, LockMix>};
  }
  template <class Lock>
  static LockTrials OfBare() {
    return {TrialOf<Native, LockLoad<Native, Lock>, LockMix>, nullptr};
  }

  MakeTrial (*native)(const LockMix&);
  MakeTrial (*simulated)(const LockMix&);
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_TRIAL_H_
