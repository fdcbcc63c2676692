#include "stats/counter_table.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "platform/failure.h"
#include "stats/lock_ids.h"
#include "stats/time_summary.h"

namespace lwsim::internal {
namespace {

// A user's own locks are numbered after the server's, as an extension's are.
int64_t FirstOwnLockId(const LockIds& ids) {
  return ids.IdOf(kFastPathLock.name, kMaxThreads);
}

}  // namespace

CounterRow* LockMeter::AddCounters(int thread) const noexcept {
  return rows->counters.Add(thread);
}

LockHistograms* LockMeter::AddHistograms(int thread) const noexcept {
  return rows->histograms->Add(thread);
}

CounterTable::CounterTable(bool timing) {
  if (timing) rows_->histograms.emplace();
}

std::vector<LockMeter> CounterTable::Register(std::string_view name,
                                              int parts) {
  const LockKind* kind = FindLockKind(name);
  if (kind != nullptr) name = kind->name;

  const std::lock_guard guard(mutex_);
  size_t index = 0;
  while (index < locks_.size() && !SameName(locks_[index].name, name)) ++index;
  if (index == locks_.size()) {
    const size_t end = columns_in_use_ + static_cast<size_t>(parts);
    if (index == CounterRows::kNames || end > CounterRows::kCounters) {
      AbortWith(nullptr, absl::StrCat("no room to count ", Quoted(name),
                                      ": one LockStats takes ",
                                      CounterRows::kNames, " lock names"));
    }
    locks_.push_back(
        {rows_->names.emplace_back(name), kind, columns_in_use_, parts});
    columns_in_use_ = end;
  }

  const Lock& lock = locks_[index];
  std::vector<LockMeter> meters;
  meters.reserve(static_cast<size_t>(parts));
  for (int part = 0; part < parts; ++part) {
    meters.push_back(
        {.counters = rows_->counters.rows(),
         .histograms = rows_->histograms ? rows_->histograms->rows() : nullptr,
         .counters_column = static_cast<uint32_t>(
             lock.first_column + static_cast<size_t>(part % lock.parts)),
         .histograms_column = static_cast<uint32_t>(index),
         .name = kind != nullptr ? kind->label : lock.name,
         .rows = rows_});
  }
  return meters;
}

void CounterTable::Clear(int thread) {
  const std::lock_guard guard(mutex_);
  if (CounterRow* row = rows_->counters.Find(thread)) {
    std::uninitialized_value_construct_n(row->acquisitions.begin(),
                                         columns_in_use_);
    std::uninitialized_value_construct_n(row->others.begin(), columns_in_use_);
  }
  LockHistograms* row =
      rows_->histograms ? rows_->histograms->Find(thread) : nullptr;
  for (size_t i = 0; row != nullptr && i < locks_.size(); ++i) {
    LockHistograms& times = row[i];
    // Writing to an unused one would make it take memory.
    if (times.holds[kShared].count() + times.holds[kExclusive].count() > 0) {
      std::construct_at(&times);
    }
  }
}

CounterTable::Diversion::~Diversion() {
  if (!is_counting_) Toggle();
  rows_.counters.Release(other_counters_);
  if (rows_.histograms) rows_.histograms->Release(other_histograms_);
}

void CounterTable::Diversion::Toggle() {
  is_counting_ = !is_counting_;
  rows_.counters.Exchange(thread_, other_counters_);
  if (rows_.histograms) rows_.histograms->Exchange(thread_, other_histograms_);
}

std::vector<int> CounterTable::Threads() const {
  std::vector<int> threads(static_cast<size_t>(rows_->counters.end()));
  std::iota(threads.begin(), threads.end(), 0);
  return threads;
}

bool CounterTable::IsOutOfMemory() const {
  return rows_->counters.is_out_of_memory() ||
         (rows_->histograms && rows_->histograms->is_out_of_memory());
}

CounterTable::Cell CounterTable::CountersAt(int thread, const Lock& lock,
                                            int part) const {
  static const LockCounters none;
  const CounterRow* row = rows_->counters.Find(thread);
  if (row == nullptr) return {0, 0, none};
  const size_t column = lock.first_column + static_cast<size_t>(part);
  return {row->acquisitions[column][kShared].Get(),
          row->acquisitions[column][kExclusive].Get(), row->others[column]};
}

LockTimes CounterTable::TimesOf(size_t lock_index,
                                std::span<const int> threads) const {
  LockHistograms sum;
  for (const int thread : threads) {
    const LockHistograms* row = rows_->histograms->Find(thread);
    if (row == nullptr) continue;
    const LockHistograms& one = row[lock_index];
    for (const LockMode mode : {kShared, kExclusive}) {
      sum.waits[mode].Merge(one.waits[mode]);
      sum.holds[mode].Merge(one.holds[mode]);
    }
  }
  return {.shared_wait = Summarize(sum.waits[kShared]),
          .exclusive_wait = Summarize(sum.waits[kExclusive]),
          .shared_hold = Summarize(sum.holds[kShared]),
          .exclusive_hold = Summarize(sum.holds[kExclusive])};
}

std::vector<LockCounts> CounterTable::Totals(
    std::span<const int> threads) const {
  if (IsOutOfMemory()) throw std::bad_alloc();
  const std::lock_guard guard(mutex_);
  std::vector<LockCounts> totals;
  for (const Lock& lock : locks_) {
    LockCounts total;
    total.lock = lock.name;
    total.label = lock.kind != nullptr ? lock.kind->label : lock.name;
    for (const int thread : threads) {
      for (int part = 0; part < lock.parts; ++part) {
        const auto [shacq, exacq, counters] = CountersAt(thread, lock, part);
        total.shacq += shacq;
        total.exacq += exacq;
        total.blk += counters.blocks.Get();
        total.spindelay += counters.spin_delays.Get();
        total.dequeue_self += counters.self_dequeues.Get();
        total.wait_ns += counters.wait_ns.Get();
        total.uncounted_shacq += counters.uncounted[kShared].Get();
        total.uncounted_exacq += counters.uncounted[kExclusive].Get();
        total.followers += counters.followers.Get();
      }
    }
    if (rows_->histograms) total.times = TimesOf(totals.size(), threads);
    totals.push_back(std::move(total));
  }
  return totals;
}

std::vector<LockLine> CounterTable::Lines(std::span<const int> threads,
                                          int64_t shared_buffers,
                                          int backend) const {
  if (IsOutOfMemory()) throw std::bad_alloc();
  const std::lock_guard guard(mutex_);
  std::vector<LockLine> lines;
  const LockIds ids(kJuly2011, {.shared_buffers = shared_buffers});
  int64_t next_user_id = FirstOwnLockId(ids);
  for (const Lock& lock : locks_) {
    for (int part = 0; part < lock.parts; ++part) {
      LockLine line;
      line.part = lock.name == kFastPathLock.name ? backend + part : part;
      if (lock.kind != nullptr) line.lock = lock.kind->name;
      line.id = lock.kind != nullptr ? ids.IdOf(line.lock, line.part)
                                     : next_user_id++;
      for (const int thread : threads) {
        const auto [shacq, exacq, counters] = CountersAt(thread, lock, part);
        line.shacq += shacq;
        line.exacq += exacq;
        line.blk += counters.blocks.Get();
        line.spindelay += counters.spin_delays.Get();
        line.dequeue_self += counters.self_dequeues.Get();
      }
      const uint64_t events = line.shacq + line.exacq + line.blk +
                              line.spindelay + line.dequeue_self;
      if (events > 0) lines.push_back(line);
    }
  }
  std::stable_sort(
      lines.begin(), lines.end(),
      [](const LockLine& a, const LockLine& b) { return a.id < b.id; });
  return lines;
}

std::string_view CounterTable::OwnNameOf(const LockLine& line,
                                         int64_t shared_buffers) const {
  if (!line.lock.empty()) return {};
  const std::lock_guard guard(mutex_);
  int64_t end =
      FirstOwnLockId(LockIds(kJuly2011, {.shared_buffers = shared_buffers}));
  for (const Lock& lock : locks_) {
    if (lock.kind == nullptr && line.id < (end += lock.parts)) return lock.name;
  }
  return {};
}

LockCounts CountsNamed(std::span<const LockCounts> locks,
                       std::string_view name) {
  if (const LockKind* kind = FindLockKind(name)) name = kind->name;
  for (const LockCounts& counts : locks) {
    if (SameName(counts.lock, name)) return counts;
  }
  return {};
}

}  // namespace lwsim::internal
