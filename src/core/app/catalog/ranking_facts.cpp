#include "core/app/catalog/ranking_facts.h"

#include "core/app/catalog/loader.h"

namespace spind::app {
namespace {

using engine::ColumnId;
using engine::Columns;
using rank::TypeFamily;

// This looks at the tree of a default, since pg_get_expr() would wait for a lock on the table.
// Function 1574 is nextval(), and format 2 an implicit cast.
constexpr const char* kIdMakers = R"(
    SELECT id, attnum FROM unnest($1::oid[]) id JOIN pg_attribute ON attrelid = id
    WHERE attidentity <> ''
    UNION ALL
    SELECT id, adnum FROM unnest($1::oid[]) id JOIN pg_attrdef ON adrelid = id
    WHERE adbin::text ~ ('^([{]FUNCEXPR [^{]*:funcformat 2 [^{]*|[{](RELABEL|COERCE)[A-Z]* :arg )*'
                         || '[{]FUNCEXPR :funcid 1574 ')
       OR EXISTS (SELECT FROM regexp_matches(adbin::text, ':funcid ([0-9]+)', 'g') AS called
                  JOIN pg_proc p ON p.oid = called[1]::oid WHERE strpos(proname, 'uuid') > 0))";

constexpr const char* kRankedIndexes = R"(
    SELECT id, (indkey::int2[])[0:indnkeyatts - 1], indisprimary
    FROM unnest($1::oid[]) id JOIN pg_index ON indrelid = id WHERE indisprimary OR NOT indisunique)";

// A key into a partitioned table has a further constraint for each partition.
constexpr const char* kRankedKeys = R"(
    SELECT id, conkey, confrelid, confkey, convalidated
    FROM unnest($1::oid[]) id JOIN pg_constraint c ON conrelid = id
    WHERE contype = 'f' AND NOT EXISTS (SELECT FROM pg_constraint p
                                        WHERE p.oid = c.conparentid AND p.conrelid = id)
    ORDER BY c.oid)";

TypeFamily family_of(const Encoding& encoding) {
  if (encoding.type == type::kNumeric) return TypeFamily::kNumeric;
  if (encoding.type == type::kFloat4 || encoding.type == type::kFloat8 ||
      encoding.type == type::kMoney) {
    return TypeFamily::kFloat;
  }
  if (encoding.type == type::kUuid) return TypeFamily::kUuid;
  switch (encoding.category) {
    case 'N':
      return TypeFamily::kInteger;
    case 'S':
      return TypeFamily::kText;
    case 'D':
    case 'T':
      return TypeFamily::kTime;
    case 'B':
    case 'E':
      return TypeFamily::kFixed;
    default:
      return TypeFamily::kOther;
  }
}

rank::ColumnFacts facts_of(const ColumnEntry& column) {
  const Oid base_type = column.type != 0 ? column.encoding.type : 0;
  return {.name = column.subpath.empty() ? column.name : column.subject,
          .family = family_of(column.encoding),
          .type = base_type,
          .domain = column.type == base_type ? 0 : column.type};
}

// Those columns of an index or a key that the run reads.
struct ReadPart {
  ReadPart(const ColumnIds& ids, Row& row) {
    const auto table = row.take<Oid>();
    for (const Attnum attnum : row.take<Attnums>()) {
      const std::optional<ColumnId> id = ids.of(table, attnum);
      if (id) columns.push_back(*id);
      is_whole &= id.has_value();
      has_first |= is_whole;
    }
  }

  Columns columns;
  bool is_whole = true;
  bool has_first = false;
};

}  // namespace

rank::Catalog facts_for_ranking(Database& database, const Contents& contents) {
  rank::Catalog catalog;
  std::map<std::string, std::uint32_t> schemas;
  Oids tables;
  for (const TableEntry& table : contents.tables) {
    const std::uint32_t schema = schemas.emplace(table.schema, schemas.size()).first->second;
    catalog.tables.push_back({table.name, schema, {}});
    tables.insert(table.id);
  }
  std::ranges::transform(contents.columns, std::back_inserter(catalog.columns), facts_of);

  const ColumnIds ids(contents);
  const Strings parameters{array_of(tables)};
  database.query(kIdMakers, parameters, [&](Row row) {
    const auto table = row.take<Oid>();
    if (const auto id = ids.of(table, row.take<Attnum>())) catalog.columns[*id].is_generated = true;
  });
  database.query(kRankedIndexes, parameters, [&](Row row) {
    const ReadPart index(ids, row);
    if (!row.take<bool>()) {
      if (index.has_first) catalog.columns[index.columns[0]].is_indexed = true;
    } else if (index.is_whole) {
      catalog.tables[contents.schema.columns[index.columns[0]].table].primary_key = index.columns;
    }
  });
  database.query(kRankedKeys, parameters, [&](Row row) {
    const ReadPart dep(ids, row);
    const ReadPart ref(ids, row);
    if (dep.columns.empty()) return;
    // A valid key is not worth the query that the engine would leave it to.
    const bool is_valid = row.take<bool>();
    const bool is_counted = dep.is_whole && ref.is_whole && dep.columns != ref.columns &&
                            (!is_valid || can_compare(contents.schema, {dep.columns, ref.columns}));
    catalog.foreign_keys.push_back({dep.columns, is_counted ? ref.columns : Columns{}, is_valid});
  });
  return catalog;
}

}  // namespace spind::app
