// What pg_dump gets: all that the role may see, except what the next run computes again.
#include "core/app/reader.h"
#include "pg/api/call.h"
#include "pg/catalog/relations.h"
#include "pg/store/dumped_row.h"
#include "pg/store/restore.h"

extern "C" {
#include "catalog/pg_class.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
}

namespace spind::pg {
namespace {

// What history needs of a run whose figures describe more than the role may read.
model::Run without_figures(const model::Run& run) {
  model::Run bare;
  bare.run_id = run.run_id;
  bare.label = run.label;
  bare.role = run.role;
  bare.is_current = run.is_current;
  bare.options = run.options;
  bare.started_at = run.started_at;
  bare.finished_at = run.finished_at;
  bare.phase_seconds = bare.counters = "{}";
  return bare;
}

class Dump {
 public:
  explicit Dump(Call& call) : call_(call), store_(call.host.store), reader_(call.host.core) {}

  // A row comes after those that it belongs to.
  void write() {
    for (const char* sequence : {kRunSequence, kIdSequence}) {
      if (const std::int64_t last = store_.last_value(sequence); last > 0) {
        call_.add_row(
            DumpedRow{std::string(kSequenceKind) + sequence, {}, {}, std::to_string(last)});
      }
    }
    const auto is_readable = [&](const auto& record) {
      return reader_.may_read(record.relationship);
    };
    add_all("relationship", store_.ids(), is_readable);
    add_all("decision", store_.decisions(), is_readable);

    std::set<std::pair<std::string, Oid>> open_labels;
    for (const model::Run& run : reader_.current_runs()) {
      if (reader_.may_see_ranking(run)) open_labels.emplace(run.label, run.role);
    }
    std::set<model::RunId> with_history;
    store_.counts().visit({}, [&](model::Count&& count) {
      if (reader_.may_see(count)) with_history.insert(count.run_id);
    });
    std::set<model::RunId> runs;
    add_all("run", store_.runs(), [&](model::Run& run) {
      if (reader_.is_own(run) || open_labels.contains({run.label, run.role}))
        return runs.insert(run.run_id).second;
      run = without_figures(run);
      return with_history.contains(run.run_id);
    });
    add_all("scope", store_.scopes(),
            [&](const model::Scope& scope) { return runs.contains(scope.run_id); });
    for (const model::Evidence& row : reader_.evidence()) {
      if (runs.contains(row.run_id)) add("evidence", store_.evidence().table(), row);
    }
    add_all("count", store_.counts(),
            [&](model::Count& count) { return !count.is_recount() && reader_.may_see(count); });
    // These are left from a restore, and no call since has been able to write.
    if (guarded(superuser))
      visit_unrestored(call_.host, [&](const DumpedRow& row) { call_.add_row(row); });
  }

 private:
  template <typename Record>
  void add_all(const char* kind, TableShelf<Record>& shelf, auto is_wanted) {
    shelf.visit({}, [&](Record&& record) {
      if (is_wanted(record)) add(kind, shelf.table(), std::move(record));
    });
  }

  template <typename Record>
  void add(const char* kind, StoredTable& table, Record record) {
    DumpedRow row{kind, {}, {}, {}};
    RowCodec& codec = table.codec();
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    visit_mentions(
        record, [&](Oid relid, AttrNumber attnum) { add_names(row.column_names, relid, attnum); },
        [&](Oid& role) {
          row.role_names.push_back(
              call_.host.database.name_of_role(std::exchange(role, InvalidOid)));
        });
    codec.encode(record);
    row.contents = codec.as_json();
    MemoryContextSwitchTo(outer);
    MemoryContextReset(memory_);
    const bool is_lost = model::contains(row.column_names, "");
    if (!is_lost || std::is_same_v<Record, model::Count> || std::is_same_v<Record, model::Scope>) {
      call_.add_row(row);
    }
  }

  static void add_names(model::Strings& names, Oid relid, AttrNumber attnum) {
    const std::optional<RelationFacts> table = describe_relation(relid);
    const char* column = guarded([&] {
      return OidIsValid(get_atttype(relid, attnum)) ? get_attname(relid, attnum, true) : nullptr;
    });
    if (table && table->persistence != RELPERSISTENCE_TEMP && column != nullptr) {
      names.insert(names.end(), {table->schema, table->name, column});
    } else {
      names.resize(names.size() + 3);
    }
  }

  Call& call_;
  TableStore& store_;
  app::Reader reader_;
  MemoryContext memory_ = guarded([] {
    return AllocSetContextCreate(CurrentMemoryContext, "spind dump", ALLOCSET_DEFAULT_SIZES);
  });
};

}  // namespace

SPIND_FUNCTION_FOR(kAll, spind_list_dumped_rows) { Dump(call).write(); }

}  // namespace spind::pg
