// Settings for dbt and tbls.
#include "core/model/json.h"
#include "core/plan/export/formats.h"
#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

constexpr std::size_t kNameHashDigits = 6;

// A JSON string is a YAML string, but for a few characters that YAML forbids or takes for line
// breaks.  The dollar is escaped because tbls would expand it.
std::string yaml_string(const Catalog& catalog, const std::string& text) {
  std::string yaml = replaced(replaced(model::as_json(text), "$", "\\u0024"), "\x7f", "\\u007f");
  if (!catalog.server->is_utf8) return yaml;
  for (unsigned code = 0x80; code < 0xa0; ++code) {
    yaml =
        replaced(yaml, std::string{'\xc2', static_cast<char>(code)}, "\\u" + four_hex_digits(code));
  }
  for (const auto& [bytes, escape] : {std::pair{"\xe2\x80\xa8", "\\u2028"},
                                      {"\xe2\x80\xa9", "\\u2029"},
                                      {"\xef\xbb\xbf", "\\ufeff"},
                                      {"\xef\xbf\xbe", "\\ufffe"},
                                      {"\xef\xbf\xbf", "\\uffff"}}) {
    yaml = replaced(yaml, bytes, escape);
  }
  return yaml;
}

// Of a pair whose collations differ.
std::string collation_of(const Catalog& catalog, const Operand& dep, const Operand& ref) {
  return catalog.collations.at(ref.collation != 0 ? ref.collation : dep.collation).sql;
}

class Dbt {
 public:
  explicit Dbt(const Catalog& catalog) : catalog_(catalog) {}

  // The test cannot look inside a column, and dbt would run a condition with braces as a template.
  static bool can_test(const Edge& edge) {
    std::string pasted = shown_condition(edge.binding).value_or("");
    for (const auto& [dep, ref, is_period] : edge.binding.pairs) {
      if (dep.collation != ref.collation) pasted += collation_of(edge.binding.catalog, dep, ref);
    }
    return edge.binding.relationship.subpath.empty() &&
           std::ranges::none_of(Strings{"{{", "{%", "{#"}, [&](const std::string& opening) {
             return pasted.find(opening) != std::string::npos;
           });
  }

  [[nodiscard]] std::string source(const std::string& schema) const {
    return subst(
        "\n  - name: %s\n    schema: %s\n    quoting: {schema: false, identifier: false}\n"
        "    tables:",
        yaml(alias(schema)), yaml(identifier(schema)));
  }

  [[nodiscard]] std::string table(const std::string& name) const {
    std::string text = "\n      - name: " + yaml(alias(name));
    if (identifier(name) != alias(name)) text += "\n        identifier: " + yaml(identifier(name));
    return text;
  }

  // The test compares one value, so several columns become a row.  Like a foreign key, it passes
  // over a row with a null in it.  dbt names a test after its arguments, so one with a condition
  // needs a name of its own.
  [[nodiscard]] std::string test(const Edge& edge) const {
    const Binding& binding = edge.binding;
    const bool is_row = binding.pairs.size() > 1;
    Strings deps;
    Strings refs;
    for (const auto& [dep, ref, is_period] : binding.pairs) {
      // Two rows compare only if their fields have the very same types.
      const bool types_differ =
          !can_reference(catalog_, dep, ref) ||
          (is_row && (dep.type != ref.type || dep.is_domain || ref.is_domain));
      deps.push_back(types_differ ? comparable_with(dep, ref, is_row) : identifier(dep.name));
      refs.push_back(types_differ ? comparable_with(ref, dep, is_row) : identifier(ref.name));
      // Each side leaves its subquery with its own collation, so the parent's must be on both.
      if (dep.collation == ref.collation || (!types_differ && ref.collation == 0)) continue;
      // A cast to text has the default.
      if (dep.collation + ref.collation == kDefaultCollation) continue;
      (ref.collation != 0 ? deps : refs).back() += " COLLATE " + collation_of(catalog_, dep, ref);
    }
    const char* shape = is_row ? "(%s)" : "%s";
    std::string text = subst(
        "\n          - relationships:\n              arguments:\n                column_name: %s\n"
        "                to: %s\n                field: %s",
        yaml(subst(shape, join(deps, ", "))),
        yaml(subst("source('%s', '%s')", alias(binding.ref.schema), alias(binding.ref.name))),
        yaml(subst(shape, join(refs, ", "))));
    if (const auto condition = shown_condition(binding)) {
      text +=
          subst("\n              name: spind_%s\n              config:\n                where: %s",
                edge.id.value_or(0), yaml(*condition));
    }
    return text;
  }

 private:
  [[nodiscard]] std::string yaml(const std::string& text) const {
    return yaml_string(catalog_, text);
  }

  // What source() calls a schema or a table.
  [[nodiscard]] std::string alias(const std::string& name) const {
    const auto is_plain = [](char letter) { return is_letter_or_digit(letter) || letter == '_'; };
    if (std::ranges::all_of(name, is_plain)) return name;
    return as_word(name) + '_' + catalog_.server->sha256_hex(name).substr(0, kNameHashDigits);
  }

  // dbt pastes names into SQL as they are, after running them as Jinja templates, some of them
  // twice.  An identifier with Unicode escapes has no brace to start a template with.
  [[nodiscard]] std::string identifier(const std::string& name) const {
    const auto is_special = [](unsigned char letter) {
      return letter < ' ' || letter == '{' || letter == '}' || letter == '\\';
    };
    if (std::ranges::none_of(name, is_special)) return catalog_.quoted(name);
    std::string escaped;
    for (const char letter : replaced(name, "!", "!!")) {
      escaped += is_special(letter) || letter == '"' ? '!' + four_hex_digits(letter)
                                                     : std::string(1, letter);
    }
    return subst(R"(U&"%s" UESCAPE '!')", escaped);
  }

  [[nodiscard]] std::string comparable_with(const Operand& own, const Operand& other,
                                            bool is_row) const {
    const std::string source = identifier(own.name);
    if (is_row && own.is(TypeClass::kTimestamp) && other.is(TypeClass::kTimestamp)) {
      return source + "::timestamp";
    }
    if (!own.is_number()) return source + "::text";
    return !is_row && other.is_number() ? in_class(own, source) : as_text(own, source);
  }

  const Catalog& catalog_;
};

}  // namespace

std::string as_dbt(const Graph& graph) {
  const Dbt dbt(graph.catalog);
  Strings untested;
  // By schema and table.  A parent is listed too, with no tests.
  std::map<std::string, std::map<std::string, std::string>> tests;
  for (const Edge& edge : graph.edges) {
    if (edge.is_enforced()) continue;
    if (!Dbt::can_test(edge)) {
      untested.push_back(std::to_string(edge.id.value_or(0)));
      continue;
    }
    tests[edge.binding.dep.schema][edge.binding.dep.name] += dbt.test(edge);
    tests[edge.binding.ref.schema].try_emplace(edge.binding.ref.name);
  }
  std::string text = untested.empty()
                         ? ""
                         : subst(
                               "# No relationships test fits these ids, which spind_check can "
                               "watch: %s\n",
                               join(untested, ", "));
  text += tests.empty() ? "version: 2\nsources: []" : "version: 2\nsources:";
  for (const auto& [schema, tables] : tests) {
    text += dbt.source(schema);
    for (const auto& [table, listed] : tables) {
      text += dbt.table(table) + (listed.empty() ? "" : "\n        data_tests:" + listed);
    }
  }
  return text + '\n';
}

std::string as_tbls(const Graph& graph) {
  const auto yaml = [&](const std::string& text) { return yaml_string(graph.catalog, text); };
  std::string relations;
  for (const Edge& edge : graph.edges) {
    if (edge.constraint != nullptr) continue;
    const Binding& binding = edge.binding;
    relations += subst(
        "\n  - table: %s\n    columns: [%s]\n    parentTable: %s\n    parentColumns: [%s]\n"
        "    def: %s",
        yaml(binding.dep.schema + '.' + binding.dep.name),
        join(spell_each(binding.dep_columns(), yaml), ", "),
        yaml(binding.ref.schema + '.' + binding.ref.name),
        join(spell_each(binding.ref_columns(), yaml), ", "), yaml("spind: " + edge.label()));
  }
  return subst("relations:%s\n", relations.empty() ? " []" : relations);
}

}  // namespace spind::plan
