#ifndef LWSIM_LIB_LOGS_SCANNER_H_
#define LWSIM_LIB_LOGS_SCANNER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/record.h"
#include "logs/syntax.h"

namespace lwsim::internal {

// What a file holds, in its order. The views last only for the call.
class LineSink {
 public:
  virtual ~LineSink() = default;

  virtual void OnRecord(const Record& record) = 0;
  virtual void OnServerMessage(std::string_view message) = 0;
  virtual void OnText(const BareLine& line, uint64_t line_number) = 0;
  virtual void OnDamage(uint64_t line_number) = 0;
};

// Finds the statistics among one file's lines.
//
// A mailer may break a line between any two words, or join two, so what is not
// exactly a server's line is read word by word. Prose also says "lwlock 7", so
// an attempt that fails is damage only once it has got as far as "shacq" or
// "PID 12 lwlock", or if its line just stops. Otherwise its lines were text.
class Scanner {
 public:
  explicit Scanner(LineSink& sink) : sink_(sink) {}

  void Scan(std::string_view line, uint64_t line_number);
  void Finish();

 private:
  // What is expected next.
  enum class State { kStart, kPid, kLwlock, kTotal, kKey, kKeyword, kCount };

  struct HeldLine {
    std::string line;
    uint64_t number;
  };

  bool ScanAsServerLine(std::string_view line, size_t start);
  void ScanWords(std::string_view line);
  void Begin(std::string_view word, bool is_first);
  bool Continue(std::string_view word, bool is_last);
  bool ContinueKey(std::string_view word);
  std::string_view Expected() const;
  bool LooksCutShort();
  void ClaimLines();
  void EndAttempt();

  void Found(const Record& record);
  void Deliver(const Record& record);
  void SettleDoubt(const Record* next);
  void Damage(uint64_t line_number);
  void Text(std::string_view line, uint64_t line_number);

  LineSink& sink_;
  uint64_t line_number_ = 0;
  int quote_depth_ = 0;
  bool follows_message_ = false;
  bool line_is_claimed_ = false;
  uint64_t last_damaged_ = 0;
  std::string scratch_;
  Record server_line_;  // Kept, as clearing one for each line is slow.

  // The attempt in progress.
  State state_ = State::kStart;
  Record record_;
  std::string key_;
  size_t keyword_ = 0;
  bool began_its_line_ = false;
  bool is_committed_ = false;  // It is a record or damage, and not text.
  bool is_broken_ = false;
  std::vector<HeldLine> held_;  // Lines that may yet turn out to be text.

  // A line cut after a counter looks like an older format, so one that differs
  // from the last waits for the next to tell which it is.
  Record last_;
  std::optional<Record> doubtful_;
  std::string doubtful_tranche_;
  bool text_since_last_ = true;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_SCANNER_H_
