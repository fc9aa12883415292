// The SQL functions that the core does the work of.  sql/api declares them.
#include "core/app/reader.h"
#include "pg/api/call.h"
#include "pg/api/request.h"
#include "pg/cache/directory.h"
#include "pg/datums.h"
#include "pg/memory_returner.h"
#include "pg/settings.h"

extern "C" {
#include "utils/rel.h"
}

namespace spind::pg {
namespace {

model::Id id_of(const Call& call) { return DatumGetInt64(call.required(0, "suggestion id")); }

void discover(Call& call, bool takes_schema_array) {
  [[maybe_unused]] const MemoryReturner returner;
  const app::Arguments arguments = arguments_of(call, takes_schema_array);
  app::discover(call.host.core, request_for(call.host.database, arguments, settings().budgets()),
                [&](const model::Result& result) { call.add_row(result); });
  if (arguments.store) sweep_caches(call.host.store);
}

void decide(Call& call, model::Verdict verdict) {
  call.require_writable();
  app::decide(call.host.core, {id_of(call)}, verdict, call.text(1));
}

void export_keys(Call& call, const app::Selection& selection) {
  call.host.database.name_functions_in(call.host.extension.schema);
  call.return_text(app::export_as(call.host.core, call.text(0), selection));
}

}  // namespace

SPIND_FUNCTION(spind_discover_schema) { discover(call, false); }

SPIND_FUNCTION(spind_discover_schemas) { discover(call, true); }

SPIND_FUNCTION(spind_check) {
  [[maybe_unused]] const MemoryReturner returner;
  call.add_rows(app::check(call.host.core, call.text(0)));
}

SPIND_FUNCTION(spind_list_suggestions) { call.add_rows(app::suggestions(call.host.core)); }

SPIND_FUNCTION(spind_list_unresolved) { call.add_rows(app::unresolved(call.host.core)); }

SPIND_FUNCTION(spind_list_decisions) { call.add_rows(app::decisions(call.host.core)); }

SPIND_FUNCTION(spind_list_history) {
  if (DatumGetBool(call.required(0, "only_changes")))
    return call.add_rows(app::changes(call.host.core));
  app::history(call.host.core, [&](const app::ListedCount& count) { call.add_row(count); });
}

SPIND_FUNCTION(spind_list_open_runs) {
  app::Reader reader(call.host.core);
  for (const model::Run& run : reader.current_runs()) {
    if (reader.may_see_ranking(run)) call.add_row(run);
  }
}

SPIND_FUNCTION(spind_explain_columns) {
  call.add_rows(app::explain(call.host.core, call.side(0), call.side(2)));
}

SPIND_FUNCTION(spind_explain_id) { call.add_rows(app::explain(call.host.core, id_of(call))); }

SPIND_FUNCTION(spind_orphans) {
  const std::optional<Datum> most = call.argument(1);
  call.add_rows(
      app::orphans(call.host.core, id_of(call),
                   most ? std::optional<std::int64_t>(DatumGetInt32(*most)) : std::nullopt,
                   call.flag(2).value_or(false)));
}

SPIND_FUNCTION(spind_recount) { call.add_row(app::recount(call.host.core, id_of(call))); }

SPIND_FUNCTION(spind_ddl) {
  call.host.database.name_functions_in(call.host.extension.schema);
  const plan::KeyOptions options{call.text(1), call.flag(2), call.flag(3).value_or(true)};
  call.add_rows(app::ddl(call.host.core, id_of(call), options));
}

SPIND_FUNCTION(spind_fix_sql) {
  call.host.database.name_functions_in(call.host.extension.schema);
  call.add_rows(app::repair(call.host.core, id_of(call), call.text(1)));
}

SPIND_FUNCTION(spind_undo_sql) {
  call.host.database.name_functions_in(call.host.extension.schema);
  call.add_rows(app::undo(call.host.core, id_of(call)));
}

SPIND_FUNCTION(spind_export) { export_keys(call, {call.text(1), call.table(2)}); }

SPIND_FUNCTION(spind_export_ids) {
  std::vector<model::Id> ids;
  for (const std::optional<Datum>& id : elements_of(call.required(1, "ids"))) {
    if (id) ids.push_back(DatumGetInt64(*id));
  }
  export_keys(call, {call.text(3), call.table(2), std::move(ids)});
}

SPIND_FUNCTION(spind_accept) { decide(call, model::Verdict::kAccepted); }

SPIND_FUNCTION(spind_reject) { decide(call, model::Verdict::kRejected); }

SPIND_FUNCTION(spind_retract) {
  call.require_writable();
  app::retract(call.host.core, id_of(call));
}

SPIND_FUNCTION(spind_declare) {
  call.require_writable();
  call.result =
      Int64GetDatum(app::declare(call.host.core, call.side(0), call.side(2), call.text(4)));
}

SPIND_FUNCTION(spind_import) {
  call.require_writable();
  const std::string file = string_from(call.required(0, "decisions"));
  call.result = Int64GetDatum(app::import_decisions(call.host.core, file));
}

// The trigger on the view spind_runs.
SPIND_FUNCTION(spind_delete_run) {
  const TriggerData& trigger = call.trigger_on(std::array{"spind_runs"});
  if (!TRIGGER_FIRED_BY_DELETE(trigger.tg_event) ||
      !call.host.database.has_privileges_of(call.host.extension.owner)) {
    SPIND_ERROR(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("permission denied to change spind_runs"),
                errdetail("Runs can only be deleted, and only by a superuser."));
  }
  RowCodec row(RelationGetDescr(trigger.tg_relation), RowCodec::Extra::kIgnore);
  row.load(trigger.tg_trigtuple);
  const auto seen = row.decode<model::Run>();
  app::Store& store = call.host.store;
  store.lock_label(seen.label, seen.role);
  for (const model::Run& run : store.runs().find({"run_id", seen.run_id})) {
    app::forget_run(store, run);
    call.result = PointerGetDatum(trigger.tg_trigtuple);
  }
  sweep_caches(call.host.store);
}

SPIND_FUNCTION(spind_watch_for_drop) { watch_for_drop(call.host.extension.id); }

}  // namespace spind::pg
