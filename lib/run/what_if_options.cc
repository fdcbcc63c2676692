#include "run/what_if_options.h"

#include <map>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/relation_locks.h"
#include "report/limits.h"

namespace lwsim::internal {
namespace {

constexpr const char* kForms =
    "free:LOCK, hold:LOCK=FACTOR, free:wal_device or free:data_device";

struct WhatIf {
  std::string subject;
  HoldChange change;
};

absl::StatusOr<WhatIf> Parse(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string_view verb = Trimmed(text.substr(0, colon));
  const std::string_view rest =
      colon == text.npos ? "" : text.substr(colon + 1);
  const size_t equals = rest.rfind('=');
  WhatIf what_if = {std::string(Trimmed(rest.substr(0, equals))),
                    {.is_free = SameName(verb, "free")}};
  const bool is_whole = what_if.change.is_free
                            ? equals == rest.npos
                            : SameName(verb, "hold") && equals != rest.npos;
  if (!is_whole || what_if.subject.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("--what-if takes ", kForms, ", not ", Quoted(text)));
  }
  double& factor = what_if.change.factor;
  if (!what_if.change.is_free &&
      (!absl::SimpleAtod(std::string(rest.substr(equals + 1)), &factor) ||
       !(factor >= 0 && factor <= 1000))) {
    return absl::InvalidArgumentError(
        absl::StrCat("the factor in --what-if ", Quoted(text),
                     " must be a number from 0 to 1000"));
  }
  return what_if;
}

absl::Status UnknownSubject(const std::string& name, const Catalog& catalog) {
  std::vector<std::string> names = {"wal_device", "data_device", "advisory"};
  for (const auto kinds : {LockKinds(), SpinlockKinds()}) {
    for (const LockKind& kind : kinds) names.emplace_back(kind.name);
  }
  for (const TableDefinition& table : catalog.tables)
    names.push_back(table.name);
  return absl::InvalidArgumentError(absl::StrCat(
      "--what-if: there is no lock, table or device ", Quoted(name),
      DidYouMean(name, names), " `lwsim list locks` shows the locks"));
}

// A table that has a lock's name is "rows:NAME".
std::optional<TableId> FindTable(std::string_view name,
                                 const Catalog& catalog) {
  if (name.starts_with("rows:")) name.remove_prefix(name.find(':') + 1);
  std::optional<TableId> found;
  for (TableId id = 0; id < catalog.tables.size(); ++id) {
    if (catalog.tables[id].name == name) return id;
    if (SameName(catalog.tables[id].name, name)) found = id;
  }
  return found;
}

// Returns the subject in its own spelling.
absl::StatusOr<std::string> Apply(const WhatIf& what_if, const Catalog& catalog,
                                  WhatIfs& what_ifs) {
  std::string_view name = what_if.subject;
  // As client_time and pg_stat_activity have them.
  for (const std::string_view type : {"LWLock:", "Spin:", "Lock:"}) {
    if (name.starts_with(type)) name.remove_prefix(type.size());
  }
  for (const auto& [device, is_free] :
       {std::pair("wal_device", &what_ifs.frees_wal_device),
        std::pair("data_device", &what_ifs.frees_data_device)}) {
    if (!SameName(name, device)) continue;
    if (!(*is_free = what_if.change.is_free)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "a device can only be made free; to change its speed, set ", device,
          "_latency or ", device, "_bandwidth"));
    }
    return device;
  }
  if (SameName(name, "advisory")) {
    what_ifs.advisory = what_if.change;
    return "advisory";
  }
  if (const LockKind* kind = FindAnyLockKind(name)) {
    what_ifs.locks[kind->index] = what_if.change;
    return std::string(kind->name);
  }
  const std::optional<TableId> root = FindTable(name, catalog);
  if (!root) return UnknownSubject(what_if.subject, catalog);
  std::vector<TableId> tree;
  ExpandPartitions(catalog, *root, {}, tree);
  what_ifs.rows.resize(catalog.tables.size());
  for (const TableId table : tree) what_ifs.rows[table] = what_if.change;
  return RowsSubject(catalog.tables[*root].name);
}

}  // namespace

absl::Status ResolveWhatIfs(ResolvedRun& run) {
  std::map<std::string, std::string> spelled;
  for (const std::string& text : run.config.what_if) {
    if (SameName(text, "none")) continue;  // A sweep's baseline.
    LWSIM_ASSIGN_OR_RETURN(const WhatIf what_if, Parse(text));
    LWSIM_ASSIGN_OR_RETURN(
        const std::string subject,
        Apply(what_if, run.workload.program->catalog, run.workload.what_ifs));
    const std::string own =
        what_if.change.is_free
            ? "free:" + subject
            : absl::StrCat("hold:", subject, "=",
                           ExactNumber(what_if.change.factor));
    if (spelled.emplace(subject, own).first->second != own)
      return absl::InvalidArgumentError("two what-ifs are given for " +
                                        subject);
    if (!run.machine && !subject.ends_with("_device")) {
      return absl::InvalidArgumentError(
          absl::StrCat("--what-if ", own,
                       " needs a simulated machine, such as --on xeon-64"));
    }
  }
  run.config.what_if.clear();
  for (const auto& [subject, text] : spelled)
    run.config.what_if.push_back(text);
  return absl::OkStatus();
}

Workload WithWhatIfsApplied(Workload workload) {
  const WhatIfs& what_ifs = workload.what_ifs;
  for (const auto kinds : {LockKinds(), SpinlockKinds()}) {
    for (const LockKind& kind : kinds) {
      if (what_ifs.locks[kind.index].IsAny())
        workload.locks.Change(kind, what_ifs.locks[kind.index]);
    }
  }
  if (!what_ifs.rows.empty() || what_ifs.advisory.IsAny())
    workload.locks.ExpectChangedHolds();
  Settings& settings = workload.settings;
  if (what_ifs.frees_wal_device) {
    settings.wal_device_latency = {};
    settings.wal_device_bandwidth = INT64_MAX;
    settings.one_disk = false;
  }
  if (what_ifs.frees_data_device) {
    settings.data_device_latency = settings.data_device_seek = {};
    settings.data_device_bandwidth = INT64_MAX;
    settings.one_disk = false;
  }
  return workload;
}

}  // namespace lwsim::internal
