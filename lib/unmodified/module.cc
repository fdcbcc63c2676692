#include "unmodified/module.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "unmodified/subprocess.h"

namespace lwsim::internal::unmodified {

absl::StatusOr<std::unique_ptr<Module>> Module::Load(const Image& image) {
  // dlopen gives a new copy only for a new file of a new name.
  static std::atomic<uint64_t> copies{0};
  const ScratchFolder scratch;
  LWSIM_ASSIGN_OR_RETURN(
      const std::string path,
      scratch.Write(absl::StrCat("lock", ++copies, ".so"), image.bytes));
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the lock cannot be loaded (TMPDIR must allow programs to run): ",
        dlerror()));  // NOLINT(concurrency-mt-unsafe): glibc's is safe.
  }
  return std::unique_ptr<Module>(new Module(handle));
}

Module::Module(void* handle)
    : handle_(handle),
      exports_(
          static_cast<const lwsim_exports*>(dlsym(handle, "lwsim_exported"))) {
  const auto* bounds = static_cast<const Constructor* const*>(
      dlsym(handle, "lwsim_constructors"));
  constructors_ = {bounds[0], bounds[1]};
  link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, &map);
  dlinfo(handle, RTLD_DI_TLS_MODID, &tls_id_);

  const uintptr_t base = map->l_addr;
  const auto& header = *PointerTo<const ElfW(Ehdr)>(base);
  uintptr_t writable = 0;
  uintptr_t end = 0;
  for (const ElfW(Phdr) & segment :
       std::span(PointerTo<const ElfW(Phdr)>(base + header.e_phoff),
                 header.e_phnum)) {
    const uintptr_t start = base + segment.p_vaddr;
    if (segment.p_type == PT_LOAD) {
      end = std::max(end, start + segment.p_memsz);
      if ((segment.p_flags & PF_W) != 0) writable = std::max(writable, start);
    } else if (segment.p_type == PT_GNU_RELRO) {
      writable = std::max(writable, start + segment.p_memsz);
    } else if (segment.p_type == PT_TLS) {
      tls_image_ = {PointerTo(start), segment.p_filesz};
      tls_size_ = segment.p_memsz;
    }
  }
  whole_ = {base, end - base};
  globals_ = {writable, end - writable};
  first_globals_.assign(PointerTo(writable), PointerTo(end));
}

Module::~Module() { dlclose(handle_); }

void Module::ResetGlobals() {
  std::memcpy(PointerTo(globals_.start), first_globals_.data(), globals_.size);
}

}  // namespace lwsim::internal::unmodified
