#include "report/cases.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

// A phrase for each option. Every run has as many, in the same order.
std::vector<std::string> Phrases(const Result& result,
                                 const std::set<std::string>& settings) {
  const RunOptions& config = result.config;
  const bool is_sized = config.cores || result.source == "native";
  std::vector<std::string> phrases = {
      result.title,
      config.server,
      config.on + (is_sized ? absl::StrCat(" (", result.cores, " cores)") : ""),
      absl::StrJoin(config.scripts, " + "),
      config.unlogged_tables ? "unlogged" : "permanent",
      absl::StrCat("scale ", config.scale),
      config.protocol + " protocol",
      config.rate ? absl::StrFormat("rate %.9g", *config.rate) : "",
      config.seconds ? absl::StrFormat("%.9g s", *config.seconds)
                     : absl::StrCat(config.transactions.value_or(0),
                                    " transactions a client"),
      absl::StrJoin(config.locks, ", ", absl::PairFormatter("=")),
      result.interrupted ? "interrupted" : ""};
  for (const std::string& name : settings) {
    const auto found = config.settings.find(name);
    phrases.push_back(found != config.settings.end()
                          ? absl::StrCat(name, "=", found->second)
                          : "");
  }
  return phrases;
}

std::string Joined(const std::vector<std::string>& phrases,
                   const std::vector<bool>& varies, bool wanted) {
  std::string text;
  for (size_t i = 0; i < phrases.size(); ++i) {
    if (varies[i] != wanted || phrases[i].empty()) continue;
    absl::StrAppend(&text, text.empty() ? "" : ", ", phrases[i]);
  }
  return text;
}

// Gives each result the name of its series.
class Namer {
 public:
  Namer(std::span<const Result> results, const std::set<std::string>& settings)
      : settings_(settings) {
    for (const Result& result : results) {
      (result.source == "simulated" ? has_simulated_ : has_measured_) = true;
      if (IsLog(result)) continue;
      const std::vector<std::string> phrases = Phrases(result, settings);
      if (first_.empty()) first_ = phrases;
      varies_.resize(phrases.size());
      for (size_t i = 0; i < phrases.size(); ++i) {
        if (phrases[i] != first_[i]) varies_[i] = true;
      }
    }
  }

  std::string Common() const { return Joined(first_, varies_, false); }

  std::string SeriesOf(const Result& result) {
    std::string name;
    if (!IsLog(result)) {
      name = Joined(Phrases(result, settings_), varies_, true);
      if (name.empty()) name = result.config.server + " on " + result.config.on;
    } else {
      name = result.title.empty() ? "log" : result.title;
      if (const int uses = ++logs_[name]; uses > 1) {
        absl::StrAppend(&name, " #", uses);
      }
    }
    if (!has_simulated_ || !has_measured_) return name;
    return name + (result.source == "simulated" ? ", simulated" : ", measured");
  }

 private:
  const std::set<std::string>& settings_;
  std::vector<std::string> first_;
  std::vector<bool> varies_;
  std::map<std::string, int> logs_;
  bool has_simulated_ = false;
  bool has_measured_ = false;
};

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

std::vector<std::string> NotesOf(const Case& one) {
  std::set<int> fits;
  for (const Result* run : one.runs) fits.insert(run->config.fit);
  std::vector<std::string> notes;
  for (const Result* run : one.runs) {
    for (std::string note : run->notes) {
      if (fits.size() > 1 &&
          note.starts_with("These figures are simulated, with fit")) {
        note = absl::StrCat("These figures are simulated, with ", fits.size(),
                            " fits of ", run->config.on, ".");
      }
      if (std::find(notes.begin(), notes.end(), note) == notes.end()) {
        notes.push_back(std::move(note));
      }
    }
  }
  return notes;
}

Cases GroupIntoCases(std::span<const Result> results,
                     const std::set<std::string>& chosen) {
  Namer namer(results, chosen);
  std::map<std::pair<std::string, bool>, size_t> ranks;
  std::map<std::pair<size_t, int>, Case> sorted;
  std::set<int> client_counts;
  for (const Result& result : results) {
    const std::string series = namer.SeriesOf(result);
    const size_t rank =
        ranks.emplace(std::pair(series, IsLog(result)), ranks.size())
            .first->second;
    Case& one = sorted[{rank, result.config.clients}];
    one.series = series;
    one.clients = result.config.clients;
    one.runs.push_back(&result);
    if (one.clients > 0) client_counts.insert(one.clients);
  }

  Cases cases = {.common = namer.Common(), .all = {}};
  for (auto& [order, one] : sorted) {
    std::stable_sort(one.runs.begin(), one.runs.end(),
                     [](const Result* a, const Result* b) {
                       return std::pair(a->config.random_seed, a->config.fit) <
                              std::pair(b->config.random_seed, b->config.fit);
                     });
    one.index = cases.all.size();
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
