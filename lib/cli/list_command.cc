#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "config/setting_parser.h"
#include "locks/designs.h"
#include "machine/machine_file.h"
#include "report/text/text_table.h"
#include "run/options.h"
#include "stats/lock_table.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

std::string Entry(std::string_view name, std::string_view description) {
  constexpr size_t kColumn = 26;
  std::string lead = "  " + std::string(name) + "  ";
  lead.resize(std::max(lead.size(), kColumn), ' ');
  return Wrapped(lead, description);
}

// A row for each switch in which the versions differ, and a column for each.
std::string SwitchTable() {
  TextRows rows = {{""}};
  std::vector<SettingTexts> values;
  for (const ServerVersion& version : ServerVersions()) {
    rows.front().emplace_back(version.name);
    values.push_back(SpellOut(ParseSettings({}, {}, version).value()));
  }
  for (const SettingInfo& setting : DescribeSettings()) {
    const std::string name(setting.name);
    if (!values.front().contains(name)) continue;
    std::vector<std::string> row = {name};
    for (const SettingTexts& texts : values) {
      const std::string& value = texts.at(name);
      const bool is_same =
          row.size() > 1 && values[row.size() - 2].at(name) == value;
      row.push_back(is_same ? "." : value);
    }
    if (std::count(row.begin(), row.end(), ".") + 1 < std::ssize(values))
      rows.push_back(row);
  }
  return "Their switches (a dot is the same as on its left)\n" +
         FormatTable(rows, 1);
}

std::string Servers() {
  std::string text = "Servers (--server NAME)\n";
  for (const ServerVersion& one : ServerVersions()) {
    text +=
        Entry(one.name, absl::StrCat(one.description, " [", one.lwlock, "]"));
  }
  return text + "\n" + SwitchTable();
}

std::string Machines() {
  std::string text = "Machines (--on NAME, or a file)\n";
  text += Entry("native", "real threads on this machine");
  for (const Machine& one : BuiltInMachines()) {
    text += Entry(one.name, one.fits.empty()
                                ? one.description
                                : absl::StrCat(one.description, " [",
                                               one.fits.size(), " fits]"));
  }
  return text;
}

std::string SettingList() {
  std::string text = "Settings (--set NAME=VALUE)\n";
  for (const SettingInfo& one : DescribeSettings()) {
    text += Entry(one.name, absl::StrCat(std::string(one.meaning), " [",
                                         one.accepted, "; default ",
                                         std::string(one.default_value), "]"));
  }
  return text;
}

std::string FigureList() {
  std::string text = "Figures of a simulated machine (--set NAME=VALUE)\n";
  for (const Figure& figure : Figures()) {
    text +=
        Entry(figure.name,
              absl::StrCat(
                  ExactNumber(figure.least), " to ", ExactNumber(figure.most),
                  figure.number == nullptr
                      ? "; one for all distances, or as in 40/80/90/120"
                      : ""));
  }
  return text;
}

std::string Locks() {
  std::string text = "Locks (--lock LOCK=DESIGN; either name, or all)\n";
  const auto add = [&](std::span<const LockKind> kinds) {
    for (const LockKind& kind : kinds) {
      text += Entry(kind.name, absl::StrCat(std::string(kind.label), ": ",
                                            std::string(kind.guards)));
    }
  };
  add(LockKinds());
  text += "\nBare spinlocks (counted; their design is fixed)\n";
  add(SpinlockKinds());
  return text;
}

std::string Designs() {
  std::string text = "Designs\n";
  for (const RegisteredDesign& one : RegisteredDesigns()) {
    text += Entry(one.design.name(), one.description);
  }
  return text;
}

std::string CaseList() {
  const std::vector<ValidationCase> cases = *SelectCases({});
  std::string text =
      "Validation suites and their cases (lwsim validate NAME)\n";
  for (auto one = cases.begin(); one != cases.end();) {
    const std::string& suite = one->suite;
    std::string names;
    for (; one != cases.end() && one->suite == suite; ++one) {
      absl::StrAppend(&names, one->name, " ");
    }
    text += Entry(suite, names);
  }
  return text;
}

void DeclareList(Grammar& grammar, std::vector<std::string>& topics) {
  grammar.Footer("Example:\n  lwsim list settings");
  grammar.Operands("topics", topics, "Only these");
}

absl::Status ExecuteList(const std::vector<std::string>& topics) {
  const std::vector<std::string> names = {"servers", "machines", "settings",
                                          "figures", "locks",    "designs",
                                          "cases"};
  constexpr std::array kLists = {Servers, Machines, SettingList, FigureList,
                                 Locks,   Designs,  CaseList};
  std::string text;
  for (const std::string& topic : topics.empty() ? names : topics) {
    LWSIM_ASSIGN_OR_RETURN(const size_t index, FindName("topic", topic, names));
    absl::StrAppend(&text, text.empty() ? "" : "\n", kLists[index]());
  }
  return Print(text);
}

}  // namespace

Action ListCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareList, ExecuteList);
}

}  // namespace lwsim::internal
