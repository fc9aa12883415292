#include "core/plan/sql/rows.h"

#include "core/model/message.h"
#include "core/model/subpath.h"
#include "core/plan/sql/citus.h"

namespace spind::plan {
namespace {

bool is_whole_number(std::string_view text) {
  if (text == "0") return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text[0] != '0' && trimmed(text, "0123456789").empty();
}

bool is_in_document(const Binding& binding) {
  return !binding.relationship.subpath.empty() &&
         holds_documents(binding.catalog, binding.first_dep_column());
}

// A name for the JSON type of a scalar, other than its column's.
const char* json_type_alias(const Operand& column) {
  return column.name == "spind_json_type" ? "spind_json_kind" : "spind_json_type";
}

// For a select list: yields each value at the subpath.  jsonpath's strict mode keeps a step from
// looking through an array, and its silence passes over a value of the wrong kind.
std::string follow(const Catalog& catalog, Operand column, std::string_view subpath) {
  std::string reached = catalog.quoted(column.name);
  if (const std::optional<Operand> elements = elements_of(catalog, column)) {
    reached = subst("pg_catalog.unnest(%s)", reached);
    subpath.remove_prefix(std::string_view("[]").size());
    column = *elements;
  }
  if (column.is_domain && column.is_document()) reached += "::" + column.type->sql;
  if (column.is(type::kJson)) reached = subst(catalog.server->json_to_jsonb, reached);
  for (const auto& [step, key] : steps_of(subpath)) {
    if (key) {
      reached += subst(" -> %s::text", sql_literal(*key));
    } else if (step != "->{scalar}") {
      reached = subst("pg_catalog.jsonb_path_query(%s, 'strict %s', silent => true)", reached,
                      step == "[]"          ? "$[*]"
                      : step == "->{value}" ? "$.*"
                                            : "$.keyvalue().key");
    }
  }
  return reached;
}

// A scalar of a document is spelled as text there, but only a string or a bigint equals text.
std::string scalar_equal(const Catalog& catalog, const OperandPair& pair, const std::string& scalar,
                         const std::string& ref_source) {
  const std::string json_type = std::string("dep.") + json_type_alias(pair.dep);
  const std::string is_bigint = subst(
      "CASE WHEN %1 ~ '^(0|-?[1-9][0-9]{0,18})$' THEN %1::numeric "
      "BETWEEN '-9223372036854775808' AND '9223372036854775807' END",
      scalar);
  if (pair.ref.is(TypeClass::kNumeric) || pair.ref.is(TypeClass::kFloat)) {
    return subst("%s = CASE WHEN %s = 'number' OR %s THEN %s::numeric END",
                 in_class(pair.ref, ref_source), json_type, is_bigint, scalar);
  }
  std::string sql = equal(catalog, pair, scalar, ref_source);
  if (pair.ref.is(TypeClass::kInteger) || pair.ref.is(TypeClass::kUuid)) return sql;
  return subst("%s AND (%s = 'string' OR %s)", sql, json_type, is_bigint);
}

// IS NULL would look into the fields of a composite.
std::string null_test(const Operand& operand, const std::string& source, bool wants_null) {
  if (operand.is(TypeClass::kPrinted)) {
    return source + (wants_null ? " IS NOT DISTINCT FROM NULL" : " IS DISTINCT FROM NULL");
  }
  return source + (wants_null ? " IS NULL" : " IS NOT NULL");
}

std::string condition_sql(const Binding& binding, bool is_run) {
  const auto& [attnum, kind, value] = binding.relationship.condition;
  const Operand column = operand_of(binding.catalog, binding.dep.column(attnum));
  const std::string source = (is_run ? "dep." : "") + binding.catalog.quoted(column.name);
  const bool is_negated = kind == ConditionKind::kLiveUnless;
  if (kind == ConditionKind::kLiveIfNull) return null_test(column, source, true);
  if (column.is(type::kBool) && (value == "0" || value == "1")) {
    return subst("%s IS %s%s", source, is_negated ? "NOT " : "", value == "1" ? "TRUE" : "FALSE");
  }
  const char* compares = is_negated ? " IS DISTINCT FROM " : " = ";
  if (column.is(TypeClass::kInteger) && is_whole_number(value)) {
    return (is_run ? in_class(column, source) : source) + compares + value;
  }
  return (is_run ? as_text(column, source) : source) + compares + sql_literal(value);
}

std::string for_all_pairs(const Binding& binding, decltype(&equal) compare) {
  return join(spell_each(binding.pairs,
                         [&](const OperandPair& pair) {
                           return compare(binding.catalog, pair, dep_column(binding, pair),
                                          ref_column(binding, pair));
                         }),
              " AND ");
}

}  // namespace

// The one column has the name of the column that holds the values, so that the predicates need not
// know of subpaths.  A scalar of a document comes as text, with its JSON type beside it.
std::string dependent_rows(const Binding& binding) {
  const Catalog& catalog = binding.catalog;
  std::string table = catalog.scan_of(binding.dep);
  if (binding.relationship.subpath.empty()) return table;
  if (!binding.subpath_fits) throw Error(sqlstate::kDatatypeMismatch, {type_mismatch(binding)});

  const Operand column = binding.first_dep_column();
  if (binding.relationship.subpath == kListItems) {
    return subst(
        R"((SELECT nullif(btrim(item, ' "[]{}'), '') COLLATE "default" AS %s FROM %s AS listing, )"
        R"(pg_catalog.unnest(string_to_array(translate(%s COLLATE "C", ';|', ',,'), ',')) AS item))",
        catalog.quoted(column.name), table,
        as_text(column, "listing." + catalog.quoted(column.name)));
  }
  const std::string values = follow(catalog, column, binding.relationship.subpath);
  if (!is_in_document(binding)) {
    return subst("(SELECT %s AS %s FROM %s)", values, catalog.quoted(column.name), table);
  }
  // OFFSET 0 has each document fetched once.
  return subst(
      "(SELECT CASE jsonb_typeof(v) WHEN 'number' THEN trim_scale(v::numeric)::text "
      "ELSE v #>> '{}'::text[] END AS %s, jsonb_typeof(v) AS %s "
      "FROM (SELECT %s FROM %s OFFSET 0) AS reached (v) "
      "WHERE jsonb_typeof(v) IN ('number', 'string', 'boolean'))",
      catalog.quoted(column.name), json_type_alias(column), values, table);
}

std::optional<std::string> shown_condition(const Binding& binding) {
  if (!binding.relationship.has_condition()) return std::nullopt;
  return condition_sql(binding, false);
}

std::string dep_column(const Binding& binding, const OperandPair& pair) {
  return "dep." + binding.catalog.quoted(pair.dep.name);
}

std::string ref_column(const Binding& binding, const OperandPair& pair) {
  return "ref." + binding.catalog.quoted(pair.ref.name);
}

std::string is_child_of_ref(const Binding& binding) {
  return for_all_pairs(binding, is_in_document(binding) ? scalar_equal : equal);
}

std::string is_nearly_child_of_ref(const Binding& binding) {
  return for_all_pairs(binding, nearly_equal);
}

std::string meets_condition(const Binding& binding) {
  return binding.relationship.has_condition() ? condition_sql(binding, true) : "";
}

// Validation passes over a composite value with a null field, as IS NOT NULL does.
std::string is_counted(const Binding& binding) {
  const Strings has_value = spell_each(binding.pairs, [&](const OperandPair& pair) {
    const std::string source = dep_column(binding, pair);
    return can_reference(binding.catalog, pair.dep, pair.ref) ? source + " IS NOT NULL"
                                                              : null_test(pair.dep, source, false);
  });
  return join(
      {is_match_full(binding) ? subst("(%s)", join(has_value, " OR ")) : join(has_value, " AND "),
       meets_condition(binding)},
      " AND ");
}

std::string is_violation(const Binding& binding) {
  const std::string parents =
      subst("FROM %s AS ref WHERE %s", parent_rows(binding, true), is_child_of_ref(binding));
  const auto period = std::ranges::find(binding.pairs, true, &OperandPair::is_period);
  if (period == binding.pairs.end()) {
    return subst("%s AND NOT EXISTS (SELECT %s)", is_counted(binding), parents);
  }
  return subst(
      "%s AND (%s OPERATOR(pg_catalog.<@) (SELECT pg_catalog.range_agg(%s) %s)) IS NOT TRUE",
      is_counted(binding), dep_column(binding, *period), ref_column(binding, *period), parents);
}

std::string is_near_miss(const Binding& binding) {
  if (has_period(binding) || std::ranges::none_of(binding.pairs, can_differ_in_spelling)) return {};
  return subst("EXISTS (SELECT FROM %s AS ref WHERE %s)", parent_rows(binding, false),
               is_nearly_child_of_ref(binding));
}

std::string is_orphan(const Binding& binding) {
  return join({is_violation(binding), is_placeholder(binding)}, " AND NOT ");
}

std::string is_placeholder(const Binding& binding) {
  return is_placeholder(binding, dep_column(binding, binding.pairs[0]));
}

std::string is_placeholder(const Binding& binding, const std::string& source) {
  constexpr std::size_t kUuidLength = 36;
  const Operand& column = binding.pairs[0].dep;
  Strings listed;
  for (const std::string& value : binding.catalog.server->placeholders) {
    const bool is_uuid = value.size() == kUuidLength && trimmed(value, "0123456789abcdef-").empty();
    if (column.is_number() && is_whole_number(value)) {
      listed.push_back(value);
    } else if (column.is(TypeClass::kText) || (column.is(TypeClass::kUuid) && is_uuid)) {
      listed.push_back(sql_literal(value));
    }
  }
  if (listed.empty() || binding.pairs.size() > 1) return {};
  return subst("%s IN (%s)", (column.is_number() ? in_class : as_text)(column, source),
               join(listed, ", "));
}

// A constant prints as 0, '-1'::integer or ''::text, and anything more in parentheses.
std::optional<std::string> placeholder_default(const Binding& binding) {
  const std::string& sql = binding.dep.column(binding.relationship.dep_attnums[0]).default_sql;
  const std::string value(trimmed(std::string_view(sql).substr(0, sql.find("::")), "()'"));
  const bool is_constant = !sql.empty() && !sql.ends_with(')');
  if (!is_constant || is_placeholder(binding).empty() ||
      !contains(binding.catalog.server->placeholders, value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace spind::plan
