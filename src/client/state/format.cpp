#include "client/state/format.h"

namespace spind::client::state {
namespace {

constexpr std::int64_t kApplicationId = 0x53504e44;  // "SPND"

}  // namespace

const Tables& tables() {
  static const Tables all;
  return all;
}

std::optional<Header> read_header(Sqlite& file) {
  const std::int64_t application = file.integer("PRAGMA application_id");
  const std::int64_t version = file.integer("PRAGMA user_version");
  if (application == 0 && version == 0 && file.integer("SELECT count(*) FROM sqlite_master") == 0) {
    return std::nullopt;
  }
  if (application != kApplicationId) fail_for_foreign_file(file.path());
  if (version > kFormatVersion) {
    throw Failure{
        model::subst(R"(state file "%s" has format %s, but this spind reads only up to %s)",
                     file.path(), version, kFormatVersion),
        "Install the later version of spind that wrote it, or name another file with "
        "--state."};
  }
  if (version != kFormatVersion) file.fail_for_damage("it has no format version");
  Statement row(file, tables().header.select);
  if (!row.step()) file.fail_for_damage("it names no database");
  return record_in<Header>(row);
}

void write_header(Sqlite& file, const Header& header) {
  file.run("DELETE FROM header");
  insert(file, tables().header, header);
}

// With a write-ahead log, a reader keeps its snapshot and holds up no writer.
void choose_journal(Sqlite& file) {
  file.run("PRAGMA auto_vacuum = full");
  file.run("PRAGMA journal_mode = wal");
}

void create_tables(Sqlite& file) {
  file.run(model::subst("PRAGMA application_id = %s", kApplicationId));
  file.run(model::subst("PRAGMA user_version = %s", kFormatVersion));
  const Tables& all = tables();
  for (const Table* table :
       {&all.header, &all.runs, &all.scopes, &all.results, &all.skipped, &all.evidence,
        &all.unresolved, &all.ids, &all.decisions, &all.counts, &all.attempts}) {
    for (const std::string& statement : table->definition) file.run(statement);
  }
}

void verify(Sqlite& file) {
  Statement outcome(file, "PRAGMA quick_check(1)");
  if (!outcome.step() || outcome.text(0) == "ok") return;
  const std::string_view finding = outcome.text(0);
  file.fail_for_damage(std::string(finding.substr(finding.rfind('\n') + 1)));
}

}  // namespace spind::client::state
