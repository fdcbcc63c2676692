#include "machine/machine.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr double kTick = 1.0 / kTicksPerNs;  // Or a spin would stop the clock.

// clang-format off
constexpr Figure kFigures[] = {
    {"cores", &Machine::cores, nullptr, 1, kMaxCores, true},
    {"cores_per_die", &Machine::cores_per_die, nullptr, 1, kMaxCores, true},
    {"dies_per_socket", &Machine::dies_per_socket, nullptr, 1, kMaxCores, true},
    {"threads_per_core", &Machine::threads_per_core, nullptr, 1, kMaxThreadsPerCore, true, true},
    {"sibling_slowdown", &Machine::sibling_slowdown, nullptr, 1, 8, false, true},
    {"paused_sibling_slowdown", &Machine::paused_sibling_slowdown, nullptr, 1, 8, false, true},
    {"full_load_slowdown", &Machine::full_load_slowdown, nullptr, 1, 8, false, true},
    {"code_slowdown", &Machine::code_slowdown, nullptr, 0, 1000, false, true},
    {"access_ns", &Machine::access_ns, nullptr, kTick, 1e4},
    {"atomic_ns", &Machine::atomic_ns, nullptr, kTick, 1e4},
    {"pause_ns", &Machine::pause_ns, nullptr, kTick, 1e5},
    {"memory_ns", &Machine::memory_ns, nullptr, 0, 1e5},
    {"stream_ns", &Machine::stream_ns, nullptr, 0, 1e5},
    {"read_ns", nullptr, &Machine::read_ns, 1, 1e5},
    {"write_ns", nullptr, &Machine::write_ns, 1, 1e5},
    {"invalidate_ns", nullptr, &Machine::invalidate_ns, 1, 1e5},
    {"directory_ns", &Machine::directory_ns, nullptr, 0, 1e5},
    {"read_occupancy_ns", &Machine::read_occupancy_ns, nullptr, 0, 1e5},
    {"write_occupancy_ns", nullptr, &Machine::write_occupancy_ns, 0, 1e5, false, true},
    {"snatch_chance", nullptr, &Machine::snatch_chance, 0, 1, false, true},
    {"nearest_sharer", &Machine::nearest_sharer, nullptr, 0, 1, true, true},
    {"misses_in_flight", &Machine::misses_in_flight, nullptr, 1, 64, false, true},
    {"remote_memory_ns", &Machine::remote_memory_ns, nullptr, 0, 1e5, false, true},
    {"core_cache_kb", &Machine::core_cache_kb, nullptr, 0, 1e7, false, true},
    {"die_cache_kb", &Machine::die_cache_kb, nullptr, 0, 1e8, false, true},
    {"backend_kb", &Machine::backend_kb, nullptr, 0, 1e5, false, true},
    {"system_call_ns", &Machine::system_call_ns, nullptr, 1, 1e8},
    {"wake_call_ns", &Machine::wake_call_ns, nullptr, 0, 1e8},
    {"wake_ns", &Machine::wake_ns, nullptr, 0, 1e8},
    {"switch_ns", &Machine::switch_ns, nullptr, 1, 1e8},
    {"cold_cache_ns", &Machine::cold_cache_ns, nullptr, 0, 1e8},
    {"cold_code_ns", &Machine::cold_code_ns, nullptr, 0, 1e6},
    {"balance_ns", &Machine::balance_ns, nullptr, 0, 1e10},
    {"time_slice_ns", &Machine::time_slice_ns, nullptr, 1e3, 1e10},
    {"min_run_ns", &Machine::min_run_ns, nullptr, 0, 1e10},
    {"deep_wake_ns", &Machine::deep_wake_ns, nullptr, 0, 1e8, false, true},
    {"deep_idle_ns", &Machine::deep_idle_ns, nullptr, 0, 1e9, false, true},
    {"spread_hand_offs", &Machine::spread_hand_offs, nullptr, 0, 1, true, true},
    {"wake_seeks_idle", &Machine::wake_seeks_idle, nullptr, 0, 1, true, true},
    {"preempt_lag", &Machine::preempt_lag, nullptr, 0, 1, false, true},
    {"statement_ns", &Machine::statement_ns, nullptr, 0, 1e9},
    {"utility_ns", &Machine::utility_ns, nullptr, 0, 1e9, false, true},
    {"client_ns", &Machine::client_ns, nullptr, 0, 1e9},
    {"page_copy_ns", &Machine::page_copy_ns, nullptr, 0, 1e9},
    {"wal_sync_ns", &Machine::wal_sync_ns, nullptr, 0, 1e10},
    {"wal_mb_per_second", &Machine::wal_mb_per_second, nullptr, 0.1, 1e6},
    {"data_sync_ns", &Machine::data_sync_ns, nullptr, 0, 1e10},
    {"data_mb_per_second", &Machine::data_mb_per_second, nullptr, 0.1, 1e6},
    {"data_seek_ns", &Machine::data_seek_ns, nullptr, 0, 1e9, false, true},
    {"one_disk", &Machine::one_disk, nullptr, 0, 1, true, true},
    {"kernel_cache_mb", &Machine::kernel_cache_mb, nullptr, 0, 1 << 20, true, true},
    {"disk_queue_depth", &Machine::disk_queue_depth, nullptr, 1, 4096, true, true},
    {"disk_request_kb", &Machine::disk_request_kb, nullptr, 0, 1 << 20, true, true},
};
// clang-format on

}  // namespace

std::span<double> Figure::In(Machine& machine) const {
  if (number != nullptr) return {&(machine.*number), 1};
  return machine.*numbers;
}

std::span<const double> Figure::In(const Machine& machine) const {
  if (number != nullptr) return {&(machine.*number), 1};
  return machine.*numbers;
}

absl::Status Figure::Check(double value) const {
  if (value >= least && value <= most &&
      (!is_whole || value == std::floor(value))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(name, " must be ", is_whole ? "a whole number " : "",
                   "from ", least, " to ", most, ", not ", value));
}

std::span<const Figure> Figures() { return kFigures; }

absl::StatusOr<const Figure*> FindFigure(std::string_view name) {
  std::vector<std::string> names;
  for (const Figure& figure : kFigures) {
    if (SameName(name, figure.name)) return &figure;
    names.emplace_back(figure.name);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown figure ", Quoted(name), DidYouMean(name, names),
                   " `lwsim list figures` shows them all"));
}

Machine Borrowing(Machine base) {
  for (const Figure& figure : kFigures) {
    base.evidence[figure.name] = "assumed: as " + base.name;
  }
  base.validation = {};
  return base;
}

Machine WithFit(Machine machine, const Fit& fit) {
  for (const auto& [name, value] : fit) {
    FindFigure(name).value()->In(machine).front() = value;
  }
  return machine;
}

absl::StatusOr<Machine> Configure(const Machine& machine, int fit,
                                  std::optional<int> cores) {
  LWSIM_RETURN_IF_ERROR(
      CheckRange("the fit of " + machine.name, fit, 1,
                 std::max<int64_t>(1, std::ssize(machine.fits))));
  Machine configured =
      machine.fits.empty()
          ? machine
          : WithFit(machine, machine.fits[static_cast<size_t>(fit - 1)]);
  if (cores) {
    LWSIM_RETURN_IF_ERROR(CheckRange("cores", *cores, 1, kMaxCores));
    configured.cores = *cores;
  }
  return configured;
}

}  // namespace lwsim::internal
