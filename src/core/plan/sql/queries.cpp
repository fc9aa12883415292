#include "core/plan/sql/queries.h"

#include "core/plan/sql/citus.h"
#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

// A query costs several times as much for each row, but can look a small child up in its parent's
// index instead of reading the parent.
constexpr double kRowsReadPerLookup = 20;

std::string or_else(const std::string& predicate, const char* otherwise) {
  return predicate.empty() ? otherwise : predicate;
}

std::optional<double> estimated_rows(const Catalog& catalog, const Table& table) {
  constexpr int kTellsEmptyFromUnknown = 140000;
  double rows = 0;
  for (const Table* part : catalog.tree_of(table)) {
    if (part->is_partitioned()) continue;
    if (part->rows < 0 || (part->rows == 0 && catalog.server->version < kTellsEmptyFromUnknown))
      return std::nullopt;
    rows += part->rows;
  }
  return rows;
}

}  // namespace

const Table* untrusted_relation(const Binding& binding) {
  for (const Table* table : binding.tables()) {
    if ((table->kind == 'v' || table->kind == 'f') && !table->is_trusted) return table;
  }
  return sees_heirs(binding) && !binding.ref.is_trusted ? &binding.ref : nullptr;
}

std::string recount_query(const Binding& binding) {
  const std::string on_all_rows =
      binding.relationship.skips_deleted_rows()
          ? subst(", (SELECT count(*) FROM %s AS dep WHERE %s) AS blocking",
                  dependent_rows(binding), is_violation(binding.on_all_rows()))
          : "";
  return subst(
      "SELECT * FROM (SELECT count(*) FILTER (WHERE %2) AS total, count(*) "
      "FROM %1 AS dep WHERE %6) AS counted, "
      "(SELECT count(*) FILTER (WHERE NOT %4) AS orphans, count(*) FILTER (WHERE %4) "
      "FROM %1 AS dep WHERE %3) AS violating%5",
      dependent_rows(binding), is_counted(binding), is_violation(binding),
      or_else(is_placeholder(binding), "false"), on_all_rows,
      or_else(meets_condition(binding), "true"));
}

// Only the values that are listed are classified, with one more pass over the parent.
std::string orphans_query(const Binding& binding, std::optional<std::int64_t> most_values) {
  const Catalog& catalog = binding.catalog;
  Strings columns;
  Strings aliases;
  Strings sources;
  Strings is_near;
  Strings castable;
  for (const OperandPair& pair : binding.pairs) {
    columns.push_back(dep_column(binding, pair));
    aliases.push_back(subst("v%s", columns.size()));
    const std::string& source = sources.emplace_back("orphan." + aliases.back());
    is_near.push_back(nearly_equal(catalog, pair, source, ref_column(binding, pair)));
    castable.push_back(is_castable(catalog, pair, source));
  }
  const Operand& first = binding.pairs[0].dep;
  const std::string shown = sources.size() > 1           ? subst("ROW(%s)", join(sources, ", "))
                            : first.is(TypeClass::kText) ? as_text(first, sources[0])
                                                         : sources[0];
  return subst(R"(
      WITH orphan (%2, n, place) AS MATERIALIZED (
          SELECT %1, count(*), row_number() OVER (ORDER BY count(*) DESC, %1)
          FROM %3 AS dep WHERE %4 GROUP BY %1 ORDER BY count(*) DESC, %1 LIMIT %5),
      near AS MATERIALIZED (
          SELECT place FROM orphan WHERE %6 AND EXISTS (SELECT FROM %7 AS ref WHERE %8)))",
               join(columns, ", "), join(aliases, ", "), dependent_rows(binding),
               is_violation(binding), most_values ? std::to_string(*most_values) : "ALL",
               is_near_miss(binding).empty() ? "false" : "true", parent_rows(binding, false),
               join(is_near, " AND ")) +
         subst(R"(
      SELECT concat(%s), n,
             CASE WHEN %s THEN 'placeholder'
                  WHEN near.place IS NOT NULL THEN 'near_miss'
                  WHEN %s THEN 'missing'
                  ELSE 'uncastable' END
      FROM orphan LEFT JOIN near USING (place) ORDER BY place)",
               shown, or_else(is_placeholder(binding, sources[0]), "false"),
               or_else(join(castable, " AND "), "true"));
}

bool engine_agrees(const Binding& binding) {
  return !is_match_full(binding) && !sees_heirs(binding) &&
         std::ranges::all_of(binding.pairs, [&](const OperandPair& pair) {
           return engine_agrees(binding.catalog, pair);
         });
}

bool suits_engine(const Binding& binding) {
  // Citus runs a query where the shards are, while the engine would fetch their rows.
  if (has_shards(binding) || !binding.relationship.is_plain() || !engine_agrees(binding) ||
      std::ranges::any_of(binding.tables(), [](const Table* table) {
        return !table->is_ordinary() && table->kind != 'm';
      })) {
    return false;
  }
  const std::optional<double> dep_rows = estimated_rows(binding.catalog, binding.dep);
  const std::optional<double> ref_rows = estimated_rows(binding.catalog, binding.ref);
  return !(dep_rows && ref_rows && *dep_rows * kRowsReadPerLookup < *ref_rows &&
           binding.ref.has_key(binding.relationship.ref_attnums));
}

}  // namespace spind::plan
