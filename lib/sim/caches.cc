#include "sim/caches.h"

#include <algorithm>

namespace lwsim::internal::sim {
namespace {

constexpr int16_t kNoCore = -1;

bool Has(SimLine& line, int16_t core, SimAccess access) {
  if (access == SimAccess::kWrite) return line.owner == core;
  return (line.sharers()[core >> 6] >> (core & 63) & 1) != 0;
}

bool IsInMemory(const SimLine& line) { return line.reader == kNoCore; }

}  // namespace

Caches::Caches(const Machine& machine, const Arena& arena)
    : arena_(arena),
      sharer_words_(static_cast<size_t>(machine.Cores() + 63) / 64),
      line_stride_((sizeof(SimLine) + 8 * sharer_words_ + 31) / 32 * 32),
      lines_(Reserve<std::byte>(kTrackedLines * line_stride_)),
      access_(ToTicks(machine.access_ns)),
      atomic_(ToTicks(machine.atomic_ns)),
      cold_code_(ToTicks(machine.cold_code_ns)),
      memory_(ToTicks(machine.memory_ns)),
      stream_(ToTicks(machine.stream_ns)),
      read_occupancy_(ToTicks(machine.read_occupancy_ns)),
      quickest_transfer_(INT32_MAX) {
  UseHugePages(lines_.get(), kTrackedLines * line_stride_);
  for (int core = 0; core < machine.Cores(); ++core) {
    const int die = core / static_cast<int>(machine.cores_per_die);
    places_.push_back({static_cast<int16_t>(die),
                       static_cast<int16_t>(
                           die / static_cast<int>(machine.dies_per_socket))});
  }
  for (size_t distance = 0; distance < kDistances; ++distance) {
    const Ticks detour = ToTicks(machine.directory_ns);
    read_[distance] = ToTicks(machine.read_ns[distance]) + detour;
    write_[distance] = ToTicks(machine.write_ns[distance]) + detour;
    invalidate_[distance] = ToTicks(machine.invalidate_ns[distance]) + detour;
    quickest_transfer_ = std::min({quickest_transfer_, read_[distance],
                                   write_[distance], invalidate_[distance]});
  }
}

void Caches::Attach(Thread& thread) const {
  thread.lines = lines_.get();
  thread.line_stride = line_stride_;
  thread.access_cost = access_;
  thread.atomic_cost = atomic_;
  thread.cold_code_cost = cold_code_;
  thread.lookahead = quickest_transfer_;
}

inline SimLine& Caches::LineAt(const Thread& thread, const void* address) {
  const uint64_t number = LineNumberOf(address);
  SimLine& line = thread.SlotOf(number);
  return line.number == number ? line : Track(thread, address);
}

[[gnu::noinline]] SimLine& Caches::Track(const Thread& thread,
                                         const void* address) {
  const uint64_t number = LineNumberOf(address);
  SimLine& line = thread.SlotOf(
      arena_.Contains(address) ? number : SlotOutsideArena(number));
  if (line.number != number) Displace(line, number, address);
  return line;
}

inline void Caches::Displace(SimLine& line, uint64_t number,
                             const void* address) {
  line = {number,  line.requests,        0, kNoCore, kNoCore,
          kNoCore, labels_.IdAt(address)};
  for (size_t i = 0; i < sharer_words_; ++i) line.sharers()[i] = 0;
}

[[gnu::noinline]] uint64_t Caches::SlotOutsideArena(uint64_t number) {
  // Away from the arena's small blocks.
  const uint64_t next = kTrackedLines / 2 + outside_slots_.size();
  return outside_slots_.try_emplace(number, next).first->second;
}

inline size_t Caches::Distance(int16_t from, int16_t to) const {
  const Place a = places_[static_cast<size_t>(from)];
  const Place b = places_[static_cast<size_t>(to)];
  // Between sockets, only dies of one parity have a direct link. The sum has no
  // branch, since none would be predicted.
  const size_t other_socket = a.socket != b.socket ? 1 : 0;
  return (a.die != b.die ? 1 : 0) + other_socket +
         (other_socket & static_cast<size_t>(a.die ^ b.die));
}

inline Ticks Caches::Latency(const SimLine& line, int16_t core,
                             SimAccess access) const {
  if (IsInMemory(line)) return memory_;
  if (access == SimAccess::kRead) return read_[Distance(core, line.writer)];
  if (line.owner != kNoCore) return write_[Distance(core, line.writer)];
  return invalidate_[std::max(Distance(core, line.writer),
                              Distance(core, line.reader))];
}

inline void Caches::Tell(const SimLine& line, Ticks stall) {
  if (IsInMemory(line)) return;
  Tally& tally = tallies_[line.label];
  ++tally.transfers;
  tally.stall += stall;
}

inline void Caches::Move(SimLine& line, int16_t core, SimAccess access) const {
  if (IsInMemory(line)) {  // Even a reader gets the only copy.
    line.owner = core;
    line.writer = core;
  } else if (access == SimAccess::kWrite) {
    line.owner = core;
    line.sharers()[0] = 0;
    for (size_t i = 1; i < sharer_words_; ++i) line.sharers()[i] = 0;
  } else {
    line.owner = kNoCore;
  }
  line.reader = core;
  line.sharers()[core >> 6] |= uint64_t{1} << (core & 63);
}

SimLine* Caches::Request(Thread& thread, const void* address,
                         SimAccess access) {
  SimLine& line = LineAt(thread, address);
  if (Has(line, thread.core, access)) return nullptr;
  const Ticks latency = Latency(line, thread.core, access);
  const Ticks start = std::max<Ticks>(thread.now, line.busy_until);
  Ticks occupancy = latency;
  if (access == SimAccess::kWrite) {
    line.writer = thread.core;
  } else {
    occupancy = std::min(latency, read_occupancy_);
  }
  constexpr uint64_t kTimeMask = (uint64_t{1} << 50) - 1;
  line.busy_until = static_cast<uint64_t>(start + occupancy) & kTimeMask;
  ++line.requests;
  thread.last_stall = start + latency - thread.now;
  thread.now = start + latency;
  Tell(line, thread.last_stall);
  return &line;
}

void Caches::Grant(const Thread& thread, SimLine& line,
                   SimAccess access) const {
  --line.requests;
  Move(line, thread.core, access);
}

void Caches::AccessPlain(Thread& thread, const void* address, size_t size,
                         SimAccess access) {
  if (size == 0) return;
  SimLine& line = LineAt(thread, address);
  thread.now += access_;
  if (!Has(line, thread.core, access)) {
    const Ticks latency = Latency(line, thread.core, access);
    thread.now += latency;
    Tell(line, latency);
    Move(line, thread.core, access);
    if (access == SimAccess::kWrite) line.writer = thread.core;
  }
  if (size > sizeof(uint64_t)) Stream(thread, address, size, access);
}

void Caches::FinishReads(Thread& thread, std::span<SimLine* const> lines) {
  for (SimLine* line : lines) {
    const Ticks latency = Latency(*line, thread.core, SimAccess::kRead);
    thread.now += latency;
    Tell(*line, latency);
    Move(*line, thread.core, SimAccess::kRead);
  }
}

// The lines of a copy after its first, whose misses the prefetcher overlaps.
[[gnu::noinline]] void Caches::Stream(Thread& thread, const void* address,
                                      size_t size, SimAccess access) {
  constexpr size_t kLine = size_t{1} << kLineBits;
  for (size_t offset = kLine - reinterpret_cast<uintptr_t>(address) % kLine;
       offset < size; offset += kLine) {
    SimLine& line =
        LineAt(thread, static_cast<const std::byte*>(address) + offset);
    if (Has(line, thread.core, access)) {
      thread.now += std::min(access_, stream_);
      continue;
    }
    thread.now += stream_;
    Tell(line, stream_);
    Move(line, thread.core, access);
    if (access == SimAccess::kWrite) line.writer = thread.core;
  }
}

void Caches::Label(const void* address, size_t size, std::string_view name) {
  labels_.Add(address, size, name);
  tallies_.resize(labels_.names().size());
}

std::vector<LineTransfers> Caches::Transfers() const {
  std::vector<LineTransfers> all;
  for (size_t label = 0; label < tallies_.size(); ++label) {
    const Tally& tally = tallies_[label];
    if (tally.transfers == 0) continue;
    all.push_back({labels_.names()[label], tally.transfers,
                   static_cast<uint64_t>(tally.stall / kTicksPerNs)});
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const LineTransfers& a, const LineTransfers& b) {
                     return a.stall_ns > b.stall_ns;
                   });
  return all;
}

void Caches::ResetTransfers() { tallies_.assign(tallies_.size(), Tally()); }

}  // namespace lwsim::internal::sim
