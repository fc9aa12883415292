#include "core/plan/repair/parents.h"

#include "core/plan/repair/side_effects.h"
#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

// A stray key, such as 2147483647, must not use the sequence up.
constexpr int kMostPercentSkipped = 10;

std::string parent_value(const Binding& binding, const OperandPair& pair) {
  const std::string value = converted(binding.catalog, pair, dep_column(binding, pair));
  return pair.dep.sized_type == pair.ref.sized_type ? value : value + "::" + pair.ref.sized_type;
}

// A length or a precision cuts a value short without a word.
std::string fits(const Binding& binding, const OperandPair& pair) {
  const Catalog& catalog = binding.catalog;
  const std::string source = dep_column(binding, pair);
  const bool converts = !can_reference(catalog, pair.dep, pair.ref);
  if (!converts && pair.dep.sized_type == pair.ref.sized_type) return {};
  if (pair.ref.is(TypeClass::kInteger)) {
    return converts ? is_castable(catalog, pair, source)
                    : subst("%s BETWEEN %s", in_class(pair.dep, source), range_of(pair.ref));
  }
  const std::string stored = parent_value(binding, pair);
  if (!converts) return equal(catalog, pair, source, stored);
  return if_castable(
      catalog, pair, source,
      equal(catalog, {pair.ref, pair.ref}, converted(catalog, pair, source), stored));
}

// ALTER SEQUENCE holds up nextval until the commit, so that no value which was given out meanwhile
// is given out again.  It also voids what other sessions have cached.
Statement advance(const Change& change, const OperandPair& pair, const Sequence& sequence) {
  const Binding& binding = change.binding;
  const std::optional<std::int64_t> room = largest_value(pair.ref);
  const std::int64_t end = room ? std::clamp(sequence.end, -*room, *room) : sequence.end;
  return subst(
      lines("SELECT pg_catalog.array_agg(DISTINCT %1::numeric) INTO keys FROM %2 AS dep\n"
            "WHERE %3;\n"
            "ALTER SEQUENCE %4 INCREMENT BY %5;\n"
            "PERFORM pg_catalog.setval(%6, %7(key)::bigint)\n"
            "FROM pg_catalog.unnest(keys) AS key, (SELECT last_value::numeric AS last FROM %4) AS "
            "now\n"
            "WHERE key BETWEEN SYMMETRIC last AND last + (%8::numeric - last) * %9.0 / 100.0\n"
            "HAVING count(*) > 0"),
      in_class(pair.ref, parent_value(binding, pair)), binding.catalog.scan_of(binding.dep),
      change.targets, sequence.sql, sequence.increment, sql_literal(sequence.sql),
      sequence.increment > 0 ? "max" : "min", sql_literal(std::to_string(end)),
      kMostPercentSkipped);
}

}  // namespace

std::string why_no_new_parents(const Binding& binding) {
  const Catalog& catalog = binding.catalog;
  if (has_period(binding)) return "A new parent's period could overlap another's.";
  if (!std::ranges::all_of(catalog.tree_of(binding.ref), &Table::is_ordinary)) {
    return "The parent is not an ordinary table.";
  }
  Strings required;
  for (const Column& column : binding.ref.columns) {
    const bool is_key = contains(binding.relationship.ref_attnums, column.attnum);
    if (is_key && column.is_generated) return "The parent's key is generated from other columns.";
    if (is_key && !column.sequences.empty() && binding.ref.citus.has_shards) {
      return "Citus cannot hold the parent's sequence still while it is moved past the new keys.";
    }
    if (!is_key && operand_of(catalog, column).not_null &&
        !(column.has_default || catalog.types.at(column.type).has_default || column.is_identity)) {
      required.push_back(column.name);
    }
  }
  if (required.empty()) return {};
  return subst("These columns of %s are NOT NULL and have no default: %s.",
               catalog.name_of(binding.ref), catalog.quoted(required));
}

// Under MATCH FULL, no parent helps a row that is partly null.
std::string fits_parent(const Binding& binding) {
  Strings tests;
  for (const OperandPair& pair : binding.pairs) {
    if (is_match_full(binding)) tests.push_back(dep_column(binding, pair) + " IS NOT NULL");
    tests.push_back(fits(binding, pair));
  }
  return join(tests, " AND ");
}

// '042' has no parent as text, but its converted value may have one.  OFFSET 0 keeps that test, and
// its cast, away from the rows that will not cast.
void insert_parents(Change& change) {
  const Binding& binding = change.binding;
  const Catalog& catalog = binding.catalog;
  Strings values;
  Strings is_present;
  for (const OperandPair& pair : binding.pairs) {
    const std::string alias = subst("v%s", values.size() + 1);
    const bool has_collation = pair.ref.collation != 0 && pair.ref.collation != pair.dep.collation;
    values.push_back(subst(
        "%s%s AS %s", parent_value(binding, pair),
        has_collation ? " COLLATE " + catalog.collations.at(pair.ref.collation).sql : "", alias));
    is_present.push_back(
        equal(catalog, {pair.ref, pair.ref}, "wanted." + alias, ref_column(binding, pair)));
    for (const Sequence& sequence : binding.ref.find_column(pair.ref.name)->sequences) {
      if (!pair.ref.is_number()) continue;
      change.preparations.push_back(advance(change, pair, sequence));
      change.other_lock = "SHARE ROW EXCLUSIVE on the sequence for a moment";
      change.note += subst(
          " Sequence %s is moved past the new keys, but not for one that "
          "would use up more than %s%% of what is left.",
          sequence.sql, kMostPercentSkipped);
    }
  }
  const std::string parent = catalog.name_of(binding.ref);
  change.statement = {subst(lines(R"(WITH inserted AS (
    INSERT INTO %1 (%2) OVERRIDING SYSTEM VALUE
    SELECT * FROM (SELECT DISTINCT %3 FROM %4 AS dep
    WHERE %5 OFFSET 0) AS wanted
    WHERE NOT EXISTS (SELECT FROM %1 AS ref WHERE %6)
    RETURNING *)
INSERT INTO %7 SELECT * FROM inserted)"),
                            parent, catalog.quoted(binding.ref_columns()), join(values, ", "),
                            catalog.scan_of(binding.dep), change.is_in_batch(),
                            join(is_present, " AND "), change.saved.name()),
                      "own := 0"};
  change.checks = protect_new_parents(change.subject, change.saved.name());
}

}  // namespace spind::plan
