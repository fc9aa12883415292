// What a state file holds.  Released formats must stay readable: a change to any table, or to the
// fields of any record, needs a new kFormatVersion and a way there from the old one.
#pragma once

#include <optional>

#include "client/state/identity.h"
#include "client/state/rows.h"
#include "core/app/metrics.h"

namespace spind::client::state {

inline constexpr int kFormatVersion = 1;

// The file's one row about itself.
struct Header {
  Identity database;
  model::RunId last_run_id = 0;
  model::Id last_id = 0;
  std::string decisions{};

  static void fields(auto& self, auto&& visit) {
    Identity::fields(self.database, visit);
    visit("last_run_id", self.last_run_id);
    visit("last_id", self.last_id);
    visit("decisions", self.decisions);
  }
};

struct Tables {
  Table header = table_for<Header>("header");
  Table runs = table_for<model::Run>("runs", {"run_id"});
  Table scopes = table_for<model::Scope>("scopes", {"run_id"});
  Table results = table_for<model::Result>("results");
  Table skipped = table_for<model::Skipped>("skipped");
  Table evidence = table_for<model::Evidence>("evidence", {"dep_relid"});
  Table unresolved = table_for<model::Unresolved>("unresolved");
  Table ids = table_for<model::Numbered>("relationships", {"id", "dep_relid"});
  Table decisions = table_for<model::Decision>("decisions", {"dep_relid"});
  Table counts = table_for<model::Count>("counts", {"run_id", "id", "dep_relid"});
  Table attempts = table_for<app::Attempts>("attempts");
};
const Tables& tables();

// Nothing if the file is still blank.  Fails for one of another program or a later format.
std::optional<Header> read_header(Sqlite& file);
void write_header(Sqlite& file, const Header& header);

// These two make a state file of a blank one: before a transaction, and within it.
void choose_journal(Sqlite& file);
void create_tables(Sqlite& file);

// Reads every page, and fails for damage.
void verify(Sqlite& file);

}  // namespace spind::client::state
