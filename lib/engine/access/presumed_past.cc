#include "engine/access/presumed_past.h"

#include <algorithm>
#include <cmath>

#include "engine/wal/wal_records.h"

namespace lwsim::internal {
namespace {

// From 0 to 1, and the same for a page in every run.
double ChanceOf(Block block, uint64_t salt) {
  return static_cast<double>(Mix(uint64_t{block} << 1 | salt) >> 11) * 0x1p-53;
}

// The pages that so many changes reach.
double Reached(double pages, double changes) {
  return pages > 0 ? -pages * std::expm1(-changes / pages) : 0;
}

}  // namespace

Lsn PresumedPast::Relation::NoteFirstChange(Block block) {
  ++first_changes_;
  if (ChanceOf(block, 0) >= image_chance_) return kNewPageLsn;
  ++images_;
  return 0;
}

uint32_t PresumedPast::Relation::AgeOf(Block block) const {
  constexpr double kFreezeAge = 200e6;  // autovacuum_freeze_max_age.
  return static_cast<uint32_t>(
      std::min(-mean_age_ * std::log1p(-ChanceOf(block, 1)), kFreezeAge));
}

// The inverse of Reached.
double PresumedPast::Relation::Changes() const {
  const auto reached = static_cast<double>(first_changes_.load());
  return reached > 0 ? -pages_ * std::log1p(-reached / (pages_ + 1)) : 0;
}

// A cycle is measured in runs like this one so far. It ends with its time or
// its WAL, and the WAL depends on the images, so its length is bisected.
void PresumedPast::Revise(const Totals& totals) {
  const double image_bytes = settings_.full_page_writes ? kPageSize : 0;
  const double records =
      std::max(0.0, static_cast<double>(totals.wal_bytes) -
                        static_cast<double>(Images()) * image_bytes);
  const double most_wal = static_cast<double>(settings_.checkpoint_segments) *
                          static_cast<double>(kWalSegmentSize);
  double cycle =
      std::chrono::duration<double>(settings_.checkpoint_timeout).count() *
      totals.tps / static_cast<double>(totals.transactions + 1);
  double too_short = 0;
  for (int round = 0; round < 30; ++round) {
    const double middle = (too_short + cycle) / 2;
    double wal = middle * records;
    for (const Relation& one : relations_)
      wal += image_bytes * Reached(one.pages_, middle * one.Changes());
    (wal < most_wal ? too_short : cycle) = middle;
  }
  for (Relation& one : relations_) {
    const double changes = one.Changes();
    if (changes == 0 || cycle == 0) continue;
    one.image_chance_ =
        settings_.full_page_writes
            ? Reached(one.pages_, cycle * changes) / (cycle * changes)
            : 0;
    one.mean_age_ = static_cast<double>(totals.xids) * one.pages_ / changes;
  }
}

uint64_t PresumedPast::FirstChanges() const {
  uint64_t sum = 0;
  for (const Relation& one : relations_) sum += one.first_changes_;
  return sum;
}

uint64_t PresumedPast::Images() const {
  uint64_t sum = 0;
  for (const Relation& one : relations_) sum += one.images_;
  return sum;
}

double PresumedPast::ShareWithImages() const {
  return static_cast<double>(Images()) /
         static_cast<double>(std::max<uint64_t>(FirstChanges(), 1));
}

}  // namespace lwsim::internal
