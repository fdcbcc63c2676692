#include "workload/self_check.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "platform/instantiate.h"

namespace lwsim::internal {
namespace {

// Holds the pages that have changed against the ledger, and against the
// indexes.
template <Platform P>
class TableCheck {
 public:
  TableCheck(Server<P>& server, const Table<P>& table)
      : clog_(server.clog->Connect()), heap_(*table.heap) {}

  // Each returns the number of items that it examined.
  absl::StatusOr<uint64_t> Rows(RowTotals expected) {
    const size_t columns = heap_.layout().columns;
    RowTotals found;
    RowTotals loaded;
    heap_.ForEachStored([&](Block block, HeapPage<P> page) {
      loaded += {heap_.LoadedRowsOn(block),
                 heap_.layout().keeps_rows ? page.header().checksum.get() : 0};
      if (!heap_.layout().keeps_rows) {
        found += {page.header().tuples.get(), page.header().checksum.get()};
        return;
      }
      for (OffsetNumber offset = 0, end = page.header().items.get();
           offset < end; ++offset) {
        if (const ItemId item = page.item(offset).get(); IsLive(page, item))
          found += {1, ChecksumOf(page.Columns(item), columns)};
      }
    });
    if (found == (expected += loaded)) return found.rows;
    return absl::InternalError(absl::StrCat(
        "the changed pages of ", heap_.table().name,
        " do not add up: they have ", found.rows, " rows with a sum of ",
        found.checksum, ", not ", expected.rows, " with ", expected.checksum));
  }

  // Every live row has its entry, and every changed page is in order.
  absl::StatusOr<uint64_t> Index(const BTree<P>& tree) {
    const IndexDefinition& index = tree.index();
    uint64_t entries = 0;
    bool is_in_order = true;
    tree.ForEachStored([&](Block /*block*/, auto* page) {
      entries += page->size();
      is_in_order &= tree.IsInOrder(*page);
    });
    if (!is_in_order)
      return absl::InternalError(
          absl::StrCat("the index ", index.name, " is out of order"));
    const bool has_changed = entries > 0;
    uint64_t missing = 0;
    typename BTree<P>::Cursor cursor;
    heap_.ForEachStored([&](Block block, HeapPage<P> page) {
      for (OffsetNumber root = 0, end = page.header().items.get(); root < end;
           ++root) {
        const std::optional<ItemId> item = LiveEndOfChain(page, root);
        if (!item ||
            (!has_changed && page.tuple(*item).xmin.get() == kFrozenXid))
          continue;
        const Datum* const row = page.Columns(*item);
        if (index.predicate && !index.predicate->Holds(row, no_server_))
          continue;
        IndexKey key = tree.KeyOfRow(row);
        key.tie = tree.TieOf({block, root});
        ++entries;
        cursor.is_loaded_row = page.tuple(*item).xmin.get() == kFrozenXid;
        if (!tree.Contains(key, cursor)) ++missing;
      }
    });
    if (missing == 0) return entries;
    return absl::InternalError(absl::StrCat("the index ", index.name, " lacks ",
                                            missing, " of its table's rows"));
  }

 private:
  // An index's predicate depends on nothing but its row.
  struct NoServer final : ServerFunctions {
    Datum Call(ServerFunction /*function*/, uint8_t /*variant*/,
               Datum /*first*/, Datum /*second*/) override {
      return kNull;
    }
    void Fail(const char* /*message*/) override {}
  };

  bool DidCommit(Xid xid) {
    return clog_.Lookup(xid).status == XidStatus::kCommitted;
  }

  bool IsLive(HeapPage<P> page, ItemId item) {
    if (item.state != ItemId::kNormal || item.xmin_invalid ||
        item.xmax_committed)
      return false;
    const auto& tuple = page.tuple(item);
    return (item.xmin_committed || DidCommit(tuple.xmin.get())) &&
           (item.lock_only || tuple.xmax.get() == kInvalidXid ||
            !DidCommit(tuple.xmax.get()));
  }

  std::optional<ItemId> LiveEndOfChain(HeapPage<P> page, OffsetNumber root) {
    ItemId item = page.item(root).get();
    if (item.heap_only) return std::nullopt;
    if (item.state == ItemId::kRedirect) item = page.item(item.target).get();
    for (size_t steps = 0;
         item.state == ItemId::kNormal && steps < kMaxHeapTuplesPerPage;
         ++steps) {
      if (IsLive(page, item)) return item;
      const auto& tuple = page.tuple(item);
      if (!item.hot_updated || !DidCommit(tuple.xmax.get())) break;
      item = page.item(heap_.layout().Unpack(tuple.ctid.get()).offset).get();
      // The successor may have been pruned, and its item given to another row.
      if (item.state == ItemId::kNormal &&
          page.tuple(item).xmin.get() != tuple.xmax.get())
        break;
    }
    return std::nullopt;
  }

  typename Clog<P>::Backend clog_;
  const Heap<P>& heap_;
  NoServer no_server_;
};

template <Platform P>
absl::StatusOr<uint64_t> CheckOutcomes(Server<P>& server,
                                       const Ledger& ledger) {
  const auto first = static_cast<Xid>(server.settings.first_xid);
  const Xid end = server.proc_array->NextXid();
  const uint64_t ended = ledger.committed.count + ledger.aborted.count;
  if (XidDistance(first, end) != ended) {
    return absl::InternalError(absl::StrCat(ended, " transactions ended, with ",
                                            XidDistance(first, end),
                                            " XIDs between them"));
  }
  typename Clog<P>::Backend clog = server.clog->Connect();
  Outcomes committed;
  Outcomes aborted;
  for (Xid xid = first; xid != end; xid = NextXid(xid)) {
    const XidStatus status = clog.Lookup(xid).status;
    if (status == XidStatus::kInProgress)
      return absl::InternalError(
          absl::StrCat("XID ", xid, " ended, but CLOG does not say so"));
    (status == XidStatus::kCommitted ? committed : aborted).Add(xid);
  }
  if (committed == ledger.committed && aborted == ledger.aborted) return ended;
  return absl::InternalError(
      absl::StrCat("CLOG's ", committed.count, " commits are not the ",
                   ledger.committed.count, " that were made"));
}

template <Platform P>
absl::StatusOr<uint64_t> CheckWal(Server<P>& server) {
  absl::StatusOr<uint64_t> records = server.wal->Verify();
  if (records.ok()) return records;
  return absl::InternalError(
      absl::StrCat("WAL does not read back: ", records.status().message()));
}

}  // namespace

template <Platform P>
absl::StatusOr<std::map<std::string, uint64_t>> CheckFinalState(
    Server<P>& server, const Database<P>& database, const Ledger& ledger) {
  std::map<std::string, uint64_t> examined = {{"snapshots", ledger.snapshots}};
  std::vector<std::string> faults;
  const auto note = [&](const char* name,
                        const absl::StatusOr<uint64_t>& items) {
    if (items.ok()) {
      examined[name] += *items;
    } else {
      faults.emplace_back(items.status().message());
    }
  };
  examined["rows"] = examined["index_entries"] = 0;
  database.ForEachTable([&](TableId id, const Table<P>& table) {
    TableCheck<P> check(server, table);
    note("rows", check.Rows(id < ledger.changes.size() ? ledger.changes[id]
                                                       : RowTotals()));
    for (const auto& tree : table.indexes)
      note("index_entries", check.Index(*tree));
  });
  note("wal_records", CheckWal(server));
  note("xids", CheckOutcomes(server, ledger));
  if (!faults.empty()) return absl::InternalError(absl::StrJoin(faults, "; "));
  return examined;
}

template absl::StatusOr<std::map<std::string, uint64_t>> CheckFinalState(
    Server<ThisPlatform>&, const Database<ThisPlatform>&, const Ledger&);

}  // namespace lwsim::internal
