// A machine as figures. docs/machines.md says what each one means.

#ifndef LWSIM_LIB_MACHINE_MACHINE_H_
#define LWSIM_LIB_MACHINE_MACHINE_H_

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/internal/sim_thread.h"

namespace lwsim::internal {

inline constexpr int kMaxCores = 1024;
inline constexpr int kMaxThreadsPerCore = 8;
inline constexpr int kMaxCpus = kMaxCores * kMaxThreadsPerCore;

// On the same die; on the same socket; on another, in one hop or in two.
inline constexpr size_t kDistances = 4;
using ByDistance = std::array<double, kDistances>;

inline uint8_t DistanceBetween(int die, int other_die, int dies_per_socket) {
  if (die == other_die) return 0;
  if (die / dies_per_socket == other_die / dies_per_socket) return 1;
  // Between sockets, only dies of one parity have a direct link.
  return die % 2 == other_die % 2 ? 2 : 3;
}

// Values for some of a machine's figures, by name.
using Fit = std::map<std::string, double>;

// How a machine's predictions compared with a real one's measurements.
struct Validation {
  struct Range {
    int points = 0;  // Measurements that no figure was fitted to.
    double median_error = 0;
    double worst_error = 0;
    int most_clients = 0;  // Among those and the fitted ones.
    std::vector<std::string> servers = {};
  };

  Range reads;   // Workloads that only read.
  Range writes;  // The others.
  Range locks;   // Microbenchmarks of a lock.
};

// A figure that format 1 did not have at first starts at the value that turns
// its mechanism off.
struct Machine {
  int Cores() const { return static_cast<int>(cores); }
  // Hardware threads.
  int Cpus() const { return Cores() * static_cast<int>(threads_per_core); }

  std::string name;
  std::string description;
  std::map<std::string, std::string> evidence;  // By figure.
  std::vector<Fit> fits;                        // The best first.
  Validation validation;

  double cores = 0;
  double cores_per_die = 0;
  double dies_per_socket = 0;
  double threads_per_core = 1;

  double sibling_slowdown = 1;
  double paused_sibling_slowdown = 1;
  double full_load_slowdown = 1;
  double code_slowdown = 0;

  double access_ns = 0;
  double atomic_ns = 0;
  double pause_ns = 0;
  double memory_ns = 0;
  double stream_ns = 0;
  ByDistance read_ns{};
  ByDistance write_ns{};
  ByDistance invalidate_ns{};
  double directory_ns = 0;
  double read_occupancy_ns = 0;
  ByDistance write_occupancy_ns{};
  ByDistance snatch_chance{};
  double nearest_sharer = 0;
  double misses_in_flight = 1;
  double remote_memory_ns = 0;
  double core_cache_kb = 0;
  double die_cache_kb = 0;
  double backend_kb = 0;

  double system_call_ns = 0;
  double wake_call_ns = 0;
  double wake_ns = 0;
  double switch_ns = 0;
  double cold_cache_ns = 0;
  double cold_code_ns = 0;
  double balance_ns = 0;
  double time_slice_ns = 0;
  double min_run_ns = 0;
  double deep_wake_ns = 0;
  double deep_idle_ns = 0;
  double spread_hand_offs = 0;
  double wake_seeks_idle = 1;
  double preempt_lag = 0;

  double statement_ns = 0;
  double utility_ns = 0;
  double client_ns = 0;
  double page_copy_ns = 0;
  double wal_sync_ns = 0;
  double wal_mb_per_second = 0;
  double data_sync_ns = 0;
  double data_mb_per_second = 0;
  double data_seek_ns = 0;
  double one_disk = 0;
  double kernel_cache_mb = 0;
  double disk_queue_depth = 1;
  double disk_request_kb = 0;
};

struct Figure {
  std::span<double> In(Machine& machine) const;
  std::span<const double> In(const Machine& machine) const;
  absl::Status Check(double value) const;

  const char* name;
  double Machine::*number;  // One of these two is set.
  ByDistance Machine::*numbers;
  double least;
  double most;
  bool is_whole = false;
  bool is_optional = false;  // Left out, it is as in a new Machine.
};

std::span<const Figure> Figures();
absl::StatusOr<const Figure*> FindFigure(std::string_view name);

// The same figures, all marked as assumed, to start another machine from.
Machine Borrowing(Machine base);

// Requires names of single figures.
Machine WithFit(Machine machine, const Fit& fit);

// With its fit of that number, from 1, and resized. Dies and sockets keep their
// size, so there are more or fewer of them.
absl::StatusOr<Machine> Configure(const Machine& machine, int fit,
                                  std::optional<int> cores);

inline Ticks ToTicks(double ns) { return std::llround(ns * kTicksPerNs); }

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_MACHINE_MACHINE_H_
