// The parts of a snapshot that only plans and exports need.  The usual functions that print an
// index or an expression would lock its table, so these queries do without them.
#include "core/app/catalog/loader.h"

namespace spind::app {
namespace {

constexpr const char* kDeclaredTypes = R"(
    SELECT id, attnum, format_type(atttypid, atttypmod)
    FROM unnest($1::oid[]) id JOIN pg_attribute ON attrelid = id
    WHERE attnum > 0 AND NOT attisdropped)";

constexpr const char* kDefaults = R"(
    SELECT id, attnum, pg_get_expr(adbin, 0)
    FROM unnest($1::oid[]) id JOIN pg_attrdef ON adrelid = id
    JOIN pg_attribute ON attrelid = id AND attnum = adnum AND attgenerated = '')";

// Those of identity columns, and those that a default names, owned or not.
constexpr const char* kSequences = R"(
    SELECT id, attnum, seqrelid::regclass, seqincrement,
           CASE WHEN seqincrement > 0 THEN seqmax ELSE seqmin END
    FROM unnest($1::oid[]) id, LATERAL (
        SELECT refobjsubid, objid FROM pg_depend
        WHERE refclassid = 'pg_class'::regclass AND refobjid = id AND refobjsubid > 0
          AND classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
        UNION
        SELECT adnum, refobjid FROM pg_attrdef JOIN pg_depend ON objid = oid
        WHERE adrelid = id AND classid = 'pg_attrdef'::regclass
          AND refclassid = 'pg_class'::regclass) AS used (attnum, sequence)
    JOIN pg_sequence ON seqrelid = sequence)";

// The server refuses to change the type of a column that a view, policy, trigger, function,
// publication or generated column uses.  It parses a check or an index's expressions again, which
// may fail or change their meaning.  An index that has the column as a key is rebuilt, which works
// for a btree or a hash with the default operator class.  Before PostgreSQL 15 a generated column
// depends on others itself, and not through its expression.
constexpr const char* kColumnUsers = R"(
    SELECT DISTINCT id, refobjsubid, description COLLATE "C"
    FROM unnest($1::oid[]) id
    JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = id AND refobjsubid > 0,
    LATERAL (SELECT CASE
        WHEN classid = ANY ('{pg_rewrite,pg_policy,pg_trigger,pg_proc,pg_publication_rel}'::regclass[])
          OR classid = 'pg_constraint'::regclass AND (
                 SELECT contype = 'f' OR contype IN ('c', 'x') AND conrelid = id
                 FROM pg_constraint WHERE oid = objid)
          OR classid = 'pg_class'::regclass AND (
                 SELECT concat(indexprs, indpred) ~ format(':varattno %s ', refobjsubid)
                     OR EXISTS (
                         SELECT FROM unnest(indkey::int2[], indclass::oid[]) AS key (attnum, class)
                         JOIN pg_opclass o ON o.oid = class JOIN pg_am am ON am.oid = opcmethod
                         WHERE attnum = refobjsubid
                           AND NOT (opcdefault AND amname IN ('btree', 'hash')))
                 FROM pg_index WHERE indexrelid = objid AND indrelid = id)
        THEN regexp_replace(pg_describe_object(classid, objid, 0), '^rule _RETURN on ', '')
        WHEN classid = 'pg_class'::regclass AND objid = id AND objsubid NOT IN (0, refobjsubid)
        THEN 'generated ' || pg_describe_object(classid, id, objsubid)
        WHEN classid = 'pg_attrdef'::regclass
        THEN (SELECT 'generated ' || pg_describe_object(refclassid, id, adnum) FROM pg_attrdef
              WHERE oid = objid AND adrelid = id AND adnum <> refobjsubid) END OFFSET 0
    ) AS used (description)
    WHERE description IS NOT NULL ORDER BY 3)";

constexpr const char* kIndexDetails = R"(
    SELECT id, indexrelid, relname,
           amname IN ('btree', 'hash'),
           amname = 'btree' AND indnatts = indnkeyatts AND indpred IS NULL AND indexprs IS NULL
           AND reloptions IS NULL AND NOT to_jsonb(i) @> '{"indnullsnotdistinct": true}'
           AND (SELECT bool_and(indoption[n] = 0 AND opcdefault AND indcollation[n] = attcollation)
                FROM generate_series(0, indnkeyatts - 1) n
                JOIN pg_opclass o ON o.oid = indclass[n]
                JOIN pg_attribute ON attrelid = id AND attnum = indkey[n]),
           (SELECT inhparent FROM pg_inherits WHERE inhrelid = indexrelid),
           obj_description(indexrelid, 'pg_class')
    FROM unnest($1::oid[]) id JOIN pg_index i ON indrelid = id
    JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = relam)";

constexpr const char* kConstraints = R"(
    SELECT id, conname,
           regexp_replace(CASE contype WHEN 'f' THEN pg_get_constraintdef(oid) END,
                          ' NOT (VALID|ENFORCED)$', ''),
           obj_description(oid, 'pg_constraint')
    FROM unnest($1::oid[]) id JOIN pg_constraint ON conrelid = id)";

constexpr const char* kReferrers = R"(
    SELECT format('%I of %s', conname, conrelid::regclass), conrelid, conkey, confrelid, confkey,
           conindid, confdeltype, confupdtype
    FROM pg_constraint c
    WHERE confrelid IN (SELECT unnest($1::oid[])) AND NOT EXISTS (
        SELECT FROM pg_constraint whole
        WHERE whole.oid = c.conparentid AND whole.confrelid IN (SELECT unnest($1::oid[])))
    ORDER BY oid)";

// Before PostgreSQL 15 a partition's copy of a trigger counts as internal, as those of keys do.
constexpr const char* kTriggers = R"(
    SELECT id, format('trigger %I', tgname), tgtype & 4 <> 0, tgtype & 16 <> 0, tgtype & 8 <> 0
    FROM unnest($1::oid[]) id JOIN pg_trigger ON tgrelid = id
    WHERE tgenabled <> 'D' AND (NOT tgisinternal OR tgparentid <> 0 AND NOT EXISTS (
        SELECT FROM pg_constraint c WHERE c.oid = tgconstraint AND contype <> 't'))
    UNION ALL
    SELECT id, format('rule %I', rulename), ev_type = '3', ev_type = '2', ev_type = '4'
    FROM unnest($1::oid[]) id JOIN pg_rewrite ON ev_class = id WHERE ev_enabled <> 'D'
    ORDER BY 2)";

// Rows are saved beside their table.  If a publication takes in that schema, they go to one of the
// owner's own, where there is or can be one.
constexpr const char* kTableDetails = R"(
    SELECT id, relowner::regrole, pg_stat_get_tuples_deleted(id),
           CASE WHEN moves THEN aside ELSE nspname END,
           publishes_all OR publishes_schema AND NOT moves
    FROM unnest($1::oid[]) id JOIN pg_class c ON c.oid = id
    JOIN pg_namespace n ON n.oid = relnamespace,
    LATERAL (SELECT ($2 || pg_get_userbyid(relowner))::name,
                    EXISTS (SELECT FROM pg_publication WHERE puballtables),
                    EXISTS (SELECT FROM pg_publication_namespace WHERE pnnspid = relnamespace)
    ) AS facts (aside, publishes_all, publishes_schema),
    LATERAL (SELECT publishes_schema AND NOT publishes_all AND coalesce(
        (SELECT nspowner = relowner
                AND NOT EXISTS (SELECT FROM pg_publication_namespace WHERE pnnspid = own.oid)
         FROM pg_namespace own WHERE own.nspname = aside),
        has_database_privilege(current_database(), 'CREATE'))) AS choice (moves))";

// The backtick is the character after the underscore.
constexpr const char* kSavedTables = R"(
    SELECT nspname, relname, c.oid, obj_description(c.oid, 'pg_class')
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relname > $1::name AND relname < (rtrim($1, '_') || '`')::name)";

// The numbers are those of Timing.  A tie goes to the later check.
constexpr const char* kHabits = R"(
    SELECT DISTINCT ON (nspname) nspname, condeferrable::int + condeferred::int
    FROM pg_constraint JOIN pg_namespace n ON n.oid = connamespace
    WHERE contype = 'f' AND conparentid = 0
    GROUP BY 1, 2 ORDER BY 1, count(*) DESC, 2 DESC)";

// A new name starts with its table's, perhaps cut short.
constexpr const char* kNearbyNames = R"(
    SELECT DISTINCT nspname, near.relname, near.oid, near.relkind IN ('r', 'p')
    FROM unnest($1::oid[]) id JOIN pg_class t ON t.oid = id
    JOIN pg_namespace n ON n.oid = t.relnamespace,
    LATERAL (
        SELECT c.oid, relname, relnamespace, relkind FROM pg_class c
        WHERE relname > (t.relname || '_')::name AND relname < (t.relname || '`')::name
        UNION ALL
        SELECT c.oid, relname, relnamespace, relkind
        FROM generate_series(1, length(t.relname)) cut, pg_class c
        WHERE substr(t.relname, cut + 1, 1) IN ('_', '') AND relname = left(t.relname, cut)::name
        UNION ALL
        SELECT c.oid, relname, relnamespace, relkind FROM pg_class c
        WHERE octet_length(t.relname::text) > 44 AND starts_with(relname, left(t.relname, 11))
        OFFSET 0) AS near
    WHERE near.relnamespace = t.relnamespace)";

Strings ids_of(const Catalog& catalog) {
  Oids ids;
  for (const auto& [id, table] : catalog.tables) ids.insert(id);
  return {array_of(ids)};
}

// For a query whose rows start with a table and a column's number.
void for_each_column(Database& database, Catalog& catalog, const char* sql,
                     const std::function<void(Row&, Column&)>& fill) {
  database.query(sql, ids_of(catalog), [&](Row row) {
    std::vector<Column>& columns = catalog.tables.at(row.take<Oid>()).columns;
    const auto column = std::ranges::find(columns, row.take<Attnum>(), &Column::attnum);
    if (column != columns.end()) fill(row, *column);
  });
}

void add_declared_types(Database& database, Catalog& catalog) {
  for_each_column(database, catalog, kDeclaredTypes,
                  [](Row& row, Column& column) { row.fill(column.declared_type); });
}

void add_constraint_details(Database& database, Catalog& catalog, const Strings& ids) {
  database.query(kConstraints, ids, [&](Row row) {
    Table& table = catalog.tables.at(row.take<Oid>());
    const std::string& name = table.constraint_names.emplace_back(row.take<std::string>());
    for (std::vector<ForeignKey>* keys : {&table.foreign_keys, &table.unenforced_keys}) {
      const auto key = std::ranges::find(*keys, name, &ForeignKey::name);
      if (key != keys->end()) row.fill(key->definition, key->comment);
    }
  });
  database.query(kReferrers, ids, [&](Row row) {
    Referrer key;
    Relationship& sides = key.relationship;
    row.fill(key.description, sides.dep, sides.dep_attnums, sides.ref, sides.ref_attnums, key.index,
             key.on_delete, key.on_update);
    sides = sides.in_table_order();
    catalog.tables.at(sides.ref).referrers.push_back(key);
  });
  database.query(kHabits, {}, [&](Row row) {
    Timing& habit = catalog.habits[row.take<std::string>()];
    habit = static_cast<Timing>(row.take<int>());
  });
}

Oid add_name(Catalog& catalog, Row& row) {
  std::pair<std::string, std::string> name;
  row.fill(name.first, name.second);
  return catalog.names[name] = row.take<Oid>();
}

}  // namespace

void add_column_details(Database& database, Catalog& catalog) {
  add_declared_types(database, catalog);
  for (auto& [id, table] : catalog.tables) {
    for (Column& column : table.columns) {
      column.is_readable = database.access(id, {column.attnum}) <= Access::kVariesByRole;
    }
  }
}

void add_saved_tables(Database& database, Catalog& catalog) {
  database.query(kSavedTables, {std::string(kSavedPrefix)},
                 [&](Row row) { row.fill(catalog.saved_tables[add_name(catalog, row)]); });
}

void add_plan_details(Database& database, Catalog& catalog) {
  add_declared_types(database, catalog);
  for_each_column(database, catalog, kDefaults,
                  [](Row& row, Column& column) { row.fill(column.default_sql); });
  for_each_column(database, catalog, kSequences, [](Row& row, Column& column) {
    Sequence& sequence = column.sequences.emplace_back();
    row.fill(sequence.sql, sequence.increment, sequence.end);
  });
  for_each_column(database, catalog, kColumnUsers,
                  [](Row& row, Column& column) { row.fill(column.users.emplace_back()); });

  const Strings ids = ids_of(catalog);
  database.query(kIndexDetails, ids, [&](Row row) {
    std::vector<Index>& indexes = catalog.tables.at(row.take<Oid>()).indexes;
    const auto index = std::ranges::find(indexes, row.take<Oid>(), &Index::id);
    if (index == indexes.end()) return;
    row.fill(index->name, index->finds_equals, index->has_no_options, index->attached_to,
             index->comment);
  });
  add_constraint_details(database, catalog, ids);
  database.query(kTriggers, ids, [&](Row row) {
    Trigger& trigger = catalog.tables.at(row.take<Oid>()).triggers.emplace_back();
    row.fill(trigger.description, trigger.on_insert, trigger.on_update, trigger.on_delete);
  });
  // Before PostgreSQL 15 no publication takes in a schema.
  static const std::string older_details =
      std::string("WITH pg_publication_namespace (pnnspid) AS (SELECT 0::oid)") + kTableDetails;
  const char* details = catalog.server->version < 150000 ? older_details.c_str() : kTableDetails;
  database.query(details, {ids[0], std::string(kSavedPrefix)}, [&](Row row) {
    Table& table = catalog.tables.at(row.take<Oid>());
    row.fill(table.owner_sql, table.deleted_rows, table.saving_place.schema,
             table.saving_place.is_published);
  });
  add_saved_tables(database, catalog);

  Oids namesakes;
  database.query(kNearbyNames, ids, [&](Row row) {
    const Oid id = add_name(catalog, row);
    if (row.take<bool>() && !catalog.saved_tables.contains(id)) namesakes.insert(id);
  });
  add_tables(database, catalog, std::move(namesakes));
}

}  // namespace spind::app
