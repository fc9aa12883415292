#include "core/app/metrics.h"

#include "core/app/growth.h"

namespace spind::app {
namespace {

constexpr Oid kMonitor = 3373;  // the role pg_monitor
constexpr Time kSecond = 1'000'000;
// Any role can make up labels.  Those beyond this number are summed up as one.
constexpr std::size_t kMostSources = 100;

// A label and a role.
using Source = std::pair<std::string, Oid>;

struct Figures {
  std::optional<Time> run_at;
  std::optional<Time> checked_at;
  std::optional<std::int64_t> failures;
  std::int64_t relationships = 0;
  std::int64_t broken = 0;
  std::int64_t uncounted = 0;
  std::int64_t orphans = 0;
  std::int64_t growth = 0;

  // Keeps the worse news.
  void add(const Figures& other) {
    run_at = std::min(run_at, other.run_at);
    if (other.checked_at && (!checked_at || other.checked_at < checked_at))
      checked_at = other.checked_at;
    if (other.failures) failures = failures.value_or(0) + *other.failures;
    relationships += other.relationships;
    broken += other.broken;
    uncounted += other.uncounted;
    orphans += other.orphans;
    growth += other.growth;
  }
};

class Census {
 public:
  Census(Host& host, const std::vector<Attempts>& attempts)
      : reader_(host),
        store_(host.store),
        database_(host.database),
        is_monitor_(database_.has_privileges_of(kMonitor)) {
    for (const Run& run : reader_.current_runs()) {
      if (is_monitor_ || reader_.may_see_ranking(run))
        figures[{run.label, run.role}].run_at = run.finished_at;
    }
    read_counts();
    for (const auto& [source, counts] : followed_) {
      for (const auto& each : counts) add(source, each.second);
    }
    for (const Attempts& each : attempts) {
      if (!is_monitor_ && !database_.has_privileges_of(each.role)) continue;
      Figures& its = figures[{each.label, each.role}];
      its.failures = its.failures.value_or(0) + (its.run_at > each.last_at ? 0 : each.failures);
    }
  }

  std::map<Source, Figures> figures;

 private:
  // A run may have been its label's only one, long ago, so all the checks since it count.
  void read_counts() {
    std::map<Source, const Run*> runs;
    std::vector<Count> counts = store_.counts().find({"is_check", 1});
    const auto keep = [&](Count&& count) { counts.push_back(std::move(count)); };
    store_.counts().visit({"label", ""}, keep);
    for (const Run& run : reader_.current_runs()) {
      runs[{run.label, run.role}] = &run;
      store_.counts().visit({"run_id", run.run_id}, keep);
    }
    std::ranges::sort(counts, {}, &Count::run_id);

    Oids tables;
    for (Count& count : counts) {
      const Source source{count.label, count.role};
      const bool is_visible = is_monitor_ || reader_.may_see(count);
      if (!is_visible && !database_.has_privileges_of(count.role)) continue;
      if (!is_visible) count.clear_tally();
      if (count.orphan_rows) newest_[count.id] = count;
      if (count.is_recount()) continue;
      last_seen_[{count.id, count.role}] = count.run_id;
      const Run* run = runs.contains(source) ? runs[source] : nullptr;
      Figures& its = figures[source];
      if (run != nullptr) its.run_at = run->finished_at;
      if (count.is_check) {
        its.checked_at = count.counted_at;
        last_check_[source] = count.run_id;
      }
      if (run != nullptr && count.run_id < run->run_id) continue;
      for (const Numbered& now : store_.ids().find({"id", count.id}))
        count.relationship = now.relationship;
      add_sides(tables, count.relationship);
      followed_[source][count.id] = std::move(count);
    }
    reader_.load(std::move(tables));
    store_.evidence().visit({}, [&](Evidence&& row) {
      if (row.is_broken) broken_.emplace(std::pair(row.run_id, row.relationship), row);
    });
    for (const auto& [source, run] : runs) run_ids_[source] = run->run_id;
  }

  // As the decisions count for that role.
  const plan::Registry& registry_of(Oid role) {
    if (!registries_.contains(role))
      registries_.try_emplace(role, store_.ids().find(), store_.decisions().find(), role);
    return registries_.at(role);
  }

  // Whoever counted last knows best, unless each role gets other rows.
  const Count& newest_like(const Count& count, const std::optional<Binding>& binding) {
    const auto found = newest_.find(count.id);
    if (found == newest_.end() || found->second.run_id < count.run_id) return count;
    const bool is_shared = binding && binding->dep.is_ordinary() && binding->ref.is_ordinary();
    return is_shared || found->second.role == count.role ? found->second : count;
  }

  // The count may come from another label, with another threshold.
  bool has_recovered(const Source& source, const Count& count) {
    const auto [threshold, is_new] = thresholds_.try_emplace(source, 1);
    if (is_new) {
      for (const Scope& scope : store_.scopes().find({"run_id", run_ids_[source]}))
        threshold->second = scope.threshold;
    }
    const std::optional<Tally> tally = count.tally();
    return tally && count.run_id > run_ids_[source] && tally->reaches(threshold->second);
  }

  void add(const Source& source, const Count& filed) {
    if (filed.change == Change::kGone) return;
    const Relationship& sides = filed.relationship;
    const plan::Registry& registry = registry_of(filed.role);
    const std::optional<Binding> binding = binding_of(reader_.catalog(), sides);
    const auto found = broken_.find({run_ids_[source], sides});
    const Evidence* broken = found != broken_.end() ? &found->second : nullptr;
    // A watch on a dropped table stands until the next count looks for a new one.
    if (binding ? !registry.why_settled(*binding, broken).empty() : !registry.is_approved(sides))
      return;

    Count count = newest_like(filed, binding);
    count.relationship = sides;
    // A check stores nothing of what it may not read.
    const bool was_left_out =
        registry.is_approved(sides) &&
        registry.decision_on(sides)->decided_at < figures[source].checked_at &&
        last_seen_[{filed.id, filed.role}] < last_check_[source];
    const bool may_know = count.orphan_rows || is_monitor_ || reader_.may_read(sides);
    const std::int64_t orphans = may_know ? count.last_orphans().value_or(0) : 0;
    Figures& its = figures[source];
    ++its.relationships;
    if (!filed.orphan_rows || was_left_out) ++its.uncounted;
    const bool breaks_constraint =
        broken != nullptr && broken->finding == Finding::kBrokenConstraint;
    const bool was_broken = broken != nullptr || filed.below_threshold.value_or(false);
    if (orphans > 0 && was_broken && (breaks_constraint || !has_recovered(source, count)))
      ++its.broken;
    its.orphans += orphans;
    const Count& basis =
        count.role == filed.role || is_accepted_since(count, registry) ? count : filed;
    its.growth += orphans - std::min(orphans, baseline_after(basis, registry).value_or(orphans));
  }

  Reader reader_;
  Store& store_;
  Database& database_;
  bool is_monitor_;
  std::map<Source, std::map<Id, Count>> followed_;
  std::map<Source, RunId> run_ids_;
  std::map<Source, double> thresholds_;
  std::map<Source, RunId> last_check_;
  std::map<Id, Count> newest_;
  std::map<std::pair<Id, Oid>, RunId> last_seen_;
  std::map<std::pair<RunId, Relationship>, Evidence> broken_;
  std::map<Oid, plan::Registry> registries_;
};

// By the names of label and role.  There is always one, so that silence does not pass for health.
std::map<std::pair<std::string, std::string>, Figures> named_figures(
    Database& database, const std::map<Source, Figures>& all) {
  std::map<std::pair<std::string, std::string>, Figures> named;
  for (const auto& [source, figures] : all) {
    const std::string role = database.name_of_role(source.second);
    std::pair<std::string, std::string> names;
    if (named.size() < kMostSources)
      names = {source.first, role.empty() ? std::to_string(source.second) : role};
    const auto [known, is_new] = named.try_emplace(names, figures);
    if (!is_new) known->second.add(figures);
  }
  if (named.empty()) named[{}];
  return named;
}

}  // namespace

std::vector<Metric> metrics(Host& host, const std::vector<Attempts>& attempts, Time unix_epoch) {
  Database& database = host.database;
  const Time now = database.now();
  std::vector<Metric> all;
  for (const auto& each : named_figures(database, Census(host, attempts).figures)) {
    const Figures& figures = each.second;
    const auto add = [&](const char* name, const char* help, std::int64_t value,
                         const char* kind = nullptr) {
      all.push_back({name,
                     help,
                     {"database", "label", "role"},
                     {database.server().database, each.first.first, each.first.second},
                     value});
      if (kind == nullptr) return;
      Metric& metric = all.back();
      metric.keys.insert(metric.keys.begin() + 1, "kind");
      metric.texts.insert(metric.texts.begin() + 1, kind);
    };
    const auto add_success = [&](const char* kind, Time time) {
      add("spind_last_success_timestamp_seconds",
          "When the last run or check was stored; 0 for never.", (time - unix_epoch) / kSecond,
          kind);
      add("spind_last_success_age_seconds", "How long ago the last run or check was stored.",
          std::max<Time>(now - time, 0) / kSecond, kind);
    };
    if (figures.checked_at) add_success("check", *figures.checked_at);
    if (figures.run_at || figures.failures || !figures.checked_at)
      add_success("run", figures.run_at.value_or(unix_epoch));
    if (figures.failures) add(kFailedRuns, kFailedRunsHelp, *figures.failures);
    add("spind_relationships", "Relationships that are suggested or watched.",
        figures.relationships);
    add("spind_broken_relationships",
        "Relationships that are below the threshold, or break their constraint.", figures.broken);
    add("spind_uncounted_relationships",
        "Relationships that the last run or check could not count.", figures.uncounted);
    add("spind_orphan_rows", "Rows that have no parent.", figures.orphans);
    add("spind_orphan_growth_rows",
        "Orphans above the fewest since their relationship was first counted or last accepted.",
        figures.growth);
  }
  std::ranges::stable_sort(all, {}, &Metric::name);
  return all;
}

}  // namespace spind::app
