#include "logs/pgbench_files.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "logs/syntax.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostLoggedRuns = 2000;

// A script may have put a few lines of its own first.
template <class Log>
bool BeginsLike(std::string_view head) {
  constexpr int kEnough = 200;
  int good = 0;
  int bad = 0;
  std::string scratch;
  while (!head.empty() && good + bad < kEnough) {
    const size_t end = std::min(head.find('\n'), head.size() - 1) + 1;
    const std::string_view text =
        Trimmed(WithPlainSpaces(head.substr(0, end), scratch));
    head.remove_prefix(end);
    typename Log::Line line;
    if (Contains(text, " shacq ")) return false;
    if (!text.empty()) ++(Log::Parse(text, line) ? good : bad);
  }
  return good > 0 && good >= bad;
}

std::string WithoutPacking(std::string name) {
  for (const std::string_view ending : {".gz", ".bz2", ".xz", ".zst", ".lz4"}) {
    if (name.ends_with(ending)) name.erase(name.size() - ending.size());
  }
  return name;
}

// Without a last ".N", or as it is if it has none.
std::string_view WithoutNumber(std::string_view name) {
  const size_t dot = name.find_last_not_of("0123456789");
  const bool has_one = dot < name.size() - 1 && name[dot] == '.';
  return has_one ? name.substr(0, dot) : name;
}

// The run's name, if the two are named as its files are.
std::optional<std::string> RunNamed(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  const std::string_view first = WithoutNumber(b);
  if (a == b || a == first) return std::string(a);
  if (WithoutNumber(a) == first && WithoutNumber(first) != first) {
    return std::string(first);
  }
  return std::nullopt;
}

}  // namespace

bool PgbenchFiles::IsOne(std::string_view head) {
  return BeginsLike<TransactionLog>(head) || BeginsLike<IntervalLog>(head);
}

absl::Status PgbenchFiles::Read(LineReader& reader, const LogPlace& place,
                                const DamageSink& on_damage) {
  return BeginsLike<TransactionLog>(reader.Head())
             ? ReadAs(reader, place, on_damage, of_transactions_)
             : ReadAs(reader, place, on_damage, of_intervals_);
}

template <class Log>
absl::Status PgbenchFiles::ReadAs(LineReader& reader, const LogPlace& place,
                                  const DamageSink& on_damage,
                                  std::vector<Run<Log>>& runs) {
  const auto run_from = [&](uint64_t line_number) {
    Run<Log> run = {Log(), place, {}};
    run.place.title = WithoutPacking(reader.name());
    run.place.line_number = line_number;
    return run;
  };
  Run<Log> run = run_from(1);
  size_t columns = 0;
  uint64_t damaged = 0;
  typename Log::Line line;
  std::string scratch;
  for (std::string_view text; reader.Next(text);) {
    const bool is_parsed =
        Log::Parse(text, line) ||
        Log::Parse(text = Trimmed(WithPlainSpaces(text, scratch)), line);
    if (!is_parsed || (!reader.line_was_ended() && line.columns < columns)) {
      if (Trimmed(text).empty()) continue;
      run.log.CountDamage();
      on_damage(reader.line_number());
      if (damaged++ > 0) continue;
      run.notes.push_back(absl::StrCat(
          "Lines that are damaged or not pgbench's are left out, from ",
          reader.Where(reader.line_number()), "."));
      continue;
    }
    columns = line.columns;
    if (run.log.Add(line)) continue;
    Keep(std::exchange(run, run_from(reader.line_number())), runs);
    run.log.Add(line);
    if (runs.size() >= kMostLoggedRuns) break;
  }
  LWSIM_RETURN_IF_ERROR(reader.status());
  if (columns > 0) Keep(std::move(run), runs);
  if (runs.size() <= kMostLoggedRuns) return absl::OkStatus();
  return absl::InvalidArgumentError(reader.Where(reader.line_number()) +
                                    ": more than 2,000 runs of pgbench -l");
}

template <class Log>
void PgbenchFiles::Keep(Run<Log> run, std::vector<Run<Log>>& runs) {
  for (Run<Log>& earlier : runs) {
    const std::optional<std::string> name =
        RunNamed(earlier.place.title, run.place.title);
    if (!name || !earlier.log.RanBeside(run.log)) continue;
    if (earlier.place.file == run.place.file && earlier.notes.empty()) {
      run.notes.emplace_back(
          "Parts of it cover the same time, and were summed as threads of one "
          "run.");
    }
    earlier.log.Join(run.log);
    earlier.place.title = *name;
    earlier.notes.insert(earlier.notes.end(), run.notes.begin(),
                         run.notes.end());
    return;
  }
  runs.push_back(std::move(run));
}

std::vector<PgbenchFigures> PgbenchFiles::Runs() const {
  std::vector<PgbenchFigures> all;
  const auto add = [&all](const auto& runs) {
    for (const auto& run : runs) {
      PgbenchFigures& figures = all.emplace_back();
      figures.source = PgbenchFigures::Source::kLog;
      figures.place = run.place;
      figures.notes = run.notes;
      if (run.place.line_number > 1) {
        absl::StrAppend(&figures.place.title, ", line ", run.place.line_number);
      }
      run.log.Describe(figures);
    }
  };
  add(of_transactions_);
  add(of_intervals_);
  return all;
}

}  // namespace lwsim::internal
