// CLOG's part of a pgbench transaction. Here the lookups are an input: the 17
// that a real server averaged at 32 clients. In Pgbench they arise from rows.

#include <chrono>
#include <mutex>
#include <string>

#include "benchmark/benchmark.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/flags.h"
#include "lwsim/clog.h"
#include "lwsim/locks/spin_lwlock.h"

namespace lwsim::internal {
namespace {

// Branches and tellers, about transactions that are too new to have a hint.
constexpr int kRecentLookups = 16;
constexpr uint32_t kRecentXids = 1024;
// And one about the last to update an accounts page, often out of the cache.
constexpr uint32_t kOldXids = 400'000;
// Before each lookup, so that no thread keeps the lock to itself.
constexpr std::chrono::microseconds kLookupThink(5);

struct ClogShape {
  LockDesign design = {};
  bool commits = true;
  bool reads_old_pages = true;
  int slots = 8;
  bool group_update = false;
  bool banked = false;
  bool skip_busy_victims = false;
  bool defer_sync = false;
};

template <Platform P>
class ClogLoad {
 public:
  ClogLoad(LockStats& stats, int /*threads*/, const ClogShape& shape)
      : shape_(shape),
        commits_(shape.commits
                     ? BenchmarkFlags::Get().writes.value_or(kAllWrites)
                     : kNoWrites),
        think_(BenchmarkFlags::Get().think.value_or(kLookupThink)),
        device_(Device<P>::Create().value()),
        clog_(Clog<P>::Create({.slots = shape.slots,
                               .lock = shape.design,
                               .stats = &stats,
                               .device = device_.get(),
                               .group_update = shape.group_update,
                               .banked = shape.banked,
                               .skip_busy_victims = shape.skip_busy_victims,
                               .defer_sync = shape.defer_sync})
                  .value()) {
    while (next_xid_.get() < kOldXids + kRecentXids) {
      clog_->SetStatus(AssignXid(), XidStatus::kCommitted);
    }
    clog_->Checkpoint();
    P::Label(&xid_lock_, 64, "next XID");
  }

  auto Connect(int thread) {
    return [this, backend = clog_->Connect(),
            random = Random(1, static_cast<uint64_t>(thread))]() mutable {
      const bool commits = commits_.Draw(random);
      const Xid xid = commits ? AssignXid() : kOldXids + kRecentXids;
      const auto look_back = [&](uint32_t xids) {
        Think<P>(think_, random);
        benchmark::DoNotOptimize(backend.Lookup(xid - 1 - random.Below(xids)));
      };
      if (shape_.reads_old_pages) look_back(kOldXids);
      for (int i = 0; i < kRecentLookups; ++i) look_back(kRecentXids);
      if (commits) backend.SetStatus(xid, XidStatus::kCommitted);
    };
  }

 private:
  Xid AssignXid() {
    const std::lock_guard guard(xid_lock_);
    const Xid xid = next_xid_.get();
    clog_->Extend(xid);
    next_xid_.set(NextXid(xid));
    return xid;
  }

  const ClogShape shape_;
  const Share commits_;
  const std::chrono::nanoseconds think_;
  const std::unique_ptr<Device<P>> device_;
  const std::unique_ptr<Clog<P>> clog_;
  alignas(128) SpinLWLock<P> xid_lock_;
  Plain<P, Xid> next_xid_{kFirstNormalXid};
};

// ReadWrite with each remedy alone, and then with all. The old XIDs fit in 128
// slots, so Banked is to be compared with Slots128. DeferSync matters only once
// a page has filled and been evicted, which a simulated case is too short for.
void RegisterClogVariants(const CasePlan& plan) {
  const auto add = [&](const char* name, const ClogShape& shape) {
    RegisterLoad<ClogLoad>(plan, std::string("Clog/") + name, shape);
  };
  add("SkipBusyVictims", {.skip_busy_victims = true});
  add("GroupUpdate", {.group_update = true});
  add("DeferSync", {.defer_sync = true});
  add("Slots128", {.slots = 128});
  add("Banked", {.slots = 128, .banked = true});
  add("AllRemedies", {.slots = 128,
                      .group_update = true,
                      .banked = true,
                      .skip_busy_victims = true,
                      .defer_sync = true});
}

}  // namespace

void RegisterClogCases(const CasePlan& plan) {
  RegisterLoad<ClogLoad>(plan, "Clog/ReadWrite",
                         ClogShape{.design = plan.design});
  RegisterLoad<ClogLoad>(
      plan, "Clog/NoMisses",
      ClogShape{.design = plan.design, .reads_old_pages = false});
  RegisterLoad<ClogLoad>(
      plan, "Clog/ReadOnly",
      ClogShape{
          .design = plan.design, .commits = false, .reads_old_pages = false});
  // A user's design is compared on the three above.
  if (plan.design.name().empty()) RegisterClogVariants(plan);
}

}  // namespace lwsim::internal
