#include "logs/scanner.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

// A count follows each but "dequeue".
constexpr std::array<std::string_view, 6> kKeywords = {
    "shacq", "exacq", "blk", "spindelay", "dequeue", "self"};
constexpr size_t kSpinDelay = 3;
constexpr size_t kDequeue = 4;

constexpr size_t kLongestKey = 120;
constexpr size_t kMostHeldLines = 24;

// Whether `word` is `keyword`, perhaps stuck to the end of a prefix.
bool EndsAs(std::string_view word, std::string_view keyword) {
  if (!word.ends_with(keyword)) return false;
  word.remove_suffix(keyword.size());
  return word.empty() ||
         (!absl::ascii_isalpha(static_cast<unsigned char>(word.back())) &&
          word.back() != '_');
}

bool MayHoldStatistics(std::string_view text) {
  return Contains(text, "wlock") || Contains(text, "q ") ||
         Contains(text, "queue") || Contains(text, "y ");
}

}  // namespace

void Scanner::Scan(std::string_view line, uint64_t line_number) {
  line_number_ = line_number;
  const bool follows_message = std::exchange(follows_message_, false);
  if (line.starts_with('P') && ScanAsServerLine(line, 0)) return;
  if (!Contains(line, "wlock")) {
    // A message of several lines goes on with tabs.
    const auto message =
        follows_message && line.starts_with('\t') && !Contains(line, "q ")
            ? std::optional<std::string_view>("")
            : ServerMessage(line);
    if (message) {
      follows_message_ = true;
      EndAttempt();
      SettleDoubt(nullptr);
      text_since_last_ = true;
      return sink_.OnServerMessage(*message);
    }
  } else if (ScanAsServerLine(line, line.find("PID "))) {
    return;
  }
  ScanWords(WithPlainSpaces(line, scratch_));
}

void Scanner::Finish() {
  EndAttempt();
  SettleDoubt(nullptr);
}

bool Scanner::ScanAsServerLine(std::string_view line, size_t start) {
  Record& record = server_line_;
  if (start == std::string_view::npos ||
      !ParseServerLine(line.substr(start), record) ||
      // Otherwise the next line may have the rest.
      record.printed != last_.printed || !HasEnoughCounters(record)) {
    return false;
  }
  record.quote_depth = 0;
  if (start > 0) {
    const std::string_view prefix = line.substr(0, start);
    if (MayHoldStatistics(prefix)) return false;
    record.quote_depth =
        static_cast<int>(std::count(prefix.begin(), prefix.end(), '>'));
  }
  if (state_ != State::kStart) EndAttempt();
  record.line_number = line_number_;
  Found(record);
  return true;
}

void Scanner::ScanWords(std::string_view line) {
  const BareLine bare = WithoutPrefixes(line);
  quote_depth_ = bare.quote_depth;
  line_is_claimed_ = false;
  std::string_view rest = bare.text;
  std::string_view previous;
  for (std::string_view word; !(word = TakeWord(rest)).empty();
       previous = word) {
    if (word.find_first_not_of('>') == std::string_view::npos) continue;
    if (state_ != State::kStart && Continue(word, rest.empty())) continue;
    EndAttempt();
    // The tail of a line whose head is lost.
    if (IsDigit(word[0]) &&
        (previous.ends_with("acq") || previous == kKeywords[kSpinDelay] ||
         ((previous == "blk" || previous == "self") && rest.empty() &&
          bare.text.size() < 24))) {
      Damage(line_number_);
    }
    Begin(word, previous.empty());
  }
  if (state_ != State::kStart && record_.line_number == line_number_ &&
      LooksCutShort()) {
    is_committed_ = true;
  }
  if (line_is_claimed_) return;
  if (state_ == State::kStart) return Text(line, line_number_);
  held_.push_back({std::string(line), line_number_});
  if (held_.size() > kMostHeldLines) EndAttempt();
}

void Scanner::Begin(std::string_view word, bool is_first) {
  record_ = {};
  keyword_ = 0;
  if (word.ends_with("PID")) {
    state_ = State::kPid;
  } else if (EndsAs(word, "lwlock")) {
    state_ = State::kKey;
  } else if (SameName(word, "grand")) {
    state_ = State::kTotal;
  } else if (SameName(word, "total:")) {
    record_.kind = KeyKind::kGrandTotal;
    state_ = State::kKeyword;
  } else {
    return;
  }
  record_.line_number = line_number_;
  record_.quote_depth = quote_depth_;
  key_.clear();
  began_its_line_ = is_first && (word == "PID" || word == "lwlock" ||
                                 state_ == State::kTotal);
  is_committed_ = is_broken_ = false;
}

std::string_view Scanner::Expected() const {
  if (state_ == State::kLwlock) return "lwlock";
  return state_ == State::kKeyword && keyword_ < kKeywords.size()
             ? kKeywords[keyword_]
             : "";
}

// False if the word is no part of the attempt.
bool Scanner::Continue(std::string_view word, bool is_last) {
  const bool on_first_line = record_.line_number == line_number_;
  switch (state_) {
    case State::kStart:
      return false;
    case State::kPid: {
      const std::optional<uint64_t> pid = ParseCount(word);
      is_broken_ = !pid || *pid > INT64_MAX || !IsDigit(word.back());
      if (is_broken_ && (!on_first_line || word.ends_with("PID"))) return false;
      record_.pid = is_broken_ ? 0 : static_cast<int64_t>(*pid);
      state_ = word == "lwlock" ? State::kKey : State::kLwlock;
      return true;
    }
    case State::kLwlock:
      if (word != "lwlock" || (is_broken_ && !on_first_line)) break;
      is_committed_ |= !is_broken_;
      state_ = State::kKey;
      return true;
    case State::kTotal:
      if (!SameName(word, "total:") && !SameName(word, "total")) return false;
      record_.kind = KeyKind::kGrandTotal;
      state_ = State::kKeyword;
      return true;
    case State::kKey:
      return ContinueKey(word);
    case State::kKeyword:
      if (word != Expected()) break;
      if (keyword_++ != kDequeue) state_ = State::kCount;
      ClaimLines();
      return true;
    case State::kCount: {
      const std::optional<uint64_t> count = ParseCount(word);
      if (!count) return false;
      record_.counters[record_.printed++] = *count;
      state_ = State::kKeyword;
      ClaimLines();
      return true;
    }
  }
  if (is_last && Expected().starts_with(word) &&
      (line_is_claimed_ || on_first_line)) {
    is_committed_ = is_broken_ = true;  // It stops inside a word.
  }
  return false;
}

bool Scanner::ContinueKey(std::string_view word) {
  if (word == kKeywords[0]) {
    const std::string_view key = key_;
    is_broken_ |= !key.ends_with(':') ||
                  !ParseKey(Trimmed(key.substr(0, key.size() - 1)), record_);
    keyword_ = 1;
    state_ = State::kCount;
    ClaimLines();
    return true;
  }
  // An extension's tranche may have "lwlock" in its name.
  const bool is_within_a_name =
      !record_.IsSum() && record_.line_number == line_number_;
  if (word.ends_with("PID") || SameName(word, "grand") ||
      SameName(word, "total:") || word == kKeywords[1] ||
      (EndsAs(word, "lwlock") && !is_within_a_name) ||
      key_.size() + word.size() > kLongestKey) {
    return false;
  }
  key_.append(key_.empty() ? "" : " ").append(word);
  return true;
}

// At the end of the attempt's first line.
bool Scanner::LooksCutShort() {
  if (!began_its_line_ || is_broken_ || state_ == State::kTotal) return false;
  if (state_ != State::kKey) return true;
  std::string_view key = key_;
  if (const size_t colon = key.find(':'); colon != std::string_view::npos) {
    if (!kKeywords[0].starts_with(Trimmed(key.substr(colon + 1)))) return false;
    key = key.substr(0, colon);
  }
  Record trial;
  return ParseKey(key, trial) && trial.kind != KeyKind::kNamed &&
         !Contains(trial.tranche, " ");
}

void Scanner::ClaimLines() {
  is_committed_ = line_is_claimed_ = true;
  held_.clear();
}

void Scanner::EndAttempt() {
  if (state_ == State::kStart) return;
  const bool is_whole = state_ == State::kKeyword && !is_broken_ &&
                        keyword_ != kDequeue + 1 && HasEnoughCounters(record_);
  state_ = State::kStart;
  if (is_whole) {
    Found(record_);
  } else if (is_committed_) {
    Damage(record_.line_number);
  }
  for (const HeldLine& held : held_) {
    if (held.number != last_damaged_) Text(held.line, held.number);
  }
  held_.clear();
}

void Scanner::Found(const Record& record) {
  if (doubtful_) SettleDoubt(&record);
  if (record.printed == last_.printed || record.kind == KeyKind::kGrandTotal) {
    return Deliver(record);
  }
  doubtful_ = record;
  doubtful_tranche_ = record.tranche;
  doubtful_->tranche = doubtful_tranche_;
}

void Scanner::Deliver(const Record& record) {
  last_.pid = record.pid;
  last_.kind = record.kind;
  last_.printed = record.printed;
  text_since_last_ = false;
  sink_.OnRecord(record);
}

void Scanner::SettleDoubt(const Record* next) {
  if (!doubtful_) return;
  const Record record = *std::exchange(doubtful_, std::nullopt);
  const auto is_shorter_than = [&record](const Record& other) {
    return other.kind == record.kind && other.printed > record.printed &&
           other.IsSum() == record.IsSum();
  };
  const bool next_agrees = next != nullptr && next->printed == record.printed;
  const bool is_cut =
      (next != nullptr && is_shorter_than(*next) &&
       (next->pid == record.pid || is_shorter_than(last_))) ||
      (is_shorter_than(last_) && !text_since_last_ &&
       (!next_agrees || (last_.pid == record.pid && !record.IsSum())));
  if (is_cut) return Damage(record.line_number);
  Deliver(record);
}

void Scanner::Damage(uint64_t line_number) {
  line_is_claimed_ |= line_number == line_number_;
  if (std::exchange(last_damaged_, line_number) != line_number) {
    sink_.OnDamage(line_number);
  }
}

void Scanner::Text(std::string_view line, uint64_t line_number) {
  SettleDoubt(nullptr);
  text_since_last_ = true;
  sink_.OnText(WithoutPrefixes(line), line_number);
}

}  // namespace lwsim::internal
