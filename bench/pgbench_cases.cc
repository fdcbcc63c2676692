// The whole workload at scale 100. A case is short and starts cold, with page
// images, sequential scans and no CLOG misses; `lwsim run` goes further.

#include "absl/strings/str_cat.h"
#include "config/versions.h"
#include "families.h"
#include "kit/benchmark/cases.h"

namespace lwsim::internal {
namespace {

void Register(const std::string& name, RunOptions options,
              const CasePlan& plan = {}) {
  RegisterWorkloadCases(plan, name, std::move(options));
}

// These structures exist only inside a server, so their variants are set side
// by side under SELECTs, which stress them most.
void RegisterVariants(
    const std::string& family, const SettingTexts& common,
    const std::vector<std::pair<std::string, SettingTexts>>& variants) {
  const CasePlan plan = {.native_threads = {8}, .simulated_threads = {32}};
  for (const auto& [name, switches] : variants) {
    RunOptions options = {
        .scale = 10, .scripts = {"select-only"}, .settings = switches};
    options.settings.insert(common.begin(), common.end());
    Register(absl::StrCat(family, "/", name), options, plan);
  }
}

}  // namespace

void RegisterPgbenchCases() {
  Register("Pgbench/Permanent", {});
  Register("Pgbench/Unlogged", {.unlogged_tables = true});
  Register("Pgbench/SimpleUpdate", {.scripts = {"simple-update"}});
  Register("Pgbench/SelectOnly", {.scripts = {"select-only"}});
  for (const ServerVersion& version : ServerVersions()) {
    Register("Versions/" + version.name, {.server = version.name},
             {.native_threads = {8}, .simulated_threads = {32}});
  }
  // Each with the 2011 bottlenecks of the other two out of its way.
  // clang-format off
  RegisterVariants("Buffers", {{"shared_buffers", "16MB"}, {"fast_path", "all"}, {"sinval_has_messages", "on"}},
                   {{"LwlockSweep", {}},
                    {"UnlockedLook", {{"buffer_unlocked_look", "on"}}},
                    {"SpinlockSweep", {{"buffer_sweep", "spinlock"}}},
                    {"AtomicSweep", {{"buffer_sweep", "atomic"}, {"buffer_unlocked_look", "on"}}},
                    {"NoFreeList", {{"buffer_sweep", "atomic"}, {"buffer_free_list", "off"}}},
                    {"Partitions128", {{"buffer_partitions", "128"}}},
                    {"Padded", {{"lock_padding", "128"}}},
                    {"AtomicPins", {{"buffer_atomic_pins", "on"}}}});
  RegisterVariants("LockManager", {{"sinval_has_messages", "on"}},
                   {{"NoFastPath", {{"fast_path", "off"}}},
                    {"FastRelations", {}},
                    {"FastVirtualXids", {{"fast_path", "all"}}}});
  RegisterVariants("Invalidation", {{"fast_path", "all"}},
                   {{"Locked", {}},
                    {"HasMessages", {{"sinval_has_messages", "on"}}}});
  // clang-format on
}

}  // namespace lwsim::internal
