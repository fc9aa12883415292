#include "core/plan/steps/constraint.h"

#include "core/plan/status.h"
#include "core/plan/steps/indexes.h"
#include "core/plan/steps/warnings.h"

namespace spind::plan {
namespace {

// Precedes the comment of a key that was NOT ENFORCED.
constexpr std::string_view kEnforcedMark = "Enforced by spind. ";

std::string comment_on(const Catalog& catalog, const Table& table, const std::string& name,
                       const std::string& comment) {
  return subst("COMMENT ON CONSTRAINT %s ON %s IS %s", catalog.quoted(name), catalog.name_of(table),
               sql_literal(comment));
}

// Partitions may use one name for their constraints.
std::string key_adoption(const Catalog& catalog, const Table& partition, const ForeignKey& key) {
  return subst(" It took in %s of %s.", catalog.quoted(key.name), catalog.name_of(partition));
}

// A key does not cover inheritance children, but without ONLY, PostgreSQL 18 locks them.
std::string addition(const Catalog& catalog, const Table& table, const ForeignKey& key,
                     bool is_valid) {
  return subst(lines("ALTER TABLE %s ADD CONSTRAINT %s\n    %s%s"),
               table.has_heirs ? catalog.scan_of(table) : catalog.name_of(table),
               catalog.quoted(key.name), key.definition, is_valid ? "" : " NOT VALID");
}

Statements unenforcement(const Catalog& catalog, const Table& table, const ForeignKey& enforced) {
  return {subst("ALTER TABLE %s ALTER CONSTRAINT %s NOT ENFORCED", catalog.name_of(table),
                catalog.quoted(enforced.name)),
          comment_on(catalog, table, enforced.name, enforced.comment.substr(kEnforcedMark.size()))};
}

Statement add_if_absent(const Catalog& catalog, const Table& table, const ForeignKey& key,
                        Statements first = {}) {
  first.emplace_back(addition(catalog, table, key, key.is_valid));
  if (!key.comment.empty()) first.emplace_back(comment_on(catalog, table, key.name, key.comment));
  return when("NOT " + has_constraint(catalog, table, key.name), std::move(first));
}

Step validate(const Binding& binding, const Table& table, const std::string& name) {
  const Catalog& catalog = binding.catalog;
  return {
      subst("ALTER TABLE %s VALIDATE CONSTRAINT %s", catalog.name_of(table), catalog.quoted(name)),
      lock_on(catalog, "SHARE UPDATE EXCLUSIVE", table) + ", " +
          lock_on(catalog, "ROW SHARE", binding.ref),
      "Checks the existing rows while reads and writes go on."};
}

// Says that rows which the plan does not repair are in the way.
std::string orphans_warning(const Subject& subject) {
  const Tally tally = subject.last_count.value_or(Tally{});
  const std::int64_t deleted = tally.deleted_orphan_rows.value_or(0);
  if (tally.orphan_rows + deleted == 0) return {};
  return subst(
      "Fails while a row has no parent, and the last count, before this plan, found %1: see "
      "spind_orphans(%2%3) and "
      "spind_fix_sql(%2, ...).",
      tally.orphan_rows + deleted, subject.id, deleted > 0 ? ", all_rows => true" : "");
}

class ConstraintSteps {
 public:
  ConstraintSteps(const Subject& subject, const KeyOptions& options, const Statements& precondition)
      : subject_(subject),
        binding_(subject.binding),
        catalog_(binding_.catalog),
        options_(options),
        precondition_(precondition) {
    for (const Table* part : catalog_.tree_of(binding_.dep)) {
      if (!part->is_partitioned()) leaves_.push_back(part);
    }
    std::ranges::sort(leaves_, {}, &Table::id);
  }

  Steps all(Effects& effects) && {
    const Table& root = binding_.dep;
    if (const ForeignKey* key = constraint_for(binding_)) {
      check_agrees(binding_, *key, options_);
      if (!key->is_valid) add_validation(root, key->name);
    } else if (const ForeignKey* unenforced = unenforced_key()) {
      check_agrees(binding_, *unenforced, options_);
      enforce(*unenforced);
    } else {
      choose_behaviour();
      can_add_unvalidated(catalog_, root) ? add_to_root() : add_by_leaf();
    }
    append(effects, effects_);
    return std::move(steps_);
  }

 private:
  [[nodiscard]] const ForeignKey* unenforced_key() const {
    const std::vector<ForeignKey>& keys = binding_.dep.unenforced_keys;
    const auto found = std::ranges::find(keys, binding_.relationship, &ForeignKey::relationship);
    return found == keys.end() ? nullptr : &*found;
  }

  [[nodiscard]] const ForeignKey* constraint_with(const Table& table,
                                                  const std::string& definition) const {
    const std::vector<const ForeignKey*> keys = constraints_on(binding_, table);
    const auto found = std::ranges::find(keys, definition, &ForeignKey::definition);
    return found == keys.end() ? nullptr : *found;
  }

  // What an earlier attempt chose is kept, and so is what every partition has already.
  void choose_behaviour() {
    for (const Table* leaf : leaves_) {
      for (const ForeignKey* key : constraints_on(binding_, *leaf)) {
        const auto has_it = [&](const Table* other) {
          return constraint_with(*other, key->definition) != nullptr;
        };
        if (!key->comment.starts_with(kAddedMark) && !std::ranges::all_of(leaves_, has_it))
          continue;
        check_agrees(binding_, *key, options_);
        behaviour_.on_delete = key->on_delete;
        definition_ = key->definition;
        return;
      }
    }
    behaviour_ = behaviour_for(subject_, options_);
    definition_ = key_definition(binding_, behaviour_);
    if (behaviour_.on_delete == 'a' && !has_period(binding_)) plain_timing_ = behaviour_.timing;
  }

  // The partitions' own constraints, which a new one on the table takes in.
  [[nodiscard]] std::vector<PlacedKey> taken_in(const Table& table) const {
    std::vector<PlacedKey> keys;
    for (const Table* part : catalog_.tree_of(table)) {
      const ForeignKey* own = constraint_with(*part, definition_);
      if (own != nullptr && own->inherited_from == 0 && !own->comment.starts_with(kAddedMark)) {
        keys.push_back({part, own});
      }
    }
    return keys;
  }

  [[nodiscard]] ForeignKey new_key(const Table& table, bool is_valid) const {
    // Plans that are printed together must not pick one name.
    Strings words = binding_.dep_columns();
    if (subject_.has_rival) {
      if (binding_.ref.schema != table.schema) words.push_back(binding_.ref.schema);
      words.push_back(binding_.ref.name);
      append(words, binding_.ref_columns());
    }
    ForeignKey key{new_name(catalog_, table, words, "fkey"), {}, is_valid};
    key.definition = definition_;
    key.comment = kAddedMark;
    for (const auto& [part, own] : taken_in(table)) {
      key.comment += key_adoption(catalog_, *part, *own);
    }
    return key;
  }

  // Returns the block that adds the key.
  std::string add_key(const Table& table, const ForeignKey& key, const Statements& precondition) {
    Effect effect{.kind = Effect::Kind::kKey,
                  .table = &table,
                  .name = key.name,
                  .comment = key.comment,
                  .set_comment = comment_on(catalog_, table, key.name, key.comment),
                  .at_once = addition(catalog_, table, key, true),
                  .lock_at_once = lock_to_add(table, true),
                  .precondition = precondition,
                  .add = addition(catalog_, table, key, key.is_valid),
                  .plain_timing = key.is_valid || table.has_heirs ? std::nullopt : plain_timing_};
    for (const PlacedKey& own : taken_in(table)) {
      effect.restoration.push_back(own.add_again(catalog_));
      if (own.key->is_valid) effect.revalidation.push_back(own.validate_again(binding_));
    }
    effects_.push_back(std::move(effect));
    return do_block(binding_, {add_if_absent(catalog_, table, key, precondition)});
  }

  // Taking in a partition's constraint drops its triggers on the parent, and its shares for the
  // parent's partitions.  Citus turns a local table into one of its own when it is linked to a
  // reference table.
  [[nodiscard]] std::string lock_to_add(const Table& table, bool is_at_once = false) const {
    if (binding_.dep.citus.has_shards != binding_.ref.citus.has_shards) {
      return lock_with_parent(binding_, "ACCESS EXCLUSIVE", table);
    }
    const auto has_key = [&](const Table* leaf) { return constraint_with(*leaf, definition_); };
    if (table.is_partitioned() && ((!is_at_once && !can_add_unvalidated(catalog_, table)) ||
                                   std::ranges::any_of(leaves_, has_key))) {
      if (binding_.ref.is_partitioned())
        return lock_with_parent(binding_, "ACCESS EXCLUSIVE", table);
      return lock_on(catalog_, "SHARE ROW EXCLUSIVE", table) + ", " +
             lock_on(catalog_, "ACCESS EXCLUSIVE", binding_.ref);
    }
    return lock_with_parent(binding_, "SHARE ROW EXCLUSIVE", table);
  }

  // The first step that checks new rows says what follows from that.
  void explain(Step& step) const {
    const std::string missing = missing_privilege(binding_);
    step.note = join({step.note, behaviour_.why,
                      binding_.dep.has_heirs ? "Inheritance children are not covered." : ""},
                     " ");
    step.warning =
        join({missing.empty() ? "" : subst("It fails for now: %s.", missing),
              key_warnings(subject_, behaviour_.on_delete), lookup_index_advice(binding_),
              binding_.dep.citus.has_shards == binding_.ref.citus.has_shards
                  ? ""
                  : "Citus takes over the local table under a new OID, so run spind_discover again "
                    "afterwards."},
             " ");
  }

  std::string add_unvalidated(const Table& table) {
    const ForeignKey key = new_key(table, false);
    Step step{add_key(table, key, precondition_), lock_to_add(table),
              "Reads no rows under its locks. From here on, new and changed rows need a parent."};
    if (steps_.empty()) explain(step);
    steps_.push_back(std::move(step));
    return key.name;
  }

  void add_validation(const Table& table, const std::string& name) {
    steps_.push_back(validate(binding_, table, name));
    steps_.back().note = join({steps_.back().note, orphans_warning(subject_)}, " ");
    effects_.push_back({Effect::Kind::kValidation, &table, name, {steps_.back()}});
  }

  void add_to_root() { add_validation(binding_.dep, add_unvalidated(binding_.dep)); }

  // Each leaf gets a constraint of its own, and the one on the root adopts them without a scan if
  // their definitions are the same.
  void add_by_leaf() {
    std::vector<std::pair<const Table*, std::string>> unvalidated;
    std::set<std::string> names;
    for (const Table* leaf : leaves_) {
      const ForeignKey* key = constraint_with(*leaf, definition_);
      const std::string name = key != nullptr ? key->name : add_unvalidated(*leaf);
      names.insert(sql_literal(name));
      if (key == nullptr || !key->is_valid) unvalidated.emplace_back(leaf, name);
    }
    for (const auto& [leaf, name] : unvalidated) add_validation(*leaf, name);

    const Table& root = binding_.dep;
    const Statement unless_all_valid = stop_if(
        subst(
            lines("EXISTS (SELECT FROM pg_catalog.pg_partition_tree(%s) WHERE isleaf AND NOT "
                  "EXISTS (\n"
                  "        SELECT FROM pg_constraint WHERE conrelid = relid::oid AND convalidated\n"
                  "        AND conname = ANY (ARRAY[%s]::name[])))"),
            sql_literal(catalog_.name_of(root)), join({names.begin(), names.end()}, ", ")),
        {"a partition has no valid constraint yet, and would be scanned under strong locks",
         "Print the plan again."});
    Step step{add_key(root, new_key(root, true), {unless_all_valid}), lock_to_add(root),
              "Reads no rows. Adopts the valid constraints of the partitions, and covers future "
              "ones."};
    if (leaves_.empty()) explain(step);
    steps_.push_back(std::move(step));
  }

  // ALTER CONSTRAINT ... ENFORCED would check every row under ACCESS EXCLUSIVE.
  void enforce(ForeignKey key) {
    const Table& table = binding_.dep;
    key.comment = std::string(kEnforcedMark) + key.comment;
    behaviour_.on_delete = key.on_delete;
    Statements replace = precondition_;
    replace.emplace_back(PlacedKey{&table, &key}.drop(catalog_));
    Step step{
        do_block(binding_,
                 {when(has_constraint(catalog_, table, key.name, " AND NOT conenforced"), replace),
                  add_if_absent(catalog_, table, key)}),
        lock_with_parent(binding_, "ACCESS EXCLUSIVE", table),
        "Reads no rows under its locks. Enforces the existing key, as it was declared, for new and "
        "changed rows."};
    explain(step);
    effects_.push_back({.kind = Effect::Kind::kEnforcement,
                        .table = &table,
                        .name = key.name,
                        .steps = {step},
                        .comment = key.comment,
                        .lock_at_once = step.lock,
                        .restoration = unenforcement(catalog_, table, key)});
    steps_.push_back(std::move(step));
    add_validation(table, key.name);
  }

  const Subject& subject_;
  const Binding& binding_;
  const Catalog& catalog_;
  const KeyOptions& options_;
  const Statements& precondition_;
  std::vector<const Table*> leaves_;
  KeyBehaviour behaviour_;
  std::string definition_;
  std::optional<Timing> plain_timing_;
  Steps steps_;
  Effects effects_;
};

Step unenforce(const Binding& binding, const Table& table, const ForeignKey& key) {
  return {do_block(binding, unenforcement(binding.catalog, table, key)),
          lock_with_parent(binding, "ACCESS EXCLUSIVE", table),
          "Reads no rows. The key was NOT ENFORCED before the plan."};
}

// The constraints that partitions had of their own go with the one that took them in.
void drop_added(const Binding& binding, const PlacedKey& added, ConstraintUndo& undo) {
  const Catalog& catalog = binding.catalog;
  Statements again;
  std::string reads = "Reads no rows.";
  for (const Table* part : catalog.tree_of(*added.table)) {
    for (const ForeignKey* own : constraints_on(binding, *part)) {
      if (added.key->comment.find(key_adoption(catalog, *part, *own)) == std::string::npos) {
        continue;
      }
      again.push_back(undo.remaining.emplace_back(PlacedKey{part, own}).add_again(catalog));
      if (!can_add_unvalidated(catalog, *part)) {
        reads = "Checks a partition's rows under its locks, to give that its own constraint again.";
      }
    }
  }
  std::string sql = added.drop(catalog);
  if (!again.empty()) {
    again.insert(again.begin(), sql);
    sql = do_block(binding, again);
  }
  undo.steps.push_back({sql, lock_with_parent(binding, "ACCESS EXCLUSIVE", *added.table),
                        reads + " The plan added this constraint."});
}

}  // namespace

Steps constraint_steps(const Subject& subject, const KeyOptions& options,
                       const Statements& precondition, Effects& effects) {
  return ConstraintSteps(subject, options, precondition).all(effects);
}

std::string PlacedKey::drop(const Catalog& catalog) const {
  return subst("ALTER TABLE %s DROP CONSTRAINT IF EXISTS %s", catalog.name_of(*table),
               catalog.quoted(key->name));
}

Statement PlacedKey::add_again(const Catalog& catalog) const {
  ForeignKey unvalidated = *key;
  unvalidated.is_valid = !can_add_unvalidated(catalog, *table);
  return add_if_absent(catalog, *table, unvalidated);
}

Step PlacedKey::validate_again(const Binding& binding) const {
  Step step = validate(binding, *table, key->name);
  step.sql = do_block(
      binding,
      {subst(lines("BEGIN\n    %s;\nEXCEPTION WHEN foreign_key_violation THEN\n"
                   "    RAISE WARNING 'your constraint stays NOT VALID: %%', SQLERRM;\nEND"),
             step.sql)});
  step.note += " Your own constraint stays NOT VALID if orphans have come back.";
  return step;
}

ConstraintUndo constraint_undo(const Binding& binding) {
  ConstraintUndo undo;
  for (const Table* table : binding.catalog.tree_of(binding.dep)) {
    for (const ForeignKey* key : constraints_on(binding, *table)) {
      if (key->inherited_from != 0) continue;
      if (key->comment.starts_with(kAddedMark)) {
        drop_added(binding, {table, key}, undo);
      } else if (key->comment.starts_with(kEnforcedMark)) {
        undo.steps.push_back(unenforce(binding, *table, *key));
      } else {
        undo.remaining.push_back({table, key});
      }
    }
  }
  return undo;
}

bool can_add_unvalidated(const Catalog& catalog, const Table& table) {
  constexpr int kValidatesWholeTrees = 180000;
  return !table.is_partitioned() || catalog.server->version >= kValidatesWholeTrees;
}

}  // namespace spind::plan
