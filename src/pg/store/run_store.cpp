#include "pg/store/run_store.h"

#include "pg/catalog/relations.h"
#include "pg/datums.h"
#include "pg/session.h"
#include "pg/spi.h"

extern "C" {
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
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

// Unlike an advisory lock, this cannot be taken by a user who wants to stall somebody's runs.
void lock_label(Oid runs_table, const std::string& label, Oid role) {
  const uint32 hash = hash_combine(hash_bytes(reinterpret_cast<const unsigned char*>(label.data()),
                                              static_cast<int>(label.size())),
                                   role);
  guarded([&] { LockDatabaseObject(runs_table, hash, 0, ExclusiveLock); });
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

}  // namespace

void store_run(const Request& request, const Inventory& inventory,
               const engine::Discovery& discovery,
               const std::function<RunFacts(const StoredRun&)>& write_results) {
  const Oid role = GetUserId();
  const Oid runs_table =
      guarded([&] { return get_relname_relid("spind_runs", request.extension_schema); });
  const RelationFacts runs = describe_relation(runs_table).value();
  lock_label(runs_table, request.label, role);

  with_settings({kSafeSearchPath, {"jit", "off"}}, [&] {
    as_role(runs.owner, [&] {
      with_spi([&] {
        StoredRun run{.schema = runs.schema_id, .label = text_datum(request.label)};
        execute("SELECT " + quoted(runs.schema, "spind_start_run") + "($1, $2)",
                {{TEXTOID, run.label}, {OIDOID, ObjectIdGetDatum(role)}});
        run.run_id = first_value();
        write_skipped(run, inventory);
        write_run(run, role, request, inventory, discovery, write_results(run));
        execute("SELECT " + quoted(runs.schema, "spind_finish_run") + "($1)",
                {{INT8OID, run.run_id}});
      });
    });
  });
}

}  // namespace spind::pg
