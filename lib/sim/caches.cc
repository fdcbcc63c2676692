#include "sim/caches.h"

#include <algorithm>

#include "sim/pace.h"

namespace lwsim::internal::sim {
namespace {

constexpr int16_t kNoCore = -1;

bool IsInMemory(const SimLine& line) {
  return !Usually(line.reader != kNoCore);
}

// Shared memory is spread evenly over the sockets' nodes.
double MeanMemoryNs(const Machine& machine) {
  const double sockets = std::ceil(machine.cores / machine.cores_per_die /
                                   machine.dies_per_socket);
  const double remote = std::max(machine.remote_memory_ns, machine.memory_ns);
  return (machine.memory_ns + (sockets - 1) * remote) / sockets;
}

}  // namespace

Caches::Caches(const Machine& machine, const Arena& arena)
    : arena_(arena),
      sharer_words_(static_cast<size_t>(machine.Cores() + 63) / 64),
      line_stride_((sizeof(SimLine) + 8 * sharer_words_ + 31) / 32 * 32),
      lines_(Reserve<std::byte>((kTrackedLines + 1) *
                                (line_stride_ + sizeof(void*)))),
      access_(ToTicks(machine.access_ns)),
      atomic_(ToTicks(machine.atomic_ns)),
      memory_(ToTicks(MeanMemoryNs(machine))),
      stream_(ToTicks(machine.stream_ns)),
      read_occupancy_(ToTicks(machine.read_occupancy_ns)),
      miss_share_(std::llround(Pace::kFull / machine.misses_in_flight)),
      snatch_chance_(machine.snatch_chance),
      quickest_transfer_(INT32_MAX),
      yields_at_once_(static_cast<size_t>(machine.Cores())) {
  UseHugePages(lines_.get(), kTrackedLines * line_stride_);
  const int cores = machine.Cores();
  const auto per_die = static_cast<int>(machine.cores_per_die);
  for (int die = 0; die * per_die < cores; ++die) {
    for (int core = 0; core < cores; ++core) {
      distances_.push_back(DistanceBetween(
          die, core / per_die, static_cast<int>(machine.dies_per_socket)));
    }
  }
  for (int core = 0; core < cores; ++core) {
    distances_from_.push_back(&distances_[static_cast<size_t>(core / per_die) *
                                          static_cast<size_t>(cores)]);
  }
  if (machine.nearest_sharer != 0) FindOutsiders(distances_from_.size());
  for (size_t distance = 0; distance < kDistances; ++distance) {
    const Ticks detour = ToTicks(machine.directory_ns);
    read_[distance] = ToTicks(machine.read_ns[distance]) + detour;
    write_[1][distance] = ToTicks(machine.write_ns[distance]) + detour;
    write_[0][distance] = ToTicks(machine.invalidate_ns[distance]) + detour;
    write_occupancy_[distance] = ToTicks(machine.write_occupancy_ns[distance]);
    quickest_transfer_ = std::min({quickest_transfer_, read_[distance],
                                   write_[0][distance], write_[1][distance]});
  }
}

void Caches::FindOutsiders(size_t cores) {
  outsiders_.resize(cores * sharer_words_);
  for (size_t core = 0; core < cores; ++core) {
    for (size_t other = 0; other < cores; ++other) {
      const uint8_t distance = distances_from_[core][other];
      Outsiders& outsiders = outsiders_[core * sharer_words_ + other / 64];
      outsiders.of_die |= uint64_t{distance > 0} << other % 64;
      outsiders.of_socket |= uint64_t{distance > 1} << other % 64;
    }
  }
}

void Caches::Attach(Thread& thread) const {
  thread.lines = lines_.get();
  thread.line_stride = line_stride_;
  thread.atomic_cost = atomic_;
  thread.lookahead = quickest_transfer_;
}

inline void Caches::ClearSharers(SimLine& line) const {
  // A line takes a multiple of 32 bytes: one word, and then four at a time.
  uint64_t* words = line.sharers();
  words[0] = 0;
  for (size_t i = 1; i < sharer_words_; i += 4) {
    words[i] = words[i + 1] = words[i + 2] = words[i + 3] = 0;
    asm("");  // Or the loop would become a call of memset.
  }
}

inline SimLine& Caches::LineAt(const Thread& thread, const void* address) {
  const uint64_t number = LineNumberOf(address);
  SimLine& line = thread.SlotOf(number);
  return Usually(line.number == number) ? line : Track(thread, address);
}

inline Caches::Extent& Caches::ExtentFor(const void* address) {
  return extents_[(reinterpret_cast<uintptr_t>(address) >> 23) %
                  extents_.size()];
}

[[gnu::noinline]] SimLine& Caches::Track(const Thread& thread,
                                         const void* address) {
  const Extent& extent = ExtentFor(address);
  if (reinterpret_cast<uintptr_t>(address) - extent.start >= extent.size ||
      extent.labels_version != labels_.version()) [[unlikely]] {
    return TrackInNewExtent(thread, address);
  }
  const uint64_t number = LineNumberOf(address);
  return Displace(thread.SlotOf(number), number, extent.label);
}

[[gnu::noinline]] SimLine& Caches::TrackInNewExtent(const Thread& thread,
                                                    const void* address) {
  const uint64_t number = LineNumberOf(address);
  const std::span<const std::byte> mapping = arena_.MappingOf(address);
  if (mapping.empty()) {
    SimLine& line = thread.SlotOf(SlotOutsideArena(number));
    if (line.number == number) return line;
    return Displace(line, number, labels_.IdAt(address));
  }
  const Labels::Range range = labels_.RangeAt(address);
  const auto mapped = reinterpret_cast<uintptr_t>(mapping.data());
  const uintptr_t start = std::max(range.start, mapped);
  ExtentFor(address) = {start,
                        std::min(range.end, mapped + mapping.size()) - start,
                        labels_.version(), range.id};
  return Displace(thread.SlotOf(number), number, range.id);
}

inline SimLine& Caches::Displace(SimLine& line, uint64_t number,
                                 uint16_t label) const {
  line = {number, line.requests, 0, false, kNoCore, kNoCore, kNoCore, label};
  ClearSharers(line);
  return line;
}

[[gnu::noinline]] uint64_t Caches::SlotOutsideArena(uint64_t number) {
  // Away from the arena's small blocks.
  const uint64_t next = kTrackedLines / 2 + outside_slots_.size();
  return outside_slots_.try_emplace(number, next).first->second;
}

// Only its own word of sharers is searched.
inline bool Caches::HasNeighbour(SimLine& line, int16_t core) const {
  return !outsiders_.empty() &&
         (line.sharers()[WordOf(core)] &
          ~outsiders_[static_cast<size_t>(core) * sharer_words_ + WordOf(core)]
               .of_die) != 0;
}

// As far as a socket, on a machine that knows its sharers; otherwise 0.
inline size_t Caches::ToFarthestSharer(SimLine& line, int16_t core) const {
  if (outsiders_.empty()) return 0;
  const Outsiders* outsiders =
      &outsiders_[static_cast<size_t>(core) * sharer_words_];
  size_t distance = 0;
  for (size_t word = 0; word < sharer_words_; ++word) {
    if ((line.sharers()[word] & outsiders[word].of_socket) != 0) return 2;
    if ((line.sharers()[word] & outsiders[word].of_die) != 0) distance = 1;
  }
  return distance;
}

inline Ticks Caches::Latency(SimLine& line, int16_t core,
                             SimAccess access) const {
  if (IsInMemory(line)) return memory_;
  const uint8_t* distance_to = distances_from_[static_cast<size_t>(core)];
  const size_t to_writer = distance_to[line.writer];
  if (access == SimAccess::kRead) {
    const bool is_near = line.owner == kNoCore && HasNeighbour(line, core);
    return read_[is_near ? 0 : to_writer];
  }
  if (line.owner != kNoCore) return write_[1][to_writer];
  // A shared line must also be taken from its readers.
  return write_[0][std::max({to_writer, size_t{distance_to[line.reader]},
                             ToFarthestSharer(line, core)})];
}

inline void Caches::Count(const SimLine& line, Ticks stall) {
  if (IsInMemory(line)) return;
  Tally& tally = tallies_[line.label];
  ++tally.transfers;
  tally.stall += stall;
  transfer_stalls_ += stall;
}

inline void Caches::Move(SimLine& line, int16_t core, SimAccess access) const {
  if (IsInMemory(line)) {  // Even a reader gets the only copy.
    line.owner = core;
    line.writer = core;
  } else if (access == SimAccess::kWrite) {
    line.owner = core;
    ClearSharers(line);
  } else {
    line.owner = kNoCore;
  }
  line.reader = core;
  line.sharers()[WordOf(core)] |= uint64_t{1} << (core & 63);
}

// Returns when it has the line.
inline Ticks Caches::JoinQueue(SimLine& line, int16_t core, SimAccess access,
                               Ticks now) {
  const Ticks latency = Latency(line, core, access);
  const bool is_write = access == SimAccess::kWrite;
  const Ticks start = std::max<Ticks>(now, line.busy_until);
  Ticks done = start + latency;
  Ticks busy_until =
      is_write ? done : start + std::min(latency, read_occupancy_);
  const bool follows_write =
      line.requests > 0 ? line.ends_in_write : line.owner != kNoCore;
  if (write_occupancy_[0] > 0 && follows_write) {
    // The line has one holder, and passes from it in one hop. A writer's own
    // way to it overlaps the transfers ahead. A reader's does not: the line's
    // home must have the changes back before it serves anyone else.
    const size_t hop = distances_from_[static_cast<size_t>(core)][line.writer];
    busy_until = done =
        !is_write ? start + read_[hop]
                  : std::max<Ticks>(now + write_[1][hop],
                                    static_cast<Ticks>(line.busy_until) +
                                        write_occupancy_[hop]);
    if (line.requests > 0 && line.writer != core &&
        random_.Fraction() <= snatch_chance_[hop])
      yields_at_once_[static_cast<size_t>(line.writer)] = &line;
  }
  if (is_write) line.writer = core;
  constexpr uint64_t kTimeMask = (uint64_t{1} << 49) - 1;
  line.busy_until = static_cast<uint64_t>(busy_until) & kTimeMask;
  line.ends_in_write = is_write;
  ++line.requests;
  return done;
}

SimLine* Caches::Request(Thread& thread, const void* address,
                         SimAccess access) {
  SimLine& line = LineAt(thread, address);
  if (Has(line, thread.core, access)) return nullptr;
  thread.last_stall =
      JoinQueue(line, thread.core, access, thread.now) - thread.now;
  thread.now += thread.last_stall;
  thread.stalls += thread.last_stall;
  Count(line, thread.last_stall);
  return &line;
}

void Caches::Grant(const Thread& thread, SimLine& line, SimAccess access) {
  --line.requests;
  Move(line, thread.core, access);
  const SimLine*& yielded = yields_at_once_[static_cast<size_t>(thread.core)];
  if (yielded != &line || access != SimAccess::kWrite) return;
  yielded = nullptr;
  line.owner = kNoCore;
  ClearSharers(line);
}

Ticks Caches::ReadTogether(std::span<SimLine* const> lines, int16_t core,
                           bool overlap) {
  Ticks sum = 0;
  Ticks longest = 0;
  for (SimLine* line : lines) {
    // The batch has already marked it as shared.
    line->sharers()[WordOf(core)] &= ~(uint64_t{1} << (core & 63));
    const Ticks latency = Transfer(*line, core, SimAccess::kRead);
    sum += latency;
    longest = std::max(longest, latency);
  }
  return overlap ? std::max(longest, Pace::Scaled(sum, miss_share_)) : sum;
}

void Caches::AccessPlain(Thread& thread, const void* address, size_t size,
                         SimAccess access) {
  if (size == 0) return;
  SimLine& line = LineAt(thread, address);
  thread.now += thread.access_cost;
  if (!Has(line, thread.core, access)) {
    const Ticks stall = Transfer(line, thread.core, access);
    thread.now += stall;
    thread.stalls += stall;
  }
  if (size <= sizeof(uint64_t)) return;
  access == SimAccess::kRead ? Stream<SimAccess::kRead>(thread, address, size)
                             : Stream<SimAccess::kWrite>(thread, address, size);
}

Ticks Caches::Transfer(SimLine& line, int16_t core, SimAccess access) {
  Ticks stall = Latency(line, core, access);
  // A store waits in the core's store buffer, beside others.
  if (access == SimAccess::kWrite) stall = Pace::Scaled(stall, miss_share_);
  Count(line, stall);
  Move(line, core, access);
  if (access == SimAccess::kWrite) line.writer = core;
  return stall;
}

// The lines of a copy after its first, whose misses the prefetcher overlaps.
template <SimAccess kAccess>
[[gnu::noinline]] void Caches::Stream(Thread& thread, const void* address,
                                      size_t size) {
  constexpr size_t kLine = size_t{1} << kLineBits;
  const int16_t core = thread.core;
  const Ticks hit = std::min(access_, stream_);
  const Ticks miss = stream_;
  Ticks now = thread.now;
  for (size_t offset = kLine - reinterpret_cast<uintptr_t>(address) % kLine;
       offset < size; offset += kLine) {
    const std::byte* at = static_cast<const std::byte*>(address) + offset;
    __builtin_prefetch(&thread.SlotOf(LineNumberOf(at) + 24));
    SimLine& line = LineAt(thread, at);
    if (Has(line, core, kAccess)) {
      now += hit;
      continue;
    }
    now += miss;
    thread.stalls += miss;
    Count(line, miss);
    Move(line, core, kAccess);
    if (kAccess == SimAccess::kWrite) line.writer = core;
  }
  thread.now = now;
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
  return all;
}

void Caches::ResetTransfers() { tallies_.assign(tallies_.size(), Tally()); }

}  // namespace lwsim::internal::sim
