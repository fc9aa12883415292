#include "client/read/inventory.h"

#include "client/host/rows.h"
#include "client/read/types.h"
#include "core/app/catalog/loader.h"
#include "core/app/scan/stocktaking.h"

namespace spind::client {
namespace {

// Each table is followed by what selecting from it reads.  A range of blocks needs PostgreSQL 14
// and a grant that covers ctid.
constexpr const char* kRelations = R"(
    WITH RECURSIVE tree (root, id) AS (
        SELECT oid, oid FROM pg_class
        WHERE oid = ANY ($1::oid[]) OR relnamespace = ANY ($2::oid[]) AND relkind IN ('r', 'p')
                                       AND NOT relispartition AND relpersistence <> 't'
        UNION
        SELECT root, member FROM tree JOIN pg_class c ON c.oid = id AND relkind IN ('p', 'v'),
        LATERAL (SELECT inhrelid FROM pg_inherits i
                 WHERE inhparent = id AND NOT to_jsonb(i) @> '{"inhdetachpending": true}'
                 UNION ALL
                 SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON objid = r.oid
                 WHERE ev_class = id AND ev_type = '1' AND classid = 'pg_rewrite'::regclass
                   AND refclassid = 'pg_class'::regclass) AS members (member))
    SELECT root = id, id, nspname, relname, relkind, relpersistence, relispopulated,
           (SELECT extname FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
            WHERE classid = 'pg_class'::regclass AND objid = id AND deptype = 'e'),
           pg_is_other_temp_schema(n.oid), may_use AND has_any_column_privilege(id, 'SELECT'),
           may_use AND has_table_privilege(id, 'SELECT'), row_security_active(id),
           relam = 2 AND current_setting('server_version_num')::int >= 140000, relpages, reltuples
    FROM tree JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace,
         has_schema_privilege(n.oid, 'USAGE') AS may_use
    ORDER BY root, root <> id, id)";

constexpr const char* kAttributes = R"(
    SELECT id, attnum, attname, atttypid, attcollation, has_column_privilege(id, attnum, 'SELECT')
    FROM unnest($1::oid[]) id JOIN pg_attribute ON attrelid = id
    WHERE attnum > 0 AND NOT attisdropped ORDER BY id, attnum)";

constexpr const char* kUniqueKeys = R"(
    SELECT id, columns FROM unnest($1::oid[]) id JOIN pg_index ON indrelid = id,
         LATERAL (SELECT (indkey::int2[])[0:indnkeyatts - 1]) AS key (columns)
    WHERE indisunique AND indisvalid AND NOT indisexclusion AND indpred IS NULL
      AND 0 <> ALL (columns))";

constexpr const char* kBusy = R"(
    SELECT DISTINCT relation FROM pg_locks JOIN pg_database d ON d.oid = database
    WHERE relation = ANY ($1::oid[]) AND mode = 'AccessExclusiveLock'
      AND datname = current_database())";

// Each call locks its relation for an instant.
constexpr const char* kSizes = R"(
    SELECT id, pg_relation_size(id), reltoastrelid <> 0 AND pg_relation_size(reltoastrelid) > 0
    FROM unnest($1::oid[]) id JOIN pg_class ON oid = id)";

struct Relation {
  app::TableEntry entry;
  app::Outline outline;
  app::Member member;
  bool has_whole_grant = false;
  bool is_filtered_by_policy = false;
  bool has_block_ranges = false;
  std::uint32_t estimated_blocks = 0;
  double estimated_rows = 0;
};

struct Tree {
  std::vector<Relation> members;
  std::vector<app::Attribute> attributes{};
  std::vector<Attnums> keys{};
  bool is_sharded = false;

  [[nodiscard]] const Relation& root() const { return members.front(); }
};

std::string as_array(const std::vector<Oid>& ids) {
  return app::array_of({ids.begin(), ids.end()});
}

std::map<Oid, Tree> load_trees(RemoteDatabase& database, const app::Request& request) {
  std::map<Oid, Tree> trees;
  Tree* tree = nullptr;
  const Strings scope{as_array(request.tables.value_or(std::vector<Oid>{})),
                      as_array(request.schemas)};
  database.query(kRelations, scope, [&](app::Row row) {
    Relation it;
    const bool is_root = row.take<bool>();
    row.fill(it.entry.id, it.entry.schema, it.entry.name, it.member.kind, it.member.persistence,
             it.member.is_populated);
    if (auto extension = row.take<std::string>(); !extension.empty())
      it.outline.extension = extension;
    it.outline.kind = it.member.kind;
    it.outline.may_select = false;  // stays so for one that has just been dropped
    row.fill(it.outline.is_others_temporary, it.outline.may_select, it.has_whole_grant,
             it.is_filtered_by_policy, it.has_block_ranges, it.estimated_blocks, it.estimated_rows);
    if (is_root) tree = &trees[it.entry.id];
    tree->members.push_back(std::move(it));
  });

  app::Oids roots;
  for (const auto& each : trees) roots.insert(each.first);
  const Strings ids{app::array_of(roots)};
  database.query(kAttributes, ids, [&](app::Row row) {
    app::Attribute& it = trees.at(row.take<Oid>()).attributes.emplace_back();
    row.fill(it.attnum, it.name, it.type, it.collation, it.may_select);
  });
  database.query(kUniqueKeys, ids,
                 [&](app::Row row) { row.fill(trees.at(row.take<Oid>()).keys.emplace_back()); });
  if (!database.server().has_citus) return trees;
  database.query(
      "SELECT logicalrelid::oid FROM pg_dist_partition WHERE logicalrelid = ANY ($1::oid[])", ids,
      [&](app::Row row) { trees.at(row.take<Oid>()).is_sharded = true; });
  return trees;
}

void add_table(const Server& server, const Tree& tree, app::Stocktaking& stock,
               Inventory& inventory) {
  const auto add_source = [&](const Relation& it) -> Source& {
    const std::string name = server.quote(it.entry.schema) + '.' + server.quote(it.entry.name);
    Source& source = inventory.sources[it.entry.id] = {it.entry.id, name, it.member.kind};
    if (it.estimated_rows > 0) source.blocks_per_row = it.estimated_blocks / it.estimated_rows;
    return source;
  };
  app::Draft draft{tree.root().entry};
  stock.add_columns(draft, tree.attributes, tree.root().is_filtered_by_policy);
  std::vector<app::Leaf> leaves;
  // A grant on a partitioned table does not cover its partitions, nor do their policies apply.
  bool needs_parent = tree.is_sharded;
  for (const Relation& it : tree.members) {
    if (!stock.add_member(draft, it.member)) continue;
    add_source(it);
    leaves.push_back({it.entry.id, it.estimated_blocks, it.has_block_ranges && it.has_whole_grant});
    needs_parent |= &it != &tree.root() && (!it.has_whole_grant || it.is_filtered_by_policy);
  }
  add_source(tree.root()).is_computed = !draft.table.leaves;
  if (draft.table.leaves && !needs_parent) {
    draft.table.leaves = std::move(leaves);
  } else {
    draft.table.leaves.reset();
  }
  stock.add(std::move(draft), tree.keys);
}

// The estimates stay where a lock is in the way.
void measure(RemoteDatabase& database, Inventory& inventory) {
  std::multimap<Oid, app::Leaf*> leaves;
  std::vector<Oid> relations;
  for (app::TableEntry& table : inventory.tables) {
    relations.push_back(table.id);
    if (!table.leaves) continue;
    for (app::Leaf& leaf : *table.leaves)
      relations.push_back(leaves.emplace(leaf.relid, &leaf)->first);
  }
  inventory.busy = busy_among(database, relations);
  app::Oids free;
  for (const auto& each : leaves) free.insert(each.first);
  for (const Oid id : inventory.busy) free.erase(id);
  const std::string sql = replaced(kSizes, "$1", sql_literal(app::array_of(free)));
  const Result sizes = std::move(database.connection.try_each({&sql, 1}, nullptr, {}).at(0));
  if (sizes.has_failed() && !met_lock(sizes.failure(), false)) throw explained(sizes.failure());
  for_each_row(sizes, [&](app::Row row) {
    const auto id = row.take<Oid>();
    const std::uint64_t blocks = row.take<std::uint64_t>() / database.facts.block_bytes;
    row.fill(inventory.sources.at(id).may_have_large_values);
    for (auto [leaf, end] = leaves.equal_range(id); leaf != end; ++leaf)
      leaf->second->blocks = blocks;
  });
}

}  // namespace

Inventory take_inventory(RemoteDatabase& database, const app::Request& request) {
  // Rolling back to it releases the locks on the catalogs.
  database.connection.execute("SAVEPOINT inventory");
  const std::map<Oid, Tree> trees = load_trees(database, request);
  RemoteTypes types(database);
  std::map<std::pair<std::string, std::string>, const Tree*> by_name;
  for (const auto& [id, tree] : trees) {
    const app::TableEntry& table = tree.root().entry;
    by_name[{table.schema, table.name}] = &tree;
    types.expect(table.name, tree.attributes);
  }
  types.load(request.exclude);

  Inventory inventory;
  app::Stocktaking stock(request, types, database.facts.is_standby, inventory);
  std::vector<const Tree*> wanted;
  for (const auto& [name, tree] : by_name) {
    if (stock.wants(tree->root().entry, tree->root().outline)) wanted.push_back(tree);
  }
  for (const Tree* tree : wanted) add_table(database.server(), *tree, stock, inventory);
  measure(database, inventory);
  database.connection.execute("ROLLBACK TO inventory; RELEASE inventory");
  return inventory;
}

std::vector<Oid> busy_among(RemoteDatabase& database, const std::vector<Oid>& relations) {
  std::vector<Oid> busy;
  database.query(kBusy, {as_array(relations)},
                 [&](app::Row row) { row.fill(busy.emplace_back()); });
  return busy;
}

}  // namespace spind::client
