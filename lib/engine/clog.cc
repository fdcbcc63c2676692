#include "lwsim/clog.h"

#include "absl/strings/str_cat.h"
#include "engine/deferred_exceptions.h"
#include "engine/group.h"
#include "engine/slru.h"
#include "platform/exceptions.h"
#include "platform/instantiate.h"
#include "platform/status_macros.h"
#include "platform/text.h"

namespace lwsim {
namespace {

constexpr uint32_t kXidsPerByte = 4;
constexpr uint32_t kXidsPerPage = internal::kPageSize * kXidsPerByte;
constexpr uint32_t kXidsPerLsnGroup = 32;
constexpr unsigned kStatusMask = 3;

size_t ByteOf(Xid xid) { return xid % kXidsPerPage / kXidsPerByte; }
unsigned ShiftOf(Xid xid) { return xid % kXidsPerByte * 2; }
size_t LsnGroupOf(Xid xid) { return xid % kXidsPerPage / kXidsPerLsnGroup; }

}  // namespace

template <Platform P>
struct Clog<P>::State : internal::InPlatformMemory<P> {
  struct Update {
    Xid xid;
    XidStatus status;
    Lsn commit_lsn;
  };
  using Group = internal::Group<P, Update>;
  using Deferred = internal::DeferredExceptions<P>;

  explicit State(const ClogOptions<P>& options)
      : cache({.control_kind = internal::kClogControlLock,
               .io_kind = internal::kClogBufferLock,
               .control_lock = options.lock,
               .io_lock = options.io_lock,
               .stats = options.stats,
               .device = options.device,
               .slots = static_cast<size_t>(options.slots),
               .xids_per_page = kXidsPerPage,
               .durable = true,
               .flush_wal = Deferred::Around(&deferred, options.flush_wal),
               .banked = options.banked,
               .skip_busy_victims = options.skip_busy_victims,
               .defer_sync = options.defer_sync}),
        log_new_page(options.log_new_page),
        group(options.group_update
                  ? std::make_unique<Group>(cache.bank_locks(), "CLOG group")
                  : nullptr) {}

  // Requires the lock of the XID's bank, exclusive.
  void Apply(const Update& update) {
    const Xid xid = update.xid;
    const Lsn commit_lsn = update.commit_lsn;
    cache.Change(xid, /*carries_lsn=*/commit_lsn != 0, [&](auto& page) {
      auto& byte = page.bytes[ByteOf(xid)];
      const unsigned others = byte.get() & ~(kStatusMask << ShiftOf(xid));
      byte.set(static_cast<uint8_t>(
          others | static_cast<unsigned>(update.status) << ShiftOf(xid)));
      auto& group_lsn = page.group_lsns[LsnGroupOf(xid)];
      if (commit_lsn != 0 && group_lsn.get() < commit_lsn) {
        group_lsn.set(commit_lsn);
      }
    });
  }

  void ApplyAlone(const Update& update) {
    const internal::Hold hold(
        cache.bank_locks()[cache.BankOfPage(update.xid / kXidsPerPage)],
        internal::kExclusive);
    Apply(update);
  }

  internal::Slru<P> cache;
  const std::function<void()> log_new_page;
  const std::unique_ptr<Group> group;  // Null without group_update.
  Deferred deferred;
};

template <Platform P>
absl::StatusOr<std::unique_ptr<Clog<P>>> Clog<P>::Create(
    const ClogOptions<P>& options) {
  constexpr int kBankSlots = internal::Slru<P>::kBankSlots;
  if (options.banked && options.slots % kBankSlots != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("slots must be a multiple of ", kBankSlots,
                     ", the size of a bank, not ", options.slots));
  }
  // Without banks, every lookup searches all the slots.
  LWSIM_RETURN_IF_ERROR(
      options.banked
          ? internal::CheckRange("slots", options.slots, kBankSlots, 131'072)
          : internal::CheckRange("slots without banks", options.slots, 2,
                                 1024));
  if (options.group_update) {
    LWSIM_RETURN_IF_ERROR(internal::CheckCanGroup<P>(
        "group_update", internal::kClogControlLock, options.lock));
  }
  return internal::UnlessOutOfMemory(
      [&]() -> absl::StatusOr<std::unique_ptr<Clog>> {
        return std::unique_ptr<Clog>(new Clog(options));
      });
}

template <Platform P>
Clog<P>::Clog(const ClogOptions<P>& options)
    : state_("Clog", std::make_unique<State>(options)) {}

template <Platform P>
Clog<P>::~Clog() = default;

template <Platform P>
void Clog<P>::Extend(Xid xid) {
  State& state = *state_;
  state.cache.MakeRoomFor(xid);
  state.cache.Extend(xid, state.log_new_page);
  state.deferred.Rethrow();
}

template <Platform P>
void Clog<P>::SetStatus(Xid xid, XidStatus status, Lsn commit_lsn) {
  State& state = *state_;
  state.cache.MakeRoomFor(xid);
  state.ApplyAlone({xid, status, commit_lsn});
  state.deferred.Rethrow();
}

template <Platform P>
void Clog<P>::Checkpoint() {
  state_->cache.Flush();
  state_->deferred.Rethrow();
}

template <Platform P>
bool Clog<P>::CleanOldest() {
  const bool has_written = state_->cache.CleanOldest();
  state_->deferred.Rethrow();
  return has_written;
}

template <Platform P>
void Clog<P>::Backend::SetStatus(Xid xid, XidStatus status, Lsn commit_lsn) {
  const typename State::Update update = {xid, status, commit_lsn};
  State& state = *state_;
  state.cache.MakeRoomFor(xid);
  if (state.group == nullptr) {
    state.ApplyAlone(update);
  } else {
    const uint32_t page = xid / kXidsPerPage;
    state.group->Submit(
        update, [&state](const auto& one) { state.Apply(one); },
        state.cache.BankOfPage(page), page);
  }
  state.deferred.Rethrow();
}

template <Platform P>
ClogEntry Clog<P>::Backend::Lookup(Xid xid) {
  if (IsCached(xid)) return cached_;
  if (xid < kFirstNormalXid) {
    return {xid == kInvalidXid ? XidStatus::kAborted : XidStatus::kCommitted};
  }
  ClogEntry entry;
  state_->cache.Read(xid, [&](const auto& page) {
    const unsigned byte = page.bytes[ByteOf(xid)].get();
    entry.status = static_cast<XidStatus>(byte >> ShiftOf(xid) & kStatusMask);
    entry.commit_lsn = page.group_lsns[LsnGroupOf(xid)].get();
  });
  state_->deferred.Rethrow();
  // Only an outcome can be remembered: "in progress" will change.
  if (entry.status != XidStatus::kInProgress) {
    cached_xid_ = xid;
    cached_ = entry;
  }
  return entry;
}

template class Clog<internal::ThisPlatform>;

}  // namespace lwsim
