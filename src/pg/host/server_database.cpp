#include "pg/host/server_database.h"

#include "pg/catalog/citus.h"
#include "pg/catalog/privileges.h"
#include "pg/datums.h"
#include "pg/read/cursor.h"
#include "pg/session.h"
#include "pg/settings.h"
#include "pg/spi.h"
#include "pg/store/extension.h"

extern "C" {
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "commands/async.h"
#include "commands/dbcommands.h"
#include "mb/pg_wchar.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace spind::pg {
namespace {

// The same in every encoding that can be converted.
std::string sha256_hex(const std::string& text) {
  const char* utf8 = guarded([&] {
    return GetDatabaseEncoding() == PG_SQL_ASCII
               ? text.c_str()
               : pg_server_to_any(text.c_str(), static_cast<int>(text.size()), PG_UTF8);
  });
  const Datum bytes = text_datum(utf8);
  return as_hex(
      string_from_bytes(guarded([&] { return DirectFunctionCall1(sha256_bytea, bytes); })));
}

// As a pattern for subst().
std::string call_of(const char* schema, const char* function) {
  return model::replaced(quoted(schema, function), "%", "%%") + "(%1)";
}

app::Access access_to(Oid table, AttrNumber attnum) {
  const char kind = get_rel_relkind(table);
  if (kind == '\0' || !OidIsValid(get_atttype(table, attnum))) return app::Access::kDropped;
  if (!may_read(table, {&attnum, 1})) return app::Access::kDenied;
  return kind == RELKIND_VIEW || kind == RELKIND_FOREIGN_TABLE ? app::Access::kVariesByRole
                                                               : app::Access::kAllowed;
}

// The core's queries are constants, so their plans can be kept for the session.
SPIPlanPtr plan_for(const char* sql, std::size_t parameters) {
  static std::unordered_map<const char*, SPIPlanPtr> plans;
  SPIPlanPtr& plan = plans[sql];
  if (plan != nullptr) return plan;
  std::vector<Oid> types(parameters, TEXTOID);
  return plan = guarded([&] {
           SPIPlanPtr made = SPI_prepare_cursor(sql, static_cast<int>(parameters), types.data(),
                                                CURSOR_OPT_GENERIC_PLAN);
           SPI_keepplan(made);
           return made;
         });
}

// Visits the rows that SPI has left, as text.
void visit_rows(const std::function<void(std::span<const char*>)>& visit) {
  const SPITupleTable* rows = SPI_tuptable;
  const int width = rows->tupdesc->natts;
  std::vector<FmgrInfo> printers(width);
  std::vector<const char*> cells(width);
  guarded([&] {
    for (int i = 0; i < width; ++i) {
      Oid function = InvalidOid;
      bool is_varlena = false;
      getTypeOutputInfo(SPI_gettypeid(rows->tupdesc, i + 1), &function, &is_varlena);
      fmgr_info(function, &printers[i]);
    }
  });
  for (uint64 row = 0; row < rows->numvals; ++row) {
    guarded([&] {
      CHECK_FOR_INTERRUPTS();
      for (int i = 0; i < width; ++i) {
        if (cells[i] != nullptr) pfree(const_cast<char*>(cells[i]));
        bool is_null = false;
        const Datum value = SPI_getbinval(rows->vals[row], rows->tupdesc, i + 1, &is_null);
        cells[i] = is_null ? nullptr : OutputFunctionCall(&printers[i], value);
      }
    });
    visit(cells);
  }
}

std::vector<model::Strings> run_query(std::span<const Oid> tables, const std::string& sql) {
  // This snapshot is taken after the locks, unless the transaction keeps its first.
  guarded([] { PushActiveSnapshot(GetTransactionSnapshot()); });
  for (const Oid table : tables) {
    if (!IsolationUsesXactSnapshot() || !would_misread(GetActiveSnapshot(), table)) continue;
    SPIND_ERROR(
        errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
        errmsg("a table was truncated or rewritten after the transaction's snapshot was taken"));
  }
  // With row_security off, a policy that has appeared since the check of privileges fails the query
  // rather than runs.  Floats are compared as they print.  Dates and time zones stay as the caller
  // has them, since views and the operators between timestamps depend on them.
  std::vector<model::Strings> rows;
  with_settings({kSafeSearchPath, {"row_security", "off"}, {"extra_float_digits", "1"}}, [&] {
    with_spi([&] {
      with_safe_planning(sql, [&] { guarded([&] { SPI_execute(sql.c_str(), true, 0); }); });
      visit_rows([&](std::span<const char*> cells) {
        rows.push_back(
            model::spell_each(cells, [](const char* cell) { return cell != nullptr ? cell : ""; }));
      });
    });
  });
  guarded(PopActiveSnapshot);
  return rows;
}

}  // namespace

ServerDatabase::ServerDatabase()
    : server_{.version = PG_VERSION_NUM,
              .database = guarded([] { return get_database_name(MyDatabaseId); }),
              .is_utf8 = GetDatabaseEncoding() == PG_UTF8,
              .has_citus = has_citus(),
              .placeholders = placeholders_from_settings(),
              .vocabulary = vocabulary_from_settings(),
              .history_runs = static_cast<std::size_t>(settings().history_runs),
              .json_to_jsonb = call_of(kInternalSchema, "as_jsonb"),
              .quote = [](const std::string& name) { return quoted(name); },
              .character_bytes =
                  [](const char* text) { return pg_encoding_mblen(GetDatabaseEncoding(), text); },
              .sha256_hex = sha256_hex},
      patience_(settings().lock_wait_ms) {}

void ServerDatabase::name_functions_in(Oid schema) {
  const char* name = guarded([&] { return get_namespace_name(schema); });
  server_.json_to_jsonb = call_of(name, "spind_as_jsonb");
  server_.schema = quoted(name);
}

model::Time ServerDatabase::now() const { return GetCurrentTimestamp(); }

void (*ServerDatabase::interrupt_check() const)() { return check_for_interrupts; }

std::string ServerDatabase::name_of_role(Oid role) {
  const char* name = guarded([&] { return GetUserNameFromId(role, true); });
  return name != nullptr ? name : "";
}

bool ServerDatabase::has_privileges_of(Oid role) {
  return guarded([&] { return has_privs_of_role(GetUserId(), role); });
}

app::Access ServerDatabase::access(Oid table, const model::Attnums& attnums) {
  app::Access worst = app::Access::kAllowed;
  auto& columns = tables_[table];
  for (const AttrNumber attnum : attnums) {
    auto known = columns.find(attnum);
    if (known == columns.end()) {
      known = columns.emplace(attnum, guarded([&] { return access_to(table, attnum); })).first;
    }
    worst = std::max(worst, known->second);
  }
  return worst;
}

// The catalogs' statistics are often stale, and a scan for each table would take quadratic time.
void ServerDatabase::query(const char* sql, const model::Strings& parameters,
                           const std::function<void(app::Row)>& visit) {
  with_settings(
      {kSafeSearchPath,
       {"jit", "off"},
       {"enable_seqscan", "off"},
       {"enable_mergejoin", "off"},
       {"enable_hashjoin", "off"},
       {"enable_nestloop", "on"},
       {"enable_indexscan", "on"}},
      [&] {
        with_spi([&] {
          SPIPlanPtr plan = plan_for(sql, parameters.size());
          std::vector<Datum> values(parameters.size());
          std::ranges::transform(parameters, values.begin(), text_datum);
          guarded([&] { SPI_execute_plan(plan, values.data(), nullptr, true, 0); });
          visit_rows([&](std::span<const char*> cells) { visit(app::Row(cells.data())); });
        });
      });
}

std::vector<model::Strings> ServerDatabase::read(std::span<const Oid> tables,
                                                 const std::string& sql) {
  std::vector<model::Strings> rows;
  try {
    const auto run = [&] { rows = run_query(tables, sql); };
    if (while_locked(tables, patience_, run) == LockOutcome::kDone) return rows;
  } catch (const ServerError& error) {
    const ErrorData& data = *error.data();
    if (data.sqlerrcode == ERRCODE_QUERY_CANCELED ||
        data.sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE) {
      throw;
    }
    const auto text_of = [](const char* part) { return part != nullptr ? part : ""; };
    throw model::Error(unpack_sql_state(data.sqlerrcode),
                       {text_of(data.message), text_of(data.hint), text_of(data.detail)});
  }
  throw model::Error(model::sqlstate::kLockNotAvailable,
                     {"a table stayed locked", R"(Try again, or raise "spind.lock_wait".)"});
}

void ServerDatabase::notice(const model::Message& message) {
  guarded([&] { report(NOTICE, message); });
}

void ServerDatabase::warn(const model::Message& message) {
  guarded([&] { report(WARNING, message); });
}

void ServerDatabase::announce_changes(const std::string& payload) {
  guarded([&] { Async_Notify("spind_changes", payload.c_str()); });
}

}  // namespace spind::pg
