// The end of a Tally: its sums get their names.

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "logs/tally.h"
#include "stats/lock_names.h"

namespace lwsim::internal {

Tally::Parts Tally::TakeParts() {
  Parts parts(parts_.begin(), parts_.end());
  parts_ = {};
  for (uint64_t id = 0; id < fixed_ids_.size(); ++id) {
    if (const std::optional<Counters>& sum = fixed_ids_[id]) {
      parts.emplace_back(Key(kMainArray, id, 0), *sum);
    }
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

// 9.6 moved the arrays of locks out of the main one, to tranches in lower case.
std::optional<bool> Tally::IsLike96(const Parts& parts) const {
  for (const Tranche& tranche : tranches_) {
    if (tranche.label == tranche.name) continue;  // An extension's.
    return absl::ascii_islower(static_cast<unsigned char>(tranche.label[0]));
  }
  for (const auto& [key, counters] : parts) {
    const auto& [tranche, id, pid] = key;
    if (tranche == kMainArray && id > kLastIdOf96 &&
        !LockIds::IsAddedByARun(static_cast<int64_t>(id))) {
      return false;
    }
  }
  return std::nullopt;
}

Release Tally::NameServer(const Parts& parts, LogRun& run) const {
  if (format_ != LineFormat::kAddresses) {
    const Release release =
        ChooseRelease(format_, IsLike96(parts), options_, run.notes);
    run.server = release.name;
    return release;
  }
  // These lines have names, which need no release to read them by.
  if (options_.server && options_.server->Format() == format_) {
    run.server = options_.server->name;
  }
  return Releases().back();
}

std::string Tally::PartLabel(const Key& key, const LogRun::Row& row) const {
  const auto& [tranche, id, pid] = key;
  if (tranche == kMainArray) return absl::StrCat(row.label, " (id ", id, ")");
  if (format_ != LineFormat::kAddresses) {
    return absl::StrCat(row.label, " ", id);
  }
  return id == 0 ? row.label : absl::StrCat(row.label, " 0x", absl::Hex(id));
}

void Tally::AddRows(const Parts& parts, const Release& release,
                    const IdNamer& namer, LogRun& run) const {
  std::map<std::string, size_t> rows;
  const auto row_of = [&](std::string_view name) -> LogRun::Row& {
    const auto [row, is_new] = rows.try_emplace(
        absl::AsciiStrToLower(std::string(name)), run.locks.size());
    if (is_new) {
      run.locks.push_back({std::string(name), LabelIn(release, name)});
    }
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
}

LogRun Tally::Finish() {
  LogRun run;
  run.lines = lines_;
  run.processes = processes_;
  const Parts parts = TakeParts();
  const Release release = NameServer(parts, run);

  std::map<uint64_t, Counters> used;
  for (const auto& [key, counters] : parts) {
    const auto& [tranche, id, pid] = key;
    if (tranche == kMainArray) internal::Add(counters, used[id]);
  }
  IdNamer namer(release, options_);
  namer.Survey(
      used, options_.shared_buffers == 0 ? highest_foldable_ : highest_shared_,
      processes_ > 0, run.notes);
  AddRows(parts, release, namer, run);
  return run;
}

}  // namespace lwsim::internal
