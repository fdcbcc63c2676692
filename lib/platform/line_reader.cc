#include "platform/line_reader.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <codecvt>
#include <cstring>
#include <locale>
#include <memory>

#include "absl/strings/str_cat.h"
#include "platform/text.h"
#include "platform/text_file.h"
#include "platform/unpacker.h"

namespace lwsim::internal {
namespace {

// Takes over `descriptor`. zlib passes on what is not compressed. Unlike
// libarchive, it verifies a gzip file's checksum.
absl::StatusOr<ByteSource> Adopt(int descriptor, const std::string& name) {
  gzFile opened = descriptor < 0 ? nullptr : gzdopen(descriptor, "rb");
  if (opened == nullptr) {
    return absl::InvalidArgumentError(Cannot("read", name, errno));
  }
  const std::shared_ptr<gzFile_s> file(opened, gzclose);
  return ByteSource([file, name](std::span<char> to) -> absl::StatusOr<size_t> {
    const int size =
        gzread(file.get(), to.data(), static_cast<unsigned>(to.size()));
    const int cause = errno;
    int error = Z_OK;
    gzerror(file.get(), &error);
    if (error == Z_OK) return static_cast<size_t>(size);
    return absl::InvalidArgumentError(
        error == Z_ERRNO
            ? Cannot("read", name, cause)
            : Quoted(name) + " is a gzip file that is damaged or cut short");
  });
}

}  // namespace

absl::StatusOr<ByteSource> OpenFile(const std::string& path) {
  return Adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
}

ByteSource SourceOf(std::string_view bytes) {
  return [bytes](std::span<char> to) mutable -> absl::StatusOr<size_t> {
    const size_t size = bytes.copy(to.data(), to.size());
    bytes.remove_prefix(size);
    return size;
  };
}

LineReader::LineReader(ByteSource source, std::string name,
                       size_t most_megabytes, size_t block_size)
    : source_(std::move(source)),
      name_(std::move(name)),
      most_megabytes_(most_megabytes),
      block_size_(block_size) {}

absl::StatusOr<LineReader> LineReader::Open(const std::string& path,
                                            size_t most_megabytes) {
  const std::string name = path == "-" ? "standard input" : path;
  absl::StatusOr<ByteSource> source =
      path == "-" ? Adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), name)
                  : OpenFile(path);
  if (!source.ok()) return source.status();
  LineReader reader(SourceOf(""), name, most_megabytes);
  reader.files_ = std::make_shared<Unpacker>(*std::move(source), name);
  if (reader.NextFile()) return reader;
  if (!reader.status_.ok()) return reader.status_;
  return absl::InvalidArgumentError(Quoted(name) +
                                    " is an archive of no files");
}

bool LineReader::NextFile() {
  if (!files_ || !status_.ok()) return false;
  absl::StatusOr<std::optional<Unpacker::File>> next = files_->Next();
  status_ = next.status();
  at_end_ = true;
  std::optional<Unpacker::File> file = std::move(next).value_or(std::nullopt);
  if (!file) return false;
  LineReader reader(std::move(file->bytes), std::move(file->name),
                    most_megabytes_, block_size_);
  reader.files_ = files_;
  reader.is_in_archive_ = file->is_member;
  *this = std::move(reader);
  return true;
}

std::string_view LineReader::Head() {
  if (encoding_ == Encoding::kUnknown) Refill();
  return Unread();
}

std::string LineReader::Where(uint64_t line_number) const {
  return absl::StrCat(Quoted(name_), ", line ", line_number);
}

// Without a mark, UTF-16 shows by the zero half of each ASCII letter.
LineReader::Encoding LineReader::EncodingOf(std::string_view head) {
  if (head.starts_with("\xFF\xFE")) return Encoding::kUtf16Little;
  if (head.starts_with("\xFE\xFF")) return Encoding::kUtf16Big;
  head = head.substr(0, 4096);
  size_t zeros[2] = {};
  for (size_t i = 0; i < head.size(); ++i) zeros[i % 2] += head[i] == 0;
  if (zeros[1] > zeros[0] + head.size() / 8) return Encoding::kUtf16Little;
  if (zeros[0] > zeros[1] + head.size() / 8) return Encoding::kUtf16Big;
  return Encoding::kUtf8;
}

bool LineReader::NextAcrossBlocks(std::string_view& line) {
  const size_t most = most_megabytes_ << 20;
  size_t length = Unread().find('\n');
  while (length == std::string_view::npos && Unread().size() <= most + 1) {
    const size_t searched = Unread().size();
    if (!Refill()) break;
    // The last byte may have turned out to be a lone CR.
    length = Unread().find('\n', searched - std::min<size_t>(searched, 1));
  }
  if (!status_.ok() || Unread().empty()) return false;
  line_was_ended_ = length != std::string_view::npos || Unread().back() == '\r';
  line = Take(std::min(length, Unread().size()));
  begin_ = std::min(begin_, end_);
  if (line.size() <= most) return true;
  status_ = absl::InvalidArgumentError(absl::StrCat(
      Where(line_number_), ": longer than ", most_megabytes_, " MB"));
  begin_ = end_;
  return false;
}

bool LineReader::Refill() {
  if (at_end_ || !status_.ok()) return false;
  if (begin_ > 0) std::memmove(text_.data(), &text_[begin_], end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  // Two bytes of UTF-16 can become three.
  if (text_.size() < end_ + 2 * block_size_)
    text_.resize(2 * (end_ + block_size_));
  char* const block = &text_[end_];
  const absl::StatusOr<size_t> size = source_({block, block_size_});
  status_ = size.status();
  at_end_ = size.value_or(0) < block_size_;
  if (size.value_or(0) == 0) return false;

  const bool is_first = encoding_ == Encoding::kUnknown;
  if (is_first) encoding_ = EncodingOf({block, *size});
  const size_t old_end = end_;
  end_ += encoding_ == Encoding::kUtf8 ? *size : DecodeUtf16(block, *size);
  EndLinesAtLoneReturns(old_end - std::min<size_t>(old_end, 1));
  if (is_first && Unread().starts_with("\xEF\xBB\xBF")) begin_ = 3;
  return true;
}

size_t LineReader::DecodeUtf16(char* block, size_t size) {
  const size_t high = encoding_ == Encoding::kUtf16Big ? 0 : 1;
  for (size_t i = 0; i + 1 < size; i += 2) {
    undecoded_.push_back(
        static_cast<char16_t>(static_cast<unsigned char>(block[i + high]) << 8 |
                              static_cast<unsigned char>(block[i + 1 - high])));
  }
  const std::codecvt_utf8_utf16<char16_t> converter;
  std::mbstate_t state{};
  const char16_t* read_to = undecoded_.data();
  const char16_t* const end = read_to + undecoded_.size();
  char* written_to = block;
  while (converter.out(state, read_to, end, read_to, written_to,
                       block + 2 * block_size_,
                       written_to) == std::codecvt_base::error) {
    *written_to++ = '?';  // For half a surrogate pair.
    ++read_to;
  }
  undecoded_.erase(0, static_cast<size_t>(read_to - undecoded_.data()));
  return static_cast<size_t>(written_to - block);
}

void LineReader::EndLinesAtLoneReturns(size_t from) {
  const std::string_view text(text_.data(), end_);
  for (size_t at = text.find('\r', from); at < end_ && at + 1 < end_;
       at = text.find('\r', at + 1)) {
    if (text_[at + 1] != '\n') text_[at] = '\n';
  }
}

}  // namespace lwsim::internal
