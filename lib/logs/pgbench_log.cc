#include "logs/pgbench_log.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "logs/syntax.h"
#include "stats/time_summary.h"

namespace lwsim::internal {
namespace {

constexpr int64_t kMicro = 1'000'000;
constexpr int64_t kMostClients = 1'000'000;
constexpr int64_t kMostSeconds = int64_t{1} << 33;  // The year 2242.
constexpr size_t kMostCells = size_t{1} << 19;
// How far apart the threads of one run can begin.
constexpr int64_t kConnectingUs = 10 * kMicro;
// In place of a latency.
constexpr std::array<std::string_view, 5> kFates = {
    "skipped", "failed", "serialization", "deadlock", "other"};

bool ParseWhole(std::string_view word, int64_t& number) {
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end() && number >= 0;
}

}  // namespace

bool TransactionLog::Parse(std::string_view text, Line& line) {
  std::array<int64_t, 8> fields{};
  line = {};
  for (std::string_view word; !(word = TakeWord(text)).empty();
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

// Each client numbers its transactions in order of time, from 0 or 1.
bool TransactionLog::IsOfAnotherRun(const Line& line) const {
  const bool is_later = line.finished_us - line.latency_us > end_us_;
  const bool is_earlier = line.finished_us < start_us_;
  if (lines_ == 0 || !line.fate.empty() || (!is_later && !is_earlier))
    return false;
  const auto known = clients_.find(line.client);
  if (known != clients_.end()) {
    return is_later ? line.number <= known->second.last_completed
                    : line.number >= known->second.first;
  }
  // A client that begins long after or before the others.
  return line.number <= 1 && lines_ >= 100 * clients_.size() &&
         (is_later || line.finished_us < start_us_ - kConnectingUs);
}

bool TransactionLog::Add(const Line& line) {
  if (IsOfAnotherRun(line)) return false;
  ++lines_;
  Client& client = clients_[line.client];
  client.first = std::min(client.first, line.number);
  client.last = std::max(client.last, line.number);
  start_us_ = std::min(start_us_, line.finished_us - line.latency_us);
  end_us_ = std::max(end_us_, line.finished_us);
  if (!line.fate.empty()) {
    ++unfinished_[std::string(line.fate)];
    return true;
  }
  client.last_completed = std::max(client.last_completed, line.number);
  CountAt(line.finished_us, 1);
  samples_.Offer(line.finished_us, line.latency_us);
  latencies_->Record(static_cast<uint64_t>(line.latency_us) * 1000);
  latency_sum_us_ += static_cast<double>(line.latency_us);
  return true;
}

void TransactionLog::CountAt(int64_t finished_us, uint64_t count) {
  cells_[finished_us / cell_us_] += count;
  while (cells_.size() > kMostCells) {
    std::unordered_map<int64_t, uint64_t> coarser;
    for (const auto& [cell, sum] : cells_) coarser[cell / 2] += sum;
    cells_ = std::move(coarser);
    cell_us_ *= 2;
  }
}

bool TransactionLog::RanBeside(const TransactionLog& other) const {
  return std::max(start_us_, other.start_us_) <
             std::min(end_us_, other.end_us_) + kConnectingUs &&
         std::none_of(other.clients_.begin(), other.clients_.end(),
                      [&](auto& one) { return clients_.contains(one.first); });
}

void TransactionLog::Join(const TransactionLog& other) {
  clients_.insert(other.clients_.begin(), other.clients_.end());
  lines_ += other.lines_;
  damaged_ += other.damaged_;
  for (const auto& [fate, lines] : other.unfinished_)
    unfinished_[fate] += lines;
  start_us_ = std::min(start_us_, other.start_us_);
  end_us_ = std::max(end_us_, other.end_us_);
  for (const auto& [cell, count] : other.cells_) {
    CountAt(cell * other.cell_us_ + other.cell_us_ / 2, count);
  }
  latencies_->Merge(*other.latencies_);
  latency_sum_us_ += other.latency_sum_us_;
  samples_.Join(other.samples_);
}

// How many transactions a line stands for. The numbers show what is missing.
double TransactionLog::Weight(std::vector<std::string>& notes) const {
  double numbered = 0;
  for (const auto& [id, client] : clients_) {
    numbered += static_cast<double>(client.last - client.first) + 1;
  }
  const auto lines = static_cast<double>(lines_);
  if (lines > numbered && unfinished_.empty()) {
    notes.emplace_back(
        "Its transactions' numbers repeat: it holds more than one run, or one "
        "twice, and its tps is over them all.");
  }
  if (lines + static_cast<double>(damaged_) >= 0.99 * numbered) return 1;
  // As many are missed before a client's first line, and after its last, as
  // between two of them. The run is timed from its first line to its last.
  const auto clients = static_cast<double>(clients_.size());
  const double between = (numbered - lines) / (lines - clients);
  const double weight = (numbered + 2 * (clients - 1) * between) / lines;
  notes.push_back(absl::StrFormat(
      "It has %.3g%% of the transactions that it numbers, as with "
      "--sampling-rate. Its transactions and tps are estimated from those "
      "numbers, and its latencies are of the sample.",
      100 / weight));
  return weight;
}

void TransactionLog::FillSteps(double weight, Timeline& timeline) const {
  const int64_t length = std::max<int64_t>(end_us_ - start_us_, 1);
  int64_t step = length < kMicro                     ? kMicro / 100
                 : length < 5 * kMicro && weight < 2 ? kMicro / 10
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
  for (uint64_t& count : timeline.transactions) {
    count = NearestCount(weight * static_cast<double>(count));
  }
}

void TransactionLog::Describe(PgbenchFigures& run) const {
  const double weight = Weight(run.notes);
  const auto logged = static_cast<double>(latencies_->count());
  const double seconds =
      static_cast<double>(std::max<int64_t>(end_us_ - start_us_, 1)) / kMicro;
  run.seconds = seconds;
  run.transactions = NearestCount(weight * logged);
  run.tps = weight * logged / seconds;

  Timeline& timeline = run.timeline.emplace();
  FillSteps(weight, timeline);
  timeline.latency_samples = samples_.InOrderSince(start_us_);
  timeline.latency = Summarize(*latencies_);
  // The histogram's own sum, in nanoseconds, could have overflowed.
  timeline.latency.mean_ns =
      static_cast<uint64_t>(1000 * latency_sum_us_ / std::max(logged, 1.0));

  for (const auto& [fate, lines] : unfinished_) {
    run.notes.push_back(absl::StrCat("Transactions logged as \"", fate,
                                     "\" are left out: ", WithCommas(lines),
                                     "."));
  }
  int64_t highest = 0;
  for (const auto& [id, client] : clients_) highest = std::max(highest, id);
  run.config.clients = static_cast<int>(clients_.size());
  if (highest >= run.config.clients) {
    run.notes.push_back(absl::StrCat(
        "It has only ", run.config.clients, " of the clients 0 to ", highest,
        ". Each of pgbench's threads writes a file; give them all."));
  }
}

}  // namespace lwsim::internal
