#include "lwsim/clog.h"

#include "absl/strings/str_cat.h"
#include "base/exceptions.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "engine/storage/deferred_exceptions.h"
#include "engine/xact/group.h"
#include "engine/xact/slru.h"
#include "platform/instantiate.h"

namespace lwsim {
namespace {

constexpr const auto& kClog = internal::kSlruKinds[internal::kClogSlru];
constexpr uint32_t kXidsPerPage = kClog.entries_per_page;
constexpr uint32_t kXidsPerByte = kXidsPerPage / internal::kPageSize;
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
    std::span<const Xid> subxids = {};  // On the same page.
  };
  using Group = internal::Group<P, Update>;
  using Deferred = internal::DeferredExceptions<P>;

  explicit State(const internal::SlruParts<P>& parts)
      : cache(kClog, {parts.settings, parts.locks, parts.device,
                      Deferred::Around(&deferred, parts.flush_wal)}),
        log_new_page(parts.log_new_page),
        group(
            parts.settings.clog_group_update
                ? std::make_unique<Group>(cache.bank_locks(), "CLOG group",
                                          internal::WaitEvent::kXactGroupUpdate)
                : nullptr) {}

  // Requires the lock of the XID's bank, exclusive.
  void Apply(const Update& update) {
    const Lsn commit_lsn = update.commit_lsn;
    cache.Change(
        update.xid / kXidsPerPage, /*carries_lsn=*/commit_lsn != 0,
        [&](auto& page) {
          const auto set = [&](Xid xid) {
            auto& byte = page.bytes[ByteOf(xid)];
            const unsigned others = byte.get() & ~(kStatusMask << ShiftOf(xid));
            byte.set(static_cast<uint8_t>(
                others | static_cast<unsigned>(update.status) << ShiftOf(xid)));
            auto& group_lsn = page.group_lsns[LsnGroupOf(xid)];
            if (commit_lsn != 0 && group_lsn.get() < commit_lsn)
              group_lsn.set(commit_lsn);
          };
          set(update.xid);
          for (const Xid subxid : update.subxids) set(subxid);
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
        const internal::Settings settings = {
            .transaction_buffers = options.slots * internal::kPageBytes,
            .clog_group_update = options.group_update,
            .slru_banks = options.banked,
            .slru_skip_busy = options.skip_busy_victims,
            .slru_defer_sync = options.defer_sync};
        internal::LockChoices locks;
        locks.Choose(kClog.control_lock, options.lock)
            .Choose(kClog.io_lock, options.io_lock)
            .CountIn(options.stats);
        return std::unique_ptr<Clog>(
            new Clog({settings, locks, options.device, options.flush_wal,
                      options.log_new_page}));
      });
}

template <Platform P>
Clog<P>::Clog(const internal::SlruParts<P>& parts)
    : state_("Clog", std::make_unique<State>(parts)) {}

template <Platform P>
Clog<P>::~Clog() = default;

template <Platform P>
void Clog<P>::Extend(Xid xid) {
  State& state = *state_;
  state.cache.MakeRoomFor(xid / kXidsPerPage);
  if (xid % kXidsPerPage == 0 || xid == kFirstNormalXid)
    state.cache.ZeroPage(xid / kXidsPerPage, state.log_new_page);
  state.deferred.Rethrow();
}

template <Platform P>
void Clog<P>::SetStatus(Xid xid, XidStatus status, Lsn commit_lsn) {
  State& state = *state_;
  state.cache.MakeRoomFor(xid / kXidsPerPage);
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
  SetTreeStatus(xid, {}, status, commit_lsn, /*is_top_level=*/true);
}

// TransactionIdSetTreeStatus. Readers ask the ProcArray first, so a tree that
// spans pages need not appear at once.
template <Platform P>
void Clog<P>::Backend::SetTreeStatus(Xid xid, std::span<const Xid> subxids,
                                     XidStatus status, Lsn commit_lsn,
                                     bool is_top_level) {
  constexpr size_t kMostSubxidsInGroup = 5;
  State& state = *state_;
  const bool may_group = state.group != nullptr && is_top_level &&
                         subxids.size() <= kMostSubxidsInGroup;
  for (;;) {
    const uint32_t page = xid / kXidsPerPage;
    size_t count = 0;
    while (count < subxids.size() && subxids[count] / kXidsPerPage == page)
      ++count;
    const typename State::Update update = {xid, status, commit_lsn,
                                           subxids.first(count)};
    state.cache.MakeRoomFor(page);
    if (may_group) {
      state.group->Submit(
          update, [&state](const auto& one) { state.Apply(one); },
          state.cache.BankOfPage(page), page);
    } else {
      state.ApplyAlone(update);
    }
    if (count == subxids.size()) break;
    xid = subxids[count];
    subxids = subxids.subspan(count + 1);
  }
  state.deferred.Rethrow();
}

// TransactionLogFetch, behind TransactionIdDidCommit.
template <Platform P>
ClogEntry Clog<P>::Backend::Lookup(Xid xid) {
  if (IsCached(xid)) return cached_;
  if (xid < kFirstNormalXid) {
    return {xid == kInvalidXid ? XidStatus::kAborted : XidStatus::kCommitted};
  }
  ClogEntry entry;
  state_->cache.Read(xid / kXidsPerPage, [&](const auto& page) {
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
