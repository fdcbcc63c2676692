#include "lwsim/clog.h"

#include "engine/slru.h"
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
               .flush_wal = options.flush_wal}),
        log_new_page(options.log_new_page) {}

  void SetStatus(Xid xid, XidStatus status, Lsn commit_lsn) {
    cache.Write(xid, commit_lsn != 0, [&](auto& page) {
      auto& byte = page.bytes[ByteOf(xid)];
      const unsigned others = byte.get() & ~(kStatusMask << ShiftOf(xid));
      byte.set(static_cast<uint8_t>(others | static_cast<unsigned>(status)
                                                 << ShiftOf(xid)));
      auto& group_lsn = page.group_lsns[LsnGroupOf(xid)];
      if (commit_lsn != 0 && group_lsn.get() < commit_lsn) {
        group_lsn.set(commit_lsn);
      }
    });
  }

  internal::Slru<P> cache;
  const std::function<void()> log_new_page;
};

template <Platform P>
absl::StatusOr<std::unique_ptr<Clog<P>>> Clog<P>::Create(
    const ClogOptions<P>& options) {
  LWSIM_RETURN_IF_ERROR(internal::CheckRange("slots", options.slots, 2, 1024));
  return std::unique_ptr<Clog>(new Clog(options));
}

template <Platform P>
Clog<P>::Clog(const ClogOptions<P>& options)
    : state_(std::make_unique<State>(options)) {}

template <Platform P>
Clog<P>::~Clog() = default;

template <Platform P>
void Clog<P>::Extend(Xid xid) {
  state_->cache.Extend(xid, state_->log_new_page);
}

template <Platform P>
void Clog<P>::SetStatus(Xid xid, XidStatus status, Lsn commit_lsn) {
  state_->SetStatus(xid, status, commit_lsn);
}

template <Platform P>
void Clog<P>::Checkpoint() {
  state_->cache.Flush();
}

template <Platform P>
bool Clog<P>::CleanOldest() {
  return state_->cache.CleanOldest();
}

template <Platform P>
void Clog<P>::Backend::SetStatus(Xid xid, XidStatus status, Lsn commit_lsn) {
  state_->SetStatus(xid, status, commit_lsn);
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
  // Only an outcome can be remembered: "in progress" will change.
  if (entry.status != XidStatus::kInProgress) {
    cached_xid_ = xid;
    cached_ = entry;
  }
  return entry;
}

template class Clog<internal::ThisPlatform>;

}  // namespace lwsim
