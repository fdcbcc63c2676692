#include "stats/dialect.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "stats/lock_ids.h"
#include "stats/lock_names.h"
#include "stats/lock_table.h"

namespace lwsim::internal {
namespace {

int64_t MadeUpAddress(const LockKind& kind, int part) {
  constexpr int64_t kSharedMemory = int64_t{0x7f00} << 32;
  constexpr int64_t kPaddedLock = 128;
  const auto index = static_cast<int64_t>(kind.index);
  return kSharedMemory + (index << 24) + part * kPaddedLock;
}

void Renumber(const Release& release, const LockIds& ids, LockLine& line) {
  if (line.lock.empty()) return;
  line.tranche = TrancheIn(release, line.lock);
  if (release.Format() == LineFormat::kAddresses) {
    line.id = MadeUpAddress(*FindLockKind(line.lock), line.part);
  } else if (line.tranche.empty() || line.tranche == "main") {
    line.id = ids.IdOf(line.lock, line.part);
  } else {
    line.id = line.part;
  }
}

}  // namespace

Release ReleaseOrDefault(std::string_view server) {
  return FindRelease(server).value_or(kJuly2011);
}

void NameLocksAs(const LockNumbering& numbering, Result& result) {
  const Release release = ReleaseOrDefault(numbering.server);
  for (LockCounts& lock : result.locks) {
    lock.label = LabelIn(release, lock.lock);
  }
  const LockIds ids(release, {.shared_buffers = numbering.shared_buffers});
  for (std::vector<LockLine>& lines : result.lines_by_client) {
    for (LockLine& line : lines) Renumber(release, ids, line);
    std::sort(lines.begin(), lines.end(), [](const auto& a, const auto& b) {
      return std::tie(a.tranche, a.id) < std::tie(b.tranche, b.id);
    });
  }
}

std::string FormatLockLine(const LockLine& line, LineFormat format) {
  std::string text = "lwlock ";
  if (format >= LineFormat::kTranches) {
    text.append(line.tranche.empty() ? "main" : line.tranche).append(" ");
  }
  text += format == LineFormat::kAddresses
              ? absl::StrCat("0x", absl::Hex(line.id))
              : absl::StrCat(line.id);
  absl::StrAppend(&text, ": shacq ", line.shacq, " exacq ", line.exacq, " blk ",
                  line.blk);
  if (format >= LineFormat::kSpinDelay) {
    absl::StrAppend(&text, " spindelay ", line.spindelay);
  }
  if (format >= LineFormat::kDequeueSelf) {
    absl::StrAppend(&text, " dequeue self ", line.dequeue_self);
  }
  return text + "\n";
}

}  // namespace lwsim::internal
