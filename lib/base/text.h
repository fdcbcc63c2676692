// Small pieces of text that messages and tables share.

#ifndef LWSIM_LIB_BASE_TEXT_H_
#define LWSIM_LIB_BASE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

bool SameName(std::string_view a, std::string_view b);  // In any letter case.

// Without the white space at either end.
std::string_view Trimmed(std::string_view text);

// A user's text in quotes, with control characters escaped.
std::string Quoted(std::string_view text);

// A user's text for a table or a heading: control characters become spaces,
// and what is past `most` bytes becomes "...".
std::string Printable(std::string_view text, size_t most);

// `text` with ordinary spaces for non-breaking ones, and without byte-order
// marks or zero-width spaces. The result may view `scratch`.
std::string_view WithPlainSpaces(std::string_view text, std::string& scratch);

// 1234567 as "1,234,567".
std::string WithCommas(uint64_t number);

// Ends a sentence about an unknown name: with `; did you mean "<candidate>"?`
// if it is a slip of the keys for one, or a part of one, and otherwise with
// ".".
std::string DidYouMean(std::string_view name,
                       const std::vector<std::string>& candidates);

// unknown <kind> "<name>"<DidYouMean> <where to look>
absl::Status UnknownName(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& candidates);

// The index of `name`, in any letter case, or else UnknownName.
absl::StatusOr<size_t> FindName(std::string_view kind, std::string_view name,
                                const std::vector<std::string>& candidates);

// OK if `value` is in the range; otherwise names it and the range.
absl::Status CheckRange(std::string_view name, int64_t value, int64_t least,
                        int64_t most);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_TEXT_H_
