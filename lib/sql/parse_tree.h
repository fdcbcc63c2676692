// PostgreSQL's raw parse tree, as libpg_query gives it. The names of types and
// fields are those of its JSON, which leaves out what is zero, false or empty.

#ifndef LWSIM_SQL_PARSE_TREE_H_
#define LWSIM_SQL_PARSE_TREE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

// So whatever walks a tree may recurse. An operator or a call is one or two.
inline constexpr int kMaxTreeDepth = 400;

// "app.sql", line 3
std::string PlaceInFile(std::string_view file, int line);

// A view of a node, a list or a scalar, valid while its ParseTree or a copy
// lives. What is absent is false, empty and zero, and so are its fields.
class Node {
 public:
  struct Data;

  Node() = default;
  explicit Node(const Data* data) : data_(data) {}

  explicit operator bool() const { return data_ != nullptr; }

  // "SelectStmt". Empty where a field can have only one type, as `relation`,
  // `typeName` and a set operation's `larg` can.
  std::string_view type() const;
  bool Is(std::string_view name) const { return type() == name; }
  Node operator[](std::string_view field) const;
  std::vector<std::string_view> fields() const;

  // Of an array or a List node. For any other node, its fields' values.
  const std::vector<Node>& items() const;
  auto begin() const { return items().begin(); }
  auto end() const { return items().end(); }
  size_t size() const { return items().size(); }
  Node at(size_t index) const;  // Absent if there are fewer.

  // These see through String, Float, Integer, Boolean and A_Const nodes.
  std::string_view text() const;
  int64_t integer() const;
  bool flag() const;
  // The text of the last item: "int4", of pg_catalog.int4.
  std::string_view last_name() const { return at(size() - 1).text(); }

  // In the text that was parsed: its own, or else that of what contains it.
  size_t offset() const;
  std::string place() const;
  // kInvalidArgument: <place>: <message>
  absl::Status Error(std::string_view message) const;
  // <place>: <construct> is not modelled; <instead>.
  absl::Status Refuse(std::string_view construct,
                      std::string_view instead) const;

 private:
  const Data* data_ = nullptr;
};

class ParseTree {
 public:
  struct Statement {
    Node node;
    std::string_view text;  // Without the semicolon.
  };
  struct Storage;

  // `sql` starts at `first_line` of `file`. Errors are kInvalidArgument, and
  // name the place.
  static absl::StatusOr<ParseTree> Parse(std::string sql, std::string file,
                                         int first_line = 1);

  const std::vector<Statement>& statements() const { return statements_; }

 private:
  std::shared_ptr<const Storage> storage_;
  std::vector<Statement> statements_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_PARSE_TREE_H_
