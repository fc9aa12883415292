#include "core/plan/steps/key_options.h"

#include "core/model/message.h"
#include "core/plan/repair/nulls.h"

namespace spind::plan {
namespace {

constexpr std::array<std::pair<char, const char*>, 5> kActions{{{'a', "NO ACTION"},
                                                                {'r', "RESTRICT"},
                                                                {'c', "CASCADE"},
                                                                {'n', "SET NULL"},
                                                                {'d', "SET DEFAULT"}}};

char action_named(const std::string& typed) {
  for (const auto& [action, name] : kActions) {
    if (as_keyword(name) == as_keyword(typed)) return action;
  }
  throw Error(sqlstate::kInvalidParameter,
              {"invalid value for on_delete: " + sql_literal(typed),
               "Valid values are no action, restrict, cascade, set null and set default."});
}

const char* action_name(char action) {
  return std::ranges::find(kActions, action, &std::pair<char, const char*>::first)->second;
}

// Such a key would be accepted, and fail at the first delete.
std::string why_unfit(const Binding& binding, char action) {
  if (action != 'a' && has_period(binding)) return "A key with a period takes only NO ACTION.";
  if (action != 'n' && action != 'd') return {};
  constexpr int kSetsChosenColumns = 150000;
  if (binding.pairs.size() > 1 && binding.catalog.server->version < kSetsChosenColumns) {
    return "Before PostgreSQL 15 it would change every column of the key, even a tenant's id.";
  }
  for (const Attnum attnum : binding.relationship.dep_attnums) {
    if (binding.dep.column(attnum).is_generated) return "The column is generated.";
  }
  const Strings changed = columns_to_null(binding);
  if (changed.empty()) return "The column belongs to a key of its table, or cannot be null.";
  const Column& column = *binding.dep.find_column(changed[0]);
  if (!column.not_null || (action == 'd' && column.has_default)) return {};
  return subst("Column %s is NOT NULL.", binding.catalog.quoted(column.name));
}

std::string column_list(const Binding& binding, Operand OperandPair::*side) {
  Strings names;
  std::string period;
  for (const OperandPair& pair : binding.pairs) {
    const std::string name = binding.catalog.quoted((pair.*side).name);
    if (pair.is_period) {
      period = "PERIOD " + name;
    } else {
      names.push_back(name);
    }
  }
  names.push_back(period);
  return join(names, ", ");
}

}  // namespace

// Only the timing is taken from other keys.  An action changes rows, so it is never guessed.
KeyBehaviour behaviour_for(const Subject& subject, const KeyOptions& options) {
  const Binding& binding = subject.binding;
  const char action = options.on_delete ? action_named(*options.on_delete) : 'a';
  if (const std::string unfit = why_unfit(binding, action); !unfit.empty()) {
    throw Error(
        sqlstate::kInvalidForeignKey,
        {subst("ON DELETE %s cannot be used for suggestion %s", action_name(action), subject.id),
         "", unfit});
  }
  if (options.deferred) return {action, *options.deferred ? Timing::kDeferred : Timing::kImmediate};

  const auto habit = binding.catalog.habits.find(binding.dep.schema);
  if (habit == binding.catalog.habits.end()) {
    return {action, Timing::kDeferred,
            "It is checked at commit, since an application that ran without keys may write in any "
            "order."};
  }
  if (habit->second == Timing::kDeferred) {
    return {action, Timing::kDeferred,
            "It is checked at commit, as most of the schema's keys are."};
  }
  if (subject.closes_cycle()) {
    return {action, Timing::kDeferred,
            "It is checked at commit, since it closes a cycle of references."};
  }
  return {action, habit->second,
          "It is checked after each statement, as most of the schema's keys are; deferred => true "
          "waits for the commit."};
}

void check_agrees(const Binding& binding, const ForeignKey& key, const KeyOptions& options) {
  if ((!options.on_delete || action_named(*options.on_delete) == key.on_delete) &&
      options.deferred.value_or(key.is_deferred) == key.is_deferred) {
    return;
  }
  throw Error(
      sqlstate::kWrongState,
      {subst("constraint %s already exists with other options", binding.catalog.quoted(key.name)),
       "Drop it first, or leave out on_delete and deferred.", subst("It is %s.", key.definition)});
}

// A tenant's id, say, stays when the rest of a composite key is set to null.
std::string key_definition(const Binding& binding, const KeyBehaviour& behaviour) {
  const Catalog& catalog = binding.catalog;
  std::string sql =
      subst("FOREIGN KEY (%s) REFERENCES %s(%s)", column_list(binding, &OperandPair::dep),
            catalog.name_of(binding.ref), column_list(binding, &OperandPair::ref));
  if (behaviour.on_delete != 'a') sql += subst(" ON DELETE %s", action_name(behaviour.on_delete));
  if ((behaviour.on_delete == 'n' || behaviour.on_delete == 'd') && binding.pairs.size() > 1) {
    sql += subst(" (%s)", catalog.quoted(columns_to_null(binding)));
  }
  if (behaviour.timing != Timing::kImmediate) sql += " DEFERRABLE";
  return behaviour.timing == Timing::kDeferred ? sql + " INITIALLY DEFERRED" : sql;
}

}  // namespace spind::plan
