#include "report/cases.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/case_facets.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

// Which facets differ among some results.
class Variety {
 public:
  void Add(const std::vector<Facet>& facets) {
    if (first_.empty()) first_ = facets;
    varies_.resize(facets.size());
    for (size_t i = 0; i < facets.size(); ++i) {
      if (facets[i].phrase != first_[i].phrase) varies_[i] = true;
    }
  }

  std::string Common() const { return Joined(first_, false); }
  std::string Distinct(const std::vector<Facet>& facets) const {
    return Joined(facets, true);
  }

 private:
  std::string Joined(const std::vector<Facet>& facets, bool varying) const {
    std::string text;
    for (size_t i = 0; i < facets.size(); ++i) {
      if (varies_[i] != varying || facets[i].phrase.empty()) continue;
      absl::StrAppend(&text, text.empty() ? "" : ", ", facets[i].phrase);
    }
    return text;
  }

  std::vector<Facet> first_;
  std::vector<bool> varies_;
};

// Gives each result the name of its series.
class Namer {
 public:
  Namer(std::span<const Result> results, const std::set<std::string>& settings)
      : settings_(settings) {
    std::map<std::string_view, std::string_view> first_texts;
    for (const Result& result : results) {
      for (const auto& [name, text] : result.config.texts) {
        if (first_texts.emplace(name, text).first->second != text)
          revised_.insert(name);
      }
    }
    for (const Result& result : results) {
      (result.source == "simulated" ? has_simulated_ : has_measured_) = true;
      (IsLog(result) ? logs_[result.title] : runs_)
          .Add(FacetsOf(result, settings, revised_));
    }
  }

  std::string Common() const { return runs_.Common(); }

  std::string SeriesOf(const Result& result) const {
    std::string name = IsLog(result) ? OfLog(result) : OfRun(result);
    if (!has_simulated_ || !has_measured_) return name;
    return name + (result.source == "simulated" ? ", simulated" : ", measured");
  }

 private:
  std::string OfRun(const Result& run) const {
    std::string distinct = runs_.Distinct(FacetsOf(run, settings_, revised_));
    if (!distinct.empty()) return distinct;
    return run.config.server + " on " + run.config.on;
  }

  // The only heading is left out if it can be, so that two files' names match.
  std::string OfLog(const Result& log) const {
    std::string heading = log.title.empty() ? "log" : log.title;
    std::string distinct =
        logs_.at(log.title).Distinct(FacetsOf(log, settings_, revised_));
    if (distinct.empty()) return heading;
    const bool is_only_heading = logs_.size() == 1 && Common().empty();
    if (is_only_heading) return distinct;
    return heading + ", " + distinct;
  }

  const std::set<std::string>& settings_;
  std::set<std::string> revised_;  // Files that have several texts.
  Variety runs_;
  std::map<std::string, Variety> logs_;  // By heading.
  bool has_simulated_ = false;
  bool has_measured_ = false;
};

// pgbench's summaries say what was run, so those that say the same are repeats.
bool IsBareSummary(const Result& log) {
  return log.locks.empty() && log.wait_samples.empty() &&
         log.config.clients > 0;
}

}  // namespace

std::optional<Spread> Case::SpreadOf(const Figure& figure) const {
  std::optional<Spread> spread;
  double count = 0;
  for (const Result* run : runs) {
    const std::optional<double> value = figure(*run);
    if (!value) continue;
    if (!spread) spread = {0, *value, *value};
    spread->mean += (*value - spread->mean) / ++count;
    spread->least = std::min(spread->least, *value);
    spread->greatest = std::max(spread->greatest, *value);
  }
  return spread;
}

bool Case::IsSettled() const {
  return std::all_of(runs.begin(), runs.end(), [](const Result* run) {
    return !run->settling || run->settling->is_settled;
  });
}

Case::Figure LatencyInMs(uint64_t TimeSummary::*figure) {
  return [figure](const Result& run) -> std::optional<double> {
    if (!run.timeline || run.timeline->latency.*figure == 0) return {};
    return static_cast<double>(run.timeline->latency.*figure) / 1e6;
  };
}

std::string FingerprintOf(const Result& result) {
  std::string text = absl::StrFormat(
      "%d %d %a %a %d", result.config.random_seed, result.config.fit,
      result.tps.value_or(0), result.seconds.value_or(0),
      result.transactions.value_or(0));
  for (const LockCounts& lock : result.locks) {
    absl::StrAppend(&text, " ", lock.lock, " ", lock.shacq, " ", lock.exacq,
                    " ", lock.blk, " ", lock.wait_ns);
  }
  for (const WaitSamples& wait : result.wait_samples) {
    absl::StrAppend(&text, " ", wait.type, " ", wait.event, " ", wait.samples);
  }
  return text;
}

std::vector<std::string> NotesOf(const Case& one) {
  std::set<int> fits;
  for (const Result* run : one.runs) fits.insert(run->config.fit);
  std::vector<std::string> notes;
  std::set<std::string> seen;
  for (const Result* run : one.runs) {
    for (std::string note : run->notes) {
      if (fits.size() > 1 &&
          note.starts_with("These figures are simulated, with fit")) {
        note = absl::StrCat("These figures are simulated, with ", fits.size(),
                            " fits of ", run->config.on, ".");
      }
      if (seen.insert(note).second) notes.push_back(std::move(note));
    }
  }
  if (one.copies > 0) {
    notes.push_back(absl::StrCat(
        "A result that is given more than once counts once.",
        one.IsSimulated()
            ? " A simulation repeats itself exactly; for a range, sweep with "
              "--seeds or --fits."
            : ""));
  }
  return notes;
}

Cases GroupIntoCases(std::span<const Result> results,
                     const std::set<std::string>& chosen, SameHeading logs) {
  const Namer namer(results, chosen);
  std::map<std::pair<std::string, bool>, size_t> ranks;
  std::map<std::pair<size_t, int>, Case> sorted;
  std::map<std::tuple<std::string, int, std::string>, Case*> originals;
  std::map<std::pair<std::string, int>, int> namesakes;
  std::set<int> client_counts;
  for (const Result& result : results) {
    const int clients = result.config.clients;
    std::string series = namer.SeriesOf(result);
    Case*& one = originals[{series, clients, FingerprintOf(result)}];
    if (one != nullptr) {
      ++one->copies;
      continue;
    }
    if (IsLog(result) && logs == SameHeading::kKeptApart &&
        !IsBareSummary(result)) {
      const int number = ++namesakes[{series, clients}];
      if (number > 1) absl::StrAppend(&series, " #", number);
    }
    const size_t rank =
        ranks.emplace(std::pair(series, IsLog(result)), ranks.size())
            .first->second;
    one = &sorted[{rank, clients}];
    one->series = series;
    one->clients = clients;
    one->runs.push_back(&result);
    if (clients > 0) client_counts.insert(clients);
  }

  Cases cases = {.common = namer.Common(), .all = {}};
  for (auto& [order, one] : sorted) {
    std::stable_sort(one.runs.begin(), one.runs.end(),
                     [](const Result* a, const Result* b) {
                       return std::pair(a->config.random_seed, a->config.fit) <
                              std::pair(b->config.random_seed, b->config.fit);
                     });
    one.name = one.series;
    if (client_counts.size() > 1 && one.clients > 0) {
      one.name =
          absl::StrCat(ranks.size() > 1 ? one.series + ", " : "", one.clients,
                       one.clients == 1 ? " client" : " clients");
    }
    cases.all.push_back(std::move(one));
  }
  return cases;
}

}  // namespace lwsim::internal
