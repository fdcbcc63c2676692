#include "plan/pruning.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "plan/relation_locks.h"

namespace lwsim::internal {

void PrunePartitions(const Catalog& catalog, const Source& source,
                     const Datum* slots, ServerFunctions& server,
                     bool is_for_scan, std::vector<TableId>& tables) {
  tables.assign(1, source.table);
  absl::InlinedVector<ColumnRange, 4> ranges;
  const Source::Bounds* listed = nullptr;
  size_t listed_at = 0;
  for (const Source::Bounds& bounds : source.partition_bounds) {
    ColumnRange& range = ranges.emplace_back(ColumnRange{bounds.column});
    if (is_for_scan && bounds.present_slot) {
      range.least = range.most = slots[*bounds.present_slot];
    } else {
      if (bounds.least) range.least = bounds.least->Evaluate(slots, server);
      if (bounds.most) range.most = bounds.most->Evaluate(slots, server);
      if (!bounds.among.empty()) {
        listed = &bounds;
        listed_at = ranges.size() - 1;
      }
    }
    // No row compares with a null.
    if ((bounds.least && range.least == kNull) ||
        (bounds.most && range.most == kNull)) {
      return;
    }
  }
  if (listed == nullptr) {
    tables.clear();
    ExpandPartitions(catalog, source.table, ranges, tables);
    return;
  }
  for (const Expression& member : listed->among) {
    ColumnRange& range = ranges[listed_at];
    range.least = range.most = member.Evaluate(slots, server);
    if (range.least != kNull)
      ExpandPartitions(catalog, source.table, ranges, tables);
  }
  std::sort(tables.begin(), tables.end());
  tables.erase(std::unique(tables.begin(), tables.end()), tables.end());
}

}  // namespace lwsim::internal
