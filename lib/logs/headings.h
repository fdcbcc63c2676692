#ifndef LWSIM_LIB_LOGS_HEADINGS_H_
#define LWSIM_LIB_LOGS_HEADINGS_H_

#include <string>
#include <string_view>

#include "logs/syntax.h"

namespace lwsim::internal {

// What the text between two lines of statistics says about them.
struct Gap {
  // In ascending order of how surely it parts two runs.
  enum class Kind {
    kNone,
    kBlank,
    kNoise,    // The server's messages, or another program's.
    kWords,    // A line that is not like a log's.
    kProse,    // The same, set off by a blank line or ending in a colon.
    kHeading,  // "after", "== patched ==", "# run 2"
  };

  Kind kind = Kind::kNone;
  bool has_restart = false;
  bool has_shutdown = false;
  std::string title;  // Empty unless one short line can serve.
};

// Tells what a person wrote from what a server did.
class GapReader {
 public:
  void OnServerMessage(std::string_view message);
  // Whether it was a heading.
  bool OnText(const BareLine& line);

  bool empty() const { return gap_.kind == Gap::Kind::kNone; }

  // The gap so far. The next one begins.
  Gap Take();

 private:
  void OnLogLine(size_t length);
  void EndParagraph();
  void Raise(Gap::Kind kind, const std::string& title);

  Gap gap_;
  // A mailer wraps messages too, so the lines after one may belong to it.
  bool follows_log_line_ = false;
  bool may_be_wrapped_ = false;  // Whether that one was long enough.
  bool is_down_ = false;  // Since the last "database system is shut down".
  bool follows_blank_ = false;
  // The paragraph in progress, if it is not a heading.
  Gap::Kind paragraph_ = Gap::Kind::kNone;
  std::string paragraph_title_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_HEADINGS_H_
