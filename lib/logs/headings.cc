#include "logs/headings.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

using Kind = Gap::Kind;

constexpr size_t kLongestTitle = 72;
// No mailer wraps a message that is shorter, whatever its prefix was.
constexpr size_t kShortestWrapped = 40;

bool IsLikeALogLine(std::string_view text) {
  for (const char* severity : {"LOG:", "ERROR:", "FATAL:", "PANIC:", "WARNING:",
                               "DETAIL:", "HINT:", "STATEMENT:", "CONTEXT:"}) {
    if (Contains(text, severity)) return true;
  }
  return HasTimestamp(text) || text.starts_with('{') || text.starts_with('|') ||
         text.ends_with('|') ||
         std::any_of(text.begin(), text.end(), [](char letter) {
           return letter != '\t' &&
                  absl::ascii_iscntrl(static_cast<unsigned char>(letter));
         });
}

// "cp: cannot stat", a mail's "[snip]", the fence of a block of code, or
// pg_ctl's words.
bool IsNoise(std::string_view text) {
  const std::string_view first = text.substr(0, text.find(' '));
  return (first.ends_with(':') && first.size() < text.size() &&
          absl::ascii_islower(static_cast<unsigned char>(text[0]))) ||
         Contains(first, "...") || Contains(first, "snip") ||
         text.starts_with("```") ||
         text.starts_with("waiting for server to ") ||
         text == "server started" || text == "server stopped" || text == "done";
}

std::string TitleOf(std::string_view text) {
  constexpr std::string_view kDecoration = "#=-*_[]<: \t";
  const size_t begin = text.find_first_not_of(kDecoration);
  if (begin == std::string_view::npos || text.size() > kLongestTitle) return "";
  return std::string(
      text.substr(begin, text.find_last_not_of(kDecoration) + 1 - begin));
}

bool IsDecorated(std::string_view text) {
  return text.starts_with("# ") || text.starts_with("##") ||
         text.starts_with("==") || text.starts_with("**") ||
         (text.starts_with("--") && text.ends_with("--"));
}

bool NamesASide(const std::string& title, size_t most_words) {
  const std::vector<std::string> words =
      absl::StrSplit(title, absl::ByAnyChar(" ,()"), absl::SkipEmpty());
  if (words.size() > most_words) return false;
  for (const std::string& word : words) {
    for (const char* side : {"before", "after", "patched", "unpatched", "patch",
                             "baseline", "master", "head", "run"}) {
      if (SameName(word, side)) return true;
    }
  }
  return false;
}

// A few words with no punctuation of a sentence or a message.
bool IsLikeALabel(std::string_view text) {
  return std::count(text.begin(), text.end(), ' ') < 6 &&
         !text.ends_with('.') &&
         text.find_first_of("\";") == std::string_view::npos &&
         !Contains(text, ": ");
}

}  // namespace

void GapReader::OnServerMessage(std::string_view message) {
  OnLogLine(message.size());
  if (message.starts_with("database system is shut down")) {
    gap_.has_shutdown = is_down_ = true;
  } else if (is_down_ && (message.starts_with("database system is ready") ||
                          message.ends_with(" shutdown request"))) {
    gap_.has_restart = true;  // Its first messages were cut out.
  }
  // These come before the first process of a new server exits.
  gap_.has_restart |= message.starts_with("starting PostgreSQL ") ||
                      message.starts_with("database system was ");
  if (gap_.has_restart) is_down_ = false;
}

bool GapReader::OnText(const BareLine& line) {
  const std::string_view text = line.text;
  if (text.empty()) {
    // In a message of several lines, a blank one is indented too.
    if (line.is_indented && follows_log_line_) return false;
    if (paragraph_ != Kind::kNone) paragraph_ = Kind::kProse;
    EndParagraph();
    Raise(Kind::kBlank, "");
    follows_log_line_ = false;
    follows_blank_ = true;
    return false;
  }
  const bool is_attribution = text.ends_with("wrote:");
  if ((follows_log_line_ && line.is_indented) ||
      (IsLikeALogLine(text) && !is_attribution && !IsDecorated(text))) {
    const size_t severity = text.find("LOG: ");
    OnServerMessage(severity == std::string_view::npos
                        ? ""
                        : Trimmed(text.substr(severity + 4)));
    may_be_wrapped_ |=
        severity == std::string_view::npos && text.size() >= kShortestWrapped;
    return false;
  }

  // A wrapped message goes on in lower case, as a rule.
  const bool is_lower =
      absl::ascii_islower(static_cast<unsigned char>(text[0]));
  const bool may_be_logged =
      line.had_log_prefix ||
      (follows_log_line_ && (may_be_wrapped_ || !IsLikeALabel(text) ||
                             (is_lower && !is_down_ && Contains(text, " "))));
  const std::string title = IsNoise(text) ? "" : TitleOf(text);
  const bool is_heading =
      !title.empty() && !text.ends_with('.') &&
      (IsDecorated(text) ||
       NamesASide(title, may_be_logged || paragraph_ != Kind::kNone ? 2 : 5));
  if (is_heading) {
    Raise(Kind::kHeading, title);
  } else if ((may_be_logged && !is_attribution) || IsNoise(text)) {
    Raise(Kind::kNoise, "");
  } else {
    // A line that is only underlined is still a title.
    if (paragraph_ == Kind::kNone || !title.empty()) {
      paragraph_title_ = paragraph_ == Kind::kNone ? title : "";
    }
    paragraph_ = std::max(paragraph_, follows_blank_ || text.ends_with(':')
                                          ? Kind::kProse
                                          : Kind::kWords);
    Raise(Kind::kNoise, "");
  }
  follows_blank_ = false;
  return is_heading;
}

Gap GapReader::Take() {
  EndParagraph();
  follows_log_line_ = follows_blank_ = false;
  return std::exchange(gap_, {});
}

void GapReader::OnLogLine(size_t length) {
  // Bare words just before it may be the start of its prefix, wrapped.
  if (paragraph_ == Kind::kWords &&
      (paragraph_title_.empty() || !IsLikeALabel(paragraph_title_))) {
    paragraph_ = Kind::kNone;
  }
  may_be_wrapped_ = length >= kShortestWrapped;
  EndParagraph();
  gap_.kind = std::max(gap_.kind, Kind::kNoise);
  follows_log_line_ = true;
  follows_blank_ = false;
}

void GapReader::EndParagraph() {
  if (paragraph_ == Kind::kNone) return;
  Raise(std::exchange(paragraph_, Kind::kNone), paragraph_title_);
}

void GapReader::Raise(Kind kind, const std::string& title) {
  if (kind < gap_.kind) return;
  gap_.kind = kind;
  gap_.title = title;
}

}  // namespace lwsim::internal
