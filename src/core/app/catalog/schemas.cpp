#include "core/app/catalog/schemas.h"

#include <numeric>

#include "core/model/arrays.h"

namespace spind::app {
namespace {

constexpr std::size_t kMostTypos = 2;
constexpr std::size_t kMostListed = 20;
constexpr std::size_t kLongestMistyped = 128;

// A name that is too long would be cut to fit.
constexpr const char* kSchemas = R"(
    SELECT CASE WHEN name <> '' AND name = name::name::text
                THEN to_regnamespace(quote_ident(name))::oid END
    FROM unnest($1::text[]) name)";

constexpr const char* kMatches = R"(
    SELECT DISTINCT coalesce(nspname::text, name) COLLATE "C"
    FROM unnest($1::text[]) name LEFT JOIN pg_namespace
      ON name ~ '[*%]' AND name NOT IN (SELECT nspname::text FROM pg_namespace)
     AND nspname LIKE replace(replace(replace(name, '!', '!!'), '_', '!_'), '*', '%') ESCAPE '!'
     AND nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'spind_internal')
    ORDER BY 1)";

constexpr const char* kSchemaNames = R"(
    SELECT nspname, lower(nspname::text COLLATE "default"), lower($1) FROM pg_namespace ORDER BY 1)";

// Whether it reads as schema.table, or is the name of a table.
constexpr const char* kNamesTable = R"(
    SELECT CASE WHEN $2::boolean THEN EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::name)
                ELSE EXISTS (SELECT FROM pg_class WHERE relname = $1::name) END)";

// Without blanks, quotes or braces around it.
std::string_view bare(std::string_view name) { return trimmed(name, " \t\r\n\"'`[]{}"); }

// The fewest bytes to insert, delete or replace.
std::size_t typos_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> typos(b.size() + 1);
  std::iota(typos.begin(), typos.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = typos[0]++;
    for (std::size_t i = 1; i < typos.size(); ++i) {
      const std::size_t replacing = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = typos[i];
      typos[i] = std::min({replacing, typos[i] + 1, typos[i - 1] + 1});
    }
  }
  return typos.back();
}

std::optional<std::string> nearest_schema(Database& database, std::string_view typed) {
  typed = bare(typed);
  if (typed.empty() || typed.size() > kLongestMistyped) return std::nullopt;
  std::optional<std::string> nearest;
  std::size_t fewest = std::min(kMostTypos, typed.size() / 2) + 1;
  database.query(kSchemaNames, {std::string(typed)}, [&](Row row) {
    const auto name = row.take<std::string>();
    const auto folded = row.take<std::string>();
    const std::size_t typos = typos_between(folded, row.take<std::string>());
    if (typos >= fewest && name != typed) return;
    fewest = typos;
    nearest = name;
  });
  return nearest;
}

Strings items_of(std::string_view list) {
  Strings items;
  while (!list.empty() && items.size() < kMostListed) {
    const std::size_t comma = std::min(list.find(','), list.size());
    if (const std::string_view item = bare(list.substr(0, comma)); !item.empty()) {
      items.emplace_back(item);
    }
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return items;
}

bool names_table(Database& database, std::string_view typed) {
  const std::size_t dot = typed.find('.');
  bool does = false;
  database.query(kNamesTable,
                 {std::string(bare(typed.substr(0, dot))), dot != typed.npos ? "true" : "false"},
                 [&](Row row) { row.fill(does); });
  return does;
}

std::string hint_for(Database& database, const std::string& typed) {
  const Strings items = items_of(typed);
  if (items.size() > 1) {
    const auto meant = [&](const std::string& item) {
      return sql_literal(nearest_schema(database, item).value_or(item));
    };
    return subst("To search several schemas, pass an array: ARRAY[%s%s].",
                 join(spell_each(items, meant), ", "), items.size() < kMostListed ? "" : ", ...");
  }
  const std::optional<std::string> nearest = nearest_schema(database, typed);
  if ((!nearest || contains(typed, '.')) && names_table(database, typed)) {
    return subst("To search single tables, pass tables => ARRAY[%s]::regclass[].",
                 sql_literal(typed));
  }
  if (nearest) {
    return subst("Perhaps you meant %s%s.", sql_literal(*nearest),
                 contains(typed, '"') ? ", without the double quotes" : "");
  }
  return "To list the schemas of this database, use \\dn in psql or read pg_namespace.";
}

}  // namespace

Strings expand_patterns(Database& database, const Strings& names) {
  Strings schemas;
  database.query(kMatches, {array_literal(names)},
                 [&](Row row) { row.fill(schemas.emplace_back()); });
  return schemas;
}

std::vector<Oid> find_schemas(Database& database, const Strings& names) {
  std::vector<Oid> ids;
  database.query(kSchemas, {array_literal(names)}, [&](Row row) { row.fill(ids.emplace_back()); });
  const auto missing = std::ranges::find(ids, 0);
  if (missing == ids.end()) return ids;
  const std::string& name = names.at(missing - ids.begin());
  if (name.find_first_of("*%") != name.npos) {
    throw Error("3F000", {subst(R"(no schema matches "%s")", name), "Letter case matters."});
  }
  throw Error("3F000", {subst(R"(schema "%s" does not exist)", name), hint_for(database, name)});
}

}  // namespace spind::app
