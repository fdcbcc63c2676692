#include "engine/server.h"

#include "engine/wal/wal_parts.h"
#include "engine/wal/wal_records.h"
#include "engine/xact/proc_array_parts.h"
#include "engine/xact/subtrans.h"
#include "platform/instantiate.h"

namespace lwsim::internal {
namespace {

int PagesIn(int64_t bytes) {
  return static_cast<int>(static_cast<size_t>(bytes) / kPageSize);
}

DeviceOptions WalDeviceOptions(const Settings& settings) {
  return {.latency = settings.wal_device_latency,
          .bytes_per_second = settings.wal_device_bandwidth,
          .page_copy_cost = settings.page_copy_cost,
          .queue_depth = static_cast<int>(settings.device_queue_depth),
          .syncs = settings.fsync};
}

template <Platform P>
std::unique_ptr<Device<P>> MakeDataDevice(const Server<P>& server) {
  const Settings& settings = server.settings;
  DeviceOptions options = WalDeviceOptions(settings);
  options.latency = settings.data_device_latency;
  options.bytes_per_second = settings.data_device_bandwidth;
  options.seek = settings.data_device_seek;
  return (settings.one_disk ? server.wal_device->CreateOnSameDisk(options)
                            : Device<P>::Create(options))
      .value();
}

template <Platform P>
WalParts<P> WalPartsOf(Server<P>& server) {
  WalParts<P> parts = {
      server.settings, *server.locks, server.wal_device.get(), {}, {}};
  if (server.settings.wal_writer_wakeup != WalWriterWakeup::kNever) {
    parts.wake_writer = [&server] { server.wal_writer_latch.Set(); };
  }
  parts.segments = server.wal_segments.get();
  parts.active_transactions = &server.active_transactions;
  return parts;
}

template <Platform P>
std::function<void(Lsn)> WalFlusher(Server<P>& server) {
  return [&server](Lsn lsn) { server.wal->Connect().Flush(lsn); };
}

template <Platform P>
SlruParts<P> SlruPartsOf(Server<P>& server) {
  return {server.settings, *server.locks, server.data_device.get(),
          WalFlusher(server),
          [&server] { LogRecord(server.wal->Connect(), kClogPageRecord); }};
}

template <Platform P>
std::optional<Slru<P>> MakeSlru(Server<P>& server, const SlruKind& kind) {
  if (!kind.IsUsedWith(server.settings)) return std::nullopt;
  return std::optional<Slru<P>>(std::in_place, kind, SlruPartsOf(server));
}

template <Platform P, size_t... kIndexes>
auto MakeSlrus(Server<P>& server, std::index_sequence<kIndexes...> /*each*/) {
  return std::array{MakeSlru(server, kSlruKinds[1 + kIndexes])...};
}

}  // namespace

template <Platform P>
Server<P>::Server(const Settings& server_settings, const LockChoices& choices,
                  const ServerShape& shape)
    : settings(server_settings),
      stats({.timing = settings.track_lock_timing}),
      locks(std::make_unique<LockChoices>(LockChoices(choices)
                                              .CountIn(&stats, &spinlock_stats)
                                              .CheckWith(exclusion.get()))),
      wal_device(Device<P>::Create(WalDeviceOptions(settings)).value()),
      data_device(MakeDataDevice(*this)),
      kernel(*data_device, static_cast<size_t>(PagesIn(settings.kernel_cache))),
      wal_segments(std::make_unique<WalSegments>(settings)),
      wal(new WalBuffer<P>(WalPartsOf(*this))),
      clog(new Clog<P>(SlruPartsOf(*this))),
      slrus(
          MakeSlrus(*this, std::make_index_sequence<kSlruKinds.size() - 1>())),
      commit_timestamps(settings.track_commit_timestamp
                            ? std::make_unique<CommitTimestamps<P>>(
                                  *locks, slru(kCommitTsSlru))
                            : nullptr),
      proc_array(new ProcArray<P>({settings, *locks,
                                   shape.max_backends + shape.idle_connections,
                                   [this](Xid xid) { ExtendSlrus(xid); }})),
      invalidations(settings, static_cast<size_t>(shape.max_backends), *locks),
      multixacts(*locks, slru(kMultiXactOffsetSlru),
                 slru(kMultiXactMemberSlru)),
      lock_manager(settings, static_cast<size_t>(shape.max_backends),
                   shape.oids, *locks),
      buffers(settings, shape.expected_pages, *locks, kernel,
              WalFlusher(*this)),
      statement_stats(
          settings.shared_preload_libraries &&
                  settings.pg_stat_statements_track != StatementTracking::kNone
              ? std::make_unique<StatementStats<P>>(shape.query_ids, *locks)
              : nullptr) {
  for (int i = 0; i < shape.idle_connections; ++i)
    idle_connections.push_back(proc_array->Connect().value());
}

template <Platform P>
void Server<P>::ExtendSlrus(Xid xid) {
  clog->Extend(xid);
  if (commit_timestamps != nullptr) {
    commit_timestamps->Extend(
        xid, [this] { LogRecord(wal->Connect(), kCommitTsPageRecord); });
  }
  ExtendSubtrans(slru(kSubtransSlru), xid);
}

template <Platform P>
void Server<P>::CleanSlrus() {
  clog->CleanOldest();
  for (auto& one : slrus) {
    if (one) one->CleanOldest();
  }
}

template <Platform P>
void Server<P>::BeginCheckpoint() {
  wal->Connect().MoveRedoPointer();
  ++checkpoints;
  clog->Checkpoint();
  for (auto& one : slrus) {
    if (one) one->Flush();
  }
}

template <Platform P>
void Server<P>::EndCheckpoint() {
  typename WalBuffer<P>::Backend log = wal->Connect();
  log.Flush(LogRecord(log, kCheckpointRecord));
  wal_segments->Recycle(wal->Positions().redo);
}

template struct Server<ThisPlatform>;

}  // namespace lwsim::internal
