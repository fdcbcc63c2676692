#include "sql/column_type.h"

#include <algorithm>
#include <string_view>

#include "sql/words.h"

namespace lwsim::internal {
namespace {

struct TypeRow {
  using enum ColumnType::Kind;
  std::string_view names;  // The first is pg_type's.
  ColumnType::Kind kind;
  int bytes;
  int alignment;
};

constexpr TypeRow kTypeRows[] = {
    {"int2 smallserial serial2", TypeRow::kInteger, 2, 2},
    {"int4 serial serial4", TypeRow::kInteger, 4, 4},
    {"int8 bigserial serial8", TypeRow::kInteger, 8, 8},
    {"oid xid cid", TypeRow::kInteger, 4, 4},
    {"xid8 pg_lsn", TypeRow::kInteger, 8, 8},
    {"numeric", TypeRow::kNumeric, -1, 4},
    {"float4", TypeRow::kNumeric, 4, 4},
    {"float8", TypeRow::kNumeric, 8, 8},
    {"money", TypeRow::kNumeric, 8, 8},
    {"bool", TypeRow::kBoolean, 1, 1},
    {"date", TypeRow::kDate, 4, 4},
    {"timestamp", TypeRow::kTimestamp, 8, 8},
    {"timestamptz", TypeRow::kTimestamp, 8, 8},
    {"time", TypeRow::kInterval, 8, 8},
    {"timetz", TypeRow::kInterval, 12, 8},
    {"interval", TypeRow::kInterval, 16, 8},
    {"text", TypeRow::kText, -1, 4},
    {"varchar", TypeRow::kText, -1, 4},
    {"bpchar", TypeRow::kText, -1, 4},
    {"bytea", TypeRow::kText, -1, 4},
    {"json", TypeRow::kText, -1, 4},
    {"jsonb", TypeRow::kText, -1, 4},
    {"inet cidr", TypeRow::kText, -1, 4},
    {"varbit bit", TypeRow::kText, -1, 4},
    {"xml tsvector tsquery jsonpath path polygon int4range int8range numrange "
     "tsrange tstzrange daterange",
     TypeRow::kText, -1, 4},
    {"char", TypeRow::kText, 1, 1},
    {"name", TypeRow::kText, 64, 1},
    {"regclass regtype regproc", TypeRow::kText, 4, 4},
    {"uuid", TypeRow::kText, 16, 1},
    {"macaddr", TypeRow::kText, 6, 4},
    {"macaddr8", TypeRow::kText, 8, 4},
    {"point", TypeRow::kText, 16, 8},
    {"line circle", TypeRow::kText, 24, 8},
    {"box lseg", TypeRow::kText, 32, 8},
};

}  // namespace

std::optional<ColumnType> BuiltInType(Node type_name) {
  if (type_name["arrayBounds"]) return ColumnType{.name = "array"};
  const std::string_view name = type_name["names"].last_name();
  for (const TypeRow& row : kTypeRows) {
    if (!IsAmong(name, row.names)) continue;
    const int64_t length =
        row.bytes < 0 ? type_name["typmods"].at(0).integer() : 0;
    return ColumnType{
        .name = std::string(row.names.substr(0, row.names.find(' '))),
        .kind = row.kind,
        .bytes = row.bytes,
        .alignment = row.alignment,
        .length = static_cast<int>(std::clamp<int64_t>(length, 0, 10485760)),
        .is_serial = name.find("serial") != name.npos};
  }
  return std::nullopt;
}

}  // namespace lwsim::internal
