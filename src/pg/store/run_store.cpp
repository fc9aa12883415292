#include "pg/store/run_store.h"

#include <array>

#include "pg/catalog/relations.h"
#include "pg/datums.h"
#include "pg/session.h"
#include "pg/spi.h"

extern "C" {
#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "common/hashfn.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace spind::pg {
namespace {

Datum counts_datum(const std::vector<std::uint64_t>& counts) {
  std::vector<Datum> elements(counts.size());
  std::transform(counts.begin(), counts.end(), elements.begin(), count_datum);
  return array_datum(elements, INT8OID);
}

Datum jsonb_datum(const std::string& json) {
  return guarded([&] { return DirectFunctionCall1(jsonb_in, CStringGetDatum(json.c_str())); });
}

// Keeps the extension from being dropped from here on, and returns its table of runs.  Locking it
// for the whole run would make DROP EXTENSION wait, with every other run queued behind it.
RelationFacts lock_extension(Oid schema) {
  const Oid runs_table = guarded([&] {
    const Oid extension = get_extension_oid("spind", true);
    LockDatabaseObject(ExtensionRelationId, extension, 0, AccessShareLock);
    return get_relname_relid("spind_runs", schema);
  });
  if (extension_of(runs_table) != "spind") {
    SPIND_ERROR(errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("extension \"spind\" was dropped during the run"));
  }
  return describe_relation(runs_table).value();
}

// Unlike an advisory lock, this cannot be taken by a user who wants to stall somebody's runs.
void lock_label(Oid runs_table, const std::string& label, Oid role) {
  const uint32 hash = hash_combine(hash_bytes(reinterpret_cast<const unsigned char*>(label.data()),
                                              static_cast<int>(label.size())),
                                   role);
  guarded([&] { LockDatabaseObject(runs_table, hash, 0, ExclusiveLock); });
}

// A transaction that keeps one snapshot cannot replace rows that were stored after it began.
void check_sees_current_run(const RelationFacts& runs, Datum label, Oid role) {
  if (!IsolationUsesXactSnapshot()) return;
  const std::string query = "SELECT coalesce(max(run_id), 0) FROM " +
                            quoted(runs.schema, runs.name) +
                            " WHERE is_current AND label = $1 AND role::oid = $2";
  std::array<Oid, 2> types{TEXTOID, OIDOID};
  std::array<Datum, 2> values{label, ObjectIdGetDatum(role)};
  SPIPlanPtr plan = guarded([&] { return SPI_prepare(query.c_str(), 2, types.data()); });
  const auto current_run = [&](Snapshot (*snapshot)()) {
    guarded([&] {
      SPI_execute_snapshot(plan, values.data(), nullptr, snapshot(), nullptr, false, false, 0);
    });
    return DatumGetInt64(first_value());
  };
  if (current_run(GetTransactionSnapshot) != current_run(GetLatestSnapshot)) {
    SPIND_ERROR(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
                errmsg("could not serialize access due to a concurrent run with the same label"),
                errhint("Retry the transaction, or use another label."));
  }
}

void write_columns(const StoredRun& run, const Inventory& inventory) {
  std::vector<Datum> relids;
  std::vector<Datum> attnums;
  for (std::size_t id = 0; id < inventory.columns.size(); ++id) {
    if (inventory.columns[id].inside) continue;
    relids.push_back(ObjectIdGetDatum(inventory.tables[inventory.schema.columns[id].table].relid));
    attnums.push_back(Int16GetDatum(inventory.columns[id].attnum));
  }
  for (const TableEntry& table : inventory.tables) {
    for (const NestedColumn& column : table.nested) {
      relids.push_back(ObjectIdGetDatum(table.relid));
      attnums.push_back(Int16GetDatum(column.attnum));
    }
  }
  RowWriter writer(run.schema, "spind_run_columns", 3);
  writer.add({run.run_id, array_datum(relids, OIDOID), array_datum(attnums, INT2OID)});
  writer.finish();
}

void write_skipped(const StoredRun& run, const Inventory& inventory) {
  RowWriter writer(run.schema, "spind_skipped", 7);
  for (const Skipped& skipped : inventory.skipped) {
    writer.add({run.run_id, run.label, text_datum(skipped.schema), text_datum(skipped.table),
                skipped.column ? std::optional(text_datum(*skipped.column)) : std::nullopt,
                text_datum(skipped.reason), ObjectIdGetDatum(skipped.relid)});
  }
  writer.finish();
}

void write_run(const StoredRun& run, Oid role, const Request& request, const Inventory& inventory,
               const engine::Discovery& discovery, const RunFacts& facts) {
  const engine::Report& report = discovery.report();
  std::vector<std::uint64_t> results;
  for (unsigned arity = 1; arity <= discovery.results().arity(); ++arity) {
    results.push_back(discovery.results().size(arity));
  }
  RowWriter writer(run.schema, "spind_runs", 17);
  writer.add(
      {run.run_id, run.label, ObjectIdGetDatum(role), BoolGetDatum(true),
       jsonb_datum(request.as_json), TimestampTzGetDatum(facts.started_at),
       TimestampTzGetDatum(GetCurrentTimestamp()), count_datum(inventory.tables.size()),
       count_datum(inventory.columns.size()), count_datum(facts.rows_read),
       Int32GetDatum(facts.workers), count_datum(facts.temp_bytes),
       jsonb_datum(facts.phase_seconds), counts_datum(report.candidates), counts_datum(results),
       report.complete_arity ? std::optional(count_datum(*report.complete_arity)) : std::nullopt,
       jsonb_datum(facts.counters)});
  writer.finish();
}

// Calls one of the extension's functions, which must not return null.  The value lasts as long as
// the SPI connection.
Parameter call(const RelationFacts& runs, const char* function,
               std::initializer_list<Parameter> parameters) {
  std::string list;
  for (std::size_t i = 1; i <= parameters.size(); ++i) {
    list += (i == 1 ? "$" : ", $") + std::to_string(i);
  }
  execute("SELECT " + quoted(runs.schema, function) + "(" + list + ")", parameters);
  return {SPI_gettypeid(SPI_tuptable->tupdesc, 1), first_value()};
}

}  // namespace

void store_run(const Request& request, const Inventory& inventory,
               const engine::Discovery& discovery,
               const std::function<RunFacts(const StoredRun&)>& write_results) {
  const Oid role = GetUserId();
  const RelationFacts runs = lock_extension(request.extension_schema);
  lock_label(runs.relid, request.label, role);

  with_settings({kSafeSearchPath, {"jit", "off"}}, [&] {
    with_spi([&] {
      StoredRun run{.schema = runs.schema_id, .label = text_datum(request.label)};
      as_role(runs.owner, [&] {
        check_sees_current_run(runs, run.label, role);
        run.run_id =
            call(runs, "spind_start_run", {{TEXTOID, run.label}, {OIDOID, ObjectIdGetDatum(role)}})
                .value;
        write_columns(run, inventory);
        write_skipped(run, inventory);
        write_run(run, role, request, inventory, discovery, write_results(run));
        call(runs, "spind_finish_run", {{INT8OID, run.run_id}});
      });
      const Parameter counts = call(runs, "spind_observe_run", {{INT8OID, run.run_id}});
      as_role(runs.owner, [&] { call(runs, "spind_record_run", {{INT8OID, run.run_id}, counts}); });
    });
  });
}

Datum run_check(Oid extension_schema, Datum label) {
  const RelationFacts runs = lock_extension(extension_schema);
  Datum result = 0;
  with_settings({kSafeSearchPath, {"jit", "off"}}, [&] {
    with_spi([&] {
      Parameter counts = call(runs, "spind_observe_watched", {{TEXTOID, label}});
      if (!XactReadOnly) {
        as_role(runs.owner, [&] { counts = call(runs, "spind_record_check", {counts}); });
      }
      result = guarded([&] { return SPI_datumTransfer(counts.value, false, -1); });
    });
  });
  return result;
}

}  // namespace spind::pg
