#include "lwsim/run.h"

#include <algorithm>
#include <new>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/reservation.h"
#include "base/status_macros.h"
#include "engine/access/heap_page.h"
#include "native/host.h"
#include "run/one_client.h"
#include "run/options.h"
#include "run/run_notes.h"
#include "run/run_resolved.h"
#include "run/validation_notes.h"
#include "run/what_if_options.h"
#include "sim/simulation.h"
#include "stats/dialect.h"
#include "workload/driver.h"
#include "workload/server_shape.h"

namespace lwsim {
namespace internal {
namespace {

// Running out later would bring the kernel's killer, and no message.
absl::Status CheckMemory(const Workload& workload) {
  // How many transactions a timed run has is not known beforehand.
  const double transactions =
      static_cast<double>(workload.transactions_per_client.value_or(0)) *
      workload.clients;
  const size_t needed = BytesNeeded(workload, transactions);
  const size_t available = AvailableMemory();
  if (needed <= available) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("this run needs ", needed >> 20, " MB of memory, and ",
                   available >> 20, " MB is available"));
}

absl::StatusOr<Result> RunNatively(const Workload& workload,
                                   const RunHooks& hooks) {
  LWSIM_ASSIGN_OR_RETURN(Result result, RunWorkload<Native>(workload, hooks));
  result.source = "native";
  result.cores = HostCores();
  if (workload.clients > result.cores) {
    result.notes.push_back(absl::StrCat(
        workload.clients, " client threads outnumber the ", result.cores,
        " cores, so blk reflects the preemption of lock holders more than "
        "contention between running threads."));
  }
  return result;
}

absl::StatusOr<Result> RunSimulated(const Workload& workload,
                                    const Machine& machine,
                                    const RunHooks& hooks) {
  absl::StatusOr<Result> result;
  absl::StatusOr<MachineUsage> usage = SimulateOn(
      machine,
      {.random_seed = workload.seed,
       .order_plain_accesses = workload.settings.order_plain_accesses},
      [&] {
        result = RunWorkload<Sim>(workload, hooks, RestartMachineUsage);
        return result.status();
      });
  if (!usage.ok()) {
    // A check that stops the machine at once.
    auto message = usage.status().message();
    return absl::ConsumePrefix(&message, std::string(kSelfCheckFailed))
               ? absl::InternalError(message)
               : usage.status();
  }
  result->source = "simulated";
  result->cores = machine.Cores();
  result->usage = *std::move(usage);
  for (const Figure& figure : Figures()) {
    const std::span<const double> values = figure.In(machine);
    result->machine[figure.name].assign(values.begin(), values.end());
  }
  return result;
}

absl::StatusOr<Result> RunAsItIs(const ResolvedRun& run,
                                 const RunHooks& hooks) {
  LWSIM_RETURN_IF_ERROR(CheckMemory(run.workload));
  absl::StatusOr<Result> result;
  try {
    const Workload workload = WithWhatIfsApplied(run.workload);
    result = run.machine ? RunSimulated(workload, *run.machine, hooks)
                         : RunNatively(workload, hooks);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        "out of memory or address space; try a smaller scale or "
        "shared_buffers");
  }
  if (result.ok()) {
    result->config = run.config;
    NameLocksAs({run.config.server, run.workload.settings.shared_buffers /
                                        static_cast<int64_t>(kPageSize)},
                *result);
    if (run.machine) {
      for (std::string& note : NotesOnValidation(*run.machine, *result))
        result->notes.push_back(std::move(note));
    }
    for (std::string& note : NotesOnRun(*result))
      result->notes.push_back(std::move(note));
    result->notes.insert(result->notes.end(), run.notes.begin(),
                         run.notes.end());
  } else if (absl::IsInternal(result.status())) {
    return absl::InternalError(
        absl::StrCat(std::string(kSelfCheckFailed), result.status().message()));
  }
  return result;
}

}  // namespace

size_t BytesNeeded(const Workload& workload, double transactions) {
  // A row that is visited for the first time costs the host's pages under its
  // heap page and its index leaf, and two buffers.
  constexpr double kBytesPerVisit = 10'000;
  constexpr size_t kBytesPerBuffer = 150;  // Header, entry and two locks.
  const Settings& settings = workload.settings;
  const Catalog& catalog = workload.program->catalog;
  size_t whole = LoadedPages(catalog) * kBytesPerBuffer;
  for (const TableDefinition& table : catalog.tables) {
    if (table.loaded == nullptr) continue;
    const HeapLayout layout(table, /*is_read=*/true);
    whole += (table.loaded->size() / layout.loaded_rows + 1) *
             HeapPage<Native>::Bytes(layout);
  }
  const double visits =
      (transactions + static_cast<double>(settings.aged_transactions)) *
      static_cast<double>(settings.statement_repeats);
  return static_cast<size_t>(
             std::min(static_cast<double>(whole), visits * kBytesPerVisit)) +
         static_cast<size_t>(settings.wal_buffers);
}

absl::StatusOr<Result> RunResolved(const ResolvedRun& run,
                                   const RunHooks& hooks) {
  if (!run.config.one_client_tps) return RunAsItIs(run, hooks);
  LWSIM_ASSIGN_OR_RETURN(const ResolvedRun fitted,
                         WithOneClientCost(run, hooks));
  return RunAsItIs(fitted, hooks);
}

absl::StatusOr<Result> RunWhole(const RunOptions& options,
                                const RunHooks& hooks,
                                std::optional<Machine> machine) {
  LWSIM_ASSIGN_OR_RETURN(const ResolvedRun run,
                         Resolve(options, std::move(machine)));
  absl::StatusOr<Result> result = RunResolved(run, hooks);
  if (result.ok() && result->interrupted)
    return absl::CancelledError("interrupted");
  return result;
}

}  // namespace internal

absl::StatusOr<Result> Run(const RunOptions& options, const RunHooks& hooks) {
  LWSIM_ASSIGN_OR_RETURN(const internal::ResolvedRun run,
                         internal::Resolve(options));
  return internal::RunResolved(run, hooks);
}

}  // namespace lwsim
