#include "core/app/reader.h"

#include "core/model/subpath.h"

namespace spind::app {
namespace {

constexpr const char* kHiddenReasons =
    "the score and its reasons are hidden, because the run also read what you may not read";
constexpr Oid kReadAllStats = 3375;  // the role pg_read_all_stats

}  // namespace

Reader::Reader(Host& host, Oid only_from)
    : database_(host.database),
      store_(host.store),
      from_(only_from != 0 ? Where{"dep_relid", only_from} : Where{}),
      catalog_{&host.database.server()} {}

std::optional<Binding> Reader::bind(const Relationship& relationship) {
  return may_read(relationship) ? binding_of(catalog_, relationship) : std::nullopt;
}

Access Reader::access(const Relationship& relationship) {
  return std::max(database_.access(relationship.dep, relationship.attnums_read()),
                  database_.access(relationship.ref, relationship.ref_attnums));
}

const plan::Registry& Reader::registry() {
  if (registry_) return *registry_;
  registry_.emplace(store_.ids().find(from_), store_.decisions().find(from_), database_.role());
  Oids tables;
  for (const Decision& decision : registry_->decisions()) add_sides(tables, decision.relationship);
  load(std::move(tables));
  return *registry_;
}

const std::vector<Run>& Reader::current_runs() {
  if (current_runs_) return *current_runs_;
  current_runs_ = store_.runs().find({"is_current", 1});
  std::ranges::sort(*current_runs_, std::greater{}, &Run::run_id);
  return *current_runs_;
}

const Run* Reader::current_run(RunId id) {
  const std::vector<Run>& runs = current_runs();
  const auto found = std::ranges::lower_bound(runs, id, std::greater{}, &Run::run_id);
  return found != runs.end() && found->run_id == id ? &*found : nullptr;
}

// Dropping a table must not show anyone more than before.
bool Reader::may_read_all(const Scope& scope) {
  // As pg_stat_statements has it, to be a member of a role is not enough.
  const auto is_caller = [&](Oid role) { return role == database_.role(); };
  if (!std::ranges::all_of(scope.authors, is_caller) &&
      !database_.has_privileges_of(kReadAllStats)) {
    return false;
  }
  const bool could_read_all = std::ranges::any_of(
      scope.readers, [&](Oid role) { return database_.has_privileges_of(role); });
  for (std::size_t i = 0; i < scope.relids.size(); ++i) {
    const Access access = database_.access(scope.relids[i], {scope.attnums.at(i)});
    if (access != Access::kAllowed && !(access == Access::kDropped && could_read_all)) return false;
  }
  return true;
}

bool Reader::may_see_ranking(const Run& run) {
  const auto [entry, is_new] = open_rankings_.try_emplace(run.run_id);
  if (is_new) {
    const auto may_read = [&](const Scope& scope) { return may_read_all(scope); };
    entry->second =
        is_own(run) || std::ranges::any_of(store_.scopes().find({"run_id", run.run_id}), may_read);
  }
  return entry->second;
}

const std::vector<Evidence>& Reader::evidence() {
  if (evidence_) return *evidence_;
  std::vector<Evidence>& visible = evidence_.emplace();
  store_.evidence().visit(from_, [&](Evidence&& row) {
    const Run* run = current_run(row.run_id);
    if (run == nullptr ||
        access(row.relationship) > (is_own(*run) ? Access::kVariesByRole : Access::kAllowed)) {
      return;
    }
    if (!may_see_ranking(*run)) {
      if (!row.is_suggested) return;
      row.score.reset();
      row.reasons = {kHiddenReasons};
    }
    visible.push_back(std::move(row));
  });
  std::ranges::stable_sort(visible, std::greater{}, &Evidence::run_id);
  return visible;
}

const Evidence* Reader::evidence_for(const Relationship& relationship) {
  const auto found = std::ranges::find(evidence(), relationship, &Evidence::relationship);
  return found == evidence().end() ? nullptr : &*found;
}

std::vector<Result> Reader::results(const Where& where) {
  std::vector<Result> visible;
  store_.results().visit(where, [&](Result&& result) {
    const Run* run = current_run(result.run_id);
    if (run != nullptr && may_see_ranking(*run) && may_read(result.sides)) {
      visible.push_back(std::move(result));
    }
  });
  return visible;
}

std::vector<Skipped> Reader::skipped() {
  std::vector<Skipped> visible = store_.skipped().find();
  std::erase_if(visible, [&](const Skipped& skipped) {
    const Run* run = current_run(skipped.run_id);
    return run == nullptr || !is_own(*run);
  });
  return visible;
}

// Grants go with their table, so after a drop only its owner is known to have had the right.  The
// role that counted still learns that the relationship is gone, and keeps its counts if it may read
// the table that has taken the name.
bool Reader::may_see(Count& count) {
  const Relationship& sides = count.relationship;
  const Access dep = database_.access(sides.dep, sides.attnums_read());
  const Access ref = database_.access(sides.ref, sides.ref_attnums);
  const Access worst = std::max(dep, ref);
  if (count.role != database_.role()) count.score.reset();
  if (worst == Access::kAllowed) return true;
  if (worst == Access::kDenied || !database_.has_privileges_of(count.role)) return false;
  if ((dep != Access::kDropped || database_.has_privileges_of(count.dep_owner)) &&
      (ref != Access::kDropped || database_.has_privileges_of(count.ref_owner))) {
    return true;
  }
  for (const Numbered& now : store_.ids().find({"id", count.id})) {
    if (may_read(now.relationship)) return true;
  }
  count.clear_tally();
  count.orphans_before.reset();
  count.baseline.reset();
  count.condition.reset();
  if (!shown_subpath(sides.subpath).empty()) count.relationship.subpath = kElidedSubpath;
  return count.change == Change::kGone;
}

Reader::Tallies Reader::tallies_after(RunId run) {
  Tallies newest;
  const Where where = from_.field != nullptr ? from_ : Where{"run_id", run + 1, true};
  store_.counts().visit(where, [&](Count&& count) {
    if (count.run_id <= run || !may_see(count)) return;
    const std::optional<Tally> tally = count.tally();
    if (!tally) return;
    auto& known = newest[count.relationship];
    if (count.run_id > known.first) known = {count.run_id, *tally};
  });
  return newest;
}

}  // namespace spind::app
