#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/lock_arguments.h"
#include "cli/run_arguments.h"
#include "cli/sweep_lists.h"
#include "cli/terminal.h"
#include "kit/mix_text.h"
#include "locks/designs.h"
#include "machine/machine_file.h"
#include "native/host.h"
#include "studies/bench/bench_text.h"

namespace lwsim::internal {
namespace {

struct BenchArguments {
  unmodified::LockSource lock;
  std::optional<std::string> on, threads, beside, writes, hold, think, time,
      format;
  bool is_only_simulated = false;
};

void DeclareBench(Grammar& grammar, BenchArguments& arguments) {
  grammar.Footer(
      "Example:\n  lwsim bench my_lock.h --type MyLock --on xeon-64");
  DeclareLock(grammar, arguments.lock);
  grammar.List("--on", "MACHINES", arguments.on,
               "To simulate, besides real threads; native for none [xeon-64]");
  grammar.Flag("--no-native", arguments.is_only_simulated,
               "Leave out real threads");
  grammar.List(
      "-c,--threads", "LIST", arguments.threads,
      "[1, 2, 4 and so on to the CPUs; on real threads, to 4 times those]");
  grammar.List("--beside", "DESIGNS", arguments.beside,
               "Or all, or none [AtomicLWLock,AdaptiveLock,McsLock,SpinLock]");
  grammar.Value("--writes", "SHARE", arguments.writes,
                "Of exclusive holds [1/12; all, if it has no shared mode]");
  grammar.Value("--hold", "TIME", arguments.hold, "Inside the lock [200ns]");
  grammar.Value("--think", "TIME", arguments.think, "Between holds [1us]");
  grammar.Value(
      "-T,--time", "TIME", arguments.time,
      "Of each point on real threads; a simulated one has a twentieth [100ms]");
  grammar.Value("--format", "text|csv", arguments.format, "[text]");
}

absl::Status OfOption(const char* name, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat(name, " ", status.message()));
}

// Everything but the machine and the threads.
absl::StatusOr<BenchPoint> PointOf(const BenchArguments& arguments) {
  std::optional<Share> writes = kTypicalMix.writes;
  std::optional hold = kTypicalMix.hold;
  std::optional think = kTypicalMix.think;
  if (arguments.writes)
    LWSIM_RETURN_IF_ERROR(
        OfOption("--writes", ReadShare(*arguments.writes, writes)));
  if (arguments.hold)
    LWSIM_RETURN_IF_ERROR(OfOption("--hold", ReadPause(*arguments.hold, hold)));
  if (arguments.think)
    LWSIM_RETURN_IF_ERROR(
        OfOption("--think", ReadPause(*arguments.think, think)));
  const std::string time = arguments.time.value_or("100ms");
  const std::chrono::nanoseconds length(
      ParseQuantity(time, kTimeUnits, 1'000'000'000).value_or(0));
  if (length < std::chrono::milliseconds(1) || length > std::chrono::hours(1))
    return absl::InvalidArgumentError("--time must be from 1ms to 1h, not " +
                                      Quoted(time));
  return BenchPoint{.on = "",
                    .mix = {writes.value(), hold.value(), think.value()},
                    .length = length};
}

struct BenchMachine {
  std::string name;
  std::set<int> threads;
};

absl::StatusOr<std::vector<BenchMachine>> MachinesOf(
    const BenchArguments& arguments) {
  std::set<int> given;
  if (arguments.threads) {
    LWSIM_ASSIGN_OR_RETURN(const ValueList texts,
                           SplitList("--threads", *arguments.threads));
    for (const std::string& text : texts) {
      int count = 0;
      LWSIM_RETURN_IF_ERROR(ReadNumber<int>("--threads", text, count));
      LWSIM_RETURN_IF_ERROR(CheckRange("--threads", count, 1, 10'000));
      given.insert(count);
    }
  }
  const auto up_to = [&](int most) {
    std::set<int> counts = {most};
    for (int count = 1; count < most; count *= 2) counts.insert(count);
    return given.empty() ? counts : given;
  };
  std::vector<BenchMachine> machines;
  if (!arguments.is_only_simulated)
    machines.push_back({"native", up_to(4 * HostCores())});
  LWSIM_ASSIGN_OR_RETURN(const ValueList names,
                         SplitFiles("--on", arguments.on.value_or("xeon-64")));
  for (const std::string& name : names) {
    if (SameName(name, "native")) continue;
    LWSIM_ASSIGN_OR_RETURN(const Machine machine, LoadMachine(name));
    machines.push_back({name, up_to(machine.Cpus())});
  }
  if (machines.empty())
    return absl::InvalidArgumentError("--no-native leaves nothing to run on");
  return machines;
}

absl::StatusOr<ValueList> RivalsOf(const BenchArguments& arguments) {
  const std::string text =
      arguments.beside.value_or("AtomicLWLock,AdaptiveLock,McsLock,SpinLock");
  if (SameName(text, "none")) return ValueList();
  if (!SameName(text, "all")) return SplitList("--beside", text);
  ValueList names;
  for (const RegisteredDesign& one : RegisteredDesigns())
    names.push_back(one.design.name());
  return names;
}

// The user's comes first.
absl::StatusOr<std::vector<ChosenLock>> LocksFor(
    const BenchArguments& arguments, bool is_simulated) {
  using unmodified::Purpose;
  const Purpose purpose = is_simulated ? Purpose::kSimulate : Purpose::kRun;
  LWSIM_ASSIGN_OR_RETURN(const ValueList rivals, RivalsOf(arguments));
  std::vector<ChosenLock> locks(1);
  for (const std::string& name : rivals) {
    unmodified::LockSource rival;
    rival.files = {name};
    LWSIM_ASSIGN_OR_RETURN(locks.emplace_back(), ChooseLock(rival, purpose));
  }
  absl::StatusOr<ChosenLock> own = ChooseLock(arguments.lock, purpose);
  if (!own.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(own.status().message(),
                     absl::IsUnimplemented(own.status()) && is_simulated
                         ? ". --on native needs none of that"
                         : ""));
  }
  std::erase_if(locks, [&](const ChosenLock& one) {
    return one.loaded == nullptr && own->loaded == nullptr &&
           one.name == own->name;
  });
  locks.front() = *std::move(own);
  return locks;
}

absl::Status Measure(const std::vector<ChosenLock>& locks,
                     const BenchMachine& machine, BenchPoint point,
                     std::vector<BenchRow>& rows) {
  StatusLine line;
  point.on = machine.name;
  if (machine.name != "native") point.length /= 20;
  for (const ChosenLock& lock : locks) {
    for (const int threads : machine.threads) {
      point.threads = threads;
      const std::string what = absl::StrCat(lock.name, ", with ", threads,
                                            " threads on ", machine.name);
      line.Show(what);
      const absl::StatusOr<BenchFigures> figures = BenchLock(lock.ops, point);
      if (!figures.ok())
        return absl::InternalError(
            absl::StrCat(what, ": ", figures.status().message()));
      rows.push_back({lock.name, point, *figures});
    }
  }
  return absl::OkStatus();
}

absl::Status ExecuteBench(const BenchArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(
      const size_t format,
      FindName("format", arguments.format.value_or("text"), {"text", "csv"}));
  LWSIM_ASSIGN_OR_RETURN(BenchPoint point, PointOf(arguments));
  LWSIM_ASSIGN_OR_RETURN(std::vector<BenchMachine> machines,
                         MachinesOf(arguments));
  // Real threads come last: a simulation reports a deadlock that would hang
  // them.
  if (machines.front().name == "native")
    std::rotate(machines.begin(), machines.begin() + 1, machines.end());
  std::array<std::vector<ChosenLock>, 2> locks;  // Native, and simulated.
  for (const BenchMachine& machine : machines) {
    const bool is_simulated = machine.name != "native";
    std::vector<ChosenLock>& its = locks[is_simulated ? 1 : 0];
    if (!its.empty()) continue;
    LWSIM_ASSIGN_OR_RETURN(its, LocksFor(arguments, is_simulated));
    if (!arguments.writes && !its.front().ops.has_shared_mode)
      point.mix.writes = kAllWrites;
  }
  DieIfInterrupted();
  std::vector<BenchRow> rows;
  for (const BenchMachine& machine : machines) {
    const size_t first = rows.size();
    LWSIM_RETURN_IF_ERROR(
        Measure(locks[machine.name != "native" ? 1 : 0], machine, point, rows));
    if (format == 0)
      LWSIM_RETURN_IF_ERROR(Print((first > 0 ? "\n" : "") +
                                  BenchTables(std::span(rows).subspan(first))));
  }
  return format == 0 ? absl::OkStatus() : Print(BenchCsv(rows));
}

}  // namespace

Action BenchCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareBench, ExecuteBench);
}

}  // namespace lwsim::internal
