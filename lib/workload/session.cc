#include "workload/session.h"

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "platform/instantiate.h"
#include "workload/self_check.h"

namespace lwsim::internal {

template <Platform P>
Session<P>::Session(const Workload& workload, Server<P>& server,
                    Tables<P>& tables, int number,
                    std::function<void()> round_trip)
    : workload_(workload),
      round_trip_(std::move(round_trip)),
      backend_(server, number),
      history_(tables.history),
      accounts_{tables.accounts},
      tellers_{tables.tellers},
      branches_{tables.branches, workload.settings.branches_plan},
      random_(workload.seed, static_cast<uint64_t>(number)) {
  for (Target* target : {&accounts_, &tellers_, &branches_}) {
    target->keys.resize(
        static_cast<size_t>(workload.settings.statement_repeats));
  }
}

template <Platform P>
absl::Status Session<P>::RunTransaction(Script script) {
  const Balance delta = random_.Below(10'001) - 5'000;
  round_trip_();
  backend_.Begin();
  // A lone SELECT comes without BEGIN and END.
  const bool is_block =
      script != Script::kSelectOnly || accounts_.keys.size() > 1;
  statement_has_arrived_ = !is_block;
  if (absl::Status status = RunStatements(script, delta); !status.ok()) {
    backend_.Abort();
    return status;
  }
  if (is_block) round_trip_();
  backend_.Commit();

  if (script == Script::kSelectOnly) return absl::OkStatus();
  const auto repeats = static_cast<Balance>(accounts_.keys.size());
  ++ledger_.transactions_with_xid;
  ledger_.history_rows += repeats;
  ledger_.account_deltas += delta * repeats;
  if (script == Script::kTpcbLike) ledger_.branch_deltas += delta * repeats;
  return absl::OkStatus();
}

template <Platform P>
absl::Status Session<P>::RunStatements(Script script, Balance delta) {
  ChooseKeys(accounts_);
  if (script == Script::kSelectOnly) return SelectEach(accounts_);
  LWSIM_RETURN_IF_ERROR(UpdateEach(accounts_, delta));
  LWSIM_RETURN_IF_ERROR(SelectEach(accounts_));
  if (script == Script::kTpcbLike) {
    for (Target* target : {&tellers_, &branches_}) {
      ChooseKeys(*target);
      LWSIM_RETURN_IF_ERROR(UpdateEach(*target, delta));
    }
  }
  for (size_t i = 0; i < accounts_.keys.size(); ++i) {
    LWSIM_RETURN_IF_ERROR(RunStatement(
        [&] { history_.Open(backend_); },
        [&] { return history_.Insert(backend_, delta, history_room_); }));
  }
  return absl::OkStatus();
}

// Ascending, so that transactions with several rows of a table cannot deadlock.
template <Platform P>
void Session<P>::ChooseKeys(Target& target) {
  for (Key& key : target.keys) {
    key = random_.Below(target.table.heap().shape().rows);
  }
  std::sort(target.keys.begin(), target.keys.end());
}

template <Platform P>
ScanChoice Session<P>::PlanFor(Target& target) {
  if (target.plan != ScanChoice::kAuto) return target.plan;
  const ScanChoice plan = target.table.ChoosePlan();
  if (workload_.protocol == Protocol::kPrepared) target.plan = plan;
  return plan;
}

template <Platform P>
absl::Status Session<P>::SelectEach(Target& target) {
  for (const Key key : target.keys) {
    LWSIM_RETURN_IF_ERROR(RunStatement(
        [&] { target.table.Open(backend_, RelationAccess::kRead); },
        [&] {
          return target.table.Select(backend_, PlanFor(target), key).status();
        },
        /*is_select=*/true));
  }
  return absl::OkStatus();
}

template <Platform P>
absl::Status Session<P>::UpdateEach(Target& target, Balance delta) {
  for (const Key key : target.keys) {
    LWSIM_RETURN_IF_ERROR(RunStatement(
        [&] { target.table.Open(backend_, RelationAccess::kWrite); },
        [&] {
          return target.table.Update(backend_, PlanFor(target), key, delta,
                                     target.room);
        }));
  }
  return absl::OkStatus();
}

// Parsing and planning have a snapshot of their own; the extended protocol
// gives them one each. Half the statement's cost is theirs.
template <Platform P>
template <class Open, class Execute>
absl::Status Session<P>::RunStatement(Open open, Execute execute,
                                      bool is_select) {
  if (!std::exchange(statement_has_arrived_, false)) round_trip_();
  const std::chrono::nanoseconds cost = workload_.settings.statement_cost;
  LWSIM_RETURN_IF_ERROR(TakeSnapshot());
  open();
  if (workload_.protocol == Protocol::kExtended) {
    backend_.ReleaseSnapshots();
    LWSIM_RETURN_IF_ERROR(TakeSnapshot());
  }
  P::Work(cost / 2);

  if (!is_select || !workload_.settings.select_reuses_snapshot) {
    backend_.ReleaseSnapshots();
    LWSIM_RETURN_IF_ERROR(TakeSnapshot());
  }
  LWSIM_RETURN_IF_ERROR(execute());
  backend_.ReleaseSnapshots();
  P::Work(cost - cost / 2);
  return absl::OkStatus();
}

template <Platform P>
absl::Status Session<P>::TakeSnapshot() {
  ++ledger_.snapshots;
  return CheckSnapshot(backend_.TakeSnapshot(), backend_.xid(),
                       static_cast<Xid>(workload_.settings.first_xid));
}

template class Session<ThisPlatform>;

}  // namespace lwsim::internal
