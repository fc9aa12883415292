#include "pg/store/restore.h"

#include "core/app/ids.h"
#include "core/model/subpath.h"
#include "pg/api/call.h"
#include "pg/catalog/relations.h"
#include "pg/datums.h"

extern "C" {
#include "catalog/namespace.h"
#include "catalog/pg_authid.h"
#include "replication/logicalworker.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
}

namespace spind::pg {
namespace {

using model::Relationship;
using model::Strings;

constexpr std::array kEntrances{"dumped", "spind_decision"};

// All that a dump of version 0.1.0 has.
struct FirstDecision {
  model::Decision decision;
  Strings dep_path;
  Strings ref_path;
  std::optional<std::string> condition_column;
  std::string condition_digest;  // after two bytes for the column
  std::string subpath_digest;

  static void fields(auto& self, auto&& visit) {
    visit("id", self.decision.id);
    visit("decision", self.decision.verdict);
    visit("role_name", self.decision.role_name);
    visit("for_everyone", self.decision.for_everyone);
    visit("decided_at", self.decision.decided_at);
    visit("note", self.decision.note);
    visit("dep_path", self.dep_path);
    visit("ref_path", self.ref_path);
    visit("condition_column", self.condition_column);
    visit("condition_digest", self.condition_digest);
    visit("subpath_digest", self.subpath_digest);
  }
};

DumpedRow in_todays_format(ServerHost& host, FirstDecision old) {
  DumpedRow row{"decision", {}, {old.decision.role_name}, {}};
  Relationship& sides = old.decision.relationship;
  const auto add_side = [&](const Strings& path, model::Attnums& attnums) {
    for (std::size_t i = 2; i < path.size(); ++i) {
      row.column_names.insert(row.column_names.end(), {path[0], path[1], path[i]});
      attnums.push_back(1);
    }
  };
  if (old.condition_column) old.dep_path.push_back(*old.condition_column);
  add_side(old.dep_path, sides.dep_attnums);
  add_side(old.ref_path, sides.ref_attnums);
  if (old.condition_column && !sides.dep_attnums.empty()) {
    sides.dep_attnums.pop_back();
    sides.condition.attnum = 1;
  }
  old.decision.digest =
      model::join({as_hex(old.condition_digest.erase(0, 2)), as_hex(old.subpath_digest)}, " ");
  // Only one subpath holds no data, and can be told by its digest.
  if (old.decision.digest == host.database.server().sha256_hex("[]")) {
    old.decision.digest.clear();
    sides.subpath = "[]";
  } else if (!old.subpath_digest.empty()) {
    sides.subpath = model::kElidedSubpath;
  }
  RowCodec& codec = host.store.decisions().table().codec();
  codec.encode(old.decision);
  row.contents = codec.as_json();
  return row;
}

DumpedRow dumped_row(ServerHost& host, Relation entrance, RowCodec& row) {
  return RelationGetRelationName(entrance) == std::string_view(kEntrances[0])
             ? row.decode<DumpedRow>()
             : in_todays_format(host, row.decode<FirstDecision>());
}

// What the database has already is left as it is.
class Restore {
 public:
  // A role that is not trusted can bring in only what concerns its own tables.
  Restore(ServerHost& host, const DumpedRow& row, bool is_trusted)
      : host_(host), store_(host.store), row_(row), is_trusted_(is_trusted) {}

  void run() {
    for (const char* sequence : {kRunSequence, kIdSequence}) {
      if (row_.kind != std::string(kSequenceKind) + sequence) continue;
      // These rows come first.  Under --clean, the tables that they replace must give up their ids.
      app::forget_dropped(host_.core);
      return store_.move_past(sequence,
                              guarded([&] { return pg_strtoint64(row_.contents.c_str()); }));
    }
    if (row_.kind == "relationship") return add(record_for(store_.ids()));
    if (row_.kind == "decision") return add(record_for(store_.decisions()));
    if (row_.kind == "run") return add(record_for(store_.runs()));
    if (row_.kind == "scope") return add(record_for(store_.scopes()));
    if (row_.kind == "evidence") return add(record_for(store_.evidence()));
    if (row_.kind == "count") return add(record_for(store_.counts()));
    fail();
  }

 private:
  [[noreturn]] void fail() const {
    SPIND_ERROR(errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("invalid row of kind \"%s\" in a dump of spind", row_.kind.c_str()),
                errhint("If the dump comes from a later version of spind, install that."));
  }

  // A table of which a column is missing gets the OID 0, as if it had been dropped.
  template <typename Record>
  Record record_for(TableShelf<Record>& shelf) {
    RowCodec& codec = shelf.table().codec();
    codec.load_json(guarded([&] {
      return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(row_.contents.c_str())));
    }));
    auto record = codec.decode<Record>();
    std::span<const std::string> columns = row_.column_names;
    std::span<const std::string> roles = row_.role_names;
    std::vector<Oid*> incomplete;
    visit_mentions(
        record,
        [&](Oid& table, AttrNumber& attnum) {
          if (columns.size() < 3) fail();
          const AttrNumber found = guarded([&] {
            table =
                get_relname_relid(columns[1].c_str(), get_namespace_oid(columns[0].c_str(), true));
            return get_attnum(table, columns[2].c_str());
          });
          if (found > 0) attnum = found;
          if (found <= 0) incomplete.push_back(&table);
          columns = columns.subspan(3);
        },
        [&](Oid& role) {
          if (roles.empty()) fail();
          role = guarded([&] { return get_role_oid(roles[0].c_str(), true); });
          roles = roles.subspan(1);
        });
    for (Oid* table : incomplete) *table = InvalidOid;
    if constexpr (requires { record.relationship; }) {
      const Relationship& sides = record.relationship;
      if (sides.dep_attnums.empty() || sides.dep_attnums.size() != sides.ref_attnums.size()) fail();
      if (sides.subpath != model::kElidedSubpath &&
          sides.subpath != model::clean_subpath(sides.subpath))
        fail();
      record.relationship = sides.in_table_order();
    }
    return record;
  }

  [[nodiscard]] bool is_own(const Relationship& sides) const {
    const std::optional<RelationFacts> dep = describe_relation(sides.dep);
    return is_trusted_ || !dep || host_.database.has_privileges_of(dep->owner);
  }
  [[nodiscard]] bool is_attached(const Relationship& sides) const {
    return OidIsValid(sides.dep) && OidIsValid(sides.ref) && is_own(sides);
  }

  model::Id id_for(const Relationship& sides, model::Id dumped) {
    store_.move_past(kIdSequence, dumped);
    return app::Ids(host_.core, sides.dep).of(sides, dumped);
  }

  template <typename Record>
  void add_once(app::Shelf<Record>& shelf, const app::Where& where, const Record& record,
                auto is_same) {
    if (std::ranges::none_of(shelf.find(where), is_same)) shelf.add(record);
  }

  bool has_run(model::RunId id, auto test) {
    return std::ranges::any_of(store_.runs().find({"run_id", id}), test);
  }

  void add(const model::Numbered& numbered) {
    if (is_attached(numbered.relationship)) id_for(numbered.relationship, numbered.id);
  }

  void add(model::Decision decision) {
    const Relationship& sides = decision.relationship;
    if (!is_attached(sides)) {
      return host_.database.warn(
          {.text = model::subst("decision on suggestion %s was not restored", decision.id),
           .detail = model::subst(
               is_own(sides) ? "The columns of %s or of its parent are not in this database."
                             : "Only the owner of %s may restore it.",
               quoted(row_.column_names[0], row_.column_names[1]))});
    }
    if (decision.digest.empty()) decision.id = id_for(sides, decision.id);
    decision.role_name = row_.role_names[0].empty() ? decision.role_name : row_.role_names[0];
    add_once(store_.decisions(), {"dep_relid", sides.dep}, decision,
             [&](const model::Decision& other) {
               return other.relationship == sides && other.digest == decision.digest &&
                      other.role == decision.role &&
                      (OidIsValid(other.role) || other.role_name == decision.role_name);
             });
  }

  void add(model::Run run) {
    store_.move_past(kRunSequence, run.run_id);
    for (const model::Run& other : store_.runs().find({"label", run.label})) {
      run.is_current &= !(other.is_current && other.role == run.role);
    }
    add_once(store_.runs(), {"run_id", run.run_id}, run, [](const model::Run&) { return true; });
  }

  void add(const model::Scope& scope) {
    if (!has_run(scope.run_id, &model::Run::is_current)) return;
    add_once(store_.scopes(), {"run_id", scope.run_id}, scope,
             [](const model::Scope&) { return true; });
  }

  void add(const model::Evidence& row) {
    const auto is_its = [&](const model::Run& run) {
      return run.is_current && run.label == row.label;
    };
    if (!is_attached(row.relationship) || !has_run(row.run_id, is_its)) return;
    add_once(store_.evidence(), {"dep_relid", row.relationship.dep}, row,
             [&](const model::Evidence& other) {
               return other.run_id == row.run_id && other.relationship == row.relationship;
             });
  }

  // Whether it is of a table that was swapped out, and its id has followed the name.
  bool has_passed_on_its_id(const model::Count& count) {
    const auto is_named = [](Oid table, const std::string& schema, const std::string& name) {
      const std::optional<RelationFacts> facts = describe_relation(table);
      return facts && facts->schema == schema && facts->name == name;
    };
    const model::Names& names = count.names;
    return std::ranges::any_of(store_.ids().find({"id", count.id}), [&](const auto& now) {
      const Relationship& sides = now.relationship;
      return (sides.dep != count.relationship.dep || sides.ref != count.relationship.ref) &&
             is_named(sides.dep, names.dep_schema, names.dep_table) &&
             is_named(sides.ref, names.ref_schema, names.ref_table);
    });
  }

  void add(model::Count count) {
    const auto is_its = [&](const model::Run& run) { return run.started_at == count.counted_at; };
    const bool belongs = count.is_check ? store_.runs().find({"run_id", count.run_id}).empty()
                                        : has_run(count.run_id, is_its);
    if (!belongs || !is_own(count.relationship)) return;
    if (count.names.dep_columns.size() != count.relationship.dep_attnums.size() ||
        count.names.ref_columns.size() != count.relationship.dep_attnums.size()) {
      fail();
    }
    store_.move_past(kRunSequence, count.run_id);
    if (is_attached(count.relationship) && !has_passed_on_its_id(count))
      count.id = id_for(count.relationship, count.id);
    store_.counts().remove({"id", count.id}, [&](const model::Count& other) {
      return other.run_id == count.run_id &&
             host_.database.access(other.relationship.dep, other.relationship.dep_attnums) ==
                 app::Access::kDropped &&
             other.names == count.names;
    });
    add_once(store_.counts(), {"id", count.id}, count,
             [&](const model::Count& other) { return other.run_id == count.run_id; });
  }

  ServerHost& host_;
  TableStore& store_;
  const DumpedRow& row_;
  bool is_trusted_;
};

// A table need not keep rows in the order of the dump, in which each kind needs those before it.
// Sequences, and kinds that are unknown, come first.
constexpr std::array kKindsInOrder{"relationship", "decision", "run", "scope", "evidence", "count"};

std::size_t turn_of(const DumpedRow& row) {
  const auto* kind = std::ranges::find(kKindsInOrder, row.kind);
  return kind == kKindsInOrder.end() ? 0 : kind - kKindsInOrder.begin() + 1;
}

// The action may remove the row.
void scan_entrances(
    ServerHost& host,
    const std::function<void(StoredTable&, ItemPointer, const DumpedRow&)>& action) {
  for (const char* name : kEntrances) {
    StoredTable table(host.extension, name);
    for (std::size_t turn = 0, last_turn = 0; turn <= last_turn; ++turn) {
      table.scan({}, [&](ItemPointer place) {
        const DumpedRow row = dumped_row(host, table.relation(), table.codec());
        last_turn = std::max(last_turn, turn_of(row));
        if (turn_of(row) == turn) action(table, place, row);
      });
    }
    table.close();
  }
}

}  // namespace

// Whoever removes the first row has the rest to itself: the others wait for it there.
void finish_restore(ServerHost& host) {
  if (!host.store.why_read_only().empty()) return;
  scan_entrances(host, [&](StoredTable& table, ItemPointer place, const DumpedRow& row) {
    if (table.remove(place)) Restore(host, row, true).run();
  });
}

void visit_unrestored(ServerHost& host, const std::function<void(const DumpedRow&)>& action) {
  scan_entrances(host, [&](StoredTable&, ItemPointer, const DumpedRow& row) { action(row); });
}

SPIND_FUNCTION_FOR(kAll, spind_restore_row) {
  const TriggerData& trigger = call.trigger_on(kEntrances);
  // What a subscription copies from its publisher is no dump.
  if (IsLogicalWorker()) return;
  if (!call.host.database.has_privileges_of(ROLE_PG_DATABASE_OWNER)) {
    SPIND_ERROR(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("permission denied to restore a dump of spind"),
                errdetail("Only the owner of the database may do that."));
  }
  RowCodec codec(RelationGetDescr(trigger.tg_relation), RowCodec::Extra::kFail);
  codec.load(trigger.tg_trigtuple);
  const DumpedRow row = dumped_row(call.host, trigger.tg_relation, codec);
  Restore(call.host, row, guarded(superuser)).run();
}

}  // namespace spind::pg
