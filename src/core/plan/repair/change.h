// The frame of every repair.  One scan finds the rows, and nothing changes if they are many more
// than were shown.  Each batch checks its rows again, since one may have been changed, or given a
// parent, in the meantime.
#pragma once

#include <string>

#include "core/plan/repair/saved.h"
#include "core/plan/steps/script.h"

namespace spind::plan {

// Materially more than some number of rows is more than this.
constexpr std::int64_t with_margin(std::int64_t rows) { return rows + rows / 10; }

// The statement that brings the status up to date, and that of the other suggestions which such a
// change bears on.  It fails nothing.
Statement recount(const Subject& subject, Saving saving, const Strings& columns = {});

struct Change {
  Change(const Subject& of, const Binding& on, Saving kind, Strings changed_columns = {});

  // For the statement: the rows of one batch.
  [[nodiscard]] std::string is_in_batch() const;
  // Makes the statement save and update them.  `sources` are further tables for its FROM clause.
  void update(const Strings& assignments, const std::string& is_done,
              const std::string& sources = "", const std::string& is_joined = "");
  // Creates the table for saved rows, then makes the change.
  [[nodiscard]] Steps steps() const;

  const Subject& subject;
  // The subject's, or what it will be after a change of type.
  const Binding& binding;
  Saving saving;
  Strings columns;
  SavedTable saved;

  // A predicate on the dependent rows, and how many of them were shown.
  std::string targets;
  std::int64_t shown = 0;
  bool drops_not_null = false;
  bool drops_default = false;
  // These run before anything changes, and then in a transaction before the first batch.
  Statements guards;
  Statements preparations;
  // These run once all rows are changed.
  Statements conclusions;
  std::string other_lock;
  // It saves and changes one batch, and sets "own" to the rows that it has updated or deleted.  The
  // checks follow it, and can roll it back.
  Statements statement;
  Statements checks;
  std::string note;

 private:
  [[nodiscard]] bool is_batched() const;
  [[nodiscard]] Strings triggers() const;
  [[nodiscard]] Statements search() const;
  [[nodiscard]] Statements write() const;
  [[nodiscard]] Statements limit_check(const std::string& rows) const;
};

}  // namespace spind::plan
