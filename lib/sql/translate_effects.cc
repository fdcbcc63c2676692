// The calls that reach the server, which count even if their values do not.

#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/translator.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

constexpr std::string_view kAggregateFunctions =
    "count sum min max avg bool_and bool_or every array_agg string_agg "
    "json_agg jsonb_agg json_object_agg jsonb_object_agg stddev* variance "
    "var_pop var_samp bit_and bit_or corr covar_* regr_* percentile_* mode "
    "any_value";

constexpr std::string_view kServerFunctions =
    "nextval currval lastval txid_current pg_current_xact_id pg_sleep "
    "pg_sleep_for pg_logical_emit_message pg_advisory_* pg_try_advisory_*";

// These take no lock, and give one row.
constexpr std::string_view kHarmlessFunctions =
    "abs acos age array_* ascii asin atan atan2 bit_length bool btrim "
    "cardinality cbrt ceil ceiling char_length character_length chr "
    "clock_timestamp concat concat_ws convert_from convert_to cos cot crc32* "
    "crypt current_database current_schema current_setting date date_* "
    "daterange decode degrees digest div encode exp extract factorial float4 "
    "float8 floor format gcd gen_random_* gen_salt get_bit get_byte hash* hmac "
    "host hstore inet_* initcap int2 int4* int8* isfinite json* justify_* lcm "
    "left length like_escape ln log log10 lower lpad ltrim make_* md5 mod now "
    "num_nonnulls num_nulls numrange octet_length overlay pg_backend_pid "
    "pg_column_size pg_current_snapshot pg_current_xact_id_if_assigned "
    "pg_get_serial_sequence pg_is_in_recovery pg_size_pretty pg_typeof pi "
    "plainto_tsquery point position pow power quote_* radians random "
    "random_normal regexp_count regexp_like regexp_match regexp_replace "
    "regexp_split_to_array regexp_substr repeat replace reverse right round "
    "row_to_json rpad rtrim set_bit set_byte sha* sign similar_to_escape sin "
    "split_part sqrt starts_with statement_timestamp string_to_array strpos "
    "substr substring tan text timeofday timezone to_* transaction_timestamp "
    "translate trim_* trunc ts_headline ts_rank* tsrange tstzrange "
    "txid_current_if_assigned txid_current_snapshot upper uuid* version "
    "width_bucket";

constexpr std::string_view kSetFunctions =
    "generate_series generate_subscripts unnest json_each* jsonb_each* "
    "json_array_elements* jsonb_array_elements* json_object_keys "
    "jsonb_object_keys json_to_recordset jsonb_to_recordset jsonb_path_query";

Expression InTurn(std::vector<Expression> effects) {
  if (effects.size() == 1) return std::move(effects[0]);
  return Expression::Of(Expression::Op::kLast, std::move(effects));
}

}  // namespace

bool IsAggregate(const Node& call) {
  return call.Is("FuncCall") && !call["over"] &&
         IsAmong(call["funcname"].last_name(), kAggregateFunctions);
}

bool HasEffects(const Expression& expression) {
  bool has_effects = false;
  expression.ForEachPart([&](const Expression& part) {
    has_effects |= part.op == Expression::Op::kCall &&
                   part.function() != ServerFunction::kNow &&
                   part.function() != ServerFunction::kRandom &&
                   part.function() != ServerFunction::kBackendPid;
  });
  return has_effects;
}

absl::StatusOr<Expression> TranslateEffects(const Node& node,
                                            Resolver& resolver) {
  Translator translator(resolver);
  std::vector<Expression> effects;
  translator.AppendEffects(node, effects);
  LWSIM_RETURN_IF_ERROR(translator.status());
  return InTurn(std::move(effects));
}

bool Translator::IsBuiltIn(Node call) {
  const std::string name(call["funcname"].last_name());
  const bool is_in_catalog = call["funcname"].size() > 1 &&
                             call["funcname"].at(0).text() == "pg_catalog";
  if (call["args"].size() > 100) {
    Fail(call.Error("a function may have 100 arguments."));
  } else if (call["over"]) {
    Fail(call.Refuse("a window function",
                     "use ORDER BY and LIMIT, or GROUP BY"));
  } else if (!is_in_catalog && resolver_.IsUserFunction(name)) {
    Fail(call.Refuse("the schema's function " + Quoted(name),
                     "write its statements in the script"));
  } else if (IsAmong(name, kSetFunctions)) {
    Fail(call.Refuse(name + "() here",
                     "use generate_series() or unnest(ARRAY[...]) in FROM"));
  } else if (IsAmong(name, kHarmlessFunctions) ||
             IsAmong(name, kServerFunctions) || IsAggregate(call)) {
    return true;
  } else {
    Fail(call.Refuse("the function " + Quoted(name),
                     name == "setval" ? "use nextval()"
                     : name == "pg_notify"
                         ? "leave it out, or insert a row into a queue table"
                         : "write its statements in the script, or put a "
                           "constant in its place"));
  }
  return false;
}

void Translator::AppendEffects(Node node, std::vector<Expression>& effects) {
  if (!status_.ok() || node.Is("A_Const")) return;
  const auto keep = [&](Expression expression) {
    if (HasEffects(expression)) effects.push_back(std::move(expression));
  };
  if (node.Is("ColumnRef")) {
    status_.Update(resolver_.Mention(node, NameOfColumn(node)));
  } else if (node.Is("SubLink")) {
    Take(resolver_.Subquery(node, false));
  } else if (node.Is("CaseExpr")) {
    AppendEffectsOfCase(node, effects);
  } else if (node.Is("FuncCall") && !IsBuiltIn(node)) {
    return;
  } else if (IsAggregate(node)) {
    Take(resolver_.Aggregate(node, false));
  } else if (node.Is("FuncCall") &&
             IsAmong(node["funcname"].last_name(), kServerFunctions)) {
    keep(Of(node).expression);
  } else if (node.Is("BoolExpr") || node.Is("CoalesceExpr")) {
    // Whether the later arguments are reached depends on the earlier.
    std::vector<Expression> later;
    AppendEffects(node["args"].at(0), later);
    const size_t of_first = later.size();
    for (size_t i = 1; i < node["args"].size(); ++i) {
      AppendEffects(node["args"].at(i), later);
    }
    keep(later.size() > of_first ? Of(node).expression : InTurn(later));
  } else {
    for (const Node part : node) AppendEffects(part, effects);
  }
}

void Translator::AppendEffectsOfCase(Node node,
                                     std::vector<Expression>& effects) {
  std::vector<Expression> of_conditions;
  std::vector<Expression> arguments;
  const auto append_result = [&](Node result) {
    std::vector<Expression> of_result;
    AppendEffects(result, of_result);
    arguments.push_back(InTurn(std::move(of_result)));
  };
  AppendEffects(node["arg"], of_conditions);
  for (const Node when : node["args"]) {
    AppendEffects(when["expr"], of_conditions);
    arguments.emplace_back();
    append_result(when["result"]);
  }
  append_result(node["defresult"]);
  if (of_conditions.empty() && !HasEffects(InTurn(arguments))) return;
  for (size_t i = 0; i < node["args"].size(); ++i) {
    arguments[2 * i] = CaseCondition(node, node["args"].at(i));
  }
  effects.push_back(Expression::Of(Op::kCase, std::move(arguments)));
}

std::optional<Value> Translator::ServerCall(Node call, std::string_view name) {
  using enum ServerFunction;
  const Node arguments = call["args"];
  const auto integer = [](Expression result) {
    return Value{std::move(result), ValueType::kInteger};
  };
  if (IsAmong(name, "nextval currval lastval")) {
    return integer(Expression::Call(name == "nextval" ? kNextval : kCurrval,
                                    {SequenceOf(call, name)}));
  }
  if (IsAmong(name, "txid_current pg_current_xact_id")) {
    return integer(Expression::Call(kTxidCurrent));
  }
  if (name == "pg_backend_pid") return integer(Expression::Call(kBackendPid));
  if (name == "pg_sleep") {
    const Value length = Arithmetic(call, "*", Of(arguments.at(0)),
                                    integer(Expression::Constant(1'000'000)));
    return integer(Expression::Call(kSleep, {Rounded(length).expression}));
  }
  if (name == "pg_sleep_for") {
    return integer(Expression::Call(
        kSleep, {Whole(arguments.at(0), ValueType::kInterval)}));
  }
  if (name != "pg_logical_emit_message") return AdvisoryCall(call, name);
  if (arguments.size() < 3 || arguments.size() > 4) {
    return Fail(call.Error("pg_logical_emit_message() takes 3 arguments."));
  }
  if (arguments.size() == 4 &&
      Whole(arguments.at(3), ValueType::kBool) != Expression::Constant(0)) {
    return Fail(call.Refuse("a message that is flushed",
                            "emit a transactional one, and commit"));
  }
  // The prefix is logged with a zero byte after it.
  const Expression bytes = Expression::Of(
      Op::kAdd, {Expression::Of(Op::kAdd, {BytesOf(arguments.at(1)),
                                           Expression::Constant(1)}),
                 BytesOf(arguments.at(2))});
  return integer(Expression::Call(
      kEmitMessage, {Whole(arguments.at(0), ValueType::kBool), bytes}));
}

std::optional<Value> Translator::AdvisoryCall(Node call,
                                              std::string_view name) {
  if (!IsAmong(name, kServerFunctions)) return std::nullopt;
  if (name == "pg_advisory_unlock_all") {
    return Value{Expression::Call(ServerFunction::kAdvisoryUnlockAll)};
  }
  std::string_view rest = name;
  uint8_t variant = 0;
  const auto take = [&](std::string_view word, uint8_t bit) {
    if (!rest.starts_with(word)) return false;
    rest.remove_prefix(word.size());
    variant |= bit;
    return true;
  };
  take("pg_", 0);
  take("try_", kAdvisoryTry);
  take("advisory_", 0);
  const bool is_unlock = variant == 0 && take("un", 0);
  if (!is_unlock) take("xact_", kAdvisoryXact);
  const bool is_known = take("lock", 0);
  take("_shared", kAdvisoryShared);
  const size_t count = call["args"].size();
  if (!is_known || !rest.empty() || count < 1 || count > 2) {
    return Fail(call.Error("there is no function " + Quoted(name) + " of " +
                           std::to_string(count) + " arguments."));
  }
  Expression key = Whole(call["args"].at(0), ValueType::kInteger);
  if (count == 2) {
    // A pair never conflicts with a single key, so it is moved out of the way.
    const auto with = [](Op op, Expression left, Datum right) {
      return Expression::Of(op, {std::move(left), Expression::Constant(right)});
    };
    const Expression low =
        with(Op::kBitAnd, Whole(call["args"].at(1), ValueType::kInteger),
             0xffff'ffff);
    key = Expression::Of(
        Op::kBitOr,
        {with(Op::kShiftLeft, with(Op::kBitXor, key, 0x2d5a'96c3), 32), low});
  }
  return Value{Expression::Call(is_unlock ? ServerFunction::kAdvisoryUnlock
                                          : ServerFunction::kAdvisoryLock,
                                {std::move(key)}, variant),
               ValueType::kBool};
}

Expression Translator::SequenceOf(Node call, std::string_view name) {
  Node argument = call["args"].at(0);
  while (argument.Is("TypeCast")) argument = argument["arg"];
  absl::StatusOr<size_t> sequence;
  if (name == "lastval") {
    sequence = resolver_.LastSequence(call);
  } else if (argument["funcname"].last_name() == "pg_get_serial_sequence") {
    sequence = resolver_.SequenceOfColumn(
        call, std::string(argument["args"].at(0).text()),
        std::string(argument["args"].at(1).text()));
  } else if (const std::optional<std::string> text = Of(argument).literal) {
    sequence = resolver_.Sequence(call, *text);
  } else {
    sequence = call.Refuse("a sequence whose name is computed",
                           "name it, or choose between names with \\if");
  }
  if (!sequence.ok()) return Fail(sequence.status()).expression;
  return Expression::Constant(static_cast<Datum>(*sequence));
}

// A text's Datum tells its length only if it is short.
Expression Translator::BytesOf(Node node) {
  while (node.Is("TypeCast")) node = node["arg"];
  if (node.Is("A_Expr") && node["name"].last_name() == "||") {
    return Expression::Of(Op::kAdd,
                          {BytesOf(node["lexpr"]), BytesOf(node["rexpr"])});
  }
  const std::string_view name = node["funcname"].last_name();
  const Node arguments = node["args"];
  if (name == "repeat") {
    return Expression::Of(Op::kMultiply,
                          {BytesOf(arguments.at(0)),
                           Whole(arguments.at(1), ValueType::kInteger)});
  }
  if (IsAmong(name, "lpad rpad")) {
    return Whole(arguments.at(1), ValueType::kInteger);
  }
  if (name == "convert_to") return BytesOf(arguments.at(0));
  // A document is about as long as its parts, with their punctuation.
  if (IsAmong(name, "json_build_* jsonb_build_*")) {
    Expression sum = Expression::Constant(2 + 4 * std::ssize(arguments));
    for (const Node part : arguments) {
      sum = Expression::Of(Op::kAdd, {sum, BytesOf(part)});
    }
    return sum;
  }
  const Value text = As(node, Of(node), ValueType::kText);
  if (text.literal) return Expression::Constant(std::ssize(*text.literal));
  return Expression::Of(Op::kLength, {text.expression});
}

}  // namespace lwsim::internal
