#include "core/app/scripts.h"

#include "core/app/advice.h"
#include "core/app/naming.h"
#include "core/app/suggestions.h"
#include "core/app/swaps.h"
#include "core/plan/repair/repair.h"
#include "core/plan/repair/saved.h"
#include "core/plan/repair/undo.h"
#include "core/plan/steps/ddl.h"

namespace spind::app {

plan::Subject Scripts::subject(const Binding& binding, Id id) {
  const auto peek = [this](const Binding& on, const std::string& query) {
    return spell_each(read(reader_.database(), on, replaced(query, plan::kBreak, " ")),
                      [](const Strings& row) { return row.at(0); });
  };
  const std::optional<Evidence> shown = last_shown(binding.relationship);
  return {binding.on_all_rows(),
          id,
          shown ? std::optional(shown->tally) : std::nullopt,
          peek,
          [this](const Table& table) { return neighbours(table); },
          [this, dep = binding.dep.id, ref = binding.ref.id] { return known_.lead(ref, dep); },
          shown ? shown->finding : Finding::kNone,
          reader_.registry().has_rival(binding.relationship)};
}

plan::Steps Scripts::plan(const Binding& binding, Id id, const plan::KeyOptions& options) {
  return plan::ddl_script(subject(binding, id), binding, options);
}

std::optional<Evidence> Scripts::last_shown(const Relationship& relationship) {
  if (const Evidence* ranked = reader_.evidence_for(relationship))
    return up_to_date(*ranked, later_);
  const auto counted = later_.find(relationship);
  if (counted == later_.end()) return std::nullopt;
  Evidence unranked;
  unranked.tally = counted->second.second;
  return unranked;
}

std::vector<plan::Neighbour> Scripts::neighbours(const Table& table) {
  Oids tree{table.root};
  for (const Table* part : reader_.catalog().tree_of(table)) tree.insert(part->id);
  const std::set<Relationship> keys = known_.around(tree);
  Oids tables;
  for (const Relationship& key : keys) add_sides(tables, key);
  reader_.load(std::move(tables));
  std::vector<plan::Neighbour> found;
  for (const Relationship& key : keys) {
    if (const std::optional<Binding> binding = binding_of(reader_.catalog(), key)) {
      found.push_back({*binding, reader_.may_read(key)});
    }
  }
  return found;
}

namespace {

// An operand has its length only once the details are there, so the relationship is bound again.
plan::Steps script_for(Host& host, Id id, bool is_undo,
                       const std::function<plan::Steps(Scripts&, const Binding&)>& write) {
  const Relationship relationship = look_up(host, id);
  Reader reader(host, relationship.dep);
  const Binding outline = bound(reader, relationship.on_all_rows());
  if (!is_undo && pending_swaps(host, {"id", id}).contains(relationship)) throw swapped(id);
  if (is_undo) {
    add_saved_tables(host.database, reader.catalog());
    Oids tables;
    for (const plan::Saved& saved : plan::saved_for(outline, id)) tables.insert(saved.id);
    reader.load(std::move(tables));
  }
  add_plan_details(host.database, reader.catalog());
  add_rights(host.database, reader.catalog(), {&relationship, 1});
  Scripts scripts(host, reader);
  return write(scripts, bound(reader, relationship));
}

}  // namespace

plan::Steps ddl(Host& host, Id id, const plan::KeyOptions& options) {
  return script_for(host, id, false, [&](Scripts& scripts, const Binding& binding) {
    return scripts.plan(binding, id, options);
  });
}

std::map<Id, AttemptedPlan> plans(Host& host, const std::vector<Id>& ids,
                                  const plan::KeyOptions& options) {
  std::map<Id, AttemptedPlan> made;
  const auto attempt = [&](Id id, const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      made[id].failure = error.message().text;
    }
  };
  std::vector<Id> found;
  std::vector<Relationship> relationships;
  Oids tables;
  for (const Id id : ids) {
    attempt(id, [&] {
      add_sides(tables, relationships.emplace_back(look_up(host, id)));
      found.push_back(id);
    });
  }
  Reader reader(host);
  reader.load(std::move(tables));
  add_plan_details(host.database, reader.catalog());
  add_rights(host.database, reader.catalog(), relationships);
  Scripts scripts(host, reader);
  const Swaps pending = pending_swaps(host);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Id id = found[i];
    attempt(id, [&] {
      const Binding binding = bound(reader, relationships[i]);
      if (pending.contains(relationships[i])) throw swapped(id);
      made[id].steps = scripts.plan(binding, id, options);
    });
  }
  return made;
}

plan::Steps repair(Host& host, Id id, const std::optional<std::string>& strategy) {
  return script_for(host, id, false, [&](Scripts& scripts, const Binding& binding) {
    return plan::repair_script(scripts.subject(binding, id), strategy);
  });
}

plan::Steps undo(Host& host, Id id) {
  plan::Steps steps = script_for(host, id, true, [&](Scripts& scripts, const Binding& binding) {
    if (plan::is_stranded(binding.on_all_rows(), id)) {
      host.database.warn(
          {subst("some rows were saved for suggestion %s under other names, and are not put back",
                 id),
           "The comment on each spind_saved table has the names. If you have renamed a table, "
           "give it its old name for the undoing."});
    }
    return plan::undo_script(scripts.subject(binding, id));
  });
  if (steps.empty())
    host.database.notice({subst("there is nothing to undo for suggestion %s", id)});
  return steps;
}

}  // namespace spind::app
