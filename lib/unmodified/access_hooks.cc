// What ThreadSanitizer's instrumentation calls, at each access of memory.

#include <cstring>

#include "absl/strings/str_cat.h"
#include "unmodified/guest_thread.h"
#include "unmodified/hooks.h"

namespace lwsim::internal::unmodified {
namespace {

// g++ keeps flags for lock elision in the upper bits.
std::memory_order OrderOf(int order) {
  return static_cast<std::memory_order>(order & 0xff);
}

Target AtomicAt(GuestThread& self, void* address, size_t size) {
  if (AddressOf(address) % size != 0)
    self.Refuse("uses an atomic that is not aligned to its size");
  return {address, size};
}

void Volatile(GuestThread& self, void* address, size_t size, bool writes) {
  if (self.IsPrivate(address)) return;
  self.AccessVolatile(AtomicAt(self, address, size), writes);
}

template <size_t kSize, bool kWrites>
void OnVolatile(void* address) {
  const Caller self;
  Volatile(*self, address, kSize, kWrites);
}

template <size_t kSize, bool kWrites>
void OnPlain(void* address) {
  const Caller self;
  if (kSize == 1 && self->RacesByDesign(address)) {
    Volatile(*self, address, kSize, kWrites);
  } else if (!self->IsPrivate(address)) {
    self->AccessPlain(address, kSize, kWrites);
  }
}

template <bool kWrites>
void OnRange(void* address, size_t size) {
  const Caller self;
  if (!self->IsPrivate(address)) self->AccessPlain(address, size, kWrites);
}

template <class T>
T OnLoad(T* address, int order) {
  const Caller self;
  const uint64_t bits =
      self->Load(AtomicAt(*self, address, sizeof(T)), OrderOf(order));
  self->NoteLook(address, bits);
  return static_cast<T>(bits);
}

template <class T>
void OnStore(T* address, T value, int order) {
  const Caller self;
  if (self->Store(AtomicAt(*self, address, sizeof(T)), value, OrderOf(order)) !=
      value)
    self->NoteChange();
}

enum Operation : uint8_t { kExchange, kAdd, kSub, kAnd, kOr, kXor, kNand };
constexpr std::array kOperationNames = {"exchange",  "fetch_add", "fetch_sub",
                                        "fetch_and", "fetch_or",  "fetch_xor",
                                        "fetch_nand"};

template <class T, Operation kOperation>
T OnModify(T* address, T operand, int order) {
  const Caller self;
  const auto change = [given = uint64_t{operand}](uint64_t old) -> uint64_t {
    const std::array results = {given,         old + given, old - given,
                                old & given,   old | given, old ^ given,
                                ~(old & given)};
    return static_cast<T>(results[kOperation]);
  };
  const uint64_t old =
      self->Modify(AtomicAt(*self, address, sizeof(T)), change,
                   kOperationNames[kOperation], OrderOf(order));
  change(old) == old ? self->NoteLook(address, old) : self->NoteChange();
  return static_cast<T>(old);
}

template <class T>
bool Exchange(GuestThread& self, T* address, T& expected, T desired,
              bool is_weak, int order, int failure) {
  uint64_t bits = expected;
  const bool is_done =
      self.CompareExchange(AtomicAt(self, address, sizeof(T)), bits, desired,
                           is_weak, OrderOf(order), OrderOf(failure));
  const bool is_spurious = !is_done && bits == expected;
  if (!is_done) expected = static_cast<T>(bits);
  (is_done && bits != desired) || is_spurious ? self.NoteChange()
                                              : self.NoteLook(address, bits);
  return is_done;
}

template <class T, bool kIsWeak>
int OnCompareExchange(T* address, T* expected, T desired, int order,
                      int failure) {
  const Caller self;
  return Exchange(*self, address, *expected, desired, kIsWeak, order, failure)
             ? 1
             : 0;
}

template <class T>
T OnCompareExchangeValue(T* address, T expected, T desired, int order,
                         int failure) {
  const Caller self;
  Exchange(*self, address, expected, desired, /*is_weak=*/false, order,
           failure);
  return expected;
}

void OnFence(int order) {
  const Caller self;
  self->Fence(OrderOf(order));
}

// These two are called through the thunks of assembly.cc.
void OnFenceInstruction(const void* frame) {
  const Caller self(frame);
  self->Fence(std::memory_order_seq_cst);
}

void OnPauseInstruction(const void* frame) {
  const Caller self(frame);
  self->NoteChange();
  self->Pause();
}

void OnNothing() { const Caller self; }

void OnFunctionExit() {
  const Caller self;
  self->LeaveFrame();
}

void* OnMove(void* to, const void* from, size_t size) {
  const Caller self;
  if (!self->IsPrivate(from)) self->AccessPlain(from, size, /*writes=*/false);
  if (!self->IsPrivate(to)) self->AccessPlain(to, size, /*writes=*/true);
  return size == 0 ? to : std::memmove(to, from, size);
}

void* OnFill(void* to, int byte, size_t size) {
  const Caller self;
  if (!self->IsPrivate(to)) self->AccessPlain(to, size, /*writes=*/true);
  return size == 0 ? to : std::memset(to, byte, size);
}

int OnCompare(const void* one, const void* other, size_t size) {
  const Caller self;
  for (const void* side : {one, other}) {
    if (!self->IsPrivate(side)) self->AccessPlain(side, size, /*writes=*/false);
  }
  return size == 0 ? 0 : std::memcmp(one, other, size);
}

template <size_t kSize>
void AddPlain(Hooks& hooks) {
  for (const char* prefix : {"__tsan_", "__tsan_unaligned_"}) {
    hooks.emplace_back(absl::StrCat(prefix, "read", kSize),
                       OnPlain<kSize, false>);
    hooks.emplace_back(absl::StrCat(prefix, "write", kSize),
                       OnPlain<kSize, true>);
  }
}

template <class T, Operation... kOperations>
void AddSize(Hooks& hooks) {
  constexpr size_t kSize = sizeof(T);
  AddPlain<kSize>(hooks);
  const std::string atomic = absl::StrCat("__tsan_atomic", 8 * kSize, "_");
  (hooks.emplace_back(atomic + kOperationNames[kOperations],
                      OnModify<T, kOperations>),
   ...);
  hooks.insert(
      hooks.end(),
      {{absl::StrCat("__tsan_volatile_read", kSize), OnVolatile<kSize, false>},
       {absl::StrCat("__tsan_volatile_write", kSize), OnVolatile<kSize, true>},
       {atomic + "load", OnLoad<T>},
       {atomic + "store", OnStore<T>},
       {atomic + "compare_exchange_strong", OnCompareExchange<T, false>},
       {atomic + "compare_exchange_weak", OnCompareExchange<T, true>},
       {atomic + "compare_exchange_val", OnCompareExchangeValue<T>}});
}

template <class... Sizes>
void AddSizes(Hooks& hooks) {
  (AddSize<Sizes, kExchange, kAdd, kSub, kAnd, kOr, kXor, kNand>(hooks), ...);
}

}  // namespace

Hooks AccessHooks() {
  Hooks hooks = {{"__tsan_init", OnNothing},
                 {"__tsan_func_entry", OnNothing},
                 {"__tsan_func_exit", OnFunctionExit},
                 {"__tsan_read_range", OnRange<false>},
                 {"__tsan_write_range", OnRange<true>},
                 {"__tsan_vptr_read", OnPlain<8, false>},
                 {"__tsan_vptr_update", OnPlain<8, true>},
                 {"__tsan_atomic_thread_fence", OnFence},
                 {"__tsan_atomic_signal_fence", OnNothing},
                 {"lwsim_fence", OnFenceInstruction},
                 {"lwsim_pause", OnPauseInstruction},
                 {"memcmp", OnCompare},
                 {"bcmp", OnCompare}};
  for (const std::string prefix : {"", "__tsan_"}) {
    hooks.insert(hooks.end(), {{prefix + "memcpy", OnMove},
                               {prefix + "memmove", OnMove},
                               {prefix + "memset", OnFill}});
  }
  AddSizes<uint8_t, uint16_t, uint32_t, uint64_t>(hooks);
  AddPlain<16>(hooks);
  return hooks;
}

}  // namespace lwsim::internal::unmodified
