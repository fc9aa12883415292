// The exports that programs read.
#include "core/model/json.h"
#include "core/plan/export/formats.h"
#include "core/plan/export/listed_key.h"
#include "core/plan/export/migration.h"
#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

constexpr int kJsonFormatVersion = 1;

template <typename Value>
std::optional<Value> only_if(bool is_there, Value value) {
  return is_there ? std::optional(std::move(value)) : std::nullopt;
}

JsonObject table_as_json(const Table& table) {
  std::vector<JsonObject> columns;
  for (const Column& column : table.columns) {
    if (!column.is_readable) continue;
    columns.emplace_back()
        .add("name", column.name)
        .add("type", column.declared_type)
        .add("not_null", column.not_null);
  }
  const Strings primary_key = table.names_of(table.primary_key());
  return JsonObject()
      .add("schema", table.schema)
      .add("name", table.name)
      .add("columns", columns)
      .add("primary_key", only_if(!primary_key.empty(), primary_key));
}

std::string status_of(const Edge& edge) {
  if (edge.suggestion) return name_of(edge.suggestion->status);
  if (edge.is_enforced()) return "enforced";
  return name_of(standing_of(edge.binding, edge.tally).status);
}

std::string held_back_if_accepted(Edge edge) {
  edge.decision = Verdict::kAccepted;
  return edge.id ? why_held_back(edge) : "";
}

JsonObject edge_as_json(const Edge& edge) {
  JsonObject json;
  ListedKey::fields(ListedKey(edge),
                    [&](const char* name, const auto& value) { json.add(name, value); });
  return json;
}

std::vector<JsonObject> edges_as_json(const Graph& graph) {
  std::vector<JsonObject> edges(graph.edges.size());
  std::ranges::transform(graph.edges, edges.begin(), edge_as_json);
  return edges;
}

JsonObject metanome_side(const std::string& table, const Strings& columns) {
  std::vector<JsonObject> identifiers;
  for (const std::string& column : columns) {
    identifiers.emplace_back().add("tableIdentifier", table).add("columnIdentifier", column);
  }
  return JsonObject().add("columnIdentifiers", identifiers);
}

}  // namespace

JsonObject identity_of(const Binding& binding) {
  const Relationship& sides = binding.relationship;
  JsonObject line;
  line.add("dep_schema", binding.dep.schema)
      .add("dep_table", binding.dep.name)
      .add("dep_columns", binding.dep_columns());
  if (!sides.subpath.empty()) line.add("path", sides.subpath);
  line.add("ref_schema", binding.ref.schema)
      .add("ref_table", binding.ref.name)
      .add("ref_columns", binding.ref_columns());
  if (sides.has_condition()) {
    line.add("condition_column", binding.dep.column(sides.condition.attnum).name)
        .add("condition_kind", name_of(sides.condition.kind))
        .add("condition_value", sides.condition.value);
  }
  return line;
}

ListedKey::ListedKey(const Edge& edge)
    : id(edge.id),
      constraint(edge.constraint != nullptr ? std::optional(edge.constraint->name) : std::nullopt),
      names(names_of(edge.binding)),
      relationship(edge.binding.relationship),
      condition(shown_condition(edge.binding)),
      decision(edge.decision),
      status(status_of(edge)),
      evidence(edge.suggestion ? std::optional(edge.suggestion->evidence) : std::nullopt),
      tally(edge.tally),
      identity(identity_of(edge.binding).text()),
      held_back(held_back_if_accepted(edge)) {}

std::string as_json(const Graph& graph, const std::optional<std::string>& label) {
  std::vector<JsonObject> tables;
  tables.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) tables.push_back(table_as_json(*node.table));
  return JsonObject()
             .add("format_version", kJsonFormatVersion)
             .add("database", graph.catalog.server->database)
             .add("label", label)
             .add("tables", tables)
             .add("relationships", edges_as_json(graph))
             .text() +
         '\n';
}

std::string as_metanome(const std::set<Names>& dependencies) {
  std::set<std::string> schemas;
  std::map<std::size_t, std::string> by_arity;
  for (const Names& each : dependencies) schemas.insert({each.dep_schema, each.ref_schema});
  const auto title = [&](const std::string& schema, const std::string& table) {
    return schemas.size() > 1 ? schema + '.' + table : table;
  };
  for (const Names& each : dependencies) {
    by_arity[each.dep_columns.size()] +=
        JsonObject()
            .add("type", "InclusionDependency")
            .add("dependant",
                 metanome_side(title(each.dep_schema, each.dep_table), each.dep_columns))
            .add("referenced",
                 metanome_side(title(each.ref_schema, each.ref_table), each.ref_columns))
            .text() +
        '\n';
  }
  return join(spell_each(by_arity, [](const auto& level) { return level.second; }), "");
}

}  // namespace spind::plan
