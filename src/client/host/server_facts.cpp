#include "client/host/server_facts.h"

#include <set>
#include <thread>

#include "client/host/rows.h"
#include "client/host/settings.h"
#include "core/app/scan/tokens.h"
#include "core/engine/headroom.h"

namespace spind::client {
namespace {

// A setting that was only ever set within some transaction reads as the empty string afterwards,
// perhaps to another client of a pool.
constexpr const char* kFacts = R"(
    SELECT current_database(), oid, pg_is_in_recovery(),
           to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL, current_setting('block_size'),
           pg_size_bytes(current_setting('shared_buffers')),
           current_setting('max_parallel_workers'), current_setting('max_worker_processes'),
           current_setting('max_logical_replication_workers'),
           current_setting('quote_all_identifiers')::boolean,
           ARRAY(SELECT word FROM pg_get_keywords() WHERE catcode <> 'U'),
           ARRAY(SELECT coalesce(current_setting(name, true), '') FROM unnest($1::text[]) name),
           ARRAY(SELECT CASE name WHEN 'search_path' THEN $3 ELSE current_setting(name) END
                 FROM unnest($2::text[]) name)
    FROM pg_roles WHERE rolname = current_user)";

// There is no cast that yields null for what jsonb cannot hold: the character zero, half a
// surrogate pair, a character that the encoding may lack, or a huge exponent.
std::string json_to_jsonb(bool is_utf8) {
  const char* escapes =
      is_utf8 ? R"(|00[89a-f].|0[1-9a-f]..|[1-9a-cef]...|d[0-7]..|d[89ab]..\\ud[c-f]..)" : "";
  const std::string convertible =
      subst(R"((?i)^(?:[^"e]|e(?:[+]?0*\d{0,5}|-0*\d{0,4})(?:[^-+\d"]|$))"
            R"(|"(?:[^"\\]|\\[^u]|\\u(?:000[1-9a-f]|00[1-7].%s))*")*$)",
            escapes);
  return subst(R"(pg_catalog.substring(%%1::pg_catalog.text COLLATE "C", %s)::pg_catalog.jsonb)",
               sql_literal(convertible));
}

// As quote_ident().
std::string quoted(const std::string& name, const std::set<std::string>& keywords, bool always) {
  const bool is_plain =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == name.npos &&
      name.find_first_not_of("0123456789") == 0 && !keywords.contains(name);
  return is_plain && !always ? name : '"' + replaced(name, "\"", "\"\"") + '"';
}

}  // namespace

ServerFacts::ServerFacts(Connection& connection) {
  constexpr int kOldestVersion = 130000;
  server.version = connection.server_version();
  if (server.version < kOldestVersion) throw Failure{"the server is older than PostgreSQL 13"};

  const Strings names = setting_names();
  const Strings fixed = spell_each(app::kFixedPrinting, std::mem_fn(&app::Setting::name));
  engine::WorkerSupply supply{static_cast<int>(std::thread::hardware_concurrency())};
  bool quotes_all = false;
  Strings keywords;
  Strings values;
  for_each_row(connection.query(
                   kFacts, {array_literal(names), array_literal(fixed), connection.search_path()}),
               [&](app::Row row) {
                 row.fill(server.database, role, is_standby, server.has_citus, block_bytes,
                          shared_buffers, supply.max_parallel_workers, supply.max_worker_processes,
                          supply.max_logical_replication_workers, quotes_all, keywords, values,
                          printing);
               });
  shared_buffers /= block_bytes;

  server.placeholders = app::placeholders_in(app::kDefaultPlaceholders);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!values.at(i).empty()) apply_setting(names[i], values[i], settings, server);
  }
  for (const auto& [name, value] : connection.overrides()) {
    if (name.starts_with("spind.")) apply_setting(name, value, settings, server);
  }
  server.history_runs = settings.history_runs;
  workers = settings.max_workers >= 0 ? settings.max_workers : engine::default_workers(supply);

  const std::string encoding = connection.server_encoding();
  server.is_utf8 = encoding == "UTF8";
  server.json_to_jsonb = json_to_jsonb(server.is_utf8);
  server.quote = [reserved = std::set(keywords.begin(), keywords.end()), quotes_all](
                     const std::string& name) { return quoted(name, reserved, quotes_all); };
  server.character_bytes = [id = pg_char_to_encoding(encoding.c_str())](const char* text) {
    return PQmblen(text, id);
  };
  server.sha256_hex = [&connection, encoding](const std::string& text) {
    return connection
        .query("SELECT encode(sha256(convert_to($1, $2)), 'hex')",
               {text, encoding == "SQL_ASCII" ? "SQL_ASCII" : "UTF8"})
        .value();
  };
}

}  // namespace spind::client
