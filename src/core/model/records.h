// What spind keeps between calls.  Each record lists its fields by name, and a host stores them
// under those names.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/relationship.h"
#include "core/model/text.h"

namespace spind::model {

using Id = std::int64_t;
// Runs and checks are numbered together.
using RunId = std::int64_t;
// Microseconds, from an epoch of the host's choice.
using Time = std::int64_t;

struct Run {
  RunId run_id = 0;
  std::string label;
  Oid role = 0;
  bool is_current = true;
  std::string options;  // JSON, as are phase_seconds and counters
  Time started_at = 0;
  Time finished_at = 0;
  std::int64_t tables_read = 0;
  std::int64_t columns_read = 0;
  std::int64_t rows_read = 0;
  std::int64_t workers = 0;
  std::int64_t temp_bytes = 0;
  std::string phase_seconds;
  std::vector<std::int64_t> candidates;
  std::vector<std::int64_t> results;
  std::optional<std::int64_t> complete_arity;
  std::string counters;

  static void fields(auto& self, auto&& visit) {
    visit("run_id", self.run_id);
    visit("label", self.label);
    visit("role", self.role);
    visit("is_current", self.is_current);
    visit("options", self.options);
    visit("started_at", self.started_at);
    visit("finished_at", self.finished_at);
    visit("tables_read", self.tables_read);
    visit("columns_read", self.columns_read);
    visit("rows_read", self.rows_read);
    visit("workers", self.workers);
    visit("temp_bytes", self.temp_bytes);
    visit("phase_seconds", self.phase_seconds);
    visit("candidates", self.candidates);
    visit("results", self.results);
    visit("complete_arity", self.complete_arity);
    visit("counters", self.counters);
  }
};

// What a run looked at, which decides who may see what it concluded.
struct Scope {
  RunId run_id = 0;
  double threshold = 1;
  bool is_nested = false;
  // A table and a number for each column that it read.
  std::vector<Oid> relids;
  Attnums attnums;
  // Some roles that could read all of them at the time, for when one has been dropped.
  std::vector<Oid> readers;
  // The roles whose statements in pg_stat_statements it took as evidence.
  std::vector<Oid> authors;

  static void fields(auto& self, auto&& visit) {
    visit("run_id", self.run_id);
    visit("threshold", self.threshold);
    visit("is_nested", self.is_nested);
    visit("relids", self.relids);
    visit("attnums", self.attnums);
    visit("readers", self.readers);
    visit("authors", self.authors);
  }
};

// A table or column that a run left out.
struct Skipped {
  Oid relid = 0;
  std::string schema;
  std::string table;
  std::optional<std::string> column;
  std::string reason;
  // Whether the caller could not have known, and so is told.  It is not stored.
  bool is_surprising = false;
  RunId run_id = 0;
  std::string label{};

  static void fields(auto& self, auto&& visit) {
    visit("run_id", self.run_id);
    visit("label", self.label);
    visit("schema_name", self.schema);
    visit("table_name", self.table);
    visit("column_name", self.column);
    visit("reason", self.reason);
    visit("relid", self.relid);
  }
};

// The two sides of a relationship, as users see them.
struct Names {
  std::string dep_schema;
  std::string dep_table;
  Strings dep_columns;
  std::string ref_schema;
  std::string ref_table;
  Strings ref_columns;

  auto operator<=>(const Names&) const = default;

  static void fields(auto& self, auto&& visit) {
    visit("dep_schema", self.dep_schema);
    visit("dep_table", self.dep_table);
    visit("dep_columns", self.dep_columns);
    visit("ref_schema", self.ref_schema);
    visit("ref_table", self.ref_table);
    visit("ref_columns", self.ref_columns);
  }
};

// A dependency that a run found.
struct Result {
  RunId run_id = 0;
  std::string label;
  Names names;
  Relationship sides;
  std::int64_t arity = 0;
  double coverage = 0;
  std::int64_t total = 0;
  std::int64_t violations = 0;
  std::int64_t dep_distinct = 0;
  std::int64_t ref_distinct = 0;
  bool ref_is_unique = false;
  bool is_maximal = false;
  std::optional<double> fk_score;

  static void fields(auto& self, auto&& visit) {
    visit("run_id", self.run_id);
    visit("label", self.label);
    Names::fields(self.names, visit);
    visit("arity", self.arity);
    visit("coverage", self.coverage);
    visit("total", self.total);
    visit("violations", self.violations);
    visit("dep_distinct", self.dep_distinct);
    visit("ref_distinct", self.ref_distinct);
    visit("ref_is_unique", self.ref_is_unique);
    visit("is_maximal", self.is_maximal);
    visit("fk_score", self.fk_score);
    visit("dep_relid", self.sides.dep);
    visit("dep_attnums", self.sides.dep_attnums);
    visit("ref_relid", self.sides.ref);
    visit("ref_attnums", self.sides.ref_attnums);
  }
};

// The dependent rows that have no null in their columns, and those of them that have no parent.
struct Tally {
  std::int64_t total = 0;
  std::int64_t orphan_rows = 0;
  std::int64_t placeholder_rows = 0;
  // Soft-deleted rows with no parent, placeholders included.  They are outside the total, yet block
  // the constraint.  Absent for other relationships, and in what version 0.1.0 stored.
  std::optional<std::int64_t> deleted_orphan_rows{};
  // The rows that need no parent, since they have a null.  Absent in what version 0.1.0 stored.
  std::optional<std::int64_t> null_rows{};

  [[nodiscard]] std::int64_t matched() const { return total - orphan_rows - placeholder_rows; }
  [[nodiscard]] bool is_clean() const { return matched() == total; }
  [[nodiscard]] double coverage() const {
    return total == 0 ? 1 : static_cast<double>(matched()) / static_cast<double>(total);
  }
  // As it is shown: a column with no values has none.
  [[nodiscard]] std::optional<double> shown_coverage() const {
    return total == 0 ? std::nullopt : std::optional(coverage());
  }
  // Placeholders do not count against a threshold: a run finds a relationship in spite of them.
  [[nodiscard]] bool reaches(double threshold) const {
    return Tally{total - placeholder_rows, orphan_rows}.coverage() >= threshold;
  }
};

// What a run found out that the catalog does not tell.
enum class Finding : std::uint8_t {
  kNone,
  kRepeatedParent,    // the parent has many rows for a value
  kBrokenConstraint,  // rows break a constraint that is marked valid
  kWrongConstraint,   // a constraint gives the columns another parent, by mistake
};
constexpr auto names_of(Finding /*finding*/) {
  return std::array{"", "repeated_parent", "broken_constraint", "wrong_constraint"};
}

// One of the likeliest parents of a set of columns, as a current run ranked it.
struct Evidence {
  RunId run_id = 0;
  std::string label{};
  Relationship relationship{};
  std::int32_t place = 1;  // 1 for the likeliest parent, then its runners-up
  bool is_suggested = false;
  std::optional<double> score{};  // absent where the reader may not see it
  Tally tally{};
  Strings reasons{};
  Finding finding = Finding::kNone;
  // It has lost so many parents that only other evidence shows it, or it breaks its constraint.
  bool is_broken = false;
  // Whether a query made the tally, which is then exact for any types.  It is not stored.
  bool is_queried = false;

  static void fields(auto& self, auto&& visit) {
    visit("run_id", self.run_id);
    visit("label", self.label);
    Relationship::fields(self.relationship, visit);
    visit("place", self.place);
    visit("is_suggested", self.is_suggested);
    visit("score", self.score);
    visit("total", self.tally.total);
    visit("orphan_rows", self.tally.orphan_rows);
    visit("placeholder_rows", self.tally.placeholder_rows);
    visit("reasons", self.reasons);
    visit("deleted_orphan_rows", self.tally.deleted_orphan_rows);
    visit("null_rows", self.tally.null_rows);
    visit("finding", self.finding);
    visit("is_broken", self.is_broken);
  }
};

// A column that looks like a reference, and for which a current run has no suggestion.
struct Unresolved {
  RunId run_id = 0;
  Oid relid = 0;
  Attnum attnum = 0;
  std::string reason;

  static void fields(auto& self, auto&& visit) {
    visit("run_id", self.run_id);
    visit("relid", self.relid);
    visit("attnum", self.attnum);
    visit("reason", self.reason);
  }
};

// Two runs that overlap can both number one relationship.  The lower id is shown, and either works.
struct Numbered {
  Id id = 0;
  Relationship relationship;

  static void fields(auto& self, auto&& visit) {
    visit("id", self.id);
    Relationship::fields(self.relationship, visit);
  }
};

enum class Verdict : std::uint8_t { kAccepted, kRejected, kDeclared };
constexpr auto names_of(Verdict /*verdict*/) {
  return std::array{"accepted", "rejected", "declared"};
}

// Each role has at most one for a relationship.
struct Decision {
  Id id = 0;
  Relationship relationship;
  Verdict verdict = Verdict::kAccepted;
  Oid role = 0;
  std::string role_name;  // as it was then
  // Whether it was made with the rights of the dependent table's owner.
  bool for_everyone = false;
  Time decided_at = 0;
  std::optional<std::string> note;
  // A dump of version 0.1.0 has only the SHA-256 of a condition or subpath.  The decision then
  // waits for a relationship that fits it.
  std::string digest{};

  [[nodiscard]] bool approves() const { return verdict != Verdict::kRejected; }

  static void fields(auto& self, auto&& visit) {
    visit("id", self.id);
    Relationship::fields(self.relationship, visit);
    visit("decision", self.verdict);
    visit("role", self.role);
    visit("role_name", self.role_name);
    visit("for_everyone", self.for_everyone);
    visit("decided_at", self.decided_at);
    visit("note", self.note);
    visit("digest", self.digest);
  }
};

// From the worst to the best news.
enum class Change : std::uint8_t { kMoreOrphans, kNotChecked, kNew, kGone, kFewerOrphans };
constexpr auto names_of(Change /*change*/) {
  return std::array{"more_orphans", "not_checked", "new", "gone", "fewer_orphans"};
}

// What a run or a check found for one relationship: a row of the history.
struct Count {
  RunId run_id = 0;
  std::string label;
  Oid role = 0;
  bool is_check = false;
  Time counted_at = 0;
  Id id = 0;
  Relationship relationship;
  // These outlast a DROP.  The columns have no subpath here.
  Names names;
  std::string condition_column;
  std::optional<std::string> condition;
  Oid dep_owner = 0;
  Oid ref_owner = 0;
  // These three are null if nothing was counted.
  std::optional<std::int64_t> total;
  std::optional<std::int64_t> orphan_rows;
  std::optional<std::int64_t> placeholder_rows;
  std::optional<std::int64_t> deleted_orphan_rows;
  std::optional<std::int64_t> null_rows;
  std::optional<std::int64_t> orphans_before;
  std::optional<bool> below_threshold;
  std::optional<Change> change;
  std::optional<std::string> note;
  // That of its last suggestion, for a later run to go on with.
  std::optional<double> score;
  // The orphans that are no growth; see app/growth.h.  Null for a first count.
  std::optional<std::int64_t> baseline;

  // Such a count only keeps the status current, and is no part of the history.
  [[nodiscard]] bool is_recount() const { return label.empty(); }

  [[nodiscard]] std::optional<Tally> tally() const {
    if (!total) return std::nullopt;
    return Tally{*total, orphan_rows.value_or(0), placeholder_rows.value_or(0), deleted_orphan_rows,
                 null_rows};
  }
  void set_tally(const Tally& counted) {
    total = counted.total;
    orphan_rows = counted.orphan_rows;
    placeholder_rows = counted.placeholder_rows;
    deleted_orphan_rows = counted.deleted_orphan_rows;
    null_rows = counted.null_rows;
  }
  void clear_tally() {
    total = orphan_rows = placeholder_rows = deleted_orphan_rows = null_rows = std::nullopt;
  }
  [[nodiscard]] std::optional<std::int64_t> last_orphans() const {
    return orphan_rows ? orphan_rows : orphans_before;
  }

  static void fields(auto& self, auto&& visit) {
    visit("run_id", self.run_id);
    visit("label", self.label);
    visit("role", self.role);
    visit("is_check", self.is_check);
    visit("counted_at", self.counted_at);
    visit("id", self.id);
    Relationship::fields(self.relationship, visit);
    Names::fields(self.names, visit);
    visit("condition_column", self.condition_column);
    visit("condition", self.condition);
    visit("dep_owner", self.dep_owner);
    visit("ref_owner", self.ref_owner);
    visit("total", self.total);
    visit("orphan_rows", self.orphan_rows);
    visit("placeholder_rows", self.placeholder_rows);
    visit("orphans_before", self.orphans_before);
    visit("below_threshold", self.below_threshold);
    visit("change", self.change);
    visit("note", self.note);
    visit("deleted_orphan_rows", self.deleted_orphan_rows);
    visit("null_rows", self.null_rows);
    visit("score", self.score);
    visit("baseline", self.baseline);
  }
};

template <typename Enum>
std::string name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

}  // namespace spind::model
