#include "core/plan/export/operations.h"

#include "core/plan/steps/constraint.h"
#include "core/plan/steps/indexes.h"

namespace spind::plan {
namespace {

using Call = Command::Call;
using Kind = Effect::Kind;

// A table of up to this size is indexed and checked in a moment.
constexpr const char* kSmallTable = "16MB";
// Carries a test's answer past a statement that must stand alone.
constexpr const char* kFlag = "'migration.builds_index'";

const Effects& effects_of(const MigratedKey& key) {
  static const Effects none;
  return key.plan.effects ? *key.plan.effects : none;
}

// Null where there is no such relation.
std::string oid_of(const std::string& name) {
  return subst("to_regclass(%s)::oid", sql_literal(name));
}

std::vector<Command> as_commands(const Statements& statements) {
  std::vector<Command> commands;
  for (const Statement& statement : statements) commands.push_back({statement});
  return commands;
}

Operations as_operations(const Steps& steps) {
  Operations operations;
  for (const Step& step : steps) operations.push_back({"", {{step.sql}}, step.is_concurrent});
  return operations;
}

Operations with_timeouts(const Binding& binding, const Operations& operations) {
  Steps blanks;
  for (const Operation& each : operations) blanks.push_back({"", "", "", each.is_concurrent});
  Operations all;
  auto next = operations.begin();
  for (Step& step : as_script(binding, blanks)) {
    step.sql.pop_back();
    all.push_back(step.sql.empty() ? *next++ : Operation{"", {{step.sql}}});
  }
  return all;
}

class EffectOperations {
 public:
  EffectOperations(const MigratedKey& key, const Effect& effect)
      : key_(key), binding_(key.binding), catalog_(binding_.catalog), effect_(effect) {}

  [[nodiscard]] Operations up(Speaker speaker) const {
    if (effect_.kind == Kind::kIndex) return build_index(speaker);
    if (effect_.kind == Kind::kValidation) return validate();
    if (effect_.kind != Kind::kKey) return as_operations(effect_.steps);
    std::vector<Command> commands = as_commands(effect_.precondition);
    commands.push_back({effect_.add, effect_.plain_timing ? Call::kAddKey : Call::kNone, &effect_});
    commands.push_back({effect_.set_comment});
    return {{lacks_key(), commands}};
  }

  [[nodiscard]] Operations at_once() const {
    const std::vector<Command> make = as_commands({effect_.at_once, effect_.set_comment});
    if (effect_.table != &binding_.dep) return {};
    if (effect_.kind == Kind::kKey) return {{lacks_key(), make}};
    if (effect_.kind != Kind::kIndex) return up(Speaker::kSql);
    // A partitioned index is invalid until it is whole, and may hold the user's own by then.
    if (effect_.table->is_partitioned()) return {{lacks_index(), make}};
    return {{is_invalid(index()), {drop_index(false)}}, {lacks_index(), make}};
  }

  [[nodiscard]] Operations down(Speaker speaker) const {
    Operation operation;
    if (effect_.kind == Kind::kIndex) {
      operation.is_concurrent = speaker == Speaker::kProgram && !effect_.table->is_partitioned();
      operation.test =
          subst(lines("EXISTS (SELECT FROM pg_index JOIN pg_class ON oid = indexrelid\n"
                      "        WHERE oid = %s AND NOT relispartition\n"
                      "        AND (%s OR relkind = 'i' AND NOT indisvalid))"),
                oid_of(index()), is_marked("pg_class"));
      operation.commands = {drop_index(operation.is_concurrent)};
    } else if (effect_.kind == Kind::kKey || effect_.kind == Kind::kEnforcement) {
      operation.test = has_own_key(lines("\n        AND conparentid = 0::oid AND ") +
                                   is_marked("pg_constraint"));
      const ForeignKey key{effect_.name, {}};
      if (effect_.kind == Kind::kKey) {
        operation.commands = {
            {PlacedKey{effect_.table, &key}.drop(catalog_), Call::kDropKey, &effect_}};
      }
    } else {
      return {};
    }
    append(operation.commands, as_commands(effect_.restoration));
    Operations operations{operation};
    append(operations, as_operations(effect_.revalidation));
    return operations;
  }

 private:
  [[nodiscard]] std::string index() const {
    return catalog_.name_beside(*effect_.table, effect_.name);
  }

  [[nodiscard]] std::string lacks_index() const {
    return subst("to_regclass(%s) IS NULL", sql_literal(index()));
  }

  [[nodiscard]] std::string is_marked(const char* system_catalog) const {
    return subst("starts_with(pg_catalog.obj_description(oid, '%s'), %s)", system_catalog,
                 sql_literal(effect_.kind == Kind::kEnforcement ? effect_.comment : kAddedMark));
  }

  [[nodiscard]] std::string has_own_key(const std::string& more) const {
    return subst(lines("EXISTS (SELECT FROM pg_constraint\n"
                       "        WHERE conrelid = %s AND conname = %s%s)"),
                 oid_of(catalog_.name_of(*effect_.table)), sql_literal(effect_.name), more);
  }

  // A valid key under another name will do.  A partition needs none once its table has one.
  [[nodiscard]] std::string lacks_key() const {
    Strings columns = binding_.dep_columns();
    std::ranges::sort(columns);
    std::string lacks_whole = subst(
        lines("NOT EXISTS (SELECT FROM pg_constraint\n"
              "        WHERE conrelid = %s AND confrelid = %s\n"
              "        AND (convalidated OR conname = %s)\n"
              "        AND ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid\n"
              "            AND attnum = ANY (conkey) ORDER BY attname) OPERATOR(pg_catalog.=) "
              "ARRAY[%s])"),
        regclass(catalog_.name_of(binding_.dep)), regclass(catalog_.name_of(binding_.ref)),
        sql_literal(effect_.name), join(spell_each(columns, sql_literal), ", "));
    if (effect_.table == &binding_.dep) return lacks_whole;
    return subst(lines("%s\n    AND NOT %s"), lacks_whole, has_own_key(""));
  }

  [[nodiscard]] Command drop_index(bool is_concurrent) const {
    return {subst("DROP INDEX %s%s", is_concurrent ? "CONCURRENTLY " : "", index()),
            is_concurrent ? Call::kDropIndex : Call::kNone, &effect_};
  }

  // The copy may have an index of that name of its own, which must not get the mark.
  [[nodiscard]] Operations build_index(Speaker speaker) const {
    const Step& creation = effect_.steps.back();
    if (!creation.is_concurrent) {
      return {{lacks_index(), as_commands({creation.sql, effect_.set_comment})}};
    }
    if (speaker == Speaker::kProgram) {
      return {{is_invalid(index()), {drop_index(true)}, true},
              {lacks_index(),
               {{creation.sql, Call::kAddIndex, &effect_}, {effect_.set_comment}},
               true}};
    }
    Operations operations = as_operations(effect_.steps);
    const std::string remember = do_block(
        binding_, {subst("PERFORM set_config(%s, (%s)::text, false)", kFlag, lacks_index())});
    operations.insert(operations.end() - 1, {"", {{remember}}, true});
    operations.push_back(
        {subst("current_setting(%s, true) = 'true'", kFlag), {{effect_.set_comment}}, true});
    return operations;
  }

  // A constraint that the migration does not add must be there.
  [[nodiscard]] Operations validate() const {
    const bool is_new = std::ranges::any_of(effects_of(key_), [&](const Effect& each) {
      return each.kind == Kind::kKey && each.table == effect_.table;
    });
    return {{is_new ? has_own_key("") : "", {{effect_.steps[0].sql, Call::kValidate, &effect_}}}};
  }

  const MigratedKey& key_;
  const Binding& binding_;
  const Catalog& catalog_;
  const Effect& effect_;
};

void add_at_once(const MigratedKey& key, Operations& operations) {
  for (const Effect& effect : effects_of(key)) {
    append(operations, EffectOperations(key, effect).at_once());
  }
}

std::string partition_tree(const Binding& binding) {
  return subst("pg_catalog.pg_partition_tree(%s)",
               sql_literal(binding.catalog.name_of(binding.dep)));
}

}  // namespace

Operations way_up(const MigratedKey& key, Speaker speaker) {
  Operations operations;
  for (const Effect& effect : effects_of(key)) {
    append(operations, EffectOperations(key, effect).up(speaker));
  }
  return with_timeouts(key.binding, operations);
}

Operations way_up_at_once(const MigratedKey& key) {
  Operations operations;
  add_at_once(key, operations);
  return with_timeouts(key.binding, operations);
}

Operations way_down(const MigratedKey& key, Speaker speaker) {
  // An index goes before those of its partitions, which it takes along, and so does a key.
  Operations keys;
  Operations indexes;
  for (const Effect& effect : effects_of(key)) {
    const Operations down = EffectOperations(key, effect).down(speaker);
    Operations& list = effect.kind == Kind::kIndex ? indexes : keys;
    list.insert(effect.kind == Kind::kIndex ? list.end() : list.begin(), down.begin(), down.end());
  }
  append(keys, indexes);
  return with_timeouts(key.binding, keys);
}

// A key's lock covers those of its index and its validation.
std::string locks_at_once(const MigratedKey& key) {
  Strings locks;
  bool adds_key = false;
  for (const Effect& effect : effects_of(key)) {
    if (effect.table != &key.binding.dep || effect.kind == Kind::kIndexUpkeep) continue;
    if (effect.kind == Kind::kValidation) {
      if (!adds_key) locks.push_back(effect.steps[0].lock);
    } else {
      adds_key = effect.kind != Kind::kIndex;
      locks = {effect.lock_at_once};
    }
  }
  return join(locks, ", ");
}

std::string has_same_partitions(const MigratedKey& key) {
  const Binding& binding = key.binding;
  const auto is_on_partition = [&](const Effect& effect) { return effect.table != &binding.dep; };
  if (!binding.dep.is_partitioned() ||
      (!binding.dep.partitions.empty() && std::ranges::none_of(effects_of(key), is_on_partition))) {
    return {};
  }
  const Strings names = spell_each(binding.catalog.tree_of(binding.dep), [&](const Table* part) {
    return sql_literal(binding.catalog.name_of(*part));
  });
  return subst(lines("ARRAY(SELECT relid::oid FROM %s ORDER BY 1)\n"
                     "        OPERATOR(pg_catalog.=) ARRAY(SELECT to_regclass(name)::oid FROM "
                     "pg_catalog.unnest(ARRAY[\n"
                     "            %s]) AS name ORDER BY 1)"),
               partition_tree(binding), join(names, lines(",\n            ")));
}

Operations way_up_with_other_partitions(const MigratedKey& key) {
  const Binding& binding = key.binding;
  Operations operations;
  add_at_once(key, operations);
  const Statement stop = stop_if(
      subst("(SELECT sum(pg_relation_size(relid))::bigint FROM %s) > pg_size_bytes('%s')",
            partition_tree(binding), kSmallTable),
      {subst("%s has other partitions than when this was exported, and is too large to lock",
             binding.catalog.name_of(binding.dep)),
       "Export the migration again from this database."});
  for (Operation& operation : operations) {
    if (operation.commands[0].call == Call::kValidate) continue;
    operation.commands.insert(operation.commands.begin(), {stop});
  }
  return with_timeouts(binding, operations);
}

std::string sql_of(const Binding& binding, const Command& command) {
  return command.sql.end.empty() ? replaced(command.sql.text, kBreak, "\n")
                                 : do_block(binding, {command.sql});
}

std::string sql_of(const Binding& binding, const Operation& operation) {
  if (operation.test.empty()) return sql_of(binding, operation.commands.at(0));
  Statements statements;
  for (const Command& command : operation.commands) statements.push_back(command.sql);
  return do_block(binding, {when(operation.test, statements)});
}

}  // namespace spind::plan
