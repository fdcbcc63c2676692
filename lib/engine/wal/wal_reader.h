#ifndef LWSIM_LIB_ENGINE_WAL_WAL_READER_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_READER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "base/reservation.h"
#include "engine/wal/wal_format.h"
#include "lwsim/wal_buffer.h"

namespace lwsim::internal {

// Parses the log as it is written, as recovery would, so that a run of any
// length is checked in constant memory. It stops at the first fault.
class WalReader {
 public:
  explicit WalReader(std::function<void(const WrittenWalRecord&)> on_record);

  // `bytes` are the log from `start`, within one page. A header must come
  // whole; a payload may be cut anywhere.
  void Read(Lsn start, std::span<const std::byte> bytes);

  const absl::Status& status() const { return status_; }
  uint64_t records() const { return records_; }

 private:
  void ReadPageHeader();
  void ReadRecordHeader();
  void ReadPayload();
  void FinishRecord();

  template <class T>
  bool Take(T& value);
  void Skip(size_t size);
  void Fault(std::string_view what);

  const std::function<void(const WrittenWalRecord&)> on_record_;
  const Reservation<std::byte> payload_;
  absl::Status status_;
  uint64_t records_ = 0;

  std::span<const std::byte> input_;
  Lsn position_ = kWalStart;  // Of input_'s first byte.
  Lsn record_start_ = 0;
  WalRecordHeader header_{};
  size_t payload_missing_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_READER_H_
