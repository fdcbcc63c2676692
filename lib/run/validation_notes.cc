#include "run/validation_notes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "config/setting_names.h"

namespace lwsim::internal {
namespace {

std::string ErrorsIn(const Validation::Range& range, const char* what) {
  if (range.points == 0) {
    return absl::StrCat("It was fitted to real ", what,
                        ", and none was kept back to test it.");
  }
  return absl::StrFormat(
      "On %d measurement%s of real %s that it was not fitted to, its median "
      "error was %.0f%% and its worst %.0f%%.",
      range.points, range.points == 1 ? "" : "s", what,
      100 * range.median_error, 100 * range.worst_error);
}

std::vector<std::string> WaysBeyond(const Validation::Range& range,
                                    const RunOptions& config) {
  std::vector<std::string> ways;
  if (config.clients > range.most_clients)
    ways.push_back(absl::StrCat("more than ", range.most_clients, " clients"));
  if (!range.servers.empty() &&
      std::count(range.servers.begin(), range.servers.end(), config.server) ==
          0) {
    ways.push_back("a server other than " +
                   absl::StrJoin(range.servers, " or "));
  }
  if (config.cores) ways.emplace_back("another number of cores");
  for (const auto& [figure, value] :
       SettingsOfKind(config.settings, SettingKind::kFigure)) {
    ways.push_back("its own " + figure);
  }
  return ways;
}

std::vector<std::string> NotesOnErrors(const Machine& machine,
                                       const Result& result) {
  const Validation& all = machine.validation;
  const bool writes = result.Lock("XidGen").exacq > 0;
  const Validation::Range& range = writes ? all.writes : all.reads;
  const char* kind = writes ? "workloads that write" : "read-only workloads";
  std::string note =
      machine.fits.size() > 1
          ? absl::StrCat("These figures are simulated, with fit ",
                         result.config.fit, " of ", machine.fits.size(),
                         ". A fit is not unique: --fits all gives the range.")
          : "These figures are simulated.";
  if (range.most_clients == 0) {
    absl::StrAppend(&note, " The machine has not been compared with a real one",
                    all.reads.most_clients + all.writes.most_clients == 0
                        ? " on any workload"
                        : absl::StrCat(" on ", kind),
                    ", so this run lies outside what was validated.");
    if (all.locks.most_clients > 0)
      absl::StrAppend(&note, " ", ErrorsIn(all.locks, "spinlocks"));
    return {note};
  }
  std::vector<std::string> notes = {note + " " + ErrorsIn(range, kind)};
  if (const auto ways = WaysBeyond(range, result.config); !ways.empty()) {
    notes.push_back(
        absl::StrCat("This run lies outside what was validated: it has ",
                     absl::StrJoin(ways, ", and "), "."));
  }
  return notes;
}

// Before 14 the model agrees with real servers to 40 clients, and is known to
// be wrong at about a hundred. See docs/validation.md.
bool UnderpricesSnapshots(const Machine& machine, const Result& result) {
  constexpr int kMostCompared = 48;
  return std::min(machine.Cpus(), result.config.clients) > kMostCompared &&
         result.config.settings.at("procarray_layout") != "dense" &&
         result.Lock("XidGen").exacq == 0;
}

}  // namespace

std::vector<std::string> NotesOnValidation(const Machine& machine,
                                           const Result& result) {
  std::vector<std::string> notes = NotesOnErrors(machine, result);
  if (UnderpricesSnapshots(machine, result)) {
    notes.emplace_back(
        "This rate is probably too high. On a large machine the snapshots of "
        "servers before 14 are reported to cost half of a read-only rate, and "
        "the model's cost far less.");
  }
  return notes;
}

}  // namespace lwsim::internal
