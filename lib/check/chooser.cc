#include "check/chooser.h"

namespace lwsim::internal::check {

void Chooser::Restart(Mode mode) {
  mode_ = mode;
  choices_.clear();
  thread_choices_ = 0;
  preemptions_left_ = preemptions_;
  weak_left_ = weak_outcomes_;
  has_diverged_ = false;
}

void Chooser::BeginSearch(int preemptions, int weak_outcomes) {
  preemptions_ = preemptions;
  weak_outcomes_ = weak_outcomes;
  frames_.clear();
  Restart(Mode::kSearch);
}

bool Chooser::Backtrack() {
  frames_.resize(std::min(frames_.size(), choices_.size()));
  while (!frames_.empty() && frames_.back().untried == 0) frames_.pop_back();
  if (frames_.empty()) return false;
  Frame& last = frames_.back();
  last.value = Lowest(last.untried);
  last.untried &= last.untried - 1;
  Restart(Mode::kSearch);
  return true;
}

// Burckhardt et al., "A randomized scheduler with probabilistic guarantees of
// finding bugs": the highest priority runs, and drops at a few random steps.
void Chooser::BeginRandom(uint64_t seed, uint64_t number, uint32_t length) {
  Restart(Mode::kRandom);
  random_ = Random(seed, number);
  weak_left_ = static_cast<int>(number / kMostChanges % 4);
  lowest_priority_ = 0;
  const auto bits = static_cast<uint32_t>(random_.Next());
  for (uint32_t thread = 0; thread < kLanes; ++thread) {
    const uint32_t mixed = (bits ^ thread * 0x9e3779b9) * 0x85ebca6b;
    priorities_[thread] =
        static_cast<int32_t>((mixed ^ mixed >> 15) * 0xc2b2ae35 >> 1);
  }
  uint64_t places = random_.Next();
  for (size_t i = 0; i < kMostChanges; ++i, places >>= 16) {
    changes_[i] =
        i <= number % kMostChanges
            ? 1 + static_cast<uint32_t>((places & 0xffff) * length >> 16)
            : 0;
  }
}

void Chooser::BeginReplay(const Choices& choices) {
  script_ = choices;
  Restart(Mode::kReplay);
}

bool Chooser::HasDiverged() const {
  return has_diverged_ ||
         std::any_of(script_.begin() +
                         std::min(std::ssize(script_), std::ssize(choices_)),
                     script_.end(), [](uint8_t choice) { return choice != 0; });
}

size_t Chooser::ChooseFreely(uint32_t values, uint32_t also_valid) {
  const Options options = {Lowest(values), values, 0, also_valid};
  if (mode_ != Mode::kRandom) return Follow(options, preemptions_left_);
  for (auto skip = random_.Below(static_cast<uint32_t>(std::popcount(values)));
       skip > 0; --skip) {
    values &= values - 1;
  }
  return Record(options, Lowest(values));
}

size_t Chooser::Follow(const Options& options, int& budget) {
  const size_t depth = choices_.size();
  size_t value = options.usual;
  if (mode_ == Mode::kReplay) {
    if (depth < script_.size() && script_[depth] != 0)
      value = script_[depth] - size_t{1};
  } else if (depth < frames_.size()) {
    value = frames_[depth].value;
  } else if (mode_ == Mode::kSearch) {
    frames_.push_back({value, Alternatives(options, budget)});
  }
  if (value == options.usual) return Record(options, value);
  if ((Only(value) & (options.free | options.costly | options.pointless)) ==
      0) {
    has_diverged_ = true;
    value = options.usual;
  }
  budget -= (Only(value) & options.costly) != 0 ? 1 : 0;
  return Record(options, value);
}

size_t Chooser::ByPriority(const Options& options, size_t self,
                           bool self_yields) {
  bool drops = self_yields;
  for (const uint32_t change : changes_) drops |= change == thread_choices_;
  if (drops) Demote(self);
  size_t best = options.usual;
  for (uint32_t rest = options.free | options.costly; rest != 0;
       rest &= rest - 1) {
    best = priorities_[Lowest(rest)] > priorities_[best] ? Lowest(rest) : best;
  }
  return best;
}

}  // namespace lwsim::internal::check
