#include "base/line_reader.h"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "base/text_file.h"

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

absl::StatusOr<ByteSource> OpenStandardInput() {
  return Adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input");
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

LineReader::LineReader(std::shared_ptr<FileSeries> files, size_t most_megabytes)
    : LineReader(SourceOf(""), "", most_megabytes) {
  files_ = std::move(files);
}

bool LineReader::NextFile() {
  if (!files_ || !status_.ok()) return false;
  absl::StatusOr<std::optional<FileSeries::File>> next = files_->Next();
  status_ = next.status();
  at_end_ = true;
  std::optional<FileSeries::File> file = std::move(next).value_or(std::nullopt);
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
  const std::shared_ptr<void> converter(
      iconv_open("UTF-8",
                 encoding_ == Encoding::kUtf16Big ? "UTF-16BE" : "UTF-16LE"),
      iconv_close);
  undecoded_.append(block, size);
  char* from = undecoded_.data();
  size_t left = undecoded_.size();
  char* to = block;
  size_t room = 2 * block_size_;
  while (iconv(converter.get(), &from, &left, &to, &room) == SIZE_MAX &&
         errno == EILSEQ) {
    *to++ = '?';  // For half a surrogate pair.
    --room;
    from += 2;
    left -= 2;
  }
  undecoded_.erase(0, undecoded_.size() - left);
  return static_cast<size_t>(to - block);
}

void LineReader::EndLinesAtLoneReturns(size_t from) {
  const std::string_view text(text_.data(), end_);
  for (size_t at = text.find('\r', from); at < end_ && at + 1 < end_;
       at = text.find('\r', at + 1)) {
    if (text_[at + 1] != '\n') text_[at] = '\n';
  }
}

}  // namespace lwsim::internal
