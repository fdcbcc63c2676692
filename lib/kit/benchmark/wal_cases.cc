// The WAL records of a pgbench transaction, under each way to insert and flush
// them. There is no WAL writer, so inserters write the ring out themselves, and
// with parallel insertion they also prepare every page. Writing includes the
// check of each record's CRC, so on real threads it can be the limit.

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "engine/wal/wal_records.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/flags.h"

namespace lwsim::internal {
namespace {

// Before each record. With none, one thread can keep a lock, and the log's
// lines, to itself, which no backend does.
constexpr std::chrono::microseconds kRecordThink(5);

struct WalShape {
  LockDesign design = {};
  bool logs_tables = true;
  bool waits_for_device = false;
  // As just after a checkpoint, when each account's page is logged whole.
  bool logs_image = false;
  std::chrono::microseconds think = kRecordThink;
  std::chrono::microseconds work = {};  // Likewise, but exact, and no flag's.
  int parallel_locks = 0;               // 0: the single lock.
  bool group_commit = false;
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
  WalLoad(LockStats& stats, int /*threads*/, const WalShape& shape)
      : shape_(shape),
        think_(BenchmarkFlags::Get().think.value_or(shape.think)),
        device_(shape.waits_for_device ? Device<P>::Create().value() : nullptr),
        wal_(WalBuffer<P>::Create(
                 {.insert_lock = shape.design,
                  .stats = &stats,
                  .device = device_.get(),
                  .parallel_insert = shape.parallel_locks > 0,
                  .insert_locks = std::max(shape.parallel_locks, 1),
                  .group_commit = shape.group_commit})
                 .value()) {}

  auto Connect(int thread) {
    return [this, wal = wal_->Connect(thread),
            random = Random(1, static_cast<uint64_t>(thread))]() mutable {
      bool needs_image = shape_.logs_image;
      for (const Change& change : kChanges) {
        if (!shape_.logs_tables) break;
        const WalPageChange page =
            std::exchange(needs_image, false)
                ? PageChange(/*page_lsn=*/0, kPageSize, change.bytes)
                : PageChange(kNewPageLsn, 0, change.bytes);
        Work(random);
        LogRecord(wal, change.type, kFirstNormalXid, {&page, 1});
      }
      Work(random);
      const Lsn end = LogRecord(wal, kCommitRecord, kFirstNormalXid);
      shape_.waits_for_device ? wal.Flush(end) : wal.FlushLater(end);
    };
  }

 private:
  void Work(Random& random) const {
    Think<P>(think_, random);
    if (shape_.work.count() > 0) P::Work(shape_.work);
  }

  const WalShape shape_;
  const std::chrono::nanoseconds think_;
  const std::unique_ptr<Device<P>> device_;
  const std::unique_ptr<WalBuffer<P>> wal_;
};

}  // namespace

void RegisterWalInsertCases(const CasePlan& plan) {
  const auto add = [&](const std::string& name, WalShape shape) {
    shape.design = plan.design;
    RegisterLoad<WalLoad>(plan, "WalInsert/" + name, shape);
  };
  const auto add_each_protocol = [&](const std::string& name, WalShape shape) {
    add(name, shape);
    for (const int locks : {1, 4, 8}) {
      shape.parallel_locks = locks;
      add(name + "Parallel" + std::to_string(locks), shape);
    }
  };
  add_each_protocol("Permanent", {});
  add_each_protocol("Images", {.logs_image = true});
  add_each_protocol("Paced",
                    {.think = {}, .work = std::chrono::microseconds(20)});
  add("Unlogged", {.logs_tables = false});
  // Long enough for a waiter for WALWriteLock to wake before the next commit.
  WalShape flushing = {.waits_for_device = true, .think = 10 * kRecordThink};
  add("SynchronousCommit", flushing);
  flushing.group_commit = true;
  add("GroupCommit", flushing);
  flushing.parallel_locks = 8;
  add("GroupCommitParallel8", flushing);
}

}  // namespace lwsim::internal
