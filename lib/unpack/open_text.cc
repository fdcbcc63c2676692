#include "unpack/open_text.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostLayers = 5;

// libarchive drops a name that the thread's locale cannot spell.
int ReadHeaderInUtf8(archive* reader, archive_entry** entry) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int outcome = archive_read_next_header(reader, entry);
  uselocale(before);
  return outcome;
}

// One archive, or one file that may be compressed.
class Layer {
 public:
  enum class Found { kMember, kItself, kEnd };

  Layer(ByteSource from, std::string name)
      : from_(std::move(from)), name_(std::move(name)) {}

  absl::StatusOr<Found> Advance() {
    if (is_done_) return Found::kEnd;
    if (!reader_) LWSIM_RETURN_IF_ERROR(Open());
    archive_entry* entry = nullptr;
    int outcome = ARCHIVE_OK;
    do {
      outcome = ReadHeaderInUtf8(reader_.get(), &entry);
      if (outcome < ARCHIVE_WARN || outcome == ARCHIVE_RETRY) return Failure();
    } while (outcome != ARCHIVE_EOF &&
             archive_entry_filetype(entry) != AE_IFREG);
    const int format = archive_format(reader_.get());
    is_empty_ = format == ARCHIVE_FORMAT_EMPTY;
    if (is_empty_ || format == ARCHIVE_FORMAT_RAW) {
      is_done_ = true;
      return Found::kItself;
    }
    if (outcome == ARCHIVE_EOF) {
      // The checksum of a gzip file is after the archive's end.
      for (const void* rest = nullptr; Feed(nullptr, this, &rest) > 0;) {
      }
      LWSIM_RETURN_IF_ERROR(status_);
      return Found::kEnd;
    }
    const char* path = archive_entry_pathname(entry);
    member_ = path != nullptr ? path : "?";
    if (member_.starts_with("./")) member_.erase(0, 2);
    return Found::kMember;
  }

  // Of what Advance found.
  ByteSource Bytes() {
    return [this](std::span<char> to) -> absl::StatusOr<size_t> {
      size_t filled = 0;
      while (filled < to.size() && !is_empty_) {
        const la_ssize_t size =
            archive_read_data(reader_.get(), &to[filled], to.size() - filled);
        if (size < 0 || !status_.ok()) return Failure();
        if (size == 0) break;
        filled += static_cast<size_t>(size);
      }
      return filled;
    };
  }

  const std::string& name() const { return name_; }
  const std::string& member() const { return member_; }

 private:
  // Not libarchive's "all": it would take a mail's uuencoded part for the whole
  // mail, and a list of words for an mtree.
  absl::Status Open() {
    reader_.reset(archive_read_new(), archive_read_free);
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
          archive_read_support_filter_xz, archive_read_support_filter_zstd,
          archive_read_support_filter_lz4,
          archive_read_support_format_zip_streamable,
          archive_read_support_format_empty, archive_read_support_format_raw}) {
      support(reader_.get());
    }
    // To tar, a log that rotation has left a hole at the start of is empty.
    const void* block = nullptr;
    unfed_ = std::max<la_ssize_t>(Feed(nullptr, this, &block), 0);
    if (block_[0] != '\0') archive_read_support_format_tar(reader_.get());
    const int outcome =
        archive_read_open(reader_.get(), this, nullptr, Feed, nullptr);
    return outcome == ARCHIVE_OK && status_.ok() ? absl::OkStatus() : Failure();
  }

  static la_ssize_t Feed(archive* /*reader*/, void* self, const void** block) {
    Layer& layer = *static_cast<Layer*>(self);
    *block = layer.block_.data();
    if (layer.unfed_ > 0) return std::exchange(layer.unfed_, 0);
    if (layer.is_drained_) return 0;
    const absl::StatusOr<size_t> size = layer.from_(layer.block_);
    layer.status_.Update(size.status());
    layer.is_drained_ = size.value_or(0) < layer.block_.size();
    return size.ok() ? static_cast<la_ssize_t>(*size) : -1;
  }

  absl::Status Failure() const {
    if (!status_.ok()) return status_;
    const char* cause = archive_error_string(reader_.get());
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(name_), " is damaged, cut short or encrypted",
                     cause != nullptr ? ": " + Printable(cause, 200) : ""));
  }

  const ByteSource from_;
  const std::string name_;
  std::vector<char> block_ = std::vector<char>(size_t{1} << 16);
  la_ssize_t unfed_ = 0;  // What Open has read ahead.
  absl::Status status_;   // Of from_.
  std::shared_ptr<archive> reader_;
  std::string member_;
  bool is_drained_ = false;
  bool is_empty_ = false;
  bool is_done_ = false;
};

// What is not an archive is its own only file.
class Unpacker final : public FileSeries {
 public:
  Unpacker(ByteSource bytes, std::string name) {
    layers_.push_back(
        std::make_unique<Layer>(std::move(bytes), std::move(name)));
  }

  absl::StatusOr<std::optional<File>> Next() override;

 private:
  std::vector<std::unique_ptr<Layer>> layers_;  // Each reads the one before.
};

absl::StatusOr<std::optional<Unpacker::File>> Unpacker::Next() {
  while (!layers_.empty()) {
    Layer& layer = *layers_.back();
    LWSIM_ASSIGN_OR_RETURN(const Layer::Found found, layer.Advance());
    if (found == Layer::Found::kItself) {
      return File{layer.name(), layer.Bytes(), layers_.size() > 1};
    }
    if (found == Layer::Found::kEnd) {
      layers_.pop_back();
    } else if (layers_.size() == kMostLayers) {
      return absl::InvalidArgumentError(
          Quoted(layer.name()) + ": archives are nested more than 4 deep");
    } else {
      layers_.push_back(std::make_unique<Layer>(
          layer.Bytes(), layer.name() + ":" + layer.member()));
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<LineReader> OpenText(const std::string& path,
                                    size_t most_megabytes) {
  const std::string name = path == "-" ? "standard input" : path;
  LWSIM_ASSIGN_OR_RETURN(ByteSource bytes,
                         path == "-" ? OpenStandardInput() : OpenFile(path));
  LineReader reader(std::make_shared<Unpacker>(std::move(bytes), name),
                    most_megabytes);
  if (reader.NextFile()) return reader;
  LWSIM_RETURN_IF_ERROR(reader.status());
  return absl::InvalidArgumentError(Quoted(name) +
                                    " is an archive of no files");
}

}  // namespace lwsim::internal
