#include "core/app/catalog/loader.h"

namespace spind::app {
namespace {

// PostgreSQL 18 has constraints that are NOT ENFORCED.
#define SPIND_IS_ENFORCED "(c.convalidated OR NOT to_jsonb(c) @> '{\"conenforced\": false}')"

constexpr const char* kTables = R"(
    WITH RECURSIVE tree (id) AS (
        SELECT unnest($1::oid[])
        UNION
        SELECT inhrelid FROM tree JOIN pg_class ON oid = id AND relkind = 'p'
                                  JOIN pg_inherits ON inhparent = id)
    SELECT c.oid, nspname, relname, relkind, relpersistence, relowner,
           CASE WHEN relkind IN ('v', 'f') THEN
               (SELECT rolsuper OR rolname = current_user FROM pg_roles WHERE oid = relowner)
           WHEN relkind = 'r' AND relhassubclass THEN NOT EXISTS (
               WITH RECURSIVE heirs (heir) AS (
                   SELECT id UNION SELECT inhrelid FROM heirs JOIN pg_inherits ON inhparent = heir)
               SELECT FROM heirs JOIN pg_foreign_table ON ftrelid = heir) END,
           relrowsecurity,
           relhassubclass AND relkind <> 'p' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = id),
           reltuples, CASE WHEN relispartition THEN pg_partition_root(id)::oid END,
           CASE relkind WHEN 'p' THEN
               (SELECT partattrs::int2[] FROM pg_partitioned_table WHERE partrelid = id) END,
           CASE relkind WHEN 'p' THEN ARRAY(
               SELECT objsubid FROM pg_depend
               WHERE classid = 'pg_class'::regclass AND objid = id AND objsubid > 0
                 AND refobjid = id AND deptype = 'i') END,
           CASE relkind WHEN 'p' THEN
               ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = id ORDER BY 1) END
    FROM tree JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace)";

constexpr const char* kColumns = R"(
    SELECT id, attnum, attname, atttypid, attcollation, attnotnull, atthasdef, attgenerated <> '',
           attidentity <> '', attinhcount > 0, attgenerated = 'v'
    FROM unnest($1::oid[]) id JOIN pg_attribute ON attrelid = id
    WHERE attnum > 0 AND NOT attisdropped)";

constexpr const char* kIndexes = R"(
    SELECT id, indexrelid, (indkey::int2[])[0:indnkeyatts - 1], indisvalid, indisunique,
           indisprimary, indisreplident, NOT indimmediate, indpred IS NOT NULL,
           indisunique AND indisexclusion, indclass::oid[], indcollation::oid[],
           substring(indpred::text
               FROM '^[{]NULLTEST :arg [{]VAR :varno 1 :varattno ([0-9]+) [^{}]*[}] :nulltesttype 1 ')
    FROM unnest($1::oid[]) id JOIN pg_index ON indrelid = id ORDER BY indexrelid)";

constexpr const char* kForeignKeys = R"(
    SELECT id, conname, conkey, confrelid, confkey, convalidated, confmatchtype = 'f',
           (SELECT whole.conrelid FROM pg_constraint whole WHERE whole.oid = c.conparentid),
           confdeltype, condeferred, )" SPIND_IS_ENFORCED R"(
    FROM unnest($1::oid[]) id JOIN pg_constraint c ON conrelid = id
    WHERE contype = 'f' ORDER BY conname)";

constexpr const char* kDeclaredKeys = R"(
    SELECT conrelid, conkey, confrelid, confkey FROM pg_constraint c
    WHERE contype = 'f' AND conparentid = 0 AND NOT (convalidated AND $1::boolean)
      AND NOT pg_is_other_temp_schema(connamespace) AND )" SPIND_IS_ENFORCED;

// Bit 8 of tgtype stands for DELETE.  Before PostgreSQL 15 a partition's copy counts as internal.
constexpr const char* kDeleteLogs = R"sql(
    SELECT id, coalesce(target[1], lower(target[2]))
    FROM unnest($1::oid[]) id JOIN pg_trigger ON tgrelid = id JOIN pg_proc p ON p.oid = tgfoid,
         regexp_matches(prosrc, E'insert\\s+into\\s+(?:[^\\s(]+[.])?(?:"([^"]+)"|(\\w+))', 'gi') AS target
    WHERE (NOT tgisinternal OR tgparentid <> 0) AND tgenabled <> 'D' AND tgtype & 8 <> 0)sql";

// The operator class is the one that GetDefaultOpClass() finds.  A cast by a function counts only
// if the caller may trust the function's owner.
constexpr const char* kTypes = R"(
    WITH RECURSIVE used (id) AS (
        SELECT unnest($1::oid[])
        UNION
        SELECT unnest(ARRAY[typbasetype, typelem]) FROM used JOIN pg_type ON oid = id),
    classes AS MATERIALIZED (
        SELECT o.oid, opcintype, typname AS input, typispreferred
        FROM pg_opclass o JOIN pg_am am ON am.oid = opcmethod JOIN pg_type t ON t.oid = opcintype
        WHERE amname = 'btree' AND opcdefault)
    SELECT id, format_type(id, NULL), format_type(id, -1), typnamespace::regnamespace, typtype,
           typcategory, typbasetype, CASE WHEN typlen = -1 AND typtype = 'b' THEN typelem END,
           typcollation, typnotnull, typdefaultbin IS NOT NULL,
           typname = 'citext' AND EXISTS (
               SELECT FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
               WHERE classid = 'pg_type'::regclass AND objid = id AND extname = 'citext'),
           ARRAY(SELECT atttypid FROM pg_attribute
                 WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
           (SELECT c.oid FROM classes c
            WHERE opcintype = ANY (id || ARRAY(
                      SELECT casttarget FROM pg_cast
                      WHERE castsource = id AND castcontext = 'i' AND castmethod = 'b'))
               OR input = CASE typtype WHEN 'e' THEN 'anyenum' WHEN 'c' THEN 'record'
                                       WHEN 'r' THEN 'anyrange' WHEN 'm' THEN 'anymultirange'
                                       WHEN 'b' THEN CASE typcategory WHEN 'A' THEN 'anyarray' END END
            ORDER BY opcintype <> id, NOT c.typispreferred LIMIT 1),
           CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) END,
           ARRAY(SELECT casttarget FROM pg_cast
                 WHERE castsource = id AND castcontext = 'i' AND (castfunc = 0 OR EXISTS (
                     SELECT FROM pg_proc p JOIN pg_roles r ON r.oid = proowner
                     WHERE p.oid = castfunc AND (rolsuper OR rolname = current_user))))
    FROM used JOIN pg_type ON oid = id)";

// A key WITHOUT OVERLAPS is a GiST index, whose numbers for operators are not a btree's.  A bare
// "=" is safe where the types match exactly, as no other schema can then have a better match.
constexpr const char* kOperatorClasses = R"(
    SELECT id, opcintype, format_type(opcintype, -1), typtype = 'p', amoprighttype,
           CASE WHEN oprnamespace = 'pg_catalog'::regnamespace AND typtype <> 'p' THEN oprname::text
                ELSE format('OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname) END
    FROM unnest($1::oid[]) id JOIN pg_opclass c ON c.oid = id JOIN pg_type t ON t.oid = opcintype
    JOIN pg_amop ON amopfamily = opcfamily AND amoplefttype = opcintype
    JOIN pg_am am ON am.oid = opcmethod JOIN pg_operator o ON o.oid = amopopr
    WHERE CASE amname WHEN 'btree' THEN amopstrategy = 3 ELSE oprname = '=' END)";

// The caller adds a key if it can, and else the dependent table's owner.
constexpr const char* kMissingRights = R"(
    SELECT * FROM (
        SELECT n, adder::regrole,
               NOT bool_and(has_column_privilege(adder, ref, attnum, 'REFERENCES')
                            AND has_schema_privilege(adder, r.relnamespace, 'USAGE')) AS refer,
               NOT bool_and(has_schema_privilege(adder, d.relnamespace, 'CREATE')) AS build
        FROM unnest($1::oid[], $2::oid[], $3::int2[], $4::int[]) AS asked (dep, ref, attnum, n)
        JOIN pg_class d ON d.oid = dep JOIN pg_class r ON r.oid = ref,
        LATERAL (SELECT CASE WHEN pg_has_role(d.relowner, 'USAGE') THEN oid ELSE d.relowner END
                 FROM pg_roles WHERE rolname = current_user) AS chosen (adder)
        GROUP BY n, adder) AS lacks
    WHERE refer OR build)";

constexpr const char* kLabels = R"(
    SELECT id, enumlabel FROM unnest($1::oid[]) id JOIN pg_enum ON enumtypid = id
    ORDER BY enumsortorder)";

constexpr const char* kCollations = R"(
    SELECT id, id::regcollation, collisdeterministic
    FROM unnest($1::oid[]) id JOIN pg_collation ON oid = id)";

// Whoever may read all tables may read the first, so few roles need to be tried.
constexpr const char* kCommonReaders = R"(
    SELECT r.oid FROM pg_class one, pg_roles r
    WHERE one.oid = ($1::oid[])[1] AND NOT rolsuper
      AND (r.oid = one.relowner OR rolbypassrls OR rolname = 'pg_read_all_data'
           OR r.oid = ANY (ARRAY(SELECT grantee FROM aclexplode(one.relacl))))
      AND NOT EXISTS (
          SELECT FROM unnest($1::oid[]) id JOIN pg_class c ON c.oid = id
          WHERE NOT (has_table_privilege(r.oid, id, 'SELECT')
                     AND has_schema_privilege(r.oid, c.relnamespace, 'USAGE')
                     AND (NOT c.relrowsecurity OR rolbypassrls
                          OR NOT c.relforcerowsecurity AND pg_has_role(r.oid, c.relowner, 'USAGE')))
          OFFSET 0))";

constexpr const char* kCitusLayouts = R"(
    SELECT id, partmethod = 'n' AND repmodel = 't', partmethod = 'n' AND colocationid = 0,
           colocationid,
           (SELECT attnum FROM pg_attribute
            WHERE attrelid = id AND attname = column_to_column_name(logicalrelid, partkey)),
           (SELECT count(*) > 1 FROM pg_dist_placement
            WHERE shardid = (SELECT min(shardid) FROM pg_dist_shard s WHERE s.logicalrelid = id)),
           EXISTS (SELECT FROM pg_dist_node WHERE groupid = 0)
    FROM unnest($1::oid[]) id JOIN pg_dist_partition ON logicalrelid = id)";

void add_columns(Database& database, Catalog& catalog, const Oids& tables) {
  Oids types{type::kText};
  Oids collations{kDefaultCollation};
  database.query(kColumns, {array_of(tables)}, [&](Row row) {
    Column& column = catalog.tables.at(row.take<Oid>()).columns.emplace_back();
    row.fill(column.attnum, column.name, column.type, column.collation, column.not_null,
             column.has_default, column.is_generated, column.is_identity, column.is_inherited,
             column.is_virtual);
    types.insert(column.type);
    collations.insert(column.collation);
  });
  for (const Oid id : tables) std::ranges::sort(catalog.tables.at(id).columns, {}, &Column::attnum);
  add_types(database, catalog, std::move(types));
  database.query(kCollations, {array_of(collations)}, [&](Row row) {
    Collation& collation = catalog.collations[row.take<Oid>()];
    row.fill(collation.sql, collation.is_deterministic);
  });
}

void add_indexes(Database& database, Catalog& catalog, const Oids& tables) {
  Oids classes;
  for (const auto& [id, type] : catalog.types) classes.insert(type.operator_class);
  database.query(kIndexes, {array_of(tables)}, [&](Row row) {
    Index& index = catalog.tables.at(row.take<Oid>()).indexes.emplace_back();
    row.fill(index.id, index.columns, index.is_valid, index.is_unique, index.is_primary,
             index.is_replica_identity, index.is_deferrable, index.is_partial, index.has_period,
             index.operator_classes, index.collations, index.only_not_null);
    classes.insert(index.operator_classes.begin(), index.operator_classes.end());
  });
  std::erase_if(classes, [&](Oid id) { return id == 0 || catalog.operator_classes.contains(id); });
  if (classes.empty()) return;
  database.query(kOperatorClasses, {array_of(classes)}, [&](Row row) {
    OperatorClass& found = catalog.operator_classes[row.take<Oid>()];
    row.fill(found.input, found.input_sql, found.is_polymorphic);
    row.fill(found.equals[row.take<Oid>()]);
  });
}

void add_citus_layouts(Database& database, Catalog& catalog, const Oids& tables) {
  database.query(kCitusLayouts, {array_of(tables)}, [&](Row row) {
    CitusLayout& layout = catalog.tables.at(row.take<Oid>()).citus;
    const bool is_reference = row.take<bool>();
    const bool is_local = row.take<bool>();
    layout.kind = is_reference ? CitusLayout::Kind::kReference
                  : is_local   ? CitusLayout::Kind::kLocal
                               : CitusLayout::Kind::kDistributed;
    layout.has_shards = true;
    row.fill(layout.colocation, layout.attnum, layout.is_replicated,
             catalog.citus_knows_coordinator);
  });
}

}  // namespace

std::string array_of(const Oids& ids) {
  return '{' + join(spell_each(ids, [](Oid id) { return std::to_string(id); }), ",") + '}';
}

void add_types(Database& database, Catalog& catalog, Oids types) {
  std::erase_if(types, [&](Oid id) { return catalog.types.contains(id); });
  if (types.empty()) return;
  Oids enums;
  database.query(kTypes, {array_of(types)}, [&](Row row) {
    Type type;
    row.fill(type.id, type.title, type.sql, type.schema, type.kind, type.category, type.base,
             type.element, type.collation, type.not_null, type.has_default, type.is_citext,
             type.fields, type.operator_class, type.sized_base);
    for (const Oid other : row.take<std::vector<Oid>>()) type.casts_to.insert(other);
    if (catalog.types.try_emplace(type.id, type).second && type.kind == 'e') enums.insert(type.id);
  });
  if (enums.empty()) return;
  database.query(kLabels, {array_of(enums)}, [&](Row row) {
    row.fill(catalog.types.at(row.take<Oid>()).labels.emplace_back());
  });
}

void add_tables(Database& database, Catalog& catalog, Oids tables) {
  std::erase_if(tables, [&](Oid id) { return id == 0 || catalog.tables.contains(id); });
  if (tables.empty()) return;
  Oids added;
  database.query(kTables, {array_of(tables)}, [&](Row row) {
    Table table;
    row.fill(table.id, table.schema, table.name, table.kind, table.persistence, table.owner,
             table.is_trusted, table.has_row_security, table.has_heirs, table.rows, table.root,
             table.partition_key, table.partition_columns, table.partitions);
    const Oid id = table.id;
    if (catalog.tables.try_emplace(id, std::move(table)).second) added.insert(id);
  });
  if (added.empty()) return;
  add_columns(database, catalog, added);
  add_indexes(database, catalog, added);

  const Strings ids{array_of(added)};
  database.query(kForeignKeys, ids, [&](Row row) {
    ForeignKey key;
    Relationship& sides = key.relationship;
    row.fill(sides.dep, key.name, sides.dep_attnums, sides.ref, sides.ref_attnums, key.is_valid,
             key.is_match_full, key.inherited_from, key.on_delete, key.is_deferred);
    sides = sides.in_table_order();
    Table& table = catalog.tables.at(sides.dep);
    (row.take<bool>() ? table.foreign_keys : table.unenforced_keys).push_back(key);
  });
  database.query(kDeleteLogs, ids, [&](Row row) {
    row.fill(catalog.tables.at(row.take<Oid>()).logs_deletes_in.emplace_back());
  });
  if (catalog.server->has_citus) add_citus_layouts(database, catalog, added);
}

void add_rights(Database& database, Catalog& catalog, std::span<const Relationship> relationships) {
  std::array<Strings, 4> asked;
  for (std::size_t n = 0; n < relationships.size(); ++n) {
    const Table* dep = catalog.find(relationships[n].dep);
    const Table* ref = catalog.find(relationships[n].ref);
    if (dep == nullptr || ref == nullptr) continue;
    for (const Attnum attnum : relationships[n].ref_attnums) {
      asked[0].push_back(std::to_string(dep->id));
      asked[1].push_back(std::to_string(ref->id));
      asked[2].push_back(std::to_string(attnum));
      asked[3].push_back(std::to_string(n));
    }
  }
  if (asked[0].empty()) return;
  const auto as_array = [](const Strings& list) { return '{' + join(list, ",") + '}'; };
  database.query(kMissingRights, spell_each(asked, as_array), [&](Row row) {
    Rights& rights = catalog.missing_rights[relationships[row.take<std::size_t>()].columns_only()];
    row.fill(rights.role, rights.lacks_references, rights.lacks_create);
  });
}

Oid find_table(Database& database, const std::string& schema, const std::string& name) {
  Oid found = 0;
  database.query(
      "SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
      "WHERE nspname = $1::name AND relname = $2::name",
      {schema, name}, [&](Row row) { row.fill(found); });
  return found;
}

std::vector<Oid> common_readers(Database& database, const Oids& tables) {
  std::vector<Oid> readers;
  database.query(kCommonReaders, {array_of(tables)},
                 [&](Row row) { row.fill(readers.emplace_back()); });
  return readers;
}

std::vector<Relationship> declared_keys(Database& database, Keys which) {
  std::vector<Relationship> keys;
  database.query(kDeclaredKeys, {which == Keys::kNotValidated ? "true" : "false"}, [&](Row row) {
    Relationship key;
    row.fill(key.dep, key.dep_attnums, key.ref, key.ref_attnums);
    keys.push_back(key.in_table_order());
  });
  return keys;
}

}  // namespace spind::app
