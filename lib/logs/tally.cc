#include "logs/tally.h"

#include <algorithm>

#include "base/text.h"
#include "stats/lock_names.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostTranches = 10'000;
constexpr size_t kMostUnfoldedIds = 50'000;
constexpr size_t kMostPidsKept = 500'000;

Release EarlyRelease(LineFormat format, const LogOptions& options) {
  std::vector<std::string> unsaid;
  return ChooseRelease(format, /*is_like_9_6=*/false, options, unsaid);
}

// A name in another letter case stays as the server spelt it.
std::string NameOfTranche(std::string_view label) {
  const std::string_view name = NameForLabel(label).value_or(label);
  return std::string(SameName(name, label) ? label : name);
}

bool LiesFromTheBuffersOn(std::string_view name) {
  return name == "BufferIO" || name == "BufferContent" ||
         name == "SerialBuffer" || name == "LockFastPath" ||
         name == "NotifyBuffer";
}

}  // namespace

Tally::Tally(LineFormat format, const LogOptions& options)
    : format_(format),
      options_(options),
      early_namer_(EarlyRelease(format, options), options),
      wanted_(NameForLabel(options.lock).value_or(options.lock)),
      tranches_(1),
      highest_foldable_(early_namer_.last_buffer_id()),
      keeps_buffer_ids_(options.breakdown == Breakdown::kByLock &&
                        (Wants("BufferIO") || Wants("BufferContent"))),
      fold_at_size_(2 * kMostUnfoldedIds) {
  if (options.breakdown == Breakdown::kNone &&
      early_namer_.first_buffer_id() != UINT64_MAX) {
    fixed_ids_.resize(early_namer_.first_buffer_id() + 2);
  }
}

void Tally::Add(const Record& record) {
  ++lines_;
  if (record.pid != last_pid_) CountProcess(record.pid);
  bool overflows = false;
  for (size_t i = 0; i < total_.size(); ++i) {
    overflows |=
        __builtin_add_overflow(total_[i], record.counters[i], &total_[i]);
  }
  if (overflows) {
    status_ = absl::InvalidArgumentError("the sum does not fit in 64 bits");
  }
  if (record.kind == KeyKind::kId ||
      (record.kind == KeyKind::kIndexed && record.tranche == "main")) {
    return AddNumbered(record);
  }
  const uint32_t number = TrancheOf(record);
  Tranche& tranche = tranches_[number];
  internal::Add(record.counters, !tranche.is_broken_down ? tranche.counters
                                 : options_.breakdown == Breakdown::kByLock
                                     ? parts_[{number, record.id, 0}]
                                     : parts_[{number, 0, record.pid}]);
}

void Tally::CountProcess(int64_t pid) {
  last_pid_ = pid;
  // Past that many, a PID that comes again is another process's.
  if (pids_.size() == kMostPidsKept) pids_.clear();
  if (pids_.insert(pid).second) ++processes_;
}

uint32_t Tally::TrancheOf(const Record& record) {
  const std::string_view label = record.tranche;
  const auto last = static_cast<unsigned char>(label.back());
  uint32_t& recent =
      recent_tranches_[(last + 7 * label.size()) % recent_tranches_.size()];
  if (tranches_[recent].label != label) recent = LookUpTranche(record);
  return recent;
}

uint32_t Tally::LookUpTranche(const Record& record) {
  const absl::string_view label(record.tranche.data(), record.tranche.size());
  const auto known = tranche_numbers_.find(label);
  if (known != tranche_numbers_.end()) return known->second;
  if (tranches_.size() > kMostTranches) {
    status_ = absl::InvalidArgumentError("more than 10,000 names of locks");
    return kMainArray;
  }
  Tranche& tranche = tranches_.emplace_back();
  std::string scratch;
  tranche.label = WithPlainSpaces(record.tranche, scratch);
  tranche.name = NameOfTranche(tranche.label);
  tranche.is_broken_down = Wants(tranche.name);
  return tranche_numbers_[label] = static_cast<uint32_t>(tranches_.size() - 1);
}

bool Tally::Wants(std::string_view name) const {
  return options_.breakdown != Breakdown::kNone &&
         (wanted_.empty() || SameName(name, wanted_));
}

bool Tally::MayWant(uint64_t id) const {
  if (id == kLastIdOf96 - 1 || id == kLastIdOf96) return true;
  const std::string_view name = early_namer_.NameOf(id);
  return name.empty() || Wants(name) ||
         (LiesFromTheBuffersOn(name) && LiesFromTheBuffersOn(wanted_));
}

uint64_t Tally::Folded(uint64_t id) const {
  const uint64_t first = early_namer_.first_buffer_id();
  if (id < first || id > highest_foldable_ || keeps_buffer_ids_) return id;
  return first + (id - first) % 2;
}

void Tally::AddNumbered(const Record& record) {
  if (record.id > highest_shared_ && record.counters[0] > 0 &&
      !LockIds::IsAddedByARun(static_cast<int64_t>(record.id))) {
    highest_shared_ = record.id;
    if (options_.shared_buffers == 0) {
      highest_foldable_ = std::max(highest_foldable_, record.id);
    }
  }
  const uint64_t id = Folded(record.id);
  if (id < fixed_ids_.size()) {
    std::optional<Counters>& sum = fixed_ids_[id];
    return internal::Add(record.counters, sum ? *sum : sum.emplace());
  }
  const bool keeps_pid =
      options_.breakdown == Breakdown::kByProcess && MayWant(id);
  internal::Add(record.counters,
                parts_[{kMainArray, id, keeps_pid ? record.pid : 0}]);
  if (parts_.size() > fold_at_size_) FoldBufferIds();
}

void Tally::FoldBufferIds() {
  std::vector<uint64_t> ids;
  for (const auto& [key, counters] : parts_) {
    const auto& [tranche, id, pid] = key;
    if (tranche == kMainArray && id > highest_foldable_ &&
        !LockIds::IsAddedByARun(static_cast<int64_t>(id))) {
      ids.push_back(id);
    }
  }
  std::sort(ids.rbegin(), ids.rend());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  // No server has so many processes, so the lower ids are buffers' after all.
  if (ids.size() > kMostUnfoldedIds && options_.shared_buffers == 0) {
    highest_foldable_ = ids[kMostUnfoldedIds];
  }
  absl::flat_hash_map<Key, Counters> folded;
  for (const auto& [key, counters] : parts_) {
    const auto& [tranche, id, pid] = key;
    internal::Add(
        counters,
        folded[{tranche, tranche == kMainArray ? Folded(id) : id, pid}]);
  }
  parts_ = std::move(folded);
  fold_at_size_ = 2 * std::max(parts_.size(), kMostUnfoldedIds);
}

}  // namespace lwsim::internal
