#ifndef LWSIM_LIB_REPORT_TEXT_TEXT_TABLE_H_
#define LWSIM_LIB_REPORT_TEXT_TEXT_TABLE_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lwsim::internal {

using TextRows = std::vector<std::vector<std::string>>;

// Columns as wide as their contents: the first `text_columns` aligned left, and
// the rest right.
std::string FormatTable(const TextRows& rows, size_t text_columns = 1);

// The same for names from a user's files, which are in the first column: they
// are made printable, and cut if the table would not fit 80 columns.
std::string FormatForMail(TextRows rows);

// A table of figures whose rows, after the heading, each belong to one of
// `series`. If those differ, each is named beside its first row or, if that is
// too wide for a mail, above it.
std::string FormatBySeries(const TextRows& rows,
                           const std::vector<std::string>& series);

// Breaks a paragraph to fit a mail. Its first line begins with `lead`, and the
// others with as many spaces.
std::string Wrapped(std::string_view lead, std::string_view paragraph);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_TEXT_TEXT_TABLE_H_
