#ifndef LWSIM_LIB_ENGINE_ACCESS_SEQUENCE_H_
#define LWSIM_LIB_ENGINE_ACCESS_SEQUENCE_H_

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "engine/backend.h"
#include "plan/catalog.h"

namespace lwsim::internal {

// One page, whose content lock every caller of nextval takes in turn.
template <Platform P>
class Sequence : public InPlatformMemory<P> {
 public:
  // One backend's share of the values.
  struct Cache {
    Datum last = kNull;
    Datum left = 0;
  };

  explicit Sequence(const SequenceDefinition& sequence)
      : sequence_(sequence), next_(sequence.next) {
    P::Label(this, sizeof(*this), "sequences");
  }

  // nextval_internal.
  absl::StatusOr<Datum> Next(Backend<P>& backend, Cache& cache) {
    LWSIM_RETURN_IF_ERROR(StatusOf(
        backend.LockRelation(sequence_.relation, HeavyMode::kRowExclusive)));
    if (cache.left > 0) {
      --cache.left;
      return cache.last = Advanced(cache.last, 1);
    }
    const Buffer<P> buffer = backend.Read({sequence_.relation, Fork::kMain, 0});
    const Hold hold(buffer.content(), kExclusive);
    Lsn lsn = 0;
    Datum logged = logged_ahead_.get() - sequence_.cache;
    // A record covers 32 more values than are needed, which a crash would skip.
    if (logged < 0 && sequence_.is_logged) {
      // Without an XID, the commit would not flush it.
      LWSIM_RETURN_IF_ERROR(backend.AssignXid(0));
      lsn = backend.Log(kSequenceRecord);
      logged = 32;
    }
    logged_ahead_.set(std::max<Datum>(logged, 0));
    cache = {next_.get(), sequence_.cache - 1};
    next_.set(Advanced(cache.last, sequence_.cache));
    buffer.MarkDirty(lsn);
    return cache.last;
  }

 private:
  Datum Advanced(Datum value, Datum steps) const {
    return static_cast<Datum>(static_cast<uint64_t>(value) +
                              static_cast<uint64_t>(steps) *
                                  static_cast<uint64_t>(sequence_.increment));
  }

  const SequenceDefinition& sequence_;
  Plain<P, Datum> next_;
  Plain<P, Datum> logged_ahead_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_SEQUENCE_H_
