#include "unmodified/imports.h"

#include <cxxabi.h>
#include <gelf.h>

#include <cstdlib>
#include <memory>
#include <set>

namespace lwsim::internal::unmodified {
namespace {

// Calls visit(header, data, index) for each entry of each section of a type.
template <class Visit>
void ForEachEntry(Elf* elf, GElf_Word type, Visit visit) {
  for (Elf_Scn* section = nullptr;
       (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type)
      continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    for (size_t i = 0; i < header.sh_size / header.sh_entsize; ++i)
      visit(header, data, static_cast<int>(i));
  }
}

}  // namespace

std::vector<Import> ImportsOf(std::string shared_object) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      elf_memory(shared_object.data(), shared_object.size()), elf_end);
  // A symbol that nothing defines has no type, so only a call shows it.
  std::set<int> called;
  ForEachEntry(elf.get(), SHT_RELA,
               [&](const GElf_Shdr& /*header*/, Elf_Data* data, int index) {
                 GElf_Rela entry;
                 if (gelf_getrela(data, index, &entry) != nullptr &&
                     GELF_R_TYPE(entry.r_info) == R_X86_64_JUMP_SLOT) {
                   called.insert(static_cast<int>(GELF_R_SYM(entry.r_info)));
                 }
               });
  std::vector<Import> imports;
  ForEachEntry(
      elf.get(), SHT_DYNSYM,
      [&](const GElf_Shdr& header, Elf_Data* data, int index) {
        GElf_Sym symbol;
        if (index == 0 || gelf_getsym(data, index, &symbol) == nullptr ||
            symbol.st_shndx != SHN_UNDEF) {
          return;
        }
        const int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_NOTYPE && GELF_ST_BIND(symbol.st_info) == STB_WEAK)
          return;
        imports.push_back(
            {elf_strptr(elf.get(), header.sh_link, symbol.st_name),
             type == STT_FUNC || called.contains(index), type == STT_NOTYPE});
      });
  return imports;
}

std::string Demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      name.starts_with("_Z")
          ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
          : nullptr,
      std::free);
  return text != nullptr ? text.get() : name;
}

}  // namespace lwsim::internal::unmodified
