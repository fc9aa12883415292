// The tables in which scripts keep what they change.  All that an undo needs is in them: the rows,
// a column's old type, default and NOT NULL, and in the comment what was done.  So it needs no
// record of which scripts were run, and travels with a dump.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/plan/steps/plpgsql.h"
#include "core/plan/steps/subject.h"

namespace spind::plan {

enum class Saving : std::uint8_t { kSetNull, kDelete, kInsertParent, kCorrect, kType };
constexpr auto names_of(Saving /*saving*/) {
  return std::array{"set_null", "delete", "insert_parent", "correct", "a change of type"};
}

inline const Table& changed_table(const Binding& binding, Saving saving) {
  return saving == Saving::kInsertParent ? binding.ref : binding.dep;
}

// One that a script is to create.
class SavedTable {
 public:
  // `columns` are those that the script changes.
  SavedTable(const Subject& subject, Saving saving, Strings columns = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  // With the columns' NOT NULL and default, if the script drops those.
  [[nodiscard]] Statements creation(bool keeps_not_null, bool keeps_default) const;
  // Stops unless the table is the one that creation() makes.
  [[nodiscard]] Statement check() const;

 private:
  const Catalog& catalog_;
  const Table& changed_;
  Saving saving_;
  Strings columns_;
  std::string name_;
  std::string comment_;
};

// The primary key, unless it has one of the changed columns.
Strings lasting_key(const Table& table, const Strings& changed);

// The table and those of its partitions that have its default for the column.
std::vector<const Table*> sharing_default(const Catalog& catalog, const Table& table,
                                          const std::string& column);
// Those that had it when the rows were saved.
std::vector<const Table*> shared_default(const Catalog& catalog, const Table& table,
                                         const Table& saved);

// Logical decoding sees nothing of a table that is unlogged from the start of a transaction to just
// before its end, and yet the rows survive a crash.
Statements unpublished(const std::string& saved, const Statements& writes);

// A policy that hid parents, or floats that printed short, would make false orphans.
Statements reading_settings(const Binding& binding);

// One that a script has created.
struct Saved {
  Oid id = 0;
  Saving saving = Saving::kDelete;
  Strings columns;
};
// The newest first.
std::vector<Saved> saved_for(const Binding& binding, Id id);
// Whether one has the id, but other tables: as after a rename and then a restore.
bool is_stranded(const Binding& binding, Id id);

// True while the table is there, with the comment that it has in the snapshot.
std::string is_still(const Catalog& catalog, const Table& saved);

}  // namespace spind::plan
