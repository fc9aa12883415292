#include "pg/catalog/inventory.h"

#include <utility>

#include "pg/catalog/citus.h"
#include "pg/catalog/locks.h"
#include "pg/catalog/privileges.h"
#include "pg/catalog/relations.h"
#include "pg/compat.h"
#include "pg/datums.h"

extern "C" {
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_collation.h"
#include "utils/builtins.h"
}

namespace spind::pg {
namespace {

// The caller's `exclude` patterns.
class Exclusions {
 public:
  explicit Exclusions(const std::vector<std::string>& patterns)
      : patterns_(patterns), is_used_(patterns.size()) {
    for (const std::string& pattern : patterns) datums_.push_back(text_datum(pattern));
  }

  std::optional<std::string> reason_for(const std::string& name) {
    std::optional<std::string> reason;
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      const Datum text = text_datum(name);
      const bool matches = guarded([&] {
        const Datum result = DirectFunctionCall2Coll(textlike, C_COLLATION_OID, text, datums_[i]);
        pfree(DatumGetPointer(text));
        return DatumGetBool(result);
      });
      if (!matches) continue;
      is_used_[i] = true;
      reason = "excluded by pattern \"" + patterns_[i] + '"';
    }
    return reason;
  }

  [[nodiscard]] std::vector<std::string> unused() const {
    std::vector<std::string> unused;
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      if (!is_used_[i]) unused.push_back(patterns_[i]);
    }
    return unused;
  }

 private:
  const std::vector<std::string>& patterns_;
  std::vector<Datum> datums_;
  std::vector<bool> is_used_;
};

// Why the rows of a locked relation cannot be read, if there is a reason.
const char* obstacle_in(const RelationFacts& store, Snapshot snapshot) {
  if (!store.is_populated) return "materialized view has not been populated";
  if (store.persistence == RELPERSISTENCE_UNLOGGED && RELKIND_HAS_STORAGE(store.kind) &&
      guarded(RecoveryInProgress)) {
    return "unlogged table cannot be read on a standby";
  }
  if (IsolationUsesXactSnapshot() && is_newer_than(snapshot, store)) {
    return "created, truncated, rewritten or repartitioned after the transaction's snapshot"
           " was taken";
  }
  return nullptr;
}

class Builder {
 public:
  explicit Builder(const Request& request)
      : request_(request), exclusions_(request.exclude), classes_(request.compare) {}

  Inventory build() && {
    const LockedTables locked = lock_tables([&] { return wanted_relations(); });
    inventory_.snapshot = locked.snapshot;
    for (const LockedTable& table : locked.tables) {
      check_for_interrupts();
      if (table.failure != nullptr) {
        skip(table.relation, {}, table.failure, true);
      } else {
        add_table(table.relation, table.tree);
      }
    }
    inventory_.unused_patterns = exclusions_.unused();
    return std::move(inventory_);
  }

 private:
  void skip(const RelationFacts& relation, std::optional<std::string> column, std::string reason,
            bool is_surprising) {
    inventory_.skipped.push_back({relation.relid, relation.schema, relation.name, std::move(column),
                                  std::move(reason), is_surprising});
  }

  std::vector<RelationFacts> wanted_relations() {
    inventory_.skipped.clear();
    std::vector<RelationFacts> relations = request_.tables  ? named_relations(*request_.tables)
                                           : request_.batch ? remaining_relations(*request_.batch)
                                                            : tables_in(request_.schemas);
    citus_ = citus_relations(relations);
    std::erase_if(relations, [&](const RelationFacts& relation) { return !is_wanted(relation); });
    return relations;
  }

  // What can be decided without a lock is, so that nobody locks tables that they may not read.
  bool is_wanted(const RelationFacts& relation) {
    if (!request_.tables) {
      if (citus_.shards.contains(relation.relid)) return false;
      if (const std::optional<std::string> extension = extension_of(relation.relid)) {
        if (*extension != "spind") skip(relation, {}, "belongs to extension " + *extension, false);
        return false;
      }
      // A copy of a parent's rows would compete with the parent.
      if (relation.name.starts_with("spind_saved_")) {
        skip(relation, {}, "holds rows that a fix script saved", false);
        return false;
      }
    }
    if (std::optional<std::string> reason = exclusions_.reason_for(relation.name)) {
      skip(relation, {}, std::move(*reason), false);
    } else if (relation.is_others_temporary) {
      skip(relation, {}, "temporary table of another session", true);
    } else if (!guarded([&] { return may_select_from(relation.relid); })) {
      skip(relation, {}, "permission denied", true);
    } else {
      return true;
    }
    return false;
  }

  void add_table(const RelationFacts& relation, const std::vector<Oid>& tree) {
    if (guarded([&] { return is_filtered_by_policy(relation.relid); })) {
      return skip(relation, {}, "row-level security would hide rows", true);
    }
    std::vector<Oid> stores;
    bool needs_query = false;
    for (const Oid member : tree) {
      const std::optional<RelationFacts> store = describe_relation(member);
      if (!store) continue;
      if (const char* obstacle = obstacle_in(*store, inventory_.snapshot)) {
        return skip(relation, {}, obstacle, true);
      }
      if (store->kind == RELKIND_PARTITIONED_TABLE) continue;
      if (!RELKIND_HAS_STORAGE(store->kind)) needs_query = true;
      stores.push_back(member);
    }
    if (needs_query && !request_.tables) {
      return skip(relation, {}, "has foreign partitions, and is read only when named", true);
    }

    engine::Table table;
    table.first_column = static_cast<engine::ColumnId>(inventory_.columns.size());
    std::vector<NestedColumn> nested = add_columns(relation);
    table.column_count = static_cast<std::uint32_t>(inventory_.columns.size()) - table.first_column;
    if (table.column_count == 0 && nested.empty()) return;
    add_keys(relation.relid, table);
    inventory_.schema.tables.push_back(std::move(table));
    inventory_.tables.push_back({relation.relid, relation.kind, relation.schema, relation.name,
                                 needs_query ? std::nullopt : std::optional(std::move(stores)),
                                 relation.persistence == RELPERSISTENCE_TEMP, std::move(nested)});
    if (!needs_query && citus_.sharded.contains(relation.relid)) {
      inventory_.tables.back().stores.reset();
      inventory_.tables.back().is_sharded = true;
    }
  }

  // Returns whether the column is to be searched inside.
  bool open_column(const AttributeFacts& attribute, std::vector<NestedColumn>& nested) {
    const auto encoding = classes_.nested_encoding_for(attribute.type, attribute.collation);
    if (!encoding) return false;
    if (request_.nested) {
      nested.push_back({attribute.attnum, attribute.name, *encoding});
    } else {
      ++inventory_.unopened_columns;
    }
    return request_.nested;
  }

  std::vector<NestedColumn> add_columns(const RelationFacts& relation) {
    std::vector<NestedColumn> nested;
    const std::vector<AttributeFacts> attributes = attributes_of(relation.relid);
    if (attributes.empty()) skip(relation, {}, "has no columns", false);
    for (const AttributeFacts& attribute : attributes) {
      if (request_.columns && !request_.columns->contains({relation.relid, attribute.attnum})) {
        continue;
      }
      if (auto reason = exclusions_.reason_for(relation.name + '.' + attribute.name)) {
        skip(relation, attribute.name, std::move(*reason), false);
      } else if (!guarded([&] { return may_select_column(relation.relid, attribute.attnum); })) {
        skip(relation, attribute.name, "permission denied", true);
      } else if (const auto encoding = classes_.encoding_for(attribute.type, attribute.collation)) {
        inventory_.columns.push_back({attribute.attnum, attribute.name, *encoding});
        inventory_.schema.columns.push_back(
            {static_cast<engine::TableId>(inventory_.tables.size()), encoding->value_class});
        open_column(attribute, nested);
      } else if (!open_column(attribute, nested)) {
        const std::string type = guarded([&] { return format_type_be(attribute.type); });
        skip(relation, attribute.name, "type " + type + " has no btree equality", false);
      }
    }
    return nested;
  }

  void add_keys(Oid relid, engine::Table& table) const {
    for (const std::vector<AttrNumber>& attnums : unique_keys_of(relid)) {
      table.declares_key = true;
      engine::Columns key;
      for (engine::ColumnId id = table.first_column; id < inventory_.columns.size(); ++id) {
        if (std::count(attnums.begin(), attnums.end(), inventory_.columns[id].attnum) > 0) {
          key.push_back(id);
        }
      }
      if (key.empty()) continue;
      (key.size() == attnums.size() ? table.keys : table.partly_read_keys)
          .push_back(std::move(key));
    }
  }

  const Request& request_;
  Exclusions exclusions_;
  ValueClasses classes_;
  CitusRelations citus_;
  Inventory inventory_;
};

}  // namespace

Inventory take_inventory(const Request& request) { return Builder(request).build(); }

}  // namespace spind::pg
