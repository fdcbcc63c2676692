#include "stats/wait_events.h"

#include <array>

namespace lwsim::internal {

std::string NameOf(WaitEvent event) {
  static constexpr auto kNames =
      std::to_array<const char*>({"CPU",
                                  "CacheStall",
                                  "RunQueue",
                                  "Finished",
                                  "Client:ClientRead",
                                  "Timeout:PgSleep",
                                  "Timeout:CommitDelay",
                                  "IO:WalWrite",
                                  "IO:WalSync",
                                  "IO:WalInitWrite",
                                  "IO:WalInitSync",
                                  "IO:DataFileRead",
                                  "IO:DataFileWrite",
                                  "IO:SlruRead",
                                  "IO:SlruWrite",
                                  "IO:SlruSync",
                                  "IPC:BufferIo",
                                  "IPC:ProcarrayGroupUpdate",
                                  "IPC:XactGroupUpdate",
                                  "Lock:relation",
                                  "Lock:virtualxid",
                                  "Lock:transactionid",
                                  "Lock:tuple",
                                  "Lock:extend",
                                  "Lock:advisory",
                                  "Lock:spectoken"});
  static_assert(kNames.size() == static_cast<size_t>(WaitEvent::kFirstOfLocks));
  if (event < WaitEvent::kFirstOfLocks)
    return kNames[static_cast<size_t>(event)];
  for (const auto kinds : {LockKinds(), SpinlockKinds()}) {
    for (const LockKind& kind : kinds) {
      if (event == SpinningOn(kind)) return "Spin:" + std::string(kind.name);
      if (event == SleepingOn(kind)) return "LWLock:" + std::string(kind.name);
    }
  }
  return "";
}

const LockKind* LockOfState(std::string_view name) {
  if (name == NameOf(WaitEvent::kProcArrayGroupUpdate)) return &kProcArrayLock;
  if (name == NameOf(WaitEvent::kXactGroupUpdate)) return &kClogControlLock;
  if (!name.starts_with("LWLock:") && !name.starts_with("Spin:"))
    return nullptr;
  name.remove_prefix(name.find(':') + 1);
  return FindAnyLockKind(name);
}

}  // namespace lwsim::internal
