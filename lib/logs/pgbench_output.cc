#include "logs/pgbench_output.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

// clang-format off
constexpr std::string_view kStarts[] = {
    "pgbench (", "starting vacuum", "progress: ", "transaction type:",
    "scaling factor:", "partition method:", "partitions:", "query mode:",
    "maximum number of ", "total number of retries", "number of ", "duration:",
    "latency average", "latency stddev", "rate limit schedule lag",
    "initial connection time", "average connection time", "tps =",
    "SQL script ", "script statistics:", "statement latencies in ",
    "pgbench: error: Run was aborted", "pgbench: fatal: Run was aborted",
    "Run was aborted"};
// clang-format on

// Without a script's timestamp, and with single spaces. Empty if it is not
// pgbench's.
std::string PgbenchsPartOf(std::string_view text) {
  constexpr size_t kLongestStamp = 40;
  const std::string_view head = text.substr(0, kLongestStamp);
  if (Contains(text, ",\"")) return "";  // A csvlog or jsonlog.
  std::string line(text);
  if (Contains(text, "  ") || Contains(text, "\t")) {
    line = absl::StrJoin(
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty()), " ");
  }
  const size_t latest = HasTimestamp(head) ? kLongestStamp : 0;
  for (const std::string_view start : kStarts) {
    const size_t at =
        std::string_view(line).substr(0, latest + start.size()).find(start);
    if (at <= latest && !Contains(line.substr(0, at), " - "))
      return line.substr(at);
  }
  return "";
}

std::string ScriptNamed(std::string_view type) {
  constexpr std::string_view kBuiltIn = "<builtin: ";
  if (type.starts_with(kBuiltIn)) type.remove_prefix(kBuiltIn.size());
  if (type.starts_with("TPC-B (")) return "tpcb-like";
  if (type.starts_with("simple update") || type.starts_with("Update only")) {
    return "simple-update";
  }
  if (type.starts_with("select only") || type.starts_with("SELECT only")) {
    return "select-only";
  }
  return std::string(type);
}

// "1000/1000" is what was done, and what was asked for.
std::optional<uint64_t> LeadingCount(std::string_view value) {
  return ParseCount(value.substr(0, value.find_first_of(" /")));
}

}  // namespace

bool PgbenchReader::OnText(const BareLine& line) {
  quote_depth_ = line.quote_depth;
  if (OnDetail(line.text)) return true;
  const std::string whole = PgbenchsPartOf(line.text);
  const std::string_view text = whole;
  if (text.empty()) return false;
  const size_t sign = std::min(text.find_first_of(":="), text.size() - 1);
  const std::string_view name = Trimmed(text.substr(0, sign));
  const std::string_view value = Trimmed(text.substr(sign + 1));
  if (text.starts_with("pgbench (") || text.starts_with("starting vacuum")) {
    // Through a pipe, the banner can come after the progress lines.
    if (summary_ || text.starts_with("starting")) EndSummary();
  } else if (name == "progress") {
    const std::optional<ProgressLine> progress = ProgressLine::Parse(value);
    if (progress) OnProgress(*progress);
  } else if (name == "tps") {
    OnRate(value);
  } else if (Contains(text, "Run was aborted")) {
    if (summary_) summary_->was_aborted = true;
  } else {
    OnOption(name, value);
    if (summary_) OnRemark(name, value);
  }
  return true;
}

void PgbenchReader::EndFile() {
  EndSummary();
  depths_.clear();
}

// The lines under "SQL script 2:" and "statement latencies".
bool PgbenchReader::OnDetail(std::string_view text) {
  if (!summary_ || part_ != Part::kScripts || text.empty()) return false;
  if (!text.starts_with("- ")) {
    const std::string_view first = TakeWord(text);
    is_in_statements_ &= Contains(first, ".") && ParseFigure(first);
    return is_in_statements_;
  }
  is_in_statements_ = text.starts_with("- statement latencies");
  if (is_mix_ && text.starts_with("- weight") &&
      !summary_->config.scripts.empty()) {
    const size_t digit =
        std::min(text.find_first_of("0123456789"), text.size());
    const uint64_t weight = LeadingCount(text.substr(digit)).value_or(1);
    if (weight != 1)
      absl::StrAppend(&summary_->config.scripts.back(), "@", weight);
  }
  return true;
}

void PgbenchReader::OnProgress(const ProgressLine& line) {
  if (summary_) EndSummary();
  if (!progress_.empty() &&
      (line.seconds <= progress_.back().seconds ||
       line.HasTimeOfDay() != progress_.back().HasTimeOfDay() ||
       (line.HasTimeOfDay() && here_().passage != progress_place_.passage))) {
    EndProgress();
  }
  if (progress_.empty()) {
    progress_place_ = here_();
    progress_depth_ = quote_depth_;
  }
  progress_.push_back(line);
}

void PgbenchReader::OnOption(std::string_view name, std::string_view value) {
  const std::optional<uint64_t> count = LeadingCount(value);
  const int small =
      count <= INT32_MAX ? static_cast<int>(count.value_or(0)) : 0;
  if (name == "transaction type") {
    Reach(Part::kType).config.scripts = {ScriptNamed(value)};
  } else if (name == "scaling factor") {
    Reach(Part::kOptions).config.scale = small;
  } else if (name == "query mode") {
    Reach(Part::kOptions).config.protocol = TakeWord(value);
  } else if (name == "number of clients") {
    Reach(Part::kOptions).config.clients = small;
  } else if (name == "number of threads" && summary_) {
    summary_->jobs = small;
  } else if (name == "duration" && small > 0 && value.ends_with(" s")) {
    PgbenchFigures& run = Reach(Part::kOptions);
    run.seconds = run.config.seconds = small;
  } else if (name == "number of transactions per client" && small > 0) {
    Reach(Part::kOptions).config.transactions = small;
  } else if (count && (name == "number of transactions actually processed" ||
                       name == "number of processed transactions")) {
    Reach(Part::kCount).transactions = count;
  }
}

// Before 14 there are two, and the second leaves out the time to connect.
void PgbenchReader::OnRate(std::string_view value) {
  const std::optional<double> tps =
      ParseFigure(value.substr(0, value.find_first_of(" (")));
  // Alone and with no remark after it, it is someone's own.
  if (!tps || (!Contains(value, "(") && (!summary_ || summary_->tps))) return;
  const bool is_first_of_two =
      Contains(value, "(including") && !Contains(value, "reconn");
  const bool is_second = Contains(value, "(excluding");
  if (summary_ && summary_->tps && !is_second) EndSummary();
  Reach(is_first_of_two ? Part::kFirstRate : Part::kLastRate).tps = tps;
}

void PgbenchReader::OnRemark(std::string_view name, std::string_view value) {
  PgbenchFigures& run = *summary_;
  const uint64_t count = LeadingCount(value).value_or(0);
  if (name == "latency average") {
    if (const std::optional<double> ms = ParseFigure(TakeWord(value)); ms > 0) {
      run.timeline.emplace().latency.mean_ns =
          NearestCount(1e6 * ms.value_or(0));
    }
  } else if (count > 0 && (name == "number of failed transactions" ||
                           name == "number of transactions skipped")) {
    run.notes.push_back(
        absl::StrCat("Transactions that ",
                     Contains(name, "failed") ? "failed" : "were skipped",
                     " are left out: ", WithCommas(count), "."));
  } else if (name.starts_with("SQL script ")) {
    if (run.config.scripts == std::vector<std::string>{"multiple scripts"}) {
      is_mix_ = true;
      run.config.scripts.clear();
    }
    if (is_mix_) run.config.scripts.push_back(ScriptNamed(value));
    part_ = Part::kScripts;
  } else if (name.starts_with("statement latencies") ||
             name == "script statistics") {
    is_in_statements_ = true;
    part_ = Part::kScripts;
  }
}

PgbenchFigures& PgbenchReader::Reach(Part part) {
  if (summary_ && (part < part_ || (part == part_ && part != Part::kOptions))) {
    EndSummary();
  }
  if (!summary_) {
    const LogPlace place = here_();
    if (place.section != progress_place_.section) EndProgress();
    summary_.emplace().place = progress_.empty() ? place : progress_place_;
    summary_depth_ = quote_depth_;
    is_mix_ = is_in_statements_ = false;
  }
  part_ = part;
  return *summary_;
}

void PgbenchReader::EndSummary() {
  std::optional<PgbenchFigures> run = std::exchange(summary_, std::nullopt);
  if (run && !progress_.empty() && AddProgress(progress_, *run))
    progress_.clear();
  EndProgress();
  if (!run || (!run->transactions && !run->tps)) return;
  if (!run->tps)
    run->notes.emplace_back("pgbench's summary has no line of tps.");
  if (run->was_aborted) {
    run->notes.emplace_back("pgbench says that the run was aborted.");
  }
  Keep(*std::move(run), summary_depth_);
}

void PgbenchReader::EndProgress() {
  if (progress_.empty()) return;
  PgbenchFigures run;
  run.place = progress_place_;
  DescribeByProgress(std::exchange(progress_, {}), run);
  Keep(std::move(run), progress_depth_);
}

// A reply that quotes a run, or only its rate, is not another run.
void PgbenchReader::Keep(PgbenchFigures run, int quote_depth) {
  const double tps = run.tps.value_or(0);
  const auto first =
      depths_.try_emplace({run.transactions.value_or(0), tps}, quote_depth)
          .first;
  depths_.try_emplace({0, tps}, quote_depth);
  if (first->second == quote_depth) runs_.push_back(std::move(run));
}

}  // namespace lwsim::internal
