#include "sql/compile.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "plan/text_datum.h"
#include "sql/builtin.h"
#include "sql/builtin_scripts.h"
#include "sql/literals.h"
#include "sql/schema.h"
#include "sql/script_compiler.h"

namespace lwsim::internal {
namespace {

// As pgbench reads -D when an expression uses it.
void DefineVariable(const std::string& text, ScriptVariables::Facts& facts) {
  facts.text = text;
  facts.is_text = false;
  if (const std::optional<Datum> integer = ParseInteger(text)) {
    facts.initial = *integer;
  } else if (const std::optional<double> real = ParseReal(text)) {
    facts.initial = *real;
  } else if (const std::optional<bool> truth = ParseBoolean(text)) {
    facts.initial = *truth;
  } else if (SameName(text, "null")) {
    facts.initial = std::monostate();
  } else {
    facts.initial = TextDatum(text);
    facts.is_text = true;
  }
}

absl::Status DefineVariables(const Sources& sources,
                             ScriptVariables& variables) {
  const auto define = [&](std::string_view name, const std::string& text) {
    const size_t variable = variables.Add(name);
    DefineVariable(text, variables.facts[variable]);
  };
  define("scale", absl::StrCat(sources.scale));
  define("random_seed", absl::StrCat(static_cast<int64_t>(sources.seed)));
  define("default_seed",
         absl::StrCat(static_cast<int64_t>(Mix(~sources.seed))));
  for (const auto& [name, text] : sources.defines) {
    if (name.empty() || LengthOfName(name) < name.size()) {
      return absl::InvalidArgumentError("-D: " + Quoted(name) +
                                        " is not a variable's name.");
    }
    define(name, text);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<ScriptText>> ReadScripts(
    const Sources& sources, ScriptVariables& variables) {
  std::vector<ScriptText> texts;
  const auto read = [&](const std::string& name, std::string_view text,
                        bool is_built_in, bool is_beside) -> absl::Status {
    std::string scratch;
    LWSIM_ASSIGN_OR_RETURN(
        std::vector<ScriptLine> lines,
        ReadScript(WithPlainSpaces(text, scratch), name, variables.names));
    variables.facts.resize(variables.names.names().size());
    for (const ScriptLine& line : lines) {
      if (line.kind != ScriptLine::Kind::kSet) continue;
      variables.facts[line.variable].is_assigned = true;
    }
    texts.push_back({name, std::move(lines), is_built_in, is_beside});
    return absl::OkStatus();
  };
  for (const Sources::WeightedScript& script : sources.scripts) {
    LWSIM_ASSIGN_OR_RETURN(
        const std::string text,
        script.text ? *script.text
                    : BuiltInScript(script.name, sources.statement_repeats));
    LWSIM_RETURN_IF_ERROR(read(script.name, text, !script.text, false));
  }
  for (const Sources::File& file : sources.beside) {
    LWSIM_RETURN_IF_ERROR(read(file.name, file.text, false, true));
  }
  return texts;
}

// So that the self-check of sums covers the history too.
void StoreHistoryDeltas(const Schema& schema, CatalogBuilder& builder) {
  for (TableId id = 0; id < schema.tables.size(); ++id) {
    const std::optional<int> delta = schema.tables[id].FindColumn("delta");
    if (schema.tables[id].name == "pgbench_history" && delta)
      builder.Store(id, *delta);
  }
}

absl::StatusOr<Program> CompileAll(const Sources& sources, const Schema& schema,
                                   std::vector<ScriptText>& texts,
                                   ScriptVariables variables,
                                   bool stores_sums) {
  CatalogBuilder builder(schema);
  if (stores_sums) StoreHistoryDeltas(schema, builder);
  const auto count_facts = [&] {
    size_t count = variables.CountFacts();
    for (TableId id = 0; id < schema.tables.size(); ++id) {
      count += builder.stored(id).size();
    }
    return count;
  };
  // One statement's need of a column or a variable makes another compute it.
  for (bool is_final = false;;) {
    const size_t facts = count_facts();
    planner::Context context{schema, builder, is_final, stores_sums};
    Program program;
    for (size_t i = 0; i < texts.size(); ++i) {
      LWSIM_ASSIGN_OR_RETURN(Script script,
                             CompileScript(texts[i], sources.is_simple_protocol,
                                           variables, context));
      if (!texts[i].is_beside) script.weight = sources.scripts[i].weight;
      (texts[i].is_beside ? program.beside : program.scripts)
          .push_back(std::move(script));
    }
    if (!is_final) {
      is_final = count_facts() == facts;
      continue;
    }
    LWSIM_ASSIGN_OR_RETURN(program.catalog, builder.Build());
    for (const ScriptVariables::Facts& one : variables.facts) {
      program.variables.push_back(one.initial);
    }
    program.variable_names = variables.names.names();
    program.client_id_variable = variables.names.NumberOf("client_id");
    program.statements = context.statements;
    program.query_ids = context.query_ids.size();
    program.notes = schema.notes;
    program.notes.insert(program.notes.end(), context.notes.begin(),
                         context.notes.end());
    return program;
  }
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Program>> Compile(const Sources& sources) {
  ScriptVariables variables;
  variables.Add("client_id");
  LWSIM_RETURN_IF_ERROR(DefineVariables(sources, variables));
  LWSIM_ASSIGN_OR_RETURN(std::vector<ScriptText> texts,
                         ReadScripts(sources, variables));
  std::vector<SchemaFile> files = sources.schema;
  if (files.empty()) {
    files.push_back({"pgbench's tables",
                     PgbenchSchema({sources.scale, sources.is_unlogged})});
  }
  LWSIM_ASSIGN_OR_RETURN(const Schema schema, ReadSchema(files, sources.rows));
  absl::StatusOr<Program> program =
      CompileAll(sources, schema, texts, variables, true);
  // A self-check is no reason to refuse a column that cannot be computed.
  if (!program.ok())
    program = CompileAll(sources, schema, texts, variables, false);
  if (!program.ok()) return program.status();
  return std::make_shared<const Program>(*std::move(program));
}

}  // namespace lwsim::internal
