// Makes an execution's choices: by depth-first search, by PCT, or from a
// record.

#ifndef LWSIM_LIB_CHECK_CHOOSER_H_
#define LWSIM_LIB_CHECK_CHOOSER_H_

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "check/memory_model.h"
#include "lwsim/internal/random.h"

namespace lwsim::internal::check {

// For each choice in turn: 0 for the usual value, or else the value plus one.
using Choices = std::vector<uint8_t>;

class Chooser {
 public:
  // Values are numbers below 32, and sets of them are bits.
  struct Options {
    size_t usual;
    uint32_t free = 0;
    uint32_t costly = 0;
    uint32_t pointless = 0;  // Free, but not worth a search's time.
  };

  void BeginSearch(int preemptions, int weak_outcomes);
  // Sets up the search's next execution. Returns false if there is none.
  bool Backtrack();
  // `length` is a guess at the number of ChooseThread calls to come.
  void BeginRandom(uint64_t seed, uint64_t number, uint32_t length);
  void BeginReplay(const Choices& choices);

  const Choices& choices() const { return choices_; }
  uint32_t thread_choices() const { return thread_choices_; }
  // A replay asked for a value that was not on offer, or for too many.
  bool HasDiverged() const;

  int preemptions_left() const { return preemptions_left_; }
  int weak_outcomes_left() const { return weak_left_; }
  bool is_searching() const { return mode_ == Mode::kSearch; }
  // The next choice is not one that was made before.
  bool IsInventing() const {
    return mode_ == Mode::kRandom ||
           (mode_ == Mode::kSearch && choices_.size() >= frames_.size());
  }
  // The search has not been here by this way, and would branch.
  bool WouldBranch(const Options& options) const {
    return mode_ == Mode::kSearch && choices_.size() >= frames_.size() &&
           Alternatives(options, preemptions_left_) != 0;
  }
  // The rest of this execution of the search makes the usual choices.
  void Coast() { mode_ = Mode::kCoast; }

  // A costly thread is a preemption.
  size_t ChooseThread(const Options& options, size_t self, bool self_yields) {
    ++thread_choices_;
    if (mode_ != Mode::kRandom) return Follow(options, preemptions_left_);
    return Record(options, ByPriority(options, self, self_yields));
  }
  // For a yield that leaves no choice.
  void Demote(size_t thread) { priorities_[thread] = --lowest_priority_; }
  // A replay may also ask for any of `also_valid`.
  size_t ChooseFreely(uint32_t values, uint32_t also_valid = 0);
  // Returns 0 for the ordinary outcome, or else from 1 to `unusual`.
  size_t ChooseOutcome(size_t unusual) {
    if (mode_ == Mode::kRandom) {
      const bool is_weak = weak_left_ > 0 && random_.Next() % 8 == 0;
      weak_left_ -= is_weak ? 1 : 0;
      return Record({0}, is_weak ? 1 + random_.Next() % unusual : 0);
    }
    return Follow({0, 0, (Only(unusual) - 1) << 1}, weak_left_);
  }

 private:
  enum class Mode : uint8_t { kSearch, kCoast, kRandom, kReplay };
  static constexpr size_t kMostChanges = 4;

  struct Frame {
    size_t value;
    uint32_t untried;
  };

  static uint32_t Alternatives(const Options& options, int budget) {
    return (options.free | (budget > 0 ? options.costly : 0)) &
           ~Only(options.usual);
  }
  void Restart(Mode mode);
  size_t Follow(const Options& options, int& budget);
  size_t ByPriority(const Options& options, size_t self, bool self_yields);
  size_t Record(const Options& options, size_t value) {
    choices_.push_back(
        static_cast<uint8_t>(value == options.usual ? 0 : value + 1));
    return value;
  }

  Mode mode_ = Mode::kSearch;
  Choices choices_;
  uint32_t thread_choices_ = 0;
  int preemptions_ = 0;
  int weak_outcomes_ = 0;
  int preemptions_left_ = 0;
  int weak_left_ = 0;

  std::vector<Frame> frames_;
  Choices script_;
  bool has_diverged_ = false;

  Random random_;
  std::array<int32_t, kLanes> priorities_{};
  int32_t lowest_priority_ = 0;
  std::array<uint32_t, kMostChanges> changes_{};  // Values of thread_choices_.
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_CHOOSER_H_
