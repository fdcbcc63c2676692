#ifndef LWSIM_LIB_BASE_LINE_READER_H_
#define LWSIM_LIB_BASE_LINE_READER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lwsim::internal {

// Fills the span, or as much of it as there is left, and says how much.
using ByteSource = std::function<absl::StatusOr<size_t>(std::span<char>)>;

// A file, which may be gzipped. Every failure is kInvalidArgument.
absl::StatusOr<ByteSource> OpenFile(const std::string& path);

absl::StatusOr<ByteSource> OpenStandardInput();

// `bytes` must outlive it.
ByteSource SourceOf(std::string_view bytes);

// Files that come one after another, as those of an archive do.
class FileSeries {
 public:
  struct File {
    std::string name;  // A member's is "ARCHIVE:PATH".
    ByteSource bytes;  // Valid until the next call of Next.
    bool is_member = false;
  };

  virtual ~FileSeries() = default;
  // Empty after the last.
  virtual absl::StatusOr<std::optional<File>> Next() = 0;
};

// Streams text a line at a time as UTF-8, whether it was saved as that or as
// UTF-16, and with LF, CRLF or CR. It holds one line and one block.
class LineReader {
 public:
  // A line of more than `most_megabytes` ends the reading with an error.
  // The size of a block is even, and at most a megabyte.
  LineReader(ByteSource source, std::string name, size_t most_megabytes,
             size_t block_size = size_t{1} << 17);

  // It starts before the first of them.
  LineReader(std::shared_ptr<FileSeries> files, size_t most_megabytes);

  // Goes on to the archive's next file. False after the last or on an error.
  bool NextFile();

  // The line is valid until the next call. False at the end or on an error.
  bool Next(std::string_view& line) {
    const std::string_view rest = Unread();
    const size_t length = rest.find('\n');
    if (length > block_size_) return NextAcrossBlocks(line);
    line = Take(length);
    return true;
  }

  // The first block, to tell the kind of file by. For use before Next.
  std::string_view Head();

  void set_most_megabytes(size_t most) { most_megabytes_ = most; }

  const std::string& name() const { return name_; }
  bool is_in_archive() const { return is_in_archive_; }
  uint64_t line_number() const { return line_number_; }
  // False for a last line that has no line end, and so may be cut short.
  bool line_was_ended() const { return line_was_ended_; }
  const absl::Status& status() const { return status_; }

  // "NAME", line N
  std::string Where(uint64_t line_number) const;

 private:
  enum class Encoding { kUnknown, kUtf8, kUtf16Little, kUtf16Big };

  std::string_view Unread() const {
    return {text_.data() + begin_, end_ - begin_};
  }
  std::string_view Take(size_t length) {
    std::string_view line(text_.data() + begin_, length);
    begin_ += length + 1;
    ++line_number_;
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  static Encoding EncodingOf(std::string_view head);
  bool NextAcrossBlocks(std::string_view& line);
  bool Refill();
  size_t DecodeUtf16(char* block, size_t size);
  void EndLinesAtLoneReturns(size_t from);

  std::shared_ptr<FileSeries> files_;
  bool is_in_archive_ = false;
  ByteSource source_;
  std::string name_;
  size_t most_megabytes_;
  size_t block_size_;
  Encoding encoding_ = Encoding::kUnknown;
  std::string text_;
  size_t begin_ = 0;  // Of what is unread in text_.
  size_t end_ = 0;
  std::string undecoded_;  // Half a surrogate pair, between blocks.
  bool at_end_ = false;
  uint64_t line_number_ = 0;
  bool line_was_ended_ = true;
  absl::Status status_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_LINE_READER_H_
