#include "report/limits.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "base/text.h"
#include "stats/wait_events.h"

namespace lwsim::internal {
namespace {

using Kind = Limit::Kind;

constexpr double kSaturated = 0.8;
constexpr double kNotableWait = 0.08;
constexpr double kLeastWait = 0.01;

double ShareOfClients(const Result& result, uint64_t ns) {
  const double whole = 1e9 * result.seconds.value_or(0) * result.config.clients;
  return whole > 0 ? static_cast<double>(ns) / whole : 0;
}

// A lock can cost without anyone waiting for it, through its cache line. The
// stalls of those who spin are in their spinning already.
std::vector<Limit> LockWaits(const Result& result) {
  struct Shares {
    double asleep = 0;
    double spinning = 0;
    double stalled = 0;
  };
  std::map<std::string_view, Shares> locks;
  for (const auto& [state, share] : TimeShares(result)) {
    if (const LockKind* kind = LockOfState(state)) {
      Shares& shares = locks[kind->name];
      (state.starts_with("Spin:") ? shares.spinning : shares.asleep) += share;
    }
  }
  const MachineUsage usage = result.usage.value_or(MachineUsage());
  for (const LineTransfers& lines : usage.transfers) {
    const LockKind* kind = lines.name == "buffer headers"
                               ? &kBufferHeaderSpinlock
                               : FindLockKind(lines.name);
    if (kind != nullptr)
      locks[kind->name].stalled += ShareOfClients(result, lines.stall_ns);
  }
  std::vector<Limit> waits;
  waits.reserve(locks.size());
  for (const auto& [name, shares] : locks) {
    waits.push_back(
        {Kind::kLock, std::string(name),
         shares.asleep + std::max(shares.spinning, shares.stalled)});
  }
  return waits;
}

std::vector<Limit> Waits(const Result& result) {
  std::vector<Limit> waits = LockWaits(result);
  for (const auto& [table, ns] : result.row_wait_time)
    waits.push_back(
        {Kind::kRows, RowsSubject(table), ShareOfClients(result, ns)});
  for (const auto& [state, share] : TimeShares(result)) {
    for (const char* type : {"advisory", "extend", "relation"}) {
      if (state == std::string("Lock:") + type)
        waits.push_back({Kind::kHeavyweight, type, share});
    }
  }
  std::erase_if(waits, [](const Limit& one) { return one.share < kLeastWait; });
  std::stable_sort(waits.begin(), waits.end(),
                   [](auto& a, auto& b) { return a.share > b.share; });
  return waits;
}

// The share of the cores' time that went on work, and not on a lock.
double CpusAtWork(const Result& result) {
  double clients_at_work = 0;
  double queued = 0;
  for (const auto& [state, share] : TimeShares(result)) {
    if (state == "CPU") clients_at_work = share * result.config.clients;
    if (state == "RunQueue") queued = share;
  }
  if (!result.usage) {  // On real threads, other processes may have the rest.
    return std::min(
        1.0, queued > 0.3 ? 1 : clients_at_work / std::max(result.cores, 1));
  }
  const MachineUsage& usage = *result.usage;
  const auto threads = result.machine.find("threads_per_core");
  const double threads_per_core =
      threads != result.machine.end() && !threads->second.empty()
          ? threads->second.front()
          : 1;
  double busy = static_cast<double>(usage.busy_ns);
  for (const LineTransfers& lines : usage.transfers) {
    if (FindLockKind(lines.name) != nullptr)
      busy -= static_cast<double>(lines.stall_ns) / threads_per_core;
  }
  return busy /
         std::max(1.0, static_cast<double>(usage.elapsed_ns) * result.cores);
}

// Who waits for a device depends on who holds which lock meanwhile, so any wait
// may be for it.
std::vector<Limit> BusyDevices(const Result& result, bool is_anyone_waiting) {
  std::vector<Limit> devices;
  for (const auto& [device, ns] : result.device_time) {
    const double busy = BusyShare(result, device);
    if (is_anyone_waiting && busy >= kSaturated / 4)
      devices.push_back({Kind::kDevice, device, busy});
  }
  // If they are one disk, WAL is what commits wait for.
  std::sort(devices.begin(), devices.end(), [](auto& a, auto& b) {
    return std::tie(a.share, a.subject) > std::tie(b.share, b.subject);
  });
  return devices;
}

double ShareIn(const Result& result,
               std::initializer_list<const char*> starts) {
  double sum = 0;
  for (const auto& [state, share] : TimeShares(result)) {
    for (const char* start : starts)
      sum += state.starts_with(start) ? share : 0;
  }
  return sum;
}

// The clients' time that surely went on waiting for it. WALWriteLock is held
// for little else.
double DirectWaitsFor(const Limit& device, const Result& result) {
  return device.subject == "wal_device"
             ? ShareIn(result, {"IO:WalSync", "LWLock:WALWrite"})
             : ShareIn(result,
                       {"IO:DataFileRead", "IO:SlruSync", "IPC:BufferIo",
                        "LWLock:BufferIO", "LWLock:XactBuffer"});
}

}  // namespace

std::string Limit::Name() const {
  switch (kind) {
    case Kind::kLock:
      return subject;
    case Kind::kRows:
      return "rows of " +
             Printable(subject.substr(subject.starts_with("rows:") ? 5 : 0),
                       63);
    case Kind::kHeavyweight:
      return "Lock:" + subject;
    case Kind::kDevice:
      return subject == "wal_device" ? "the WAL device" : "the data device";
    case Kind::kCpus:
      return "the CPUs";
    case Kind::kClients:
      return "the clients";
    case Kind::kRate:
      break;
  }
  return "the rate (-R)";
}

std::string Limit::Describe() const {
  if (kind == Kind::kRate) return "the rate that -R asks for";
  if (kind == Kind::kClients)
    return "the number of clients; nothing is saturated";
  if (kind == Kind::kDevice || kind == Kind::kCpus)
    return absl::StrFormat("%s, %.0f%% busy", Name(), 100 * share);
  return absl::StrFormat("%s, with %.0f%% of the clients' time", Name(),
                         100 * share);
}

bool Limit::CanBeFreed() const {
  return kind == Kind::kLock || kind == Kind::kRows || kind == Kind::kDevice ||
         subject == "advisory";
}

std::string RowsSubject(const std::string& table) {
  const bool is_ambiguous =
      FindAnyLockKind(table) != nullptr || SameName(table, "advisory") ||
      SameName(table, "wal_device") || SameName(table, "data_device");
  return is_ambiguous ? "rows:" + table : table;
}

std::vector<std::pair<std::string, double>> TimeShares(const Result& result) {
  std::vector<std::pair<std::string, double>> shares;
  shares.reserve(result.client_time.size());
  for (const auto& [state, ns] : result.client_time)
    shares.emplace_back(state, ShareOfClients(result, ns));
  std::stable_sort(shares.begin(), shares.end(),
                   [](auto& a, auto& b) { return a.second > b.second; });
  return shares;
}

double BusyShare(const Result& result, const std::string& device) {
  const auto found = result.device_time.find(device);
  if (found == result.device_time.end()) return 0;
  return std::min(
      1.0, ShareOfClients(result, found->second) * result.config.clients);
}

std::vector<Limit> Suspects(const Result& result) {
  const std::optional<double>& rate = result.config.rate;
  if (rate && result.tps.value_or(0) >= 0.95 * *rate) return {{Kind::kRate}};
  const std::vector<Limit> waits = Waits(result);
  // With the locks that may be held across I/O.
  const double near_io =
      ShareIn(result, {"IO:", "IPC:BufferIo", "LWLock:WAL", "LWLock:BufferIO",
                       "LWLock:XactBuffer"});
  const std::vector<Limit> devices = BusyDevices(result, near_io >= kLeastWait);
  const Limit cpus = {Kind::kCpus, "", CpusAtWork(result)};

  std::vector<Limit> likely;
  std::vector<Limit> others;
  for (const Limit& device : devices) {
    const bool is_likely =
        (device.share >= kSaturated && near_io >= kNotableWait) ||
        DirectWaitsFor(device, result) >=
            std::max(kNotableWait,
                     waits.empty() ? 0 : 0.9 * waits.front().share);
    (is_likely ? likely : others).push_back(device);
  }
  if (cpus.share >= kSaturated) likely.push_back(cpus);
  for (const Limit& wait : waits)
    (wait.share >= kNotableWait ? likely : others).push_back(wait);
  if (likely.empty()) likely.emplace_back();
  likely.insert(likely.end(), others.begin(), others.end());
  return likely;
}

}  // namespace lwsim::internal
