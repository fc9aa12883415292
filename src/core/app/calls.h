// What a host can ask of the core.  Each call acts, and shows only what may be seen, as the role
// that the host's database has.  A call that is refused throws an Error.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/app/host.h"
#include "core/plan/export/listed_key.h"
#include "core/plan/steps/key_options.h"
#include "core/plan/steps/script.h"
#include "core/plan/suggestion.h"

namespace spind::app {

using Label = std::optional<std::string>;

// Columns as a user named them.  A table of 0 was not given.
struct NamedSide {
  Oid table = 0;
  std::optional<Strings> columns{};
};

void discover(Host& host, Request request, const std::function<void(const Result&)>& emit);

// What spind_runs, spind_inds and spind_skipped show, for a host that has no such tables.
std::vector<Run> runs(Host& host);
std::vector<Result> dependencies(Host& host);
std::vector<Skipped> skipped(Host& host);

std::vector<plan::Suggestion> suggestions(Host& host);

struct ListedUnresolved {
  Unresolved row;
  std::string label;
  Names names;  // of the dependent side

  static void fields(const ListedUnresolved& self, auto&& visit) {
    Unresolved::fields(self.row, visit);
    visit("label", self.label);
    Names::fields(self.names, visit);
  }
};
std::vector<ListedUnresolved> unresolved(Host& host);

struct Explanation {
  std::optional<Id> id;
  std::string verdict;
  std::optional<std::string> parent;
  std::optional<std::string> condition;
  std::optional<double> score;
  std::optional<Tally> tally;
  Strings reasons;

  static void fields(const Explanation& self, auto&& visit) {
    const auto counted = [&](auto value) {
      return self.tally ? std::optional(value) : std::nullopt;
    };
    const Tally tally = self.tally.value_or(Tally{});
    visit("id", self.id);
    visit("verdict", self.verdict);
    visit("parent", self.parent);
    visit("condition", self.condition);
    visit("score", self.score);
    visit("coverage", tally.shown_coverage());
    visit("orphan_rows", counted(tally.orphan_rows));
    visit("placeholder_rows", counted(tally.placeholder_rows));
    visit("reasons", self.reasons);
  }
};
std::vector<Explanation> explain(Host& host, const NamedSide& dep, const NamedSide& ref);
std::vector<Explanation> explain(Host& host, Id id);

struct Orphan {
  std::string value;
  std::int64_t rows = 0;
  std::string kind;

  static void fields(const Orphan& self, auto&& visit) {
    visit("value", self.value);
    visit("rows", self.rows);
    visit("kind", self.kind);
  }
};
std::vector<Orphan> orphans(Host& host, Id id, std::optional<std::int64_t> most_values,
                            bool on_all_rows);
plan::Steps ddl(Host& host, Id id, const plan::KeyOptions& options);
plan::Steps repair(Host& host, Id id, const std::optional<std::string>& strategy);
plan::Steps undo(Host& host, Id id);

struct AttemptedPlan {
  plan::Steps steps;
  std::optional<std::string> failure;
};
// What ddl() gives for each, from one snapshot of the catalog.
std::map<Id, AttemptedPlan> plans(Host& host, const std::vector<Id>& ids,
                                  const plan::KeyOptions& options);

void decide(Host& host, const std::vector<Id>& ids, Verdict verdict,
            const std::optional<std::string>& note);
Id declare(Host& host, const NamedSide& dep, const NamedSide& ref,
           const std::optional<std::string>& note);
void retract(Host& host, Id id);
// All or none of those in an export.  Returns how many.
std::int64_t import_decisions(Host& host, std::string_view file);

struct ListedDecision {
  Decision decision;  // its role's name is today's
  Names names;
  std::optional<std::string> condition;

  static void fields(const ListedDecision& self, auto&& visit) {
    Decision::fields(self.decision, visit);
    Names::fields(self.names, visit);
    visit("has_condition", self.decision.relationship.has_condition());
    visit("decided_by", self.decision.role_name);
    visit("condition", self.condition);
  }
};
std::vector<ListedDecision> decisions(Host& host);

struct ListedCount {
  Count count;  // its dependent column has its subpath
  // Whether it is of the current run of its label and role, or of the newest check since.
  bool is_latest = false;

  static void fields(const ListedCount& self, auto&& visit) {
    Count::fields(self.count, visit);
    const std::optional<Tally> tally = self.count.tally();
    visit("coverage", tally ? tally->shown_coverage() : std::nullopt);
    visit("is_latest", self.is_latest);
    // A check that cannot store has no id for a constraint that it is the first to meet.
    visit("id", self.count.id != 0 ? std::optional(self.count.id) : std::nullopt);
  }
};
std::vector<ListedCount> check(Host& host, const Label& label);
// Counts one relationship, and brings its status up to date.
ListedCount recount(Host& host, Id id);
void history(Host& host, const std::function<void(const ListedCount&)>& emit);
// The worst first.
std::vector<ListedCount> changes(Host& host);

// What an export takes in.
struct Selection {
  Label label{};
  Oid around = 0;
  // If set, only these suggestions.
  std::optional<std::vector<Id>> ids{};
};
std::string export_as(Host& host, const std::optional<std::string>& format,
                      const Selection& selection);
// The relationships of the JSON export.
std::vector<plan::ListedKey> keys(Host& host, const Label& label);

// Removes a run with all that it stored.
void forget_run(Store& store, const Run& run);

}  // namespace spind::app
