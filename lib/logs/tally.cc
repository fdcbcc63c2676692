#include "logs/tally.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "platform/text.h"
#include "stats/lock_names.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostTranches = 10'000;
constexpr size_t kMostUnfoldedIds = 50'000;
constexpr size_t kMostPidsKept = 500'000;
constexpr uint64_t kLastIdOf96 = 42;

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
  const absl::string_view label(record.tranche.data(), record.tranche.size());
  const auto known = tranche_numbers_.find(label);
  if (known != tranche_numbers_.end()) return known->second;
  if (tranches_.size() > kMostTranches) {
    status_ = absl::InvalidArgumentError("more than 10,000 names of locks");
    return kMainArray;
  }
  Tranche& tranche = tranches_.emplace_back();
  tranche.name = NameOfTranche(record.tranche);
  tranche.label = record.tranche;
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
  if (id < fixed_ids_.size() && record.counters != Counters{}) {
    return internal::Add(record.counters, fixed_ids_[id]);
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

std::string Tally::PartLabel(const Key& key, const LogRun::Row& row) const {
  const auto& [tranche, id, pid] = key;
  if (tranche == kMainArray) return absl::StrCat(row.label, " (id ", id, ")");
  if (format_ != LineFormat::kAddresses)
    return absl::StrCat(row.label, " ", id);
  return id == 0 ? row.label : absl::StrCat(row.label, " 0x", absl::Hex(id));
}

LogRun Tally::Finish() {
  LogRun run;
  run.lines = lines_;
  run.processes = processes_;
  for (uint64_t id = 0; id < fixed_ids_.size(); ++id) {
    if (fixed_ids_[id] == Counters{}) continue;
    internal::Add(fixed_ids_[id], parts_[{kMainArray, id, 0}]);
  }
  std::vector<std::pair<Key, Counters>> parts(parts_.begin(), parts_.end());
  parts_ = {};
  std::sort(parts.begin(), parts.end());

  std::map<uint64_t, Counters> used;
  std::optional<bool> is_like_9_6;
  for (const auto& [key, counters] : parts) {
    const auto& [tranche, id, pid] = key;
    if (tranche != kMainArray) break;
    internal::Add(counters, used[id]);
    if (id > kLastIdOf96 && !LockIds::IsAddedByARun(static_cast<int64_t>(id))) {
      is_like_9_6 = false;
    }
  }
  for (const Tranche& tranche : tranches_) {
    if (tranche.label == tranche.name) continue;  // An extension's.
    is_like_9_6 =
        absl::ascii_islower(static_cast<unsigned char>(tranche.label[0]));
  }

  Release release = Releases().back();
  if (format_ != LineFormat::kAddresses) {
    release = ChooseRelease(format_, is_like_9_6, options_, run.notes);
    run.server = release.name;
  } else if (options_.server && options_.server->Format() == format_) {
    run.server = options_.server->name;
  }
  IdNamer namer(release, options_);
  namer.Survey(
      used, options_.shared_buffers == 0 ? highest_foldable_ : highest_shared_,
      processes_ > 0, run.notes);

  std::map<std::string, size_t> rows;
  const auto row_of = [&](std::string_view name) -> LogRun::Row& {
    const auto [row, is_new] = rows.try_emplace(
        absl::AsciiStrToLower(std::string(name)), run.locks.size());
    if (is_new)
      run.locks.push_back({std::string(name), LabelIn(release, name)});
    return run.locks[row->second];
  };
  std::map<int64_t, Counters> by_pid;
  for (const auto& [key, counters] : parts) {
    const auto& [tranche, id, pid] = key;
    std::string_view name = tranches_[tranche].name;
    if (tranche == kMainArray) name = namer.NameOf(id);
    LogRun::Row& row = row_of(name.empty() ? "unknown" : name);
    if (tranche != kMainArray) row.label = tranches_[tranche].label;
    internal::Add(counters, row.counters);
    if (!Wants(row.lock)) continue;
    if (options_.breakdown == Breakdown::kByLock) {
      run.breakdown.push_back({row.lock, PartLabel(key, row), counters});
    } else if (processes_ > 0) {
      internal::Add(counters, by_pid[pid]);
    }
  }
  for (const auto& [pid, counters] : by_pid) {
    run.breakdown.push_back({wanted_.empty() ? "all" : wanted_,
                             absl::StrCat("PID ", pid), counters});
  }
  for (size_t i = kMainArray + 1; i < tranches_.size(); ++i) {
    LogRun::Row& row = row_of(tranches_[i].name);
    row.label = tranches_[i].label;
    internal::Add(tranches_[i].counters, row.counters);
  }
  if (rows.contains("unknown")) {
    run.notes.push_back(
        absl::StrCat("Some ids are past the last that ", run.server,
                     " is known to have. --lock unknown lists them."));
  }
  run.locks.shrink_to_fit();
  return run;
}

}  // namespace lwsim::internal
