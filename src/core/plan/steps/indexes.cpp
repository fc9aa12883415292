#include "core/plan/steps/indexes.h"

#include <tuple>

#include "core/plan/steps/plpgsql.h"

namespace spind::plan {
namespace {

// An index under another collation than its column's is of no use to the key's checks.
bool finds_children(const Table& table, const Index& index, const Attnums& attnums) {
  Attnums columns = index.columns;
  for (std::size_t i = 0; i < index.collations.size(); ++i) {
    if (columns[i] != 0 && index.collations[i] != table.column(columns[i]).collation)
      columns[i] = 0;
  }
  Attnums leading = columns;
  leading.resize(attnums.size());
  return index.is_valid && index.finds_equals &&
         (is_within(attnums, leading) || (index.is_unique && is_within(columns, attnums))) &&
         (!index.is_partial || contains(attnums, index.only_not_null));
}

// Whether the key compares the column as the column's own index would.  A pair that cannot form a
// key yet will have one type.
bool can_use_plain_index(const Catalog& catalog, const OperandPair& pair) {
  const std::optional<KeyEquality> key = key_equality(catalog, pair.dep, pair.ref);
  if (!key) return true;
  const auto own = catalog.operator_classes.find(pair.dep.operator_class);
  return own != catalog.operator_classes.end() &&
         (key->dep_type == pair.dep.type->sql || key->dep_type == own->second.input_sql) &&
         (pair.dep.collation == pair.ref.collation || is_deterministic(catalog, pair.ref));
}

// The indexes of a table's tree that hang on one, itself first.
std::vector<std::pair<const Table*, const Index*>> index_tree(const Catalog& catalog,
                                                              const Table& table,
                                                              const Index& top) {
  std::set<Oid> ids;
  std::vector<std::pair<const Table*, const Index*>> tree;
  for (const Table* part : catalog.tree_of(table)) {
    for (const Index& index : part->indexes) {
      if (&index != &top && !ids.contains(index.attached_to)) continue;
      ids.insert(index.id);
      tree.emplace_back(part, &index);
    }
  }
  return tree;
}

// A sentence of the comment, for a partition's own index that became part of the new one.
std::string adoption_of(const Catalog& catalog, const Table& partition, const std::string& name) {
  return subst(" It took in %s.", catalog.name_beside(partition, name));
}

Step drop_step(const Catalog& catalog, const Table& table, const std::string& name,
               const std::string& note) {
  const bool is_concurrent = !table.is_partitioned();
  return {subst("DROP INDEX %sIF EXISTS %s", is_concurrent ? "CONCURRENTLY " : "",
                catalog.name_beside(table, name)),
          lock_on(catalog, is_concurrent ? "SHARE UPDATE EXCLUSIVE" : "ACCESS EXCLUSIVE", table),
          note, is_concurrent};
}

Step comment_step(const Table& table, const std::string& index, const std::string& comment,
                  const char* note) {
  return {subst("COMMENT ON INDEX %s IS %s", index, sql_literal(comment)),
          "SHARE UPDATE EXCLUSIVE on the index", note, !table.is_partitioned()};
}

// A partitioned index cannot be built concurrently.  It is created empty, and becomes valid when
// each partition has a valid index attached to it.
class IndexBuild {
 public:
  IndexBuild(const Binding& binding, Strings columns, bool is_unique, const char* purpose)
      : binding_(binding),
        catalog_(binding.catalog),
        columns_(std::move(columns)),
        is_unique_(is_unique),
        purpose_(purpose) {}

  [[nodiscard]] bool is_like(const Table& table, const Index& index) const {
    return index.has_no_options && index.is_unique == is_unique_ && !index.is_deferrable &&
           index.columns == table.attnums_of(columns_);
  }

  // The index that is just what would be built, if there is one to go on with.
  [[nodiscard]] const Index* reusable(const Table& table, Oid above = 0) const {
    const auto order = [](const Index& index) {
      return std::tuple(index.attached_to == 0, !index.is_valid, index.id);
    };
    const Index* best = nullptr;
    for (const Index& index : table.indexes) {
      if (is_like(table, index) && !contains(dropped_, index.id) &&
          (index.attached_to == 0 || index.attached_to == above) &&
          (best == nullptr || order(index) < order(*best))) {
        best = &index;
      }
    }
    return best;
  }

  Steps steps_for(const Table& table, Effects& effects) && {
    build(table, "", 0);
    append(effects, effects_);
    return std::move(steps_);
  }

  [[nodiscard]] std::vector<Oid> planned(const Table& whole) const {
    std::vector<Oid> ids;
    for (const Table* table : catalog_.tree_of(whole)) {
      for (const Index& index : table->indexes) {
        if (is_like(*table, index) && is_droppable(*table, index)) ids.push_back(index.id);
      }
    }
    return ids;
  }

  // An index of the user's that was attached goes with the tree, so it is built again.
  Steps undo_steps_for(const Table& whole) && {
    for (const Table* table : catalog_.tree_of(whole)) {
      for (const Index& index : table->indexes) {
        if (!is_like(*table, index) || index.attached_to != 0 || !is_droppable(*table, index)) {
          continue;
        }
        steps_.push_back(drop_step(catalog_, *table, index.name, "The plan built this index."));
        for (const auto& [part, below] : index_tree(catalog_, *table, index)) {
          if (index.comment.find(adoption_of(catalog_, *part, below->name)) != std::string::npos &&
              !contains(rebuilt_, below->id)) {
            rebuild(*part, *below);
          }
        }
      }
    }
    return std::move(steps_);
  }

 private:
  [[nodiscard]] std::string name_for(const Table& table, const std::vector<Oid>& freed) const {
    return new_name(catalog_, table, columns_, is_unique_ ? "key" : "idx", freed);
  }

  // With what the user had attached to it.
  void rebuild(const Table& table, const Index& index) {
    const std::string name = catalog_.name_beside(table, index.name);
    rebuilt_.push_back(index.id);
    create(table, index.name, "The partition had this index before the plan.");
    if (!index.comment.empty()) {
      steps_.push_back(comment_step(table, name, index.comment, "It had this comment."));
    }
    for (const auto& [part, below] : index_tree(catalog_, table, index)) {
      if (below->attached_to != index.id || below->comment.starts_with(kAddedMark)) continue;
      rebuild(*part, *below);
      attach(*part, catalog_.name_beside(*part, below->name), name);
    }
  }

  // A build that failed never got its comment.
  [[nodiscard]] bool is_droppable(const Table& table, const Index& index) const {
    const auto needs_it = [&](const Referrer& key) {
      const Table* child = catalog_.find(key.relationship.dep);
      return key.index == index.id &&
             !(contains(catalog_.tree_of(binding_.dep), child) &&
               std::ranges::is_permutation(child->names_of(key.relationship.dep_attnums),
                                           binding_.dep_columns()));
    };
    return (index.comment.starts_with(kAddedMark) ||
            (!index.is_valid && index.name == name_for(table, {index.id}))) &&
           std::ranges::none_of(table.referrers, needs_it);
  }

  // `above` is the index that this one is to be attached to; its OID is 0 until it exists.  Returns
  // the sentences for the user's own indexes that it takes in.
  std::string build(const Table& table, const std::string& above_name, Oid above) {
    const Index* existing = reusable(table, above);
    while (existing != nullptr && existing->attached_to == 0 && drop_if_failed(table, *existing)) {
      existing = reusable(table, above);
    }
    const std::string name = existing != nullptr ? existing->name : name_for(table, dropped_);
    const std::string full_name = catalog_.name_beside(table, name);
    const std::size_t effect_place = effects_.size();
    const std::size_t taken_before = taken_in_.size();
    if (existing == nullptr) add_creation(table, name);
    const auto comment_place = static_cast<std::ptrdiff_t>(steps_.size());
    std::string adopted;
    if (existing == nullptr || !existing->is_valid) {
      for (const Oid partition : table.partitions) {
        adopted +=
            build(catalog_.tables.at(partition), full_name, existing != nullptr ? existing->id : 0);
      }
    }
    if (existing == nullptr) {
      Effect& effect = effects_[effect_place];
      effect.comment = std::string(kAddedMark) + adopted;
      const Step comment = comment_step(table, full_name, effect.comment,
                                        "Lets spind_undo_sql tell it from your own.");
      steps_.insert(steps_.begin() + comment_place, comment);
      effect.set_comment = comment.sql;
      effect.restoration.assign(taken_in_.begin() + static_cast<std::ptrdiff_t>(taken_before),
                                taken_in_.end());
    } else if (!existing->comment.starts_with(kAddedMark)) {
      adopted += adoption_of(catalog_, table, name);
      take_in(table, *existing);
    }
    if (!above_name.empty() && (existing == nullptr || existing->attached_to == 0)) {
      attach(table, full_name, above_name);
      add_upkeep(table);
    }
    return adopted;
  }

  void add_creation(const Table& table, const std::string& name) {
    const auto first = static_cast<std::ptrdiff_t>(steps_.size());
    create(table, name, purpose_);
    effects_.push_back({.kind = Effect::Kind::kIndex,
                        .table = &table,
                        .name = name,
                        .steps = {steps_.begin() + first, steps_.end()},
                        .at_once = creation(table, name, "", ""),
                        .lock_at_once = lock_on(catalog_, "SHARE", table),
                        .columns = columns_});
  }

  // Of the last step.
  void add_upkeep(const Table& table) {
    effects_.push_back({Effect::Kind::kIndexUpkeep, &table, "", {steps_.back()}});
  }

  // A partitioned index attaches those that its partitions have, so they come first.
  void take_in(const Table& table, const Index& top) {
    auto tree = index_tree(catalog_, table, top);
    std::ranges::reverse(tree);
    for (const auto& [part, index] : tree) {
      taken_in_.emplace_back(creation(*part, index->name, "", ""));
      if (index->comment.empty()) continue;
      taken_in_.emplace_back(
          comment_step(*part, catalog_.name_beside(*part, index->name), index->comment, "").sql);
    }
  }

  [[nodiscard]] std::string creation(const Table& table, const std::string& name,
                                     const char* concurrently, const char* only) const {
    return subst("CREATE %sINDEX %sIF NOT EXISTS %s ON %s%s (%s)", is_unique_ ? "UNIQUE " : "",
                 concurrently, catalog_.quoted(name), only, catalog_.name_of(table),
                 catalog_.quoted(columns_));
  }

  // Once attached, an invalid index can only go with its whole tree.
  void attach(const Table& table, const std::string& name, const std::string& above) {
    const std::string sql = subst("ALTER INDEX %s ATTACH PARTITION %s", above, name);
    const Message failed{subst("index %s is invalid", name),
                         "Its build failed. Run the script again."};
    steps_.push_back(
        {table.is_partitioned() ? sql
                                : do_block(binding_, {stop_if(is_invalid(name), failed), sql}),
         "ACCESS EXCLUSIVE on the indexes",
         "Reads no rows, but every query that can reach the partition waits for these locks."});
  }

  bool drop_if_failed(const Table& table, const Index& top) {
    const auto tree = index_tree(catalog_, table, top);
    if (std::ranges::none_of(tree, [](const auto& each) {
          return !each.second->is_valid && !each.first->is_partitioned();
        })) {
      return false;
    }
    for (const auto& each : tree) dropped_.push_back(each.second->id);
    // A new build under the same name clears the way itself.
    if (!table.is_partitioned() && name_for(table, dropped_) == top.name) return true;
    Step& step = steps_.emplace_back(drop_step(
        catalog_, table, top.name,
        "A failed build left this index invalid. Stop here if another session is still building "
        "it."));
    if (table.is_partitioned()) {
      step.sql =
          do_block(binding_, {when(is_invalid(catalog_.name_beside(table, top.name)), {step.sql})});
      add_upkeep(table);
    }
    return true;
  }

  // IF NOT EXISTS would keep what a failed build left.  A DO block cannot drop that concurrently,
  // so it moves it to where the next step can.
  void create(const Table& table, const std::string& name, const char* purpose) {
    const bool is_concurrent = !table.is_partitioned();
    if (is_concurrent) {
      const std::string full_name = catalog_.name_beside(table, name);
      const std::string aside = leftover_name(catalog_, name);
      const std::string rename =
          subst("ALTER INDEX %s RENAME TO %s", full_name, catalog_.quoted(aside));
      steps_.push_back({do_block(binding_, {when(is_invalid(full_name), {rename})}),
                        "SHARE UPDATE EXCLUSIVE on the index",
                        "Moves aside the invalid index that a failed build may have left.", true});
      steps_.push_back(drop_step(catalog_, table, aside, "Drops that index, if there is one."));
    }
    steps_.push_back({is_concurrent ? creation(table, name, "CONCURRENTLY ", "")
                                    : creation(table, name, "", "ONLY "),
                      lock_on(catalog_, is_concurrent ? "SHARE UPDATE EXCLUSIVE" : "SHARE", table),
                      is_concurrent
                          ? purpose
                          : "Reads no rows. The index is valid once every partition has its own.",
                      is_concurrent});
  }

  const Binding& binding_;
  const Catalog& catalog_;
  Strings columns_;
  bool is_unique_;
  const char* purpose_;
  std::vector<Oid> dropped_;
  std::vector<Oid> rebuilt_;
  Statements taken_in_;
  Steps steps_;
  Effects effects_;
};

IndexBuild parent_index(const Binding& binding) {
  Attnums attnums = binding.relationship.ref_attnums;
  std::ranges::sort(attnums);
  return {binding, binding.ref.names_of(attnums), true,
          "A foreign key needs a unique index on its parent. Fails if there are duplicates."};
}

// Of a composite key, the columns that an index can find still narrow the search.
Strings lookup_columns(const Binding& binding) {
  Strings columns;
  for (const OperandPair& pair : binding.pairs) {
    if (!pair.is_period && can_use_plain_index(binding.catalog, pair)) {
      columns.push_back(pair.dep.name);
    }
  }
  return columns;
}

IndexBuild lookup_index(const Binding& binding) {
  return {binding, lookup_columns(binding), false,
          "Without an index, each delete from the parent scans this table."};
}

}  // namespace

std::string is_invalid(const std::string& index) {
  return subst("(SELECT NOT indisvalid FROM pg_index WHERE indexrelid = to_regclass(%s)::oid)",
               sql_literal(index));
}

Steps parent_index_steps(const Binding& binding) {
  if (binding.ref.has_key(binding.relationship.ref_attnums)) return {};
  Effects unused;
  return parent_index(binding).steps_for(binding.ref, unused);
}

bool needs_lookup_index(const Binding& binding) {
  const Attnums attnums = binding.dep.attnums_of(lookup_columns(binding));
  const auto serves = [&](const Index& index) {
    return finds_children(binding.dep, index, attnums);
  };
  return !attnums.empty() && std::ranges::none_of(binding.dep.indexes, serves);
}

Steps lookup_index_steps(const Binding& binding, Effects& effects) {
  if (!needs_lookup_index(binding)) return {};
  IndexBuild build = lookup_index(binding);
  // Once the constraint is valid, only a build that failed on the way is still to be done.
  if (is_enforced(binding) && build.reusable(binding.dep) == nullptr) return {};
  return std::move(build).steps_for(binding.dep, effects);
}

std::string lookup_index_advice(const Binding& binding) {
  if (!lookup_columns(binding).empty()) return {};
  const Strings operands = spell_each(binding.pairs, [&](const OperandPair& pair) {
    return subst("(%s)",
                 as_key_operand(binding.catalog, pair, binding.catalog.quoted(pair.dep.name)));
  });
  return subst(
      "The key's checks cannot use a plain index, so each delete from the parent scans this table "
      "unless it has one on (%s).",
      join(operands, ", "));
}

std::vector<Oid> planned_lookup_indexes(const Binding& binding) {
  return lookup_index(binding).planned(binding.dep);
}

Steps index_undo_steps(const Binding& binding) {
  Steps steps = lookup_index(binding).undo_steps_for(binding.dep);
  append(steps, parent_index(binding).undo_steps_for(binding.ref));
  return steps;
}

std::string leftover_name(const Catalog& catalog, const std::string& index) {
  return fit_name(catalog, index, "_spind_leftover");
}

}  // namespace spind::plan
