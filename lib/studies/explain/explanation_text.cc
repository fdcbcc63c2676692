#include "studies/explain/explanation_text.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "config/command_line.h"
#include "config/setting_names.h"
#include "report/text/run_summary.h"
#include "report/text/text_table.h"
#include "studies/explain/observed.h"

namespace lwsim::internal {
namespace {

Case CaseOf(const std::vector<Result>& runs) {
  Case one;
  for (const Result& run : runs) one.runs.push_back(&run);
  return one;
}

Spread TpsOf(const std::vector<Result>& runs) {
  return CaseOf(runs).SpreadOf(&Result::tps).value_or(Spread());
}

std::string Heading(const std::vector<Result>& baseline) {
  const Result& first = baseline.front();
  std::string what = DescribeRunOf(first);
  for (const auto& [name, value] : WithoutDefaults(first.config).settings) {
    if (KindOfSetting(name) == SettingKind::kModelled)
      absl::StrAppend(&what, ", ", name, "=", value);
  }
  std::set<int> fits;
  for (const Result& run : baseline) fits.insert(run.config.fit);
  const Spread tps = TpsOf(baseline);
  std::string rate =
      absl::StrCat("tps = ", FormatFigure(tps.mean),
                   CaseOf(baseline).IsSettled() ? ", steady" : ", NOT settled");
  if (baseline.size() > 1) {
    absl::StrAppend(
        &rate, " (", FormatFigure(tps.least), " to ",
        FormatFigure(tps.greatest), " over ", baseline.size(), " seeds",
        fits.size() > 1 ? absl::StrCat(" and ", fits.size(), " fits") : "",
        ")");
  }
  return absl::StrCat(Wrapped("", what), UnlikeInstalled(first.config), rate,
                      "\n");
}

std::string Verdict(const Explanation& explanation) {
  std::string text = explanation.limit.Describe() + ".";
  for (const Finding& ceiling : explanation.ceilings) {
    if (ceiling.limit.Name() != explanation.limit.Name() || !ceiling.is_noise)
      continue;
    text += " But removing it gains nothing: another wait takes its place.";
  }
  return Wrapped("Limit: ", text);
}

std::string Table(const char* title, const std::vector<Finding>& findings,
                  bool with_next) {
  if (findings.empty()) return "";
  TextRows rows = {
      {title, "tps", "gain", "range", with_next ? "next limit" : ""}};
  for (const Finding& finding : findings) {
    const std::string doubt = finding.is_noise     ? "noise"
                              : finding.is_settled ? ""
                                                   : "unsettled";
    const Limit next = Suspects(finding.runs.front()).front();
    // What waits are left of a free lock are for a holder that waits itself.
    const std::string next_name =
        next.Name() == finding.limit.Name() ? "the same, still" : next.Name();
    rows.push_back({finding.name, FormatFigure(TpsOf(finding.runs).mean),
                    FormatChange(finding.gain.of_means),
                    FormatRange(finding.gain),
                    !with_next         ? doubt
                    : finding.is_noise ? doubt
                                       : next_name});
  }
  return "\n" + FormatForMail(std::move(rows));
}

}  // namespace

std::string FormatExplanation(const Explanation& explanation,
                              std::span<const Result> observed) {
  const Result& first = explanation.baseline.front();
  std::string text = absl::StrCat(
      Heading(explanation.baseline), Verdict(explanation), "\n",
      TimeTable(first, 6),
      Table("Ceiling, without it", explanation.ceilings, /*with_next=*/true),
      Table("Tried", explanation.remedies, /*with_next=*/false));
  for (const Result& log : observed)
    text += "\n" + FormatBesideObserved(log, first);
  text += "\n";
  std::vector<std::string> notes = NotesOf(CaseOf(explanation.baseline));
  notes.insert(notes.end(), explanation.notes.begin(), explanation.notes.end());
  // Each seed's note has its own figures, and the tables say more than that of
  // rows.
  constexpr size_t kOpening = 20;
  std::set<std::string> openings = {
      std::string("Row waits, not LWLocks").substr(0, kOpening)};
  for (const std::string& note : notes) {
    if (openings.insert(note.substr(0, kOpening)).second)
      text += Wrapped("Note: ", note);
  }
  return text;
}

}  // namespace lwsim::internal
