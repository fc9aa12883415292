#include "core/app/decisions.h"

#include <tuple>

#include "core/app/ids.h"
#include "core/app/naming.h"
#include "core/app/swaps.h"
#include "core/model/subpath.h"
#include "core/plan/sql/rows.h"

namespace spind::app {
namespace {

constexpr std::size_t kLongestNote = 10'000;

void check_note(const Server& server, const std::string& note) {
  std::size_t characters = 0;
  for (std::size_t at = 0; at < note.size(); at += server.character_bytes(&note[at])) {
    if (++characters <= kLongestNote) continue;
    throw Error(sqlstate::kProgramLimit,
                {subst("note is longer than %s characters", kLongestNote)});
  }
}

// A store outside the database has one user, whichever role that connects as.
bool is_own(Host& host, const Decision& decision) {
  return decision.role == host.database.role() || !host.store.is_in_database();
}

std::size_t remove_own(Host& host, const Relationship& relationship) {
  return host.store.decisions().remove({"dep_relid", relationship.dep}, [&](const Decision& each) {
    return each.relationship == relationship && is_own(host, each);
  });
}

}  // namespace

Id record(Host& host, const Binding& binding, Verdict verdict,
          const std::optional<std::string>& note, std::optional<Time> decided_at) {
  Database& database = host.database;
  check_note(database.server(), note.value_or(""));
  const Relationship& relationship = binding.relationship;
  const Id id = Ids(host, relationship.dep).of(relationship);
  remove_own(host, relationship);
  remember_names(host, id, binding);
  host.store.decisions().add(
      {id, relationship, verdict, database.role(), database.name_of_role(database.role()),
       database.has_privileges_of(binding.dep.owner), decided_at.value_or(database.now()), note});
  return id;
}

void decide(Host& host, const std::vector<Id>& ids, Verdict verdict,
            const std::optional<std::string>& note) {
  std::vector<Relationship> relationships;
  Oids tables;
  for (const Id id : ids) add_sides(tables, relationships.emplace_back(look_up(host, id)));
  Reader reader(host);
  reader.load(std::move(tables));
  for (const Relationship& each : relationships) {
    // To say the same again must not lose the reason.
    const Decision* known = reader.registry().decision_on(each);
    const bool keeps_note = !note && known != nullptr && is_own(host, *known) &&
                            known->approves() == (verdict != Verdict::kRejected);
    record(host, bound(reader, each), verdict, keeps_note ? known->note : note);
  }
}

Id declare(Host& host, const NamedSide& dep, const NamedSide& ref,
           const std::optional<std::string>& note) {
  move_swapped(host);
  Reader reader(host);
  const Binding binding = bound(reader, named_relationship(reader, dep, ref));
  if (const std::string mismatch = type_mismatch(binding); !mismatch.empty()) {
    throw Error(sqlstate::kDatatypeMismatch, {mismatch});
  }
  return record(host, binding, Verdict::kDeclared, note);
}

// After a revoke, a decision can be all that the caller has of a relationship.
void retract(Host& host, Id id) {
  const Oid role = host.database.role();
  Shelf<Decision>& decisions = host.store.decisions();
  if (decisions.remove({"id", id}, [&](const Decision& each) { return is_own(host, each); }) > 0)
    return;
  if (decisions.find({"id", id}).empty() && remove_own(host, look_up(host, id)) > 0) return;
  throw Error(sqlstate::kUndefinedObject,
              {subst(R"(role "%s" has made no decision on suggestion %s)",
                     host.database.name_of_role(role), id)});
}

std::optional<ListedDecision> as_listed(Reader& reader, Decision decision) {
  Database& database = reader.database();
  const bool may_read = reader.may_read(decision.relationship);
  std::string& subpath = decision.relationship.subpath;
  if (!may_read && !shown_subpath(subpath).empty()) subpath = kElidedSubpath;
  if (!may_read && !database.has_privileges_of(decision.role)) decision.note.reset();
  if (std::string name = database.name_of_role(decision.role); !name.empty()) {
    decision.role_name = std::move(name);
  }
  const std::optional<Binding> binding = binding_of(reader.catalog(), decision.relationship);
  if (!binding) return std::nullopt;
  const bool shows_condition = may_read && decision.digest.empty();
  return ListedDecision{std::move(decision), plan::names_of(*binding),
                        shows_condition ? plan::shown_condition(*binding) : std::nullopt};
}

std::vector<ListedDecision> decisions(Host& host) {
  Reader reader(host);
  std::vector<Decision> all = host.store.decisions().find();
  std::ranges::sort(all, {},
                    [](const Decision& each) { return std::tie(each.id, each.decided_at); });
  Oids tables;
  for (const Decision& decision : all) add_sides(tables, decision.relationship);
  reader.load(std::move(tables));
  std::vector<ListedDecision> listed;
  for (Decision& decision : all) {
    if (auto row = as_listed(reader, std::move(decision))) listed.push_back(std::move(*row));
  }
  return listed;
}

}  // namespace spind::app
