#ifndef LWSIM_LIB_ENGINE_WAL_WAL_INSERTER_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_INSERTER_H_

#include <cstdint>
#include <optional>

#include "absl/strings/str_cat.h"
#include "engine/wal/wal_copy.h"
#include "engine/wal/wal_writer.h"
#include "lwsim/wal_buffer.h"
#include "platform/memory.h"

namespace lwsim::internal {

// A protocol by which records get into a WalWriter's ring. Only it can tell how
// far the log is complete, so writes go through it too.
template <Platform P>
class WalInserter : public InPlatformMemory<P> {
 public:
  WalInserter(const WalInserter&) = delete;
  WalInserter& operator=(const WalInserter&) = delete;
  virtual ~WalInserter() = default;

  virtual WalWriter<P>& writer() = 0;

  // XLogInsertRecord. Refreshes logwrt_result.redo, and returns nothing if the
  // payload then lacks an image. Otherwise returns where the log ended before
  // the record, and sets logwrt_result.inserted to where it ends now.
  virtual std::optional<Lsn> Insert(const WalRecord& record,
                                    const WalPayload& payload,
                                    unsigned& lock_choice,
                                    WalPositions& logwrt_result) = 0;
  virtual void Flush(Lsn lsn, WalPositions& logwrt_result) = 0;
  virtual void WriteInBackground(Lsn target, bool sync,
                                 WalPositions& logwrt_result) = 0;
  virtual Lsn MoveRedoPointer() = 0;

  // These two take no LWLock. End is that of the last record that has a place.
  virtual Lsn Redo() = 0;
  virtual Lsn End() = 0;
  virtual uint64_t Records() = 0;

  // A page with an LSN below the result needs an image.
  Lsn ImageBelow(Lsn redo) const { return full_page_writes_ ? redo + 1 : 0; }

  // Stops the run if `lsn` is beyond the log. Afterwards logwrt_result.inserted
  // is the end of a record, at or past `lsn`.
  void CheckInserted(Lsn lsn, WalPositions& logwrt_result) {
    if (lsn > logwrt_result.inserted) logwrt_result.inserted = End();
    CheckWithin(lsn, logwrt_result.inserted);
  }

 protected:
  explicit WalInserter(const WalParts<P>& parts)
      : full_page_writes_(parts.settings.full_page_writes) {}

  static void CheckWithin(Lsn lsn, Lsn end) {
    if (lsn > end) {
      P::Fail(absl::StrCat("cannot flush WAL to ", lsn, ": it ends at ", end));
    }
  }

 private:
  const bool full_page_writes_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_INSERTER_H_
