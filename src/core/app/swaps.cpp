#include "core/app/swaps.h"

#include <set>
#include <tuple>

#include "core/app/watch.h"

namespace spind::app {
namespace {

// The run of a count that only keeps names.  It has no label and no numbers, so nothing lists it.
constexpr RunId kOnlyNames = -1;

using TableName = std::pair<std::string, std::string>;

struct Move {
  Relationship to;
  Oid dep_owner = 0;
  // Whether the side's new owner lacks the privileges of the old one.
  bool has_strange_dep = false;
  bool has_strange_ref = false;
};

class Follower {
 public:
  explicit Follower(Host& host, const Where& ids = {})
      : host_(host), reader_(host), database_(host.database) {
    recall_names(ids);
    find_namesakes();
    for (const auto& [sides, last] : last_known_) consider(sides, last);
  }

  [[nodiscard]] Swaps swaps() const {
    Swaps all;
    for (const auto& [from, move] : moves_) all[from] = move.to;
    return all;
  }

  // All are taken out before any is put back, since two tables may have changed places.  What
  // another transaction is moving is left to it.
  void store_moves() {
    if (moves_.empty()) return;
    std::vector<Numbered> ids = take(host_.store.ids());
    std::vector<Decision> decisions = take(host_.store.decisions());
    for (Numbered& numbered : ids) {
      numbered.relationship = moves_.at(numbered.relationship).to;
      host_.store.ids().add(numbered);
    }
    for (Decision& decision : decisions) carry_over(decision);
  }

  void store_names() {
    const std::vector<Decision> decisions = host_.store.decisions().find();
    std::set<Id> decided;
    Oids tables;
    for (const Decision& decision : decisions) add_sides(tables, decision.relationship);
    reader_.load(std::move(tables));
    for (const Decision& decision : decisions) {
      if (!decision.digest.empty() || !decided.insert(decision.id).second) continue;
      if (const auto binding = binding_of(reader_.catalog(), decision.relationship))
        remember_names(host_, decision.id, *binding);
    }
    const auto is_spare = [&](const Count& count) { return !decided.contains(count.id); };
    if (std::ranges::any_of(host_.store.counts().find({"run_id", kOnlyNames}), is_spare))
      host_.store.counts().remove({"run_id", kOnlyNames}, is_spare, IfBusy::kSkip);
  }

 private:
  void recall_names(const Where& ids) {
    std::map<Id, Relationship> numbered;
    for (const Numbered& each : host_.store.ids().find(ids)) numbered[each.id] = each.relationship;
    host_.store.counts().visit(ids, [&](Count&& count) {
      const auto found = numbered.find(count.id);
      // After a restore, an id may stand for something else.
      if (found == numbered.end() ||
          (count.run_id == kOnlyNames && count.relationship != found->second)) {
        return;
      }
      const auto [known, is_new] = last_known_.try_emplace(found->second, count);
      if (count.counted_at > known->second.counted_at) known->second = std::move(count);
    });
  }

  void find_namesakes() {
    std::set<TableName> names;
    for (const auto& each : last_known_) {
      const Names& last = each.second.names;
      names.insert({{last.dep_schema, last.dep_table}, {last.ref_schema, last.ref_table}});
    }
    if (names.empty()) return;
    database_.query(
        "SELECT nspname, relname, c.oid FROM unnest($1::name[], $2::name[]) AS wanted (s, t) "
        "JOIN pg_namespace n ON nspname = s JOIN pg_class c ON relnamespace = n.oid AND relname = "
        "t "
        "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'",
        {array_literal(spell_each(names, [](const TableName& name) { return name.first; })),
         array_literal(spell_each(names, [](const TableName& name) { return name.second; }))},
        [&](Row row) {
          TableName name;
          row.fill(name.first, name.second);
          row.fill(namesakes_[name]);
        });
    Oids tables;
    for (const auto& [sides, last] : last_known_) {
      const Oid dep = namesakes_[{last.names.dep_schema, last.names.dep_table}];
      const Oid ref = namesakes_[{last.names.ref_schema, last.names.ref_table}];
      if (dep != sides.dep || ref != sides.ref || reader_.access(sides) >= Access::kDropped)
        tables.insert({dep, ref, sides.dep, sides.ref});
    }
    tables.erase(0);
    reader_.load(std::move(tables));
  }

  // The table that now has a side's names, with those columns; null if the side stays as it is.
  const Table* replacement(Oid table, Attnums& attnums, const TableName& name,
                           const Strings& columns) {
    const Table* found = reader_.catalog().find(namesakes_[name]);
    if (found == nullptr || (found->id == table && !found->names_of(attnums).empty()))
      return nullptr;
    // A view under the old name tides programs over a rename.
    const Table* old = reader_.catalog().find(table);
    if (old != nullptr && old->is_ordinary() && !found->is_ordinary()) return nullptr;
    Attnums now = found->attnums_of(columns);
    if (now.size() != attnums.size()) return nullptr;
    attnums = std::move(now);
    return found;
  }

  void consider(const Relationship& from, const Count& last) {
    Relationship to = from;
    const Names& names = last.names;
    Strings read = names.dep_columns;
    if (from.has_condition()) read.push_back(last.condition_column);
    Attnums attnums = from.attnums_read();
    const Table* dep = replacement(from.dep, attnums, {names.dep_schema, names.dep_table}, read);
    const Table* ref = replacement(from.ref, to.ref_attnums, {names.ref_schema, names.ref_table},
                                   names.ref_columns);
    if (dep == nullptr && ref == nullptr) return;
    // A count from before an earlier swap may list its pairs in another order.
    if (last.relationship != from && from.dep_attnums.size() > 1 && (!dep || !ref)) return;
    if (dep != nullptr) {
      to.dep = dep->id;
      if (from.has_condition()) to.condition.attnum = attnums.back();
      attnums.resize(from.dep_attnums.size());
      to.dep_attnums = attnums;
    }
    if (ref != nullptr) to.ref = ref->id;
    const Move move{to.in_table_order(), dep != nullptr ? dep->owner : 0,
                    dep != nullptr && !inherits(dep->owner, last.dep_owner),
                    ref != nullptr && !inherits(ref->owner, last.ref_owner)};
    if (!binding_of(reader_.catalog(), move.to)) return;
    // A condition's value and the keys of a path are the old table's data.
    if (move.has_strange_dep &&
        (from.is_polymorphic() || !(from.subpath.empty() || from.subpath == "[]"))) {
      if (reader_.registry().decision_on(from) != nullptr) warn_of_owner(last.id, "has ended");
      return;
    }
    if (targets_.insert(move.to).second) moves_[from] = move;
  }

  bool inherits(Oid member, Oid role) {
    const auto [known, is_new] = memberships_.try_emplace({member, role}, member == role);
    if (is_new && member != role) {
      database_.query("SELECT pg_has_role($1::oid, $2::oid, 'USAGE')",
                      {std::to_string(member), std::to_string(role)},
                      [&answer = known->second](Row row) { row.fill(answer); });
    }
    return known->second;
  }

  // Returns the records that move.  Those that a new table had under its earlier name are removed.
  template <typename Record>
  std::vector<Record> take(Shelf<Record>& shelf) {
    std::vector<Record> taken;
    for (const Record& record : shelf.find()) {
      const Relationship& sides = record.relationship;
      const bool moves = moves_.contains(sides);
      if (!moves && !(targets_.contains(sides) && had_other_names(sides))) continue;
      const auto is_it = [&](const Record& other) {
        if constexpr (std::same_as<Record, Decision>) {
          if (other.role != record.role || other.digest != record.digest) return false;
        }
        return other.id == record.id && other.relationship == sides;
      };
      if (shelf.remove({"dep_relid", sides.dep}, is_it, IfBusy::kSkip) > 0 && moves)
        taken.push_back(record);
    }
    return taken;
  }

  bool had_other_names(const Relationship& sides) {
    const auto last = last_known_.find(sides);
    if (last == last_known_.end()) return false;
    const Names& names = last->second.names;
    return namesakes_[{names.dep_schema, names.dep_table}] != sides.dep ||
           namesakes_[{names.ref_schema, names.ref_table}] != sides.ref;
  }

  // Nobody gains the sight of a note, or a say over a table, by taking a name.
  void carry_over(Decision& decision) {
    const Move& move = moves_.at(decision.relationship);
    decision.relationship = move.to;
    const bool is_concerned = decision.for_everyone || decision.role == database_.role();
    if (move.has_strange_dep && decision.for_everyone && !inherits(decision.role, move.dep_owner)) {
      decision.for_everyone = false;
      warn_of_owner(decision.id, "now counts only for the role that made it");
    }
    if ((move.has_strange_dep || move.has_strange_ref) && decision.note) {
      decision.note.reset();
      if (is_concerned) warn_of_owner(decision.id, "has lost its note");
    }
    const auto is_newer = [&](const Decision& other) {
      return other.relationship == move.to && other.role == decision.role;
    };
    if (std::ranges::none_of(host_.store.decisions().find({"dep_relid", move.to.dep}), is_newer))
      host_.store.decisions().add(decision);
  }

  void warn_of_owner(Id id, const char* outcome) {
    database_.warn({subst("the decision on suggestion %s %s", id, outcome),
                    "Make it again. To avoid this, give a new table the owner of the old one.",
                    "A table was swapped for one that has another owner."});
  }

  Host& host_;
  Reader reader_;
  Database& database_;
  std::map<Relationship, Count> last_known_;
  std::map<TableName, Oid> namesakes_;
  std::map<std::pair<Oid, Oid>, bool> memberships_;
  std::map<Relationship, Move> moves_;
  std::set<Relationship> targets_;
};

}  // namespace

Swaps follow_swaps(Host& host) {
  Follower follower(host);
  if (host.store.why_read_only().empty()) {
    follower.store_moves();
    follower.store_names();
  }
  return follower.swaps();
}

void move_swapped(Host& host) { Follower(host).store_moves(); }

Swaps pending_swaps(Host& host, const Where& ids) { return Follower(host, ids).swaps(); }

Error swapped(Id id) {
  return {sqlstate::kWrongState,
          {subst("a table of suggestion %s has been swapped for a new one", id),
           "Run spind_discover, which follows the name."}};
}

void remember_names(Host& host, Id id, const Binding& binding) {
  Count now;
  now.run_id = kOnlyNames;
  now.id = id;
  now.counted_at = host.database.now();
  describe(now, binding);
  const auto facts = [](const Count& count) {
    return std::tie(count.id, count.relationship, count.names, count.condition_column,
                    count.dep_owner, count.ref_owner);
  };
  const auto is_its = [](const Count& count) { return count.run_id == kOnlyNames; };
  const auto is_current = [&](const Count& count) {
    return is_its(count) && facts(count) == facts(now);
  };
  if (std::ranges::any_of(host.store.counts().find({"id", id}), is_current)) return;
  host.store.counts().remove({"id", id}, is_its, IfBusy::kSkip);
  host.store.counts().add(now);
}

}  // namespace spind::app
