#include "workload/execution_state.h"

#include "platform/instantiate.h"
#include "stats/client_clock.h"

namespace lwsim::internal {

template <Platform P>
ExecutionState<P>::ExecutionState(const Workload& workload, Server<P>& server,
                                  Database<P>& tables, int number,
                                  Sleeper sleeper)
    : backend(server, number),
      writer(backend, tables.catalog().relations),
      what_ifs(workload.what_ifs),
      database(tables),
      catalog(tables.catalog()),
      planned_sizes(catalog.tables.size()),
      number_(number),
      sleeper_(std::move(sleeper)),
      started_(P::Now()),
      scan_cost_(workload.settings.statement_cost *
                 workload.settings.scan_cost_share / 1000),
      row_cost_(workload.settings.statement_cost *
                workload.settings.row_cost_share / 1000),
      random_(Mix(workload.seed), static_cast<uint64_t>(number)),
      sequences_(catalog.sequences.size()) {
  ledger.changes.resize(catalog.tables.size());
}

template <Platform P>
Datum ExecutionState<P>::CallAdvisory(ServerFunction function, uint8_t variant,
                                      Datum key) {
  const LockTag tag =
      TagOf(LockTagType::kAdvisory, Mix(static_cast<uint64_t>(key)) >> 8);
  const HeavyMode mode = (variant & kAdvisoryShared) != 0
                             ? HeavyMode::kShare
                             : HeavyMode::kExclusive;
  if (function == ServerFunction::kAdvisoryUnlock)
    return backend.locks().Release(tag, mode, /*of_session=*/true) ? 1 : 0;
  const bool may_wait = (variant & kAdvisoryTry) == 0;
  if ((variant & kAdvisoryXact) != 0) holds.Begin(what_ifs.advisory);
  const LockOutcome outcome = backend.locks().Acquire(
      tag, mode,
      {(variant & kAdvisoryXact) != 0 ? backend.depth()
                                      : LockManager<P>::kSession,
       may_wait});
  if (may_wait) Check(StatusOf(outcome));
  return IsHeld(outcome) ? 1 : 0;
}

template <Platform P>
Datum ExecutionState<P>::Call(ServerFunction function, uint8_t variant,
                              Datum first, Datum second) {
  if (!ok() || first == kNull || second == kNull) return kNull;
  const auto index = static_cast<size_t>(first);
  switch (function) {
    case ServerFunction::kNextval: {
      const absl::StatusOr<Datum> value =
          database.sequence(index).Next(backend, sequences_[index]);
      return Check(value.status()) ? *value : kNull;
    }
    case ServerFunction::kCurrval:
      if (sequences_[index].last == kNull) Fail("currval before nextval");
      return Lock(catalog.sequences[index].relation, HeavyMode::kRowExclusive)
                 ? sequences_[index].last
                 : kNull;
    case ServerFunction::kTxidCurrent:
      return Check(backend.AssignXid(0)) ? backend.top_xid() : kNull;
    case ServerFunction::kNow:
      return (P::Now() - started_) / std::chrono::microseconds(1);
    case ServerFunction::kRandom: {
      const uint64_t width = static_cast<uint64_t>(second) - index + 1;
      return static_cast<Datum>(
          index + (width == 0 ? random_.Next() : random_.Next() % width));
    }
    case ServerFunction::kBackendPid:
      return number_ + 1;
    case ServerFunction::kSleep: {
      const std::chrono::microseconds time(
          std::min(first, kMicrosecondsPerDay));
      if (!holds.PutsOffSleep(time))
        Check(InState<P>(WaitEvent::kPgSleep, [&] { return sleeper_(time); }));
      return 0;
    }
    case ServerFunction::kAdvisoryLock:
    case ServerFunction::kAdvisoryUnlock:
      return CallAdvisory(function, variant, first);
    case ServerFunction::kAdvisoryUnlockAll:
      backend.locks().ReleaseSession();
      return 0;
    case ServerFunction::kEmitMessage:
      if (first != 0 && !Check(backend.AssignXid())) return kNull;
      return static_cast<Datum>(
          backend.LogMessage(static_cast<size_t>(std::max<Datum>(second, 0))));
  }
  return kNull;
}

template class ExecutionState<ThisPlatform>;

}  // namespace lwsim::internal
