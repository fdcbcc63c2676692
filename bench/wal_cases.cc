// The WAL records of a pgbench transaction in the steady state, with no page
// images. There is no WAL writer, so inserters write the ring out themselves.

#include "engine/wal_records.h"
#include "families.h"
#include "load_fixture.h"

namespace lwsim::bench {
namespace {

struct Shape {
  bool logs_tables = true;
  bool waits_for_device = false;
};

struct Change {
  internal::RecordType type;
  size_t bytes;
};

// Accounts, twice; tellers; branches; history.
constexpr Change kChanges[] = {{internal::kPruneRecord, 6},
                               {internal::kUpdateRecord, 103},
                               {internal::kUpdateRecord, 18},
                               {internal::kUpdateRecord, 14},
                               {internal::kInsertRecord, 30}};

template <Platform P>
class WalLoad {
 public:
  WalLoad(LockStats& stats, int /*threads*/, const Shape& shape)
      : shape_(shape),
        device_(shape.waits_for_device ? Device<P>::Create().value() : nullptr),
        wal_(WalBuffer<P>::Create({.stats = &stats, .device = device_.get()})
                 .value()) {}

  auto Connect(int /*thread*/) {
    return [this, wal = wal_->Connect()]() mutable {
      for (const Change& change : kChanges) {
        if (!shape_.logs_tables) break;
        const WalPageChange page =
            internal::PageChange(internal::kNewPageLsn, 0, change.bytes);
        internal::LogRecord(wal, change.type, kFirstNormalXid, {&page, 1});
      }
      const Lsn end =
          internal::LogRecord(wal, internal::kCommitRecord, kFirstNormalXid);
      shape_.waits_for_device ? wal.Flush(end) : wal.FlushLater(end);
    };
  }

 private:
  const Shape shape_;
  const std::unique_ptr<Device<P>> device_;
  const std::unique_ptr<WalBuffer<P>> wal_;
};

}  // namespace

void RegisterWalInsert(const Flags& flags) {
  RegisterLoad<WalLoad>("WalInsert/Permanent", Shape{}, flags);
  RegisterLoad<WalLoad>("WalInsert/Unlogged", Shape{.logs_tables = false},
                        flags);
  RegisterLoad<WalLoad>("WalInsert/SynchronousCommit",
                        Shape{.waits_for_device = true}, flags);
}

}  // namespace lwsim::bench
