#include "engine/wal/wal_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_format.h"

namespace lwsim::internal {

WalReader::WalReader(std::function<void(const WrittenWalRecord&)> on_record)
    : on_record_(std::move(on_record)),
      payload_(Reserve<std::byte>(kMaxWalRecordBytes)) {}

void WalReader::Read(Lsn start, std::span<const std::byte> bytes) {
  if (start != position_) return Fault("the next write begins elsewhere");
  input_ = bytes;
  while (!input_.empty() && status_.ok()) {
    if (position_ % kPageSize == 0) {
      ReadPageHeader();
    } else if (payload_missing_ > 0) {
      ReadPayload();
    } else if (position_ != AlignTo8(position_)) {
      Skip(AlignTo8(position_) - position_);
    } else if (RoomInPage(position_) < sizeof(WalRecordHeader)) {
      Skip(RoomInPage(position_));
    } else {
      ReadRecordHeader();
    }
  }
}

void WalReader::ReadPageHeader() {
  const Lsn page_start = position_;
  WalPageHeader header{};
  if (!Take(header)) return;
  if (header.magic != WalPageHeader::kMagic || header.address != page_start) {
    return Fault("the page has a wrong header");
  }
  Skip(WalPageHeaderBytes(page_start) - sizeof(header));
  WalContinuation missing = 0;
  if (header.continues_record != 0 && !Take(missing)) return;
  if (missing != payload_missing_) {
    Fault("the page does not continue the record before it");
  }
}

void WalReader::ReadRecordHeader() {
  const Lsn previous = std::exchange(record_start_, position_);
  if (!Take(header_)) return;
  if (header_.previous != previous) {
    return Fault(
        "a record is out of order: it does not link to the one before");
  }
  if (header_.payload_bytes > kMaxWalRecordBytes) {
    return Fault("a record has an impossible length");
  }
  payload_missing_ = header_.payload_bytes;
  if (payload_missing_ == 0) FinishRecord();
}

void WalReader::ReadPayload() {
  const size_t size = std::min(payload_missing_, input_.size());
  std::memcpy(&payload_[header_.payload_bytes - payload_missing_],
              input_.data(), size);
  Skip(size);
  payload_missing_ -= size;
  if (payload_missing_ == 0) FinishRecord();
}

void WalReader::FinishRecord() {
  const std::span<const std::byte> payload(payload_.get(),
                                           header_.payload_bytes);
  if (FinishCrc(ExtendCrc(0, payload), header_) != header_.crc) {
    return Fault("a record has a bad CRC");
  }
  ++records_;
  if (on_record_) {
    on_record_({.end = AlignTo8(position_),
                .kind = header_.kind,
                .xid = header_.xid,
                .images = header_.images,
                .payload = payload});
  }
}

template <class T>
bool WalReader::Take(T& value) {
  if (input_.size() < sizeof(T)) {
    Fault("a write ends inside a header");
    return false;
  }
  std::memcpy(&value, input_.data(), sizeof(T));
  Skip(sizeof(T));
  return true;
}

void WalReader::Skip(size_t size) {
  size = std::min(size, input_.size());
  input_ = input_.subspan(size);
  position_ += size;
}

void WalReader::Fault(std::string_view what) {
  status_.Update(absl::DataLossError(
      absl::StrFormat("at %X/%08X, %s", position_ >> 32, position_ & 0xffffffff,
                      std::string(what))));
}

}  // namespace lwsim::internal
