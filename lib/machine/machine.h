// A machine as figures. docs/machines.md says what each one means.

#ifndef LWSIM_LIB_MACHINE_MACHINE_H_
#define LWSIM_LIB_MACHINE_MACHINE_H_

#include <array>
#include <cmath>
#include <cstddef>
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

// On the same die; on the same socket; on another, in one hop or in two.
inline constexpr size_t kDistances = 4;
using ByDistance = std::array<double, kDistances>;

// Values for some of a machine's figures, by name.
using Fit = std::map<std::string, double>;

struct Machine {
  int Cores() const { return static_cast<int>(cores); }

  std::string name;
  std::string description;
  std::map<std::string, std::string> evidence;  // By figure.
  std::vector<Fit> fits;                        // The best first.

  double cores = 0;
  double cores_per_die = 0;
  double dies_per_socket = 0;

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

  double system_call_ns = 0;
  double wake_call_ns = 0;
  double wake_ns = 0;
  double switch_ns = 0;
  double cold_cache_ns = 0;
  double cold_code_ns = 0;
  double balance_ns = 0;
  double time_slice_ns = 0;
  double min_run_ns = 0;

  double statement_ns = 0;
  double client_ns = 0;
  double page_copy_ns = 0;
  double wal_sync_ns = 0;
  double wal_mb_per_second = 0;
  double data_sync_ns = 0;
  double data_mb_per_second = 0;
  double data_seek_ns = 0;
  double one_disk = 0;
  double kernel_cache_mb = 0;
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
  bool is_optional = false;  // Left out, it is 0.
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
