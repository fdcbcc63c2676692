#include "unmodified/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

namespace lwsim::internal::unmodified {
namespace {

using Die = Dwarf_Die;

std::vector<Die> ChildrenOf(Die parent) {
  std::vector<Die> children;
  Die child;
  for (int end = dwarf_child(&parent, &child); end == 0;
       end = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

std::vector<Die> UnitsOf(Dwarf* dwarf) {
  std::vector<Die> units;
  Die root;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) ==
       0;) {
    units.push_back(root);
  }
  return units;
}

std::optional<Dwarf_Word> NumberOf(Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &number) !=
      0)
    return std::nullopt;
  return number;
}

std::string NameOfDie(Die die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

// Without its typedefs and qualifiers.
std::optional<Die> TypeOf(Die die) {
  Dwarf_Attribute attribute;
  Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute),
                        &type) == nullptr ||
      dwarf_peel_type(&type, &type) != 0) {
    return std::nullopt;
  }
  return type;
}

Dwarf_Word SizeOf(std::optional<Die> type) {
  Dwarf_Word size = 0;
  return type && dwarf_aggregate_size(&*type, &size) == 0 ? size : 0;
}

// NOLINTNEXTLINE(misc-no-recursion)
std::string PathIn(Die type, size_t offset, size_t size) {
  if (offset == 0 && size == 0) return "";
  if (dwarf_tag(&type) == DW_TAG_array_type) {
    const std::optional<Die> element = TypeOf(type);
    if (const size_t stride = SizeOf(element); element && stride != 0) {
      return absl::StrCat("[", offset / stride, "]",
                          PathIn(*element, offset % stride, size));
    }
  }
  for (Die member : ChildrenOf(type)) {
    const int tag = dwarf_tag(&member);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(&member, DW_AT_declaration) != 0) {
      continue;
    }
    const size_t inside =
        offset - NumberOf(member, DW_AT_data_member_location).value_or(0);
    const std::optional<Die> its_type = TypeOf(member);
    if (!its_type || inside >= SizeOf(its_type) ||
        inside + size > SizeOf(its_type)) {
      continue;
    }
    const std::string name = NameOfDie(member);
    // The libraries' own members are of no interest, but for an array's index.
    if (name.starts_with("__") ||
        (name.starts_with("_M_") && name != "_M_elems"))
      return "";
    return (name.empty() || name == "_M_elems" ? "" : "." + name) +
           PathIn(*its_type, inside, size);
  }
  return offset == 0 ? "" : absl::StrCat("+", offset);
}

std::span<const Dwarf_Op> LocationOf(Die die, unsigned name, uintptr_t code) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation_addr(dwarf_attr(&die, name, &attribute), code,
                             &operations, &count, 1) != 1) {
    return {};
  }
  return {operations, count};
}

// Of a variable that starts at `start`.
std::string NameIn(Die variable, uintptr_t start, uintptr_t address,
                   size_t size) {
  const std::optional<Die> type = TypeOf(variable);
  if (!type || address - start >= SizeOf(type)) return "";
  return NameOfDie(variable) + PathIn(*type, address - start, size);
}

// The first name that `name` gives to a variable, at any depth.
// NOLINTNEXTLINE(misc-no-recursion)
std::string AmongVariables(Die scope,
                           absl::FunctionRef<std::string(Die)> name) {
  for (Die child : ChildrenOf(scope)) {
    std::string found = dwarf_tag(&child) == DW_TAG_variable
                            ? name(child)
                            : AmongVariables(child, name);
    if (!found.empty()) return found;
  }
  return "";
}

// The unit, the function, and the blocks and inlined calls that have the code.
// NOLINTNEXTLINE(misc-no-recursion)
bool FindScopes(Die scope, uintptr_t code, std::vector<Die>& scopes) {
  const bool has_code = dwarf_haspc(&scope, code) == 1;
  if (has_code) scopes.push_back(scope);
  // A lambda's code is described inside a function that does not have it.
  for (const Die& child : ChildrenOf(scope)) {
    if (FindScopes(child, code, scopes)) return true;
  }
  return has_code;
}

std::vector<Die> ScopesOf(Dwarf* dwarf, uintptr_t code) {
  std::vector<Die> scopes;
  for (Die unit : UnitsOf(dwarf)) {
    if (dwarf_haspc(&unit, code) == 1 && FindScopes(unit, code, scopes)) break;
  }
  return scopes;
}

Elf* OpenElf(std::string& bytes) {
  elf_version(EV_CURRENT);
  return elf_memory(bytes.data(), bytes.size());
}

}  // namespace

DebugInfo::DebugInfo(std::string shared_object)
    : bytes_(std::move(shared_object)),
      elf_(OpenElf(bytes_), elf_end),
      dwarf_(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr), dwarf_end) {}

std::vector<DebugInfo::SourceLine> DebugInfo::LinesAt(uintptr_t code) const {
  std::vector<SourceLine> lines;
  std::vector<Die> scopes = ScopesOf(dwarf_.get(), code);
  if (scopes.empty()) return lines;
  const auto add = [&](const char* path, int number) {
    if (path != nullptr && number > 0) lines.push_back({path, number});
  };
  Dwarf_Line* line = dwarf_getsrc_die(scopes.data(), code);
  if (int number = 0; dwarf_lineno(line, &number) == 0)
    add(dwarf_linesrc(line, nullptr, nullptr), number);
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(scopes.data(), &files, nullptr) != 0) return lines;
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    if (const auto file = NumberOf(*scope, DW_AT_call_file)) {
      add(dwarf_filesrc(files, *file, nullptr, nullptr),
          static_cast<int>(NumberOf(*scope, DW_AT_call_line).value_or(0)));
    }
  }
  return lines;
}

std::string DebugInfo::InVariables(bool is_thread_local, uintptr_t offset,
                                   size_t size) const {
  const auto name = [&](Die variable) -> std::string {
    const auto where = LocationOf(variable, DW_AT_location, 0);
    const bool is_of_kind =
        is_thread_local ? where.size() == 2 &&
                              (where[1].atom == DW_OP_GNU_push_tls_address ||
                               where[1].atom == DW_OP_form_tls_address)
                        : where.size() == 1 && where[0].atom == DW_OP_addr &&
                              where[0].number != 0;
    return is_of_kind ? NameIn(variable, where[0].number, offset, size) : "";
  };
  for (const Die& unit : UnitsOf(dwarf_.get())) {
    if (std::string found = AmongVariables(unit, name); !found.empty())
      return found;
  }
  return "";
}

std::string DebugInfo::InGlobals(uintptr_t offset, size_t size) const {
  return InVariables(/*is_thread_local=*/false, offset, size);
}

std::string DebugInfo::InThreadLocals(uintptr_t offset, size_t size) const {
  return InVariables(/*is_thread_local=*/true, offset, size);
}

std::string DebugInfo::OnStack(const Activation& call, uintptr_t address,
                               size_t size) const {
  uintptr_t base = 0;
  for (Die scope : ScopesOf(dwarf_.get(), call.code)) {
    if (const auto where = LocationOf(scope, DW_AT_frame_base, call.code);
        !where.empty()) {
      base = where[0].atom == DW_OP_reg7   ? call.stack_pointer
             : where[0].atom == DW_OP_reg6 ? call.frame_pointer
                                           : call.frame_pointer + 16;
    }
    for (const Die& variable : ChildrenOf(scope)) {
      const auto where = LocationOf(variable, DW_AT_location, call.code);
      if (where.size() != 1) continue;
      const uintptr_t from = where[0].atom == DW_OP_fbreg   ? base
                             : where[0].atom == DW_OP_breg6 ? call.frame_pointer
                             : where[0].atom == DW_OP_breg7 ? call.stack_pointer
                                                            : 0;
      if (from == 0) continue;
      if (std::string name =
              NameIn(variable, from + where[0].number, address, size);
          !name.empty()) {
        return name;
      }
    }
  }
  return "";
}

std::string DebugInfo::InPointee(const char* pointer, size_t offset,
                                 size_t size) const {
  for (const Die& unit : UnitsOf(dwarf_.get())) {
    for (const Die& variable : ChildrenOf(unit)) {
      if (NameOfDie(variable) != pointer) continue;
      const std::optional<Die> type = TypeOf(variable);
      if (const std::optional<Die> pointee = type ? TypeOf(*type) : type)
        return PathIn(*pointee, offset, size);
    }
  }
  return "";
}

}  // namespace lwsim::internal::unmodified
