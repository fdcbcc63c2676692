// The WAL records of a pgbench transaction in the steady state, with no page
// images. There is no WAL writer, so inserters write the ring out themselves.

#include "engine/wal_records.h"
#include "kit/benchmark/cases.h"

namespace lwsim::internal {
namespace {

struct Shape {
  LockDesign design;
  bool logs_tables = true;
  bool waits_for_device = false;
};

struct Change {
  RecordType type;
  size_t bytes;
};

// Accounts, twice; tellers; branches; history.
constexpr Change kChanges[] = {{kPruneRecord, 6},
                               {kUpdateRecord, 103},
                               {kUpdateRecord, 18},
                               {kUpdateRecord, 14},
                               {kInsertRecord, 30}};

template <Platform P>
class WalLoad {
 public:
  WalLoad(LockStats& stats, int /*threads*/, const Shape& shape)
      : shape_(shape),
        device_(shape.waits_for_device ? Device<P>::Create().value() : nullptr),
        wal_(WalBuffer<P>::Create({.insert_lock = shape.design,
                                   .stats = &stats,
                                   .device = device_.get()})
                 .value()) {}

  auto Connect(int /*thread*/) {
    return [this, wal = wal_->Connect()]() mutable {
      for (const Change& change : kChanges) {
        if (!shape_.logs_tables) break;
        const WalPageChange page = PageChange(kNewPageLsn, 0, change.bytes);
        LogRecord(wal, change.type, kFirstNormalXid, {&page, 1});
      }
      const Lsn end = LogRecord(wal, kCommitRecord, kFirstNormalXid);
      shape_.waits_for_device ? wal.Flush(end) : wal.FlushLater(end);
    };
  }

 private:
  const Shape shape_;
  const std::unique_ptr<Device<P>> device_;
  const std::unique_ptr<WalBuffer<P>> wal_;
};

}  // namespace

void RegisterWalInsertCases(const CasePlan& plan) {
  RegisterLoad<WalLoad>(plan, "WalInsert/Permanent",
                        Shape{.design = plan.design});
  RegisterLoad<WalLoad>(plan, "WalInsert/Unlogged",
                        Shape{.design = plan.design, .logs_tables = false});
  RegisterLoad<WalLoad>(plan, "WalInsert/SynchronousCommit",
                        Shape{.design = plan.design, .waits_for_device = true});
}

}  // namespace lwsim::internal
