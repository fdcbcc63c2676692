// SQL's types, as far as they decide a value's Datum or a row's width.

#ifndef LWSIM_SQL_COLUMN_TYPE_H_
#define LWSIM_SQL_COLUMN_TYPE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "sql/parse_tree.h"

namespace lwsim::internal {

struct ColumnType {
  enum class Kind : uint8_t {
    kInteger,
    kNumeric,  // And the floating-point types.
    kBoolean,
    kDate,
    kTimestamp,
    kInterval,  // And a time of day.
    kText,      // And whatever else is only ever equal or not: uuid, an enum.
  };

  std::string name = "text";  // As pg_type has it: "int4", "bpchar".
  Kind kind = Kind::kText;
  int bytes = -1;  // -1 if it varies.
  int alignment = 4;
  int length = 0;  // The n of char(n), varchar(n) or numeric(n), if it has one.
  bool is_serial = false;
};

// Of a TypeName. Empty if the type is not one of PostgreSQL's own.
std::optional<ColumnType> BuiltInType(Node type_name);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_COLUMN_TYPE_H_
