#include "lwsim/lock_stats.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "lwsim/counted.h"
#include "stats/counter_table.h"
#include "stats/dialect.h"

namespace lwsim {
namespace {

// To a reader of the lines, a colon ends the name, and a number at either end
// of it is an id.
std::string AsKey(std::string_view name) {
  std::string key =
      absl::ascii_isdigit(static_cast<unsigned char>(name.front())) ? "_" : "";
  for (size_t i = 0; i < name.size(); ++i) {
    const auto letter = static_cast<unsigned char>(name[i]);
    const bool precedes_number =
        letter == ' ' && i + 1 < name.size() &&
        absl::ascii_isdigit(static_cast<unsigned char>(name[i + 1]));
    key += letter == ':' || letter < ' ' || precedes_number ? '_' : name[i];
  }
  return key;
}

}  // namespace

LockStats::LockStats() : LockStats(Options()) {}

LockStats::LockStats(const Options& options)
    : table_(std::make_unique<internal::CounterTable>(options.timing)) {}

LockStats::~LockStats() = default;

std::vector<LockCounts> LockStats::Totals() const {
  return table_->Totals(table_->Threads());
}

LockCounts LockStats::Total(std::string_view lock) const {
  return internal::CountsNamed(Totals(), lock);
}

std::string LockStats::ToString() const {
  // Ids past the buffers' are those of a server with 8GB of them.
  constexpr int64_t kSharedBuffers = int64_t{1} << 20;
  std::string text;
  for (const LockLine& line :
       table_->Lines(table_->Threads(), kSharedBuffers, /*backend=*/0)) {
    std::string one = internal::FormatLockLine(line);
    const std::string_view name = table_->OwnNameOf(line, kSharedBuffers);
    if (!name.empty()) one.replace(0, one.find(':'), "lwlock " + AsKey(name));
    text += one;
  }
  return text;
}

namespace internal {

CounterTable& TableOf(const LockStats& stats) { return *stats.table_; }

LockMeter MeterFor(LockStats& stats, std::string_view name) {
  return TableOf(stats).Register(name, 1).front();
}

std::string DescribeNotHeld(const ThreadContext& self, const LockMeter& meter,
                            const void* lock, LockMode mode) {
  const auto* end = self.held.begin() + self.held_count;
  const LockMode other_mode = mode == kShared ? kExclusive : kShared;
  std::string text = "released lock " + std::string(meter.name);
  if (std::find(self.held.begin(), end, HeldKey(lock, other_mode)) == end) {
    return text + ", which is not held by this thread";
  }
  return text + (mode == kShared ? " as shared, but it is held as exclusive"
                                 : " as exclusive, but it is held as shared");
}

std::string DescribeTooManyHeld(const LockMeter& meter) {
  return "lock " + std::string(meter.name) + " is one more than the " +
         std::to_string(ThreadContext::kMaxHeldLocks) +
         " that a thread may hold";
}

}  // namespace internal
}  // namespace lwsim
