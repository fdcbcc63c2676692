#include "report/pgbench_log.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "platform/status_macros.h"
#include "platform/text.h"
#include "stats/time_summary.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

constexpr int64_t kMicro = 1'000'000;
constexpr int64_t kMostClients = 1'000'000;
constexpr int64_t kMostSeconds = int64_t{1} << 33;  // The year 2242.
constexpr size_t kMostCells = size_t{1} << 19;
constexpr size_t kSlowest = 100;
constexpr size_t kUniform = 1900;
// In place of a latency.
constexpr std::array<std::string_view, 4> kFates = {
    "skipped", "failed", "serialization", "deadlock"};

// Takes the next word from `text`.
std::string_view NextWord(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto* begin = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto* end = std::find_if(begin, text.end(), is_blank);
  text = {end, text.end()};
  return {begin, end};
}

bool ParseWhole(std::string_view word, int64_t& number) {
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end() && number >= 0;
}

// Why a file that begins with this line is not what is wanted.
const char* Diagnose(std::string_view text) {
  std::vector<int64_t> numbers;
  for (int64_t one = 0; ParseWhole(NextWord(text), one);) {
    numbers.push_back(one);
  }
  if (numbers.size() >= 2 && numbers[0] >= 100 * kMostClients) {
    return "this is a log of intervals; run pgbench -l without "
           "--aggregate-interval";
  }
  if (numbers.size() == 3 || (numbers.size() == 6 && numbers[4] == 0)) {
    return "this log has no times of completion, which pgbench writes from "
           "release 8.3 on";
  }
  return "neither results in JSON nor lines of pgbench -l; `lwsim stats "
         "--format json` makes results of a server's log";
}

// Without a last ".N", or as it is if it has none.
std::string_view WithoutNumber(std::string_view path) {
  const size_t dot = path.find_last_not_of("0123456789");
  const bool has_one = dot < path.size() - 1 && path[dot] == '.';
  return has_one ? path.substr(0, dot) : path;
}

}  // namespace

struct PgbenchLog::Line {
  int64_t client = 0;
  int64_t number = 0;
  int64_t latency_us = 0;
  int64_t finished_us = 0;
  std::string_view fate;  // Empty if it completed.
  size_t columns = 0;
};

std::string PgbenchLog::RunOf(const std::string& path,
                              const std::set<std::string>& paths) {
  const std::string packing = path.ends_with(".gz") ? ".gz" : "";
  const std::string name = path.substr(0, path.size() - packing.size());
  const std::string first(WithoutNumber(name));
  const bool is_later_thread =
      WithoutNumber(first) != first && paths.contains(first + packing);
  return is_later_thread ? first : name;
}

bool PgbenchLog::Parse(std::string_view text, Line& line) {
  std::array<int64_t, 8> fields{};
  line = {};
  for (std::string_view word; !(word = NextWord(text)).empty();
       ++line.columns) {
    if (line.columns == fields.size()) return false;
    if (ParseWhole(word, fields[line.columns])) continue;
    const auto* fate = std::find(kFates.begin(), kFates.end(), word);
    if (line.columns != 2 || fate == kFates.end()) return false;
    line.fate = *fate;
  }
  const auto [client, number, latency, script, seconds, us, lag, retries] =
      fields;
  if (client >= kMostClients || seconds == 0 || seconds >= kMostSeconds ||
      us >= kMicro || latency > seconds * kMicro || line.columns < 6) {
    return false;
  }
  line.client = client;
  line.number = number;
  line.latency_us = latency;
  line.finished_us = seconds * kMicro + us;
  return true;
}

absl::Status PgbenchLog::Read(LineReader& reader) {
  constexpr uint64_t kPatience = 1000;
  uint64_t good = 0;
  uint64_t bad = 0;
  uint64_t first_bad = 0;
  const char* why = "";
  size_t columns = 0;
  Line line;
  std::string scratch;
  for (std::string_view text; bad < good + kPatience && reader.Next(text);) {
    const bool is_parsed =
        Parse(text, line) || Parse(text = WithPlainSpaces(text, scratch), line);
    if (is_parsed && (reader.line_was_ended() || line.columns >= columns)) {
      columns = line.columns;
      ++good;
      Add(line);
    } else if (!Trimmed(text).empty() && bad++ == 0) {
      first_bad = reader.line_number();
      why = Diagnose(text);
    }
  }
  LWSIM_RETURN_IF_ERROR(reader.status());
  if (bad > good) {
    return absl::InvalidArgumentError(
        absl::StrCat(reader.Where(first_bad), ": ", why));
  }
  if (bad > 0) {
    notes_.push_back(absl::StrCat(
        reader.Where(first_bad),
        " is damaged or not pgbench's, and is left out",
        bad > 1 ? absl::StrCat(", with ", WithCommas(bad - 1), " more.")
                : "."));
  }
  return absl::OkStatus();
}

void PgbenchLog::Add(const Line& line) {
  ++lines_;
  Client& client = clients_[line.client];
  client.first = std::min(client.first, line.number);
  client.last = std::max(client.last, line.number);
  start_us_ = std::min(start_us_, line.finished_us - line.latency_us);
  end_us_ = std::max(end_us_, line.finished_us);
  if (!line.fate.empty()) {
    ++unfinished_[std::string(line.fate)];
    return;
  }
  CountAt(line.finished_us);
  Offer({line.finished_us, line.latency_us});
  latencies_.Record(static_cast<uint64_t>(line.latency_us) * 1000);
  latency_sum_us_ += static_cast<double>(line.latency_us);
}

void PgbenchLog::CountAt(int64_t finished_us) {
  ++cells_[finished_us / cell_us_];
  while (cells_.size() > kMostCells) {
    std::unordered_map<int64_t, uint64_t> coarser;
    for (const auto& [cell, count] : cells_) coarser[cell / 2] += count;
    cells_ = std::move(coarser);
    cell_us_ *= 2;
  }
}

// What is not among the slowest, or is so no longer, goes to the reservoir.
void PgbenchLog::Offer(Sample sample) {
  const auto is_slower = [](const Sample& a, const Sample& b) {
    return a.latency_us > b.latency_us;
  };
  if (slowest_.size() < kSlowest || is_slower(sample, slowest_.front())) {
    slowest_.push_back(sample);
    std::push_heap(slowest_.begin(), slowest_.end(), is_slower);
    if (slowest_.size() <= kSlowest) return;
    std::pop_heap(slowest_.begin(), slowest_.end(), is_slower);
    sample = slowest_.back();
    slowest_.pop_back();
  }
  const uint64_t place = random_.Next() % (latencies_.count() + 1 - kSlowest);
  if (uniform_.size() < kUniform) {
    uniform_.push_back(sample);
  } else if (place < kUniform) {
    uniform_[place] = sample;
  }
}

void PgbenchLog::FillSteps(Timeline& timeline) const {
  const int64_t length = std::max<int64_t>(end_us_ - start_us_, 1);
  int64_t step = length < kMicro       ? kMicro / 100
                 : length < 5 * kMicro ? kMicro / 10
                                       : kMicro;
  while (length > 4096 * step) step *= 2;
  timeline.step_seconds = static_cast<double>(step) / kMicro;
  const int64_t last = (length - 1) / step;
  timeline.transactions.resize(static_cast<size_t>(last) + 1);
  for (const auto& [cell, count] : cells_) {
    const int64_t middle = cell * cell_us_ + cell_us_ / 2 - start_us_;
    timeline.transactions[static_cast<size_t>(
        std::clamp<int64_t>(middle / step, 0, last))] += count;
  }
}

void PgbenchLog::FillSamples(Timeline& timeline) const {
  std::vector<Sample> samples = uniform_;
  samples.insert(samples.end(), slowest_.begin(), slowest_.end());
  std::sort(samples.begin(), samples.end());
  for (const Sample& sample : samples) {
    timeline.latency_samples.push_back(
        {static_cast<double>(sample.finished_us - start_us_) / kMicro,
         static_cast<uint64_t>(sample.latency_us) * 1000});
  }
}

// Each client numbers its transactions, which shows what is missing or doubled.
void PgbenchLog::NoteNumbering(std::vector<std::string>& notes) const {
  double numbered = 0;
  for (const auto& [id, client] : clients_) {
    numbered += static_cast<double>(client.last - client.first) + 1;
  }
  const double share = static_cast<double>(lines_) / numbered;
  if (share < 0.99) {
    notes.push_back(absl::StrFormat(
        "It has %.3g%% of the transactions that it numbers, as with "
        "--sampling-rate. Its tps counts only those, and so is too low.",
        100 * share));
  } else if (share > 1 && unfinished_.empty()) {
    notes.emplace_back(
        "Its transactions' numbers repeat: it holds more than one run, and its "
        "tps is over them all and the time between them.");
  }
}

absl::StatusOr<Result> PgbenchLog::Finish(const std::string& title) const {
  const uint64_t count = latencies_.count();
  if (count == 0) {
    return absl::InvalidArgumentError(
        Quoted(title) + " holds no results and no completed transactions");
  }
  Result result;
  result.source = "log";
  result.title = title;
  result.config = UnknownConfig();
  result.config.clients = static_cast<int>(clients_.size());
  const double seconds =
      static_cast<double>(std::max<int64_t>(end_us_ - start_us_, 1)) / kMicro;
  result.seconds = seconds;
  result.transactions = count;
  result.tps = static_cast<double>(count) / seconds;

  Timeline& timeline = result.timeline.emplace();
  FillSteps(timeline);
  FillSamples(timeline);
  timeline.latency = Summarize(latencies_);
  // The histogram's own sum, in nanoseconds, could have overflowed.
  timeline.latency.mean_ns = static_cast<uint64_t>(1000 * latency_sum_us_ /
                                                   static_cast<double>(count));

  result.notes = notes_;
  for (const auto& [fate, lines] : unfinished_) {
    result.notes.push_back(absl::StrCat("Transactions logged as \"", fate,
                                        "\" are left out: ", WithCommas(lines),
                                        "."));
  }
  NoteNumbering(result.notes);
  return result;
}

}  // namespace lwsim::internal
