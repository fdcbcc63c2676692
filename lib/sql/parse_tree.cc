#include "sql/parse_tree.h"

#include <pg_query.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace lwsim::internal {

struct Node::Data {
  const ParseTree::Storage* storage = nullptr;
  const Data* parent = nullptr;
  std::string type;
  std::string key;  // In its parent.
  std::string text;
  int64_t number = 0;
  int64_t location = -1;
  std::vector<Node> children;
};

struct ParseTree::Storage {
  std::string PlaceOf(size_t offset) const {
    const std::string_view before = std::string_view(sql).substr(0, offset);
    const auto lines = std::count(before.begin(), before.end(), '\n');
    return PlaceInFile(file, first_line + static_cast<int>(lines));
  }

  std::string sql;
  std::string file;
  int first_line = 1;
  std::deque<Node::Data> nodes;
};

namespace {

// {"A_Expr": {...}} becomes one node with a type, and a List an array.
class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit TreeBuilder(ParseTree::Storage& storage) : storage_(storage) {}

  bool null() override { return true; }
  bool boolean(bool value) override { return number_integer(value ? 1 : 0); }
  bool number_integer(int64_t value) override {
    if (key_ == "location") {
      open_.back()->location = value;
    } else {
      Add().number = value;
    }
    return true;
  }
  bool number_unsigned(uint64_t value) override {
    return number_integer(static_cast<int64_t>(value));
  }
  bool number_float(double, const std::string&) override { return true; }
  bool string(std::string& value) override {
    Add().text = std::move(value);
    return true;
  }
  bool binary(binary_t&) override { return true; }
  bool key(std::string& name) override {
    key_ = std::move(name);
    return true;
  }
  bool start_object(size_t) override {
    const bool is_type = !key_.empty() && key_[0] >= 'A' && key_[0] <= 'Z';
    if (is_type) open_.back()->type = key_;
    return Open(is_type);
  }
  bool start_array(size_t) override {
    return Open(key_ == "items" && open_.back()->type == "List");
  }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    const Node::Data* const closed = open_.back();
    open_.pop_back();
    if (open_.empty() || open_.back() != closed) --depth_;
    return true;
  }
  bool parse_error(size_t, const std::string&,
                   const nlohmann::json::exception&) override {
    return false;
  }

  bool is_too_deep() const { return depth_ > kMaxTreeDepth; }

 private:
  Node::Data& Add() {
    Node::Data& node = storage_.nodes.emplace_back();
    node.storage = &storage_;
    node.key = std::exchange(key_, "");
    if (!open_.empty()) {
      node.parent = open_.back();
      open_.back()->children.emplace_back(&node);
    }
    return node;
  }
  bool Open(bool is_same_node) {
    Node::Data* const node = is_same_node ? open_.back() : &Add();
    open_.push_back(node);
    key_.clear();
    return is_same_node || ++depth_ <= kMaxTreeDepth;
  }

  ParseTree::Storage& storage_;
  std::vector<Node::Data*> open_;
  std::string key_;
  int depth_ = 0;
};

size_t SkipSpaceAndComments(std::string_view sql, size_t at) {
  while (at < sql.size()) {
    if (sql.substr(at, 2) == "--") {
      at = std::min(sql.find('\n', at), sql.size());
    } else if (sql.substr(at, 2) == "/*") {
      at = std::min(sql.find("*/", at + 2), sql.size() - 2) + 2;
    } else if (absl::ascii_isspace(static_cast<unsigned char>(sql[at]))) {
      ++at;
    } else {
      break;
    }
  }
  return at;
}

// libpg_query 15 writes a negative integer as it writes 0, so the first number
// from the node's place on is read again.
void RestoreNegativeIntegers(ParseTree::Storage& storage) {
  const std::string_view sql = storage.sql;
  for (Node::Data& node : storage.nodes) {
    const bool is_integer =
        node.type == "Integer" ||
        (node.key == "ival" && node.parent->type == "A_Const");
    if (!is_integer || !node.children.empty() || node.parent->location < 0)
      continue;
    bool is_negative = false;
    size_t at = Node(&node).offset();
    for (; (at = SkipSpaceAndComments(sql, at)) < sql.size(); ++at) {
      if (sql[at] >= '0' && sql[at] <= '9') break;
      is_negative = is_negative || sql[at] == '-';
    }
    if (!is_negative) continue;
    std::from_chars(sql.data() + at, sql.data() + sql.size(), node.number);
    node.number = -node.number;
  }
}

// libpg_query recurses without a limit, and a long chain of operators, joins or
// unions is as deep as it is long. This is an upper bound, near enough.
bool CouldOverflowStack(std::string_view sql) {
  constexpr size_t kMostTokens = 8000;
  std::vector<size_t> starts = {0};
  size_t tokens = 0;
  size_t joints = 0;
  const auto in_word = [](char c) {
    return c < 0 || c == '_' ||
           absl::ascii_isalnum(static_cast<unsigned char>(c));
  };
  for (size_t at = 0; (at = SkipSpaceAndComments(sql, at)) < sql.size();) {
    const size_t start = at++;
    const char first = sql[start];
    while (in_word(first) && at < sql.size() && in_word(sql[at])) ++at;
    if (first == '\'') at = std::min(sql.find('\'', at), sql.size() - 1) + 1;
    for (const char* word : {"join", "union", "except", "intersect"})
      if (SameName(sql.substr(start, at - start), word)) ++joints;
    if (first == ',' || first == ';' || first == ')') tokens = starts.back();
    if (first == ')' && starts.size() > 1) starts.pop_back();
    if (++tokens + joints > kMostTokens) return true;
    if (first == '(') starts.push_back(tokens);
  }
  return false;
}

// PostgreSQL's positions are in characters, from 1.
size_t OffsetOfCharacter(std::string_view sql, int position) {
  size_t at = 0;
  for (; at < sql.size(); ++at) {
    if ((sql[at] & 0xC0) != 0x80 && --position <= 0) break;
  }
  return at;
}

}  // namespace

std::string PlaceInFile(std::string_view file, int line) {
  return absl::StrCat(Quoted(file), ", line ", line);
}

std::string_view Node::type() const {
  return data_ != nullptr ? data_->type : std::string_view();
}

Node Node::operator[](std::string_view field) const {
  for (const Node child : items()) {
    if (child.data_->key == field) return child;
  }
  return {};
}

std::vector<std::string_view> Node::fields() const {
  std::vector<std::string_view> names;
  for (const Node child : items()) {
    if (!child.data_->key.empty()) names.emplace_back(child.data_->key);
  }
  return names;
}

const std::vector<Node>& Node::items() const {
  static const std::vector<Node> kNone;
  return data_ != nullptr ? data_->children : kNone;
}

Node Node::at(size_t index) const {
  return index < size() ? items()[index] : Node();
}

std::string_view Node::text() const {
  for (const char* field : {"sval", "fval", "bsval"}) {
    if (const Node inner = (*this)[field]) return inner.text();
  }
  return data_ != nullptr ? data_->text : std::string_view();
}

int64_t Node::integer() const {
  for (const char* field : {"ival", "boolval"}) {
    if (const Node inner = (*this)[field]) return inner.integer();
  }
  if (data_ == nullptr) return 0;
  // What does not fit in 32 bits is a Float.
  int64_t number = data_->number;
  const std::string_view digits = text();
  if (!digits.empty())
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

bool Node::flag() const { return integer() != 0; }

size_t Node::offset() const {
  for (const Data* node = data_; node != nullptr; node = node->parent) {
    if (node->location >= 0) return static_cast<size_t>(node->location);
  }
  return 0;
}

std::string Node::place() const {
  return data_ != nullptr ? data_->storage->PlaceOf(offset()) : "SQL";
}

absl::Status Node::Error(std::string_view message) const {
  return absl::InvalidArgumentError(place() + ": " + std::string(message));
}

absl::Status Node::Refuse(std::string_view construct,
                          std::string_view instead) const {
  return Error(std::string(construct) + " is not modelled; " +
               std::string(instead) + ".");
}

absl::StatusOr<ParseTree> ParseTree::Parse(std::string sql, std::string file,
                                           int first_line) {
  const auto storage = std::make_shared<Storage>();
  storage->sql = std::move(sql);
  storage->file = std::move(file);
  storage->first_line = first_line;
  const std::string_view text = storage->sql;
  const auto fail = [&](size_t offset, const std::string& message) {
    return absl::InvalidArgumentError(storage->PlaceOf(offset) + ": " +
                                      message + ".");
  };
  const size_t start = SkipSpaceAndComments(text, 0);
  const std::string too_deep = absl::StrCat(
      "the statement is nested more than ", kMaxTreeDepth, " levels deep");
  if (const size_t zero = text.find('\0'); zero != text.npos)
    return fail(zero, "there is a zero byte");
  if (CouldOverflowStack(text)) return fail(start, too_deep);

  const PgQueryParseResult result = pg_query_parse(storage->sql.c_str());
  absl::Status status;
  TreeBuilder builder(*storage);
  if (result.error != nullptr) {
    status = fail(OffsetOfCharacter(text, result.error->cursorpos),
                  Printable(result.error->message, 200));
  } else if (!nlohmann::json::sax_parse(result.parse_tree, &builder)) {
    status = fail(
        start, builder.is_too_deep() ? too_deep : "the statement is not UTF-8");
  }
  pg_query_free_parse_result(result);
  if (!status.ok()) return status;

  ParseTree tree;
  tree.storage_ = storage;
  for (Node::Data& node : storage->nodes) {
    if (node.key != "stmt" || node.parent->parent->key != "stmts") continue;
    const Node raw(node.parent);
    const auto from = static_cast<size_t>(raw["stmt_location"].integer());
    const auto length = static_cast<size_t>(raw["stmt_len"].integer());
    const std::string_view upto =
        length == 0 ? text : text.substr(0, from + length);
    const size_t first = SkipSpaceAndComments(upto, from);
    node.location = static_cast<int64_t>(first);
    tree.statements_.push_back({Node(&node), Trimmed(upto.substr(first))});
  }
  RestoreNegativeIntegers(*storage);
  return tree;
}

}  // namespace lwsim::internal
