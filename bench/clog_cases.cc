// CLOG's part of a pgbench transaction. Here the lookups are an input, replayed
// from a trace of a real server at 32 clients; in Pgbench they arise from rows.

#include <mutex>

#include "families.h"
#include "load_fixture.h"
#include "lwsim/clog.h"
#include "lwsim/locks.h"

namespace lwsim::bench {
namespace {

// Branches and tellers, about transactions that are too new to have a hint.
constexpr int kRecentLookups = 16;
constexpr uint32_t kRecentXids = 1024;
// And one about the last to update an accounts page, often out of the cache.
constexpr uint32_t kOldXids = 400'000;

struct Shape {
  bool commits = true;
  bool reads_old_pages = true;
};

template <Platform P>
class ClogLoad {
 public:
  ClogLoad(LockStats& stats, int /*threads*/, const Shape& shape)
      : shape_(shape),
        device_(Device<P>::Create().value()),
        clog_(Clog<P>::Create({.stats = &stats, .device = device_.get()})
                  .value()) {
    while (next_xid_.get() < kOldXids + kRecentXids) {
      clog_->SetStatus(AssignXid(), XidStatus::kCommitted);
    }
    clog_->Checkpoint();
    P::Label(&xid_lock_, 64, "next XID");
  }

  auto Connect(int thread) {
    return [this, reader = clog_->Connect(),
            random =
                internal::Random(1, static_cast<uint64_t>(thread))]() mutable {
      const Xid xid = shape_.commits ? AssignXid() : kOldXids + kRecentXids;
      const auto look_back = [&](uint32_t xids) {
        benchmark::DoNotOptimize(reader.Lookup(xid - 1 - random.Below(xids)));
      };
      if (shape_.reads_old_pages) look_back(kOldXids);
      for (int i = 0; i < kRecentLookups; ++i) look_back(kRecentXids);
      if (shape_.commits) clog_->SetStatus(xid, XidStatus::kCommitted);
    };
  }

 private:
  Xid AssignXid() {
    const std::lock_guard guard(xid_lock_);
    const Xid xid = next_xid_.get();
    clog_->Extend(xid);
    next_xid_.set(internal::NextXid(xid));
    return xid;
  }

  const Shape shape_;
  const std::unique_ptr<Device<P>> device_;
  const std::unique_ptr<Clog<P>> clog_;
  alignas(128) SpinLWLock<P> xid_lock_;
  Plain<P, Xid> next_xid_{kFirstNormalXid};
};

}  // namespace

void RegisterClog(const Flags& flags) {
  RegisterLoad<ClogLoad>("Clog/ReadWrite", Shape{}, flags);
  RegisterLoad<ClogLoad>("Clog/NoMisses", Shape{.reads_old_pages = false},
                         flags);
  RegisterLoad<ClogLoad>("Clog/ReadOnly", Shape{false, false}, flags);
}

}  // namespace lwsim::bench
