#include "studies/host/measure_host.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "machine/latency_matrix.h"
#include "machine/machine_file.h"
#include "native/host.h"
#include "studies/host/probes.h"
#include "studies/host/topology.h"

namespace lwsim::internal {

absl::StatusOr<Machine> MeasureHost() {
  LWSIM_ASSIGN_OR_RETURN(Machine base, LoadMachine("x86-server"));
  Machine machine = Borrowing(base);
  const auto set = [&](const char* name, double value, const char* how) {
    const Figure& figure = *FindFigure(name).value();
    machine.*figure.number = std::clamp(
        std::stod(absl::StrFormat("%.3g", value)), figure.least, figure.most);
    machine.evidence[name] = absl::StrCat("measured: ", how);
  };
  LWSIM_ASSIGN_OR_RETURN(const Topology host, FindTopology());
  // A host of one core has only its threads to pass a line between.
  const std::vector<int> cpus = host.cores.size() > 1 ? host.cores : HostCpus();
  const int first = cpus.front();

  set("access_ns", probes::CachedLoad(), "a chain of loads that hit in L1");
  set("atomic_ns", probes::OwnedExchange(),
      "exchanges on a line that the core owns");
  set("pause_ns", probes::Pause(), "a loop of pauses");
  set("memory_ns", probes::MemoryLoad(),
      "a chain of loads at random in 256 MB");
  const double line_copy = probes::LineCopy();
  set("stream_ns", line_copy, "a copy of 128 MB, per line");
  set("system_call_ns", probes::LoneYield(), "a yield with nobody waiting");
  set("switch_ns", probes::Switch(first),
      "two threads on one core, taking turns");
  set("time_slice_ns", probes::TimeSlice(first),
      "two busy threads on one core");
  set("min_run_ns", probes::PreemptionDelay(first),
      "from a post until its thread displaces a busy one");
  if (host.l2_kb > 0) {
    machine.core_cache_kb = host.l2_kb;
    machine.evidence["core_cache_kb"] = "published: the CPU's own L2 size";
  }
  if (host.l3_kb > 0) {
    machine.die_cache_kb = host.l3_kb;
    machine.evidence["die_cache_kb"] = "published: the CPU's own L3 size";
  }
  machine.cores = machine.cores_per_die = machine.dies_per_socket = 1;
  if (cpus.size() > 1) {
    LatencyMatrix matrix(cpus.size());
    for (size_t i = 0; i < cpus.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        matrix[i].push_back(probes::HandOff(cpus[i], cpus[j], cpus.size()));
      }
    }
    machine = WithLatencies(
        machine, matrix, "a compare-and-swap passed between each pair of CPUs");
    const probes::Wake wake = probes::WakeIdleCore(first, cpus.back());
    set("wake_call_ns", wake.call_ns,
        "a post to a thread asleep on another core");
    set("wake_ns", wake.until_running_ns,
        "from that post until the thread runs");
  }
  machine.threads_per_core =
      std::clamp(std::floor(static_cast<double>(host.threads) / machine.cores),
                 1.0, double{kMaxThreadsPerCore});
  machine.name = "host";
  machine.description =
      absl::StrCat(std::string(Trimmed(host.model)), " (cores ",
                   host.cores.size(), ", threads ", host.threads, ", nodes ",
                   host.nodes, "), as `lwsim calibrate --host` found it");
  return machine;
}

}  // namespace lwsim::internal
