#include "engine/server.h"

#include "engine/wal_records.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
Server<P>::Server(const ServerSettings& server_settings, int max_backends,
                  size_t expected_pages)
    : settings(server_settings),
      stats({.timing = settings.track_lock_timing}),
      wal_device(Device<P>::Create({settings.wal_device_latency,
                                    settings.wal_device_bandwidth,
                                    settings.page_copy_cost})
                     .value()),
      data_device(Device<P>::Create({settings.data_device_latency,
                                     settings.data_device_bandwidth,
                                     settings.page_copy_cost})
                      .value()),
      wal(WalBuffer<P>::Create(
              {.pages = static_cast<int>(
                   static_cast<size_t>(settings.wal_buffers) / kPageSize),
               .full_page_writes = settings.full_page_writes,
               .insert_lock = settings.DesignOf(kWalInsertLock),
               .write_lock = settings.DesignOf(kWalWriteLock),
               .stats = &stats,
               .device = wal_device.get()})
              .value()),
      clog(Clog<P>::Create(
               {.lock = settings.DesignOf(kClogControlLock),
                .io_lock = settings.DesignOf(kClogBufferLock),
                .stats = &stats,
                .device = data_device.get(),
                .flush_wal = [this](Lsn lsn) { wal->Connect().Flush(lsn); },
                .log_new_page =
                    [this] { LogRecord(wal->Connect(), kClogPageRecord); }})
               .value()),
      subtrans({.control_kind = kSubtransControlLock,
                .io_kind = kSubtransBufferLock,
                .control_lock = settings.DesignOf(kSubtransControlLock),
                .io_lock = settings.DesignOf(kSubtransBufferLock),
                .stats = &stats,
                .device = data_device.get(),
                .slots = 32,
                .xids_per_page = kPageSize / sizeof(Xid),
                .durable = false}),
      proc_array(ProcArray<P>::Create(
                     {.max_backends = max_backends,
                      .first_xid = static_cast<Xid>(settings.first_xid),
                      .lock = settings.DesignOf(kProcArrayLock),
                      .xid_lock = settings.DesignOf(kXidGenLock),
                      .stats = &stats,
                      .before_assign =
                          [this](Xid xid) {
                            clog->Extend(xid);
                            subtrans.Extend(xid);
                          }})
                     .value()),
      invalidations(settings.DesignOf(kSInvalReadLock), &stats),
      lock_manager(static_cast<size_t>(max_backends),
                   settings.DesignOf(kLockManagerLock),
                   settings.DesignOf(kFastPathLock), &stats),
      buffers(
          {.buffers = static_cast<size_t>(settings.shared_buffers) / kPageSize,
           .expected_pages = expected_pages,
           .freelist_lock = settings.DesignOf(kBufFreelistLock),
           .mapping_lock = settings.DesignOf(kBufferMappingLock),
           .io_lock = settings.DesignOf(kBufferIoLock),
           .content_lock = settings.DesignOf(kBufferContentLock),
           .stats = &stats,
           .device = data_device.get(),
           .flush_wal = [this](Lsn lsn) { wal->Connect().Flush(lsn); }}) {}

template <Platform P>
void Server<P>::Checkpoint() {
  typename WalBuffer<P>::Backend log = wal->Connect();
  log.MoveRedoPointer();
  clog->Checkpoint();
  subtrans.Flush();
  log.Flush(LogRecord(log, kCheckpointRecord));
}

template struct Server<ThisPlatform>;

}  // namespace lwsim::internal
