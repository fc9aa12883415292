#include "pg/catalog/inventory.h"

#include <span>
#include <utility>

#include "core/app/scan/sharing.h"
#include "core/app/scan/stocktaking.h"
#include "pg/catalog/citus.h"
#include "pg/catalog/locks.h"
#include "pg/catalog/privileges.h"
#include "pg/catalog/relations.h"
#include "pg/compat.h"
#include "pg/session.h"
#include "pg/settings.h"

extern "C" {
#include "access/xact.h"
#include "access/xlog.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {
namespace {

const char* reason_at_start(const Obstacle& obstacle) {
  if (obstacle.kind != Obstacle::Kind::kChanged) return obstacle.reason();
  return IsolationUsesXactSnapshot() ? "created, truncated, rewritten or repartitioned after the"
                                       " transaction's snapshot was taken"
                                     : "created or changed just as the run was starting";
}

// Citus locks each relation that it is asked about.
CitusRelations ask_citus(std::span<const RelationFacts> relations) {
  constexpr std::size_t kRelationsPerQuery = 50;
  CitusRelations all;
  while (!relations.empty() && has_citus()) {
    const auto some = relations.first(std::min(kRelationsPerQuery, relations.size()));
    relations = relations.subspan(some.size());
    with_passing_locks([&] {
      CitusRelations found = citus_relations({some.begin(), some.end()});
      all.sharded.merge(found.sharded);
      all.shards.merge(found.shards);
    });
  }
  return all;
}

class Builder {
 public:
  Builder(const Request& request, Patience patience)
      : request_(request), stock_(request, types_, guarded(RecoveryInProgress), inventory_) {
    inventory_.patience = patience;
  }

  // The statement's own snapshot may be older than a migration that it waited for.
  Inventory build() {
    inventory_.snapshot = guarded([] { return RegisterSnapshot(GetTransactionSnapshot()); });
    guarded(AcceptInvalidationMessages);
    for (const RelationFacts& relation : wanted_relations()) add_table(relation);
    return std::move(inventory_);
  }

  // Whether a migration has ended since the snapshot.
  [[nodiscard]] bool is_outdated() const { return is_outdated_; }

 private:
  static TableEntry entry_for(const RelationFacts& relation) {
    return {.id = relation.relid,
            .schema = relation.schema,
            .name = relation.name,
            .is_temporary = relation.persistence == RELPERSISTENCE_TEMP};
  }

  std::vector<RelationFacts> wanted_relations() {
    std::vector<RelationFacts> relations = request_.columns
                                               ? remaining_relations(request_.tables.value())
                                           : request_.tables ? named_relations(*request_.tables)
                                           : request_.batch  ? remaining_relations(*request_.batch)
                                                             : tables_in(request_.schemas);
    citus_ = ask_citus(relations);
    std::erase_if(relations, [&](const RelationFacts& relation) { return !is_wanted(relation); });
    return relations;
  }

  // What can be decided without a lock is, so that nobody locks tables that they may not read.
  bool is_wanted(const RelationFacts& relation) {
    if (!request_.tables && citus_.shards.contains(relation.relid)) return false;
    return stock_.wants(entry_for(relation),
                        {relation.kind, extension_of(relation.relid), relation.is_others_temporary,
                         guarded([&] { return may_select_from(relation.relid); })});
  }

  bool wait_for(Oid relid) {
    const bool came_free = inventory_.patience.wait_for(relid);
    is_outdated_ |= came_free;
    return came_free;
  }

  // The columns of a locked table that the snapshot knows too.  Their types are looked up while the
  // lock keeps them from being dropped.
  std::vector<app::Attribute> lasting_attributes(Oid relid) {
    const std::vector<AttributeFacts> current = current_attributes_of(relid);
    std::vector<app::Attribute> attributes;
    for (AttributeFacts& was : attributes_of(relid, inventory_.snapshot)) {
      const AttributeFacts& now = current.at(was.attnum - 1);
      is_outdated_ |= !now.has_type_of(was);
      if (!OidIsValid(now.type)) continue;
      attributes.push_back({was.attnum, std::move(was.name), now.type, now.collation,
                            guarded([&] { return may_select_column(relid, was.attnum); })});
    }
    return attributes;
  }

  void add_table(const RelationFacts& relation) {
    app::Draft draft{entry_for(relation)};
    const Obstacle obstacle = visit_tree(
        relation.relid, inventory_.snapshot, [&](Oid relid) { return wait_for(relid); },
        [&](const RelationFacts& member) { add_member(draft, member); });
    is_outdated_ |= obstacle.kind == Obstacle::Kind::kChanged ||
                    was_renamed_since(inventory_.snapshot, relation);
    if (obstacle) draft.objection = reason_at_start(obstacle);
    draft.table.is_sharded = draft.table.leaves && citus_.sharded.contains(relation.relid);
    if (draft.table.is_sharded) draft.table.leaves.reset();
    stock_.add(std::move(draft), relation.has_indexes
                                     ? unique_keys_of(relation.relid, inventory_.snapshot)
                                     : std::vector<model::Attnums>{});
  }

  // Takes in a locked relation that the table reads.
  void add_member(app::Draft& draft, const RelationFacts& member) {
    limit_catalog_caches();
    if (member.relid == draft.table.id) {
      stock_.add_columns(draft, lasting_attributes(member.relid),
                         guarded([&] { return is_filtered_by_policy(member.relid); }));
    }
    if (stock_.add_member(draft, {member.kind, member.persistence, member.is_populated})) {
      draft.table.leaves.value().push_back(measure_leaf(member.relid));
    }
  }

  const Request& request_;
  ServerTypes types_;
  CitusRelations citus_;
  Inventory inventory_;
  app::Stocktaking stock_;
  bool is_outdated_ = false;
};

}  // namespace

Inventory take_inventory(const Request& request) {
  Patience patience(settings().lock_wait_ms);
  for (int attempt = 1;; ++attempt) {
    Builder builder(request, patience);
    Inventory inventory = builder.build();
    if (!builder.is_outdated() || IsolationUsesXactSnapshot() || attempt == app::kMostSnapshots) {
      return inventory;
    }
    patience = inventory.patience;
    guarded([&] { UnregisterSnapshot(inventory.snapshot); });
  }
}

}  // namespace spind::pg
