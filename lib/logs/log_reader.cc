#include "logs/log_reader.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/table_cells.h"
#include "base/text.h"
#include "logs/transactions.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostDamageListed = 100;

// "a", "b", "c" and 5 more
std::string SomeOf(std::vector<std::string> names) {
  constexpr size_t kMostNamed = 5;
  const size_t more = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - more);
  for (std::string& name : names) name = Quoted(name);
  return absl::StrJoin(names, ", ") +
         (more > 0 ? absl::StrCat(" and ", WithCommas(more), " more") : "");
}

}  // namespace

LogReader::LogReader(LogOptions options)
    : options_(std::move(options)),
      server_runs_(options_, place_, [this](uint64_t line) { OnDamage(line); }),
      pgbench_([this] { return Here(); }),
      waits_([this] { return Here(); },
             [this](std::string_view why) {
               if (why.empty()) return OnDamage(place_.line_number);
               warnings_.push_back(absl::StrCat(Quoted(place_.file_name),
                                                ", line ", place_.line_number,
                                                ": ", std::string(why)));
             },
             options_.merge) {}

absl::Status LogReader::Read(LineReader& reader) {
  do {
    LWSIM_RETURN_IF_ERROR(ReadOneFile(reader));
  } while (reader.NextFile());
  return reader.status();
}

absl::Status LogReader::ReadOneFile(LineReader& reader) {
  place_ = {.file = files_.size(),
            .section = place_.section + 1,
            .file_name = reader.name()};
  files_.push_back({reader.name()});
  reader.set_most_megabytes(kMostLogLineMegabytes);
  const std::string_view head = reader.Head();
  // An archive of a benchmark may hold programs and pictures too.
  if (reader.is_in_archive() &&
      head.substr(0, 512).find('\0') != std::string_view::npos) {
    return reader.status();
  }
  if (PgbenchFiles::IsOne(head)) {
    files_.back().has_figures = true;
    ++files_of_pgbench_;
    LWSIM_RETURN_IF_ERROR(pgbench_files_.Read(
        reader, place_, [this](uint64_t line) { OnDamage(line); }));
  } else {
    LWSIM_RETURN_IF_ERROR(ReadText(reader));
  }
  WarnOfDamage(reader);
  return absl::OkStatus();
}

absl::Status LogReader::ReadText(LineReader& reader) {
  const size_t pgbench_runs = pgbench_.runs().size();
  const uint64_t wait_rows = waits_.rows();
  captions_.BeginFile();
  Scanner scanner(*this);
  for (std::string_view line; status_.ok() && reader.Next(line);) {
    scanner.Scan(line, reader.line_number());
  }
  LWSIM_RETURN_IF_ERROR(reader.status());
  scanner.Finish();
  if (!reader.line_was_ended() &&
      server_runs_.EndsWithProcessAt(reader.line_number())) {
    warnings_.push_back(reader.Where(reader.line_number()) +
                        ": counted, but with no line end it may be cut short");
  }
  server_runs_.EndFile();
  pgbench_.EndFile();
  waits_.EndFile();
  if (pgbench_.runs().size() > pgbench_runs) ++files_of_pgbench_;
  files_.back().has_figures |=
      pgbench_.runs().size() > pgbench_runs || waits_.rows() > wait_rows;
  CheckReaders();
  if (status_.ok()) return status_;
  return absl::InvalidArgumentError(absl::StrCat(
      reader.Where(reader.line_number()), ": ", status_.message()));
}

void LogReader::CheckReaders() {
  status_.Update(server_runs_.status());
  status_.Update(waits_.status());
  if (pgbench_.runs().size() + waits_.size() > kMostRuns) {
    status_.Update(absl::InvalidArgumentError("more than 20,000 runs"));
  }
}

void LogReader::OnRecord(const Record& record) {
  files_.back().has_figures = true;
  server_runs_.OnRecord(record);
  if (!server_runs_.status().ok()) CheckReaders();
}

void LogReader::OnServerMessage(std::string_view message) {
  server_runs_.OnServerMessage(message);
}

void LogReader::OnText(const BareLine& line, uint64_t line_number) {
  place_.line_number = line_number;
  const bool is_plain =
      !Contains(line.whole, "\x1B") && !Contains(line.whole, {"\0", 1});
  const std::string cleaned = is_plain ? "" : WithoutColours(line.whole);
  const BareLine plain = is_plain ? line : WithoutPrefixes(cleaned);
  if (waits_.OnText(plain) || pgbench_.OnText(plain)) return CheckReaders();
  captions_.OnText(plain);
  if (server_runs_.OnText(line) && !options_.merge) ++place_.section;
}

void LogReader::OnDamage(uint64_t line_number) {
  File& file = files_.back();
  if (file.damaged++ < kMostDamageListed)
    file.first_damaged.push_back(line_number);
}

LogPlace LogReader::Here() {
  LogPlace place = place_;
  captions_.Fill(place);
  if (options_.merge) place.title.clear();
  return place;
}

void LogReader::WarnOfDamage(const LineReader& reader) {
  File& file = files_.back();
  std::sort(file.first_damaged.begin(), file.first_damaged.end());
  for (const uint64_t line_number : file.first_damaged) {
    warnings_.push_back(reader.Where(line_number) +
                        ": truncated or damaged, and left out");
  }
  if (file.damaged > file.first_damaged.size()) {
    warnings_.push_back(absl::StrCat(
        Quoted(file.name), ": and ",
        WithCommas(file.damaged - file.first_damaged.size()), " more"));
  }
}

// Summaries by pgbench alone keep one title: they are repeats or points of one
// curve, and say themselves how they differ.
void LogReader::GiveTitles(std::vector<LogRun>& runs) const {
  std::map<size_t, std::set<const LogRun*>> kinds;
  for (const LogRun& run : runs) {
    const bool is_summary = run.locks.empty() && run.waits.empty() &&
                            run.pgbench && run.pgbench->config.clients > 0;
    kinds[run.place.file].insert(is_summary ? nullptr : &run);
  }
  for (LogRun& run : runs) {
    if (!run.place.title.empty()) continue;
    run.place.title = run.place.file_name;
    if (kinds[run.place.file].size() > 1) {
      absl::StrAppend(&run.place.title, ", line ", run.place.line_number);
    }
  }
}

void LogReader::NoteDamage(LogRun& run) const {
  if (run.pgbench && run.pgbench->source == PgbenchFigures::Source::kLog)
    return;
  const std::span<const File> all = files_;
  for (const File& file :
       options_.merge ? all : all.subspan(run.place.file, 1)) {
    if (file.damaged == 0) continue;
    run.notes.push_back(absl::StrCat(
        "Left out of ", Quoted(file.name), " as truncated or damaged: line ",
        file.first_damaged[0],
        file.damaged == 1
            ? ""
            : absl::StrCat(" and ", WithCommas(file.damaged - 1), " more"),
        "."));
  }
}

std::vector<PgbenchFigures> LogReader::PgbenchRuns() const {
  std::vector<PgbenchFigures> figures = pgbench_.runs();
  for (PgbenchFigures& one : pgbench_files_.Runs())
    figures.push_back(std::move(one));
  return figures;
}

absl::StatusOr<std::vector<LogRun>> LogReader::Finish(bool may_be_none) {
  LWSIM_ASSIGN_OR_RETURN(std::vector<LogRun> runs,
                         server_runs_.Finish(warnings_));
  for (LogRun& run : waits_.Finish()) runs.push_back(std::move(run));
  const auto sort = [&] {
    std::stable_sort(runs.begin(), runs.end(), [](auto& a, auto& b) {
      return std::tie(a.place.file, a.place.line_number) <
             std::tie(b.place.file, b.place.line_number);
    });
  };
  sort();
  AddPgbenchRuns(PgbenchRuns(), runs);
  sort();
  GiveTitles(runs);
  for (LogRun& run : runs) NoteDamage(run);

  std::vector<std::string> idle;
  for (const File& file : files_) {
    if (!file.has_figures || runs.empty()) idle.push_back(file.name);
  }
  if (idle.empty()) return runs;
  const std::string complaint = absl::StrCat(
      SomeOf(idle), idle.size() == 1 ? " holds" : " hold",
      " no results: no LWLOCK_STATS lines, no output of pgbench, no log of "
      "pgbench 8.3 or later, and no table of wait events");
  if (runs.empty() && !may_be_none) {
    return absl::InvalidArgumentError(
        complaint +
        ". A server prints those lines only if built with "
        "-DLWLOCK_STATS, as each process exits");
  }
  warnings_.push_back(complaint);
  return runs;
}

}  // namespace lwsim::internal
