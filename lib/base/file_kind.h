// The kinds of file that lwsim writes, and how to tell them apart.

#ifndef LWSIM_LIB_BASE_FILE_KIND_H_
#define LWSIM_LIB_BASE_FILE_KIND_H_

#include <filesystem>
#include <optional>

namespace lwsim::internal {

enum class FileKind { kResults, kMachine, kTrace, kHtml, kCsv, kLatencyLog };

// By how the file begins. None for any other file, or one that cannot be read.
std::optional<FileKind> KindOfFile(const std::filesystem::path& path);

// For a message, such as "a trace".
const char* NameOfKind(FileKind kind);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_FILE_KIND_H_
