#include "core/plan/steps/ddl.h"

#include "core/plan/history_tables.h"
#include "core/plan/repair/repair.h"
#include "core/plan/sql/rows.h"
#include "core/plan/status.h"
#include "core/plan/steps/constraint.h"
#include "core/plan/steps/indexes.h"
#include "core/plan/steps/retype.h"

namespace spind::plan {
namespace {

std::string why_no_constraint(const Subject& subject, const KeyOptions& options) {
  const Binding& binding = subject.binding;
  if (const std::string broken = why_broken(binding, subject.last_count, subject.finding);
      !broken.empty()) {
    return subst("No step is left: %s. Repair them with spind_fix_sql(%s, ...).", broken,
                 subject.id);
  }
  const std::string obstacle = obstacle_to(binding, subject.finding);
  if (!obstacle.empty() &&
      (constraint_for(binding) == nullptr || binding.relationship.is_polymorphic())) {
    return subst("No constraint can enforce this relationship: %s.", obstacle);
  }
  const std::string history =
      why_history(binding, subject.last_count && subject.last_count->orphan_rows > 0);
  if (history.empty() || options.on_delete) return {};
  return subst("%s. Choose an on_delete to add a constraint all the same.", history);
}

// Text is corrected while it can still be told apart, and anything else once it has become text:
// '007' before it is an integer, and 1001 after it is '1001', for the parent '01001'.
Steps type_steps(const Subject& subject, const std::string& is_repaired) {
  const Binding& binding = subject.binding;
  std::vector<const OperandPair*> changed;
  for (const OperandPair& pair : binding.pairs) {
    if (!can_reference(binding.catalog, pair.dep, pair.ref)) changed.push_back(&pair);
  }
  if (changed.empty() || constraint_for(binding) != nullptr) return {};

  Table after = binding.dep;
  for (const OperandPair* pair : changed) {
    *std::ranges::find(after.columns, pair->dep.name, &Column::name) = retyped(binding, *pair);
  }
  const Subject later = subject.with(after);
  const bool is_text =
      std::ranges::any_of(changed, [](const OperandPair* pair) { return pair->dep.is_string(); });
  const Preparation corrections = correction_for_plan(subject, is_text ? binding : later.binding);

  Steps steps = is_text ? corrections.steps : Steps{};
  for (const OperandPair* pair : changed) {
    steps.push_back(type_step(subject, *pair, join({is_repaired, corrections.rows}, " OR ")));
  }
  if (!is_text) append(steps, corrections.steps);
  return steps;
}

}  // namespace

Plan plan_for(const Subject& subject, const Binding& shown, const KeyOptions& options) {
  const Binding& binding = subject.binding;
  if (const std::string why = why_no_constraint(subject, options); !why.empty()) {
    return {{{.sql = subst("SELECT count(*) AS orphan_rows FROM %s AS dep WHERE %s;",
                           dependent_rows(shown),
                           is_enforced(shown) ? is_violation(shown) : is_orphan(shown)),
              .lock = "ACCESS SHARE on both tables",
              .note = why + " This query checks it.",
              .number = 1}}};
  }

  const Preparation placeholders =
      is_enforced(binding) ? Preparation{} : placeholders_for_plan(subject);
  Steps steps = placeholders.steps;
  const Steps retyping = type_steps(subject, placeholders.rows);
  append(steps, retyping);
  append(steps, parent_index_steps(binding));
  const bool rests_on_rows = !steps.empty() || !placeholders.rows.empty();
  Effects effects;
  if (options.with_index) append(steps, lookup_index_steps(binding, effects));

  // While placeholders are left, something still writes them, and the constraint would break it.
  Statements precondition;
  if (!placeholders.rows.empty() && retyping.empty()) {
    precondition.push_back(
        stop_if(subst("EXISTS (SELECT FROM %s AS dep WHERE %s)",
                      binding.catalog.scan_of(binding.dep), placeholders.rows),
                {"placeholders are left, so the constraint is not added",
                 subst("Change what writes them, recount suggestion %s, and print the plan again.",
                       subject.id)}));
  }
  Steps constraint = constraint_steps(subject, options, precondition, effects);
  if (!constraint.empty()) {
    constraint[0].warning = join({constraint[0].warning, placeholders.why_not}, " ");
  }
  append(steps, constraint);
  return {as_script(binding, steps),
          rests_on_rows ? std::nullopt : std::optional(std::move(effects))};
}

}  // namespace spind::plan
