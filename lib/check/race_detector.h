#ifndef LWSIM_LIB_CHECK_RACE_DETECTOR_H_
#define LWSIM_LIB_CHECK_RACE_DETECTOR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "check/memory_model.h"
#include "check/word_table.h"

namespace lwsim::internal::check {

// The last write of each plain byte, and each thread's last read since.
class RaceDetector {
 public:
  struct Access {
    bool IsKnownAt(const Times& ordered) const {
      return time <= ordered.lanes[thread];
    }

    int16_t time;
    uint8_t thread;
    uint8_t bytes;  // A bit for each of the word's.
    bool writes;
  };
  struct Word {
    void Reuse(uintptr_t word) {
      address = word;
      written = 0;
      accesses.clear();
    }

    uintptr_t address = 0;
    uint64_t initial = 0;  // Before the first write.
    uint8_t written = 0;   // Bytes.
    std::vector<Access> accesses;
  };
  // An earlier access that does not happen before the present one.
  struct Race {
    size_t thread;
    uintptr_t address;
  };

  void Reset() { words_.Reset(); }
  std::span<const Word> words() const { return words_.entries(); }

  std::optional<Race> Record(AddressRange range, size_t thread, bool writes,
                             const Times& ordered);
  // For an atomic access, which races with a plain write, and if it is a store,
  // with a plain read. It must lie in one word.
  std::optional<Race> Test(AddressRange range, bool writes,
                           const Times& ordered);
  // The end of an object is its last write.
  std::optional<Race> End(AddressRange range, const Times& ordered);

 private:
  WordTable<Word> words_;
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_RACE_DETECTOR_H_
