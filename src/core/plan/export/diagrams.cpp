// Graphviz and Mermaid draw a declared key solid and a suggested one dashed.  Their nodes are
// numbered, so that a name appears only in a label.
#include "core/model/json.h"
#include "core/plan/export/formats.h"

namespace spind::plan {
namespace {

// Graphviz reads backslash sequences and HTML entities in a plain label.
std::string dot_string(const std::string& text) {
  const std::string escaped = replaced(replaced(one_line(text), "\\", "\\\\"), "\"", "\\\"");
  return '"' + replaced(escaped, "&", "&amp;") + '"';
}

// Mermaid reads Markdown, HTML and directives in a label, and the word "direction" anywhere.  So
// all punctuation but the harmless is written by its number.
std::string mermaid_string(const std::string& name) {
  const std::string text = ' ' + one_line(name);
  const std::string lower = lower_case(text);
  std::string spelled;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const char letter = text[at];
    const bool is_harmless =
        static_cast<unsigned char>(letter) > 127 || is_letter_or_digit(letter) ||
        contains(std::string_view("(),"), letter) ||
        ((letter == '_' || letter == '.') && is_letter_or_digit(text[at - 1]) &&
         is_letter_or_digit(text[at + 1])) ||
        (letter == ' ' && text[at - 1] != ' ' && at + 1 < text.size());
    const bool ends_keyword = std::string_view(lower).substr(0, at + 1).ends_with("direction");
    spelled += is_harmless && !ends_keyword ? std::string(1, letter) : subst("#%s;", int{letter});
  }
  return '"' + spelled + '"';
}

// Only the columns of keys are drawn.  One whose name is no word has that name as its comment.
std::string mermaid_columns(const Node& node) {
  const Attnums primary_key = node.table->primary_key();
  std::string text;
  for (const Column& column : node.table->columns) {
    const bool is_primary = contains(primary_key, column.attnum);
    if (!column.is_readable || !(is_primary || contains(node.linked, column.attnum))) continue;
    const std::string word = as_word(column.name);
    text += subst("    %s %s%s%s\n", as_word(column.declared_type), word, is_primary ? " PK" : "",
                  word == column.name ? "" : ' ' + mermaid_string(column.name));
  }
  return text;
}

// A quoted name in DBML has the escapes of JSON.
std::string dbml_names(const Strings& names, const char* separator) {
  return join(spell_each(names, [](const std::string& name) { return model::as_json(name); }),
              separator);
}

std::string dbml_side(const Table& table, const Strings& columns) {
  return subst("%s.(%s)", dbml_names({table.schema, table.name}, "."), dbml_names(columns, ", "));
}

std::string dbml_table(const Table& table) {
  Attnums primary_key = table.primary_key();
  const auto is_readable = [&](Attnum attnum) { return table.column(attnum).is_readable; };
  if (!std::ranges::all_of(primary_key, is_readable)) primary_key.clear();
  std::string body;
  for (const Column& column : table.columns) {
    if (!column.is_readable) continue;
    body += subst("  %s%s\n", dbml_names({column.name, column.declared_type}, " "),
                  primary_key == Attnums{column.attnum} ? " [pk]"
                  : column.not_null                     ? " [not null]"
                                                        : "");
  }
  if (body.empty()) return {};
  if (primary_key.size() > 1) {
    body +=
        subst("  indexes {\n    (%s) [pk]\n  }\n", dbml_names(table.names_of(primary_key), ", "));
  }
  return subst("\nTable %s {\n%s}\n", dbml_names({table.schema, table.name}, "."), body);
}

}  // namespace

std::string as_dot(const Graph& graph) {
  std::string text = R"(digraph spind {
  rankdir=LR;
  node [shape=box, style=rounded, fontname="Helvetica"];
  edge [fontname="Helvetica", fontsize=10];
)";
  for (const Node& node : graph.nodes) {
    text += subst("  t%s [label=%s%s];\n", graph.number_of(*node.table), dot_string(node.title),
                  node.table == graph.around ? ", penwidth=2" : "");
  }
  for (const Edge& edge : graph.edges) {
    text +=
        subst("  t%s -> t%s [label=%s, %s];\n", graph.number_of(edge.binding.dep),
              graph.number_of(edge.binding.ref), dot_string(edge.label()),
              edge.constraint != nullptr ? "style=solid"
                                         : R"(style=dashed, color="#b45309", fontcolor="#b45309")");
  }
  return text + "}\n";
}

std::string as_mermaid(const Graph& graph) {
  std::string text = "erDiagram\n";
  for (const Node& node : graph.nodes) {
    text += subst("  t%s[%s] {\n%s  }\n", graph.number_of(*node.table), mermaid_string(node.title),
                  mermaid_columns(node));
  }
  for (const Edge& edge : graph.edges) {
    const bool always_has_parent =
        edge.binding.relationship.is_plain() &&
        std::ranges::all_of(edge.binding.pairs,
                            [](const OperandPair& pair) { return pair.dep.not_null; });
    text += subst("  t%s }o%s%s t%s : %s\n", graph.number_of(edge.binding.dep),
                  edge.constraint != nullptr ? "--" : "..", always_has_parent ? "||" : "o|",
                  graph.number_of(edge.binding.ref), mermaid_string(edge.label()));
  }
  return text;
}

// DBML has colours but no dashes, and allows one reference between two different sets of columns,
// whatever their order and its direction.  A declared one goes first.
std::string as_dbml(const Graph& graph) {
  const auto sides_of = [](const Edge& edge) {
    Strings deps = edge.binding.dep_columns();
    Strings refs = edge.binding.ref_columns();
    std::ranges::sort(deps);
    std::ranges::sort(refs);
    return std::pair(dbml_side(edge.binding.dep, deps), dbml_side(edge.binding.ref, refs));
  };
  std::map<std::pair<std::string, std::string>, const Edge*> drawn;
  for (const Edge& edge : graph.edges) {
    const auto [dep, ref] = sides_of(edge);
    const Edge*& chosen = drawn[std::minmax(dep, ref)];
    if (chosen == nullptr || (chosen->constraint == nullptr && edge.constraint != nullptr)) {
      chosen = &edge;
    }
  }
  std::string text = "// Suggested keys are orange.\n";
  for (const Node& node : graph.nodes) text += dbml_table(*node.table);
  for (const Edge& edge : graph.edges) {
    const auto [dep, ref] = sides_of(edge);
    if (dep == ref || drawn[std::minmax(dep, ref)] != &edge) continue;
    text += subst("\n// %s\nRef: %s > %s%s\n", one_line(edge.label()),
                  dbml_side(edge.binding.dep, edge.binding.dep_columns()),
                  dbml_side(edge.binding.ref, edge.binding.ref_columns()),
                  edge.constraint == nullptr ? " [color: #b45309]" : "");
  }
  return text;
}

}  // namespace spind::plan
