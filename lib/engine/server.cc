#include "engine/server.h"

#include "engine/wal_records.h"
#include "platform/instantiate.h"

namespace lwsim::internal {
namespace {

int PagesIn(int64_t bytes) {
  return static_cast<int>(static_cast<size_t>(bytes) / kPageSize);
}

template <Platform P>
std::unique_ptr<Device<P>> MakeDataDevice(const Server<P>& server) {
  const ServerSettings& settings = server.settings;
  const DeviceOptions options = {
      settings.data_device_latency, settings.data_device_bandwidth,
      settings.page_copy_cost, settings.data_device_seek};
  return (settings.one_disk ? server.wal_device->CreateOnSameDisk(options)
                            : Device<P>::Create(options))
      .value();
}

template <Platform P>
WalBufferOptions<P> WalOptions(Server<P>& server) {
  const ServerSettings& settings = server.settings;
  WalBufferOptions<P> options = {
      .pages = PagesIn(settings.wal_buffers),
      .full_page_writes = settings.full_page_writes,
      .insert_lock = settings.DesignOf(kWalInsertLock),
      .write_lock = settings.DesignOf(kWalWriteLock),
      .stats = &server.stats,
      .device = server.wal_device.get(),
      .parallel_insert = settings.wal_insert == WalInsertion::kParallel,
      .insert_locks = static_cast<int>(settings.wal_insert_locks),
      .mapping_lock = settings.DesignOf(kWalBufMappingLock),
      .group_commit = settings.group_commit,
      .writer_flush_after = settings.wal_writer_flush_after,
      .writer_delay = settings.wal_writer_delay,
      .wake_at_flush_after =
          settings.wal_writer_wakeup == WalWriterWakeup::kFlushAfter,
      .atomic_positions = settings.wal_atomic_positions};
  if (settings.wal_writer_wakeup != WalWriterWakeup::kNever) {
    options.wake_writer = [&server] { server.wal_writer_latch.Set(); };
  }
  return options;
}

template <Platform P>
std::function<void(Lsn)> WalFlusher(Server<P>& server) {
  return [&server](Lsn lsn) { server.wal->Connect().Flush(lsn); };
}

template <Platform P>
ClogOptions<P> ClogOptionsOf(Server<P>& server) {
  const ServerSettings& settings = server.settings;
  return {.slots = PagesIn(settings.transaction_buffers),
          .lock = settings.DesignOf(kClogControlLock),
          .io_lock = settings.DesignOf(kClogBufferLock),
          .stats = &server.stats,
          .device = server.data_device.get(),
          .flush_wal = WalFlusher(server),
          .log_new_page =
              [&server] { LogRecord(server.wal->Connect(), kClogPageRecord); },
          .group_update = settings.clog_group_update,
          .banked = settings.slru_banks,
          .skip_busy_victims = settings.slru_skip_busy,
          .defer_sync = settings.slru_defer_sync};
}

template <Platform P>
ProcArrayOptions ProcArrayOptionsOf(Server<P>& server, int max_backends) {
  const ServerSettings& settings = server.settings;
  return {.max_backends = max_backends,
          .first_xid = static_cast<Xid>(settings.first_xid),
          .lock = settings.DesignOf(kProcArrayLock),
          .xid_lock = settings.DesignOf(kXidGenLock),
          .stats = &server.stats,
          .before_assign =
              [&server](Xid xid) {
                server.clog->Extend(xid);
                server.subtrans.Extend(xid);
              },
          .layout = settings.procarray_layout,
          .group_clear = settings.group_clear,
          .snapshot_reuse = settings.snapshot_reuse,
          .remember_ended = settings.remember_ended_xid};
}

}  // namespace

template <Platform P>
Server<P>::Server(const ServerSettings& server_settings, int max_backends,
                  size_t expected_pages)
    : settings(server_settings),
      stats({.timing = settings.track_lock_timing}),
      wal_device(Device<P>::Create({settings.wal_device_latency,
                                    settings.wal_device_bandwidth,
                                    settings.page_copy_cost})
                     .value()),
      data_device(MakeDataDevice(*this)),
      kernel(*data_device, static_cast<size_t>(PagesIn(settings.kernel_cache))),
      wal(WalBuffer<P>::Create(WalOptions(*this)).value()),
      clog(Clog<P>::Create(ClogOptionsOf(*this)).value()),
      subtrans({.control_kind = kSubtransControlLock,
                .io_kind = kSubtransBufferLock,
                .control_lock = settings.DesignOf(kSubtransControlLock),
                .io_lock = settings.DesignOf(kSubtransBufferLock),
                .stats = &stats,
                .device = data_device.get(),
                .slots = 32,
                .xids_per_page = kPageSize / sizeof(Xid),
                .durable = false,
                .banked = settings.slru_banks,
                .skip_busy_victims = settings.slru_skip_busy}),
      proc_array(ProcArray<P>::Create(ProcArrayOptionsOf(*this, max_backends))
                     .value()),
      invalidations(settings, static_cast<size_t>(max_backends), &stats),
      multixact_lock(kMultiXactGenLock, settings.DesignOf(kMultiXactGenLock),
                     settings.multixact_horizon ? &stats : nullptr),
      lock_manager(settings, static_cast<size_t>(max_backends), &stats),
      buffers(settings, expected_pages, &stats, kernel, WalFlusher(*this)) {}

template <Platform P>
void Server<P>::BeginCheckpoint() {
  wal->Connect().MoveRedoPointer();
  clog->Checkpoint();
  subtrans.Flush();
}

template <Platform P>
void Server<P>::EndCheckpoint() {
  typename WalBuffer<P>::Backend log = wal->Connect();
  log.Flush(LogRecord(log, kCheckpointRecord));
}

template struct Server<ThisPlatform>;

}  // namespace lwsim::internal
