#include "check/race_detector.h"

#include <algorithm>
#include <bit>

namespace lwsim::internal::check {
namespace {

// Requires that they overlap.
uint8_t BytesOf(uintptr_t word, AddressRange range) {
  const uintptr_t first = std::max(word, range.start) - word;
  const uintptr_t end = std::min(kWordBytes, range.start + range.size - word);
  return static_cast<uint8_t>((1U << end) - (1U << first));
}

std::optional<RaceDetector::Race> FindRace(const RaceDetector::Word& word,
                                           uint8_t bytes, bool writes,
                                           const Times& ordered) {
  for (const RaceDetector::Access& access : word.accesses) {
    const auto common = static_cast<uint8_t>(access.bytes & bytes);
    if (common != 0 && (writes || access.writes) &&
        !access.IsKnownAt(ordered)) {
      return RaceDetector::Race{
          access.thread,
          word.address + static_cast<uintptr_t>(std::countr_zero(common))};
    }
  }
  return std::nullopt;
}

template <class Predicate>
void Supersede(RaceDetector::Word& word, uint8_t bytes, Predicate is_old) {
  size_t kept = 0;
  for (RaceDetector::Access access : word.accesses) {
    if (is_old(access)) access.bytes &= static_cast<uint8_t>(~bytes);
    if (access.bytes != 0) word.accesses[kept++] = access;
  }
  word.accesses.resize(kept);
}

}  // namespace

std::optional<RaceDetector::Race> RaceDetector::Record(AddressRange range,
                                                       size_t thread,
                                                       bool writes,
                                                       const Times& ordered) {
  for (uintptr_t at = range.start & -kWordBytes; at < range.start + range.size;
       at += kWordBytes) {
    Word& word = words_.At(at);
    const uint8_t bytes = BytesOf(at, range);
    if (const auto race = FindRace(word, bytes, writes, ordered)) return race;
    // Whoever is ordered after this read is ordered after the reads before it.
    Supersede(word, bytes, [&](const Access& old) {
      return writes || (!old.writes && old.IsKnownAt(ordered));
    });
    word.accesses.push_back(
        {ordered.lanes[thread], static_cast<uint8_t>(thread), bytes, writes});
    if (!writes) continue;
    if (word.written == 0) word.initial = PeekWord(at);
    word.written |= bytes;
  }
  return std::nullopt;
}

std::optional<RaceDetector::Race> RaceDetector::Test(AddressRange range,
                                                     bool writes,
                                                     const Times& ordered) {
  const Word* word = words_.Find(range.start & -kWordBytes);
  if (word == nullptr) return std::nullopt;
  return FindRace(*word, BytesOf(word->address, range), writes, ordered);
}

std::optional<RaceDetector::Race> RaceDetector::End(AddressRange range,
                                                    const Times& ordered) {
  for (Word& word : words_.entries()) {
    if (word.address + kWordBytes <= range.start ||
        word.address >= range.start + range.size) {
      continue;
    }
    const uint8_t bytes = BytesOf(word.address, range);
    if (const auto race = FindRace(word, bytes, /*writes=*/true, ordered))
      return race;
    Supersede(word, bytes, [](const Access& /*old*/) { return true; });
    word.written &= static_cast<uint8_t>(~bytes);
  }
  return std::nullopt;
}

}  // namespace lwsim::internal::check
