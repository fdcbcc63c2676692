// The pieces of a line. Each function is pure, and views its argument.

#ifndef LWSIM_LIB_LOGS_SYNTAX_H_
#define LWSIM_LIB_LOGS_SYNTAX_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "logs/record.h"

namespace lwsim::internal {

inline bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Removes the first word from `text`. Empty if there is none.
std::string_view TakeWord(std::string_view& text);

// "1234" or "1,234", with any punctuation that can end a line.
std::optional<uint64_t> ParseCount(std::string_view word);

// "21480.5" or "21,480.5", and not negative or beyond all reason.
std::optional<double> ParseFigure(std::string_view word);

// Sets the kind, tranche and id from what is between "lwlock " and the colon.
bool ParseKey(std::string_view key, Record& record);

// A whole line from "PID" on, exactly as a server prints it. It is the hot
// path, and gives up on anything else.
bool ParseServerLine(std::string_view line, Record& record);

// Whether the line has all that any server with its kind of key printed.
bool HasEnoughCounters(const Record& record);

// What follows "LOG:  " or the like, if this is one of the server's messages.
std::optional<std::string_view> ServerMessage(std::string_view line);

struct BareLine {
  std::string_view text;
  std::string_view whole;  // With all that was taken off.
  int quote_depth = 0;
  bool is_indented = false;
  bool had_log_prefix = false;
};

// Without a mail's ">" marks, or the prefix of journald, syslog or docker.
BareLine WithoutPrefixes(std::string_view line);

// Whether it has "12:34:56" or "2011-07-25".
bool HasTimestamp(std::string_view text);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_SYNTAX_H_
