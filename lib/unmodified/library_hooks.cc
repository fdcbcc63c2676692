// The rest of the C and C++ libraries: memory, a thread's identity, and ways to
// give up.

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "unmodified/guest_thread.h"
#include "unmodified/hooks.h"
#include "unmodified/imports.h"

namespace lwsim::internal::unmodified {
namespace {

void* AllocateAligned(GuestThread& self, size_t size, size_t alignment) {
  if (alignment > kLargestAlignment)
    self.Refuse("asks for memory that is aligned to more than 128");
  return self.Allocate(std::max<size_t>(size, 1));
}

void* OnAllocate(size_t size) {
  const Caller self;
  return AllocateAligned(*self, size, 1);
}

void* OnAllocateArray(size_t count, size_t size) {
  const Caller self;
  return AllocateAligned(*self, count * size, 1);
}

void* OnAlignedNew(size_t size, size_t alignment) {
  const Caller self;
  return AllocateAligned(*self, size, alignment);
}

void* OnAlignedAlloc(size_t alignment, size_t size) {
  const Caller self;
  return AllocateAligned(*self, size, alignment);
}

int OnPosixMemalign(void** block, size_t alignment, size_t size) {
  const Caller self;
  *block = AllocateAligned(*self, size, alignment);
  return 0;
}

void OnFree(void* block) {
  const Caller self;
  if (block != nullptr) self->Free(block);
}

struct ThreadLocalIndex {
  size_t module;
  size_t offset;
};

void* OnThreadLocal(const ThreadLocalIndex* index) {
  const Caller self;
  if (index->module != self->module().tls_id())
    self->Refuse(
        "uses a thread_local of a prebuilt library, as std::call_once does");
  return self->thread_locals() + index->offset;
}

int* OnErrno() {
  const Caller self;
  return &self->error();
}

int64_t OnIdentity() {
  const Caller self;
  return self->Index() + 1;
}

int OnCpu() {
  const Caller self;
  return self->Cpu();
}

int OnCpuAndNode(unsigned* cpu, unsigned* node) {
  const Caller self;
  if (cpu != nullptr) *cpu = static_cast<unsigned>(self->Cpu());
  if (node != nullptr) *node = static_cast<unsigned>(self->Node());
  return 0;
}

int OnCpus() {
  const Caller self;
  return self->Cpus();
}

int64_t OnSysconf(int name) {
  const Caller self;
  return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF
             ? self->Cpus()
             : sysconf(name);
}

int64_t OnRandom() {
  const Caller self;
  return static_cast<int64_t>(self->Random() >> 33);
}

// The links of a std::list, which libstdc++ changes in its own code.
struct ListLinks {
  ListLinks* next;
  ListLinks* previous;
};

void Relink(GuestThread& self, ListLinks*& link, ListLinks* to) {
  self.AccessPlain(&link, sizeof(void*), /*writes=*/true);
  link = to;
}

void OnListInsert(ListLinks* node, ListLinks* before) {
  const Caller self;
  self->AccessPlain(&before->previous, sizeof(void*), /*writes=*/false);
  Relink(*self, node->next, before);
  Relink(*self, node->previous, before->previous);
  Relink(*self, before->previous->next, node);
  Relink(*self, before->previous, node);
}

void OnListErase(ListLinks* node) {
  const Caller self;
  self->AccessPlain(node, sizeof(*node), /*writes=*/false);
  Relink(*self, node->previous->next, node->next);
  Relink(*self, node->next->previous, node->previous);
}

int OnIgnored() {
  const Caller self;
  return 0;
}

void OnAbort() {
  const Caller self;
  self->Fail("aborts");
}

void OnThrow() {
  const Caller self;
  self->Fail("throws an exception");
}

void OnAssertion(const char* condition) {
  const Caller self;
  self->Fail(absl::StrCat("fails with \"", condition, "\""));
}

}  // namespace

Hooks LibraryHooks() {
  Hooks hooks = {{"calloc", OnAllocateArray},
                 {"aligned_alloc", OnAlignedAlloc},
                 {"memalign", OnAlignedAlloc},
                 {"posix_memalign", OnPosixMemalign},
                 {"__tls_get_addr", OnThreadLocal},
                 {"__errno_location", OnErrno},
                 {"sched_getcpu", OnCpu},
                 {"getcpu", OnCpuAndNode},
                 {"sysconf", OnSysconf},
                 {"__cxa_allocate_exception", OnThrow},
                 {"_ZNSt8__detail15_List_node_base7_M_hookEPS0_", OnListInsert},
                 {"_ZNSt8__detail15_List_node_base9_M_unhookEv", OnListErase}};
  const auto add = [&](auto* hook, std::initializer_list<const char*> names) {
    for (const char* name : names) hooks.emplace_back(name, hook);
  };
  // With the forms of operator new and operator delete.
  add(OnAllocate, {"malloc", "_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t"});
  add(OnAlignedNew, {"_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"});
  add(OnFree, {"free", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm",
               "_ZdlPvSt11align_val_t", "_ZdlPvmSt11align_val_t",
               "_ZdaPvSt11align_val_t", "_ZdaPvmSt11align_val_t"});
  add(OnIdentity, {"pthread_self", "thrd_current", "gettid"});
  add(OnCpus, {"get_nprocs", "_ZNSt6thread20hardware_concurrencyEv"});
  add(OnRandom, {"rand", "random", "lrand48"});
  add(OnAbort, {"abort", "exit", "_exit", "_ZSt9terminatev", "lwsim_trap"});
  add(OnAssertion, {"__assert_fail", "lwsim_fail"});
  // Output would come once for each schedule, and nothing is ever torn down.
  add(OnIgnored, {"printf", "fprintf", "puts", "fputs", "putchar", "fputc",
                  "fwrite", "fflush", "perror", "__cxa_atexit",
                  "__cxa_thread_atexit", "_ZNSt8ios_base4InitC1Ev"});
  return hooks;
}

bool IsHarmless(std::string_view name) {
  constexpr std::string_view kNames[] = {"__cxa_finalize",
                                         "_Unwind_Resume",
                                         "__gxx_personality_v0",
                                         "__gcc_personality_v0",
                                         "_ZSt11_Hash_bytesPKvmm",
                                         "strlen",
                                         "strcmp",
                                         "strerror",
                                         "getenv",
                                         "atoi",
                                         "getpid",
                                         "rand_r",
                                         "ceil",
                                         "floor",
                                         "exp",
                                         "log",
                                         "log2",
                                         "pow",
                                         "sqrt"};
  return std::ranges::find(kNames, name) != std::end(kNames) ||
         (name.starts_with("pthread_") && name.find("attr_") != name.npos);
}

void RefuseUnmodelledCall(const char* name) {
  const Caller self;
  const std::string function = Demangled(name);
  if (function.starts_with("std::__throw_")) self->Fail("throws an exception");
  if (function.find("128_") != function.npos ||
      function.starts_with("__atomic_"))
    self->Refuse(
        "uses an atomic of more than 8 bytes, or one that is not aligned");
  self->Refuse("calls " + function +
               ", which is not in its files and is not modelled");
}

}  // namespace lwsim::internal::unmodified
