#include "core/app/runs.h"

#include <tuple>

#include "core/app/calls.h"
#include "core/app/ids.h"
#include "core/app/reader.h"
#include "core/app/swaps.h"

namespace spind::app {
namespace {

// The newest first.
std::vector<Run> own_runs(Host& host, const std::string& label) {
  std::vector<Run> runs = host.store.runs().find({"label", label});
  std::erase_if(runs, [&](const Run& run) { return run.role != host.database.role(); });
  std::ranges::sort(runs, std::greater{}, &Run::run_id);
  return runs;
}

// Only a current run has these.
void remove_results(Store& store, RunId run) {
  const Where its{"run_id", run};
  store.results().remove(its);
  store.skipped().remove(its);
  store.evidence().remove(its);
  store.unresolved().remove(its);
  store.scopes().remove(its);
}

// What is suggested gets an id, and so does what a NOT VALID constraint declares.
void number_suggestions(Host& host, const std::vector<Evidence>& evidence) {
  const std::vector<Relationship> keys = declared_keys(host.database, Keys::kNotValidated);
  const std::set<Relationship> unvalidated(keys.begin(), keys.end());
  std::vector<const Evidence*> wanted;
  for (const Evidence& row : evidence) {
    if (row.is_suggested || unvalidated.contains(row.relationship.columns_only()))
      wanted.push_back(&row);
  }
  std::ranges::sort(wanted, {}, [](const Evidence* row) {
    const Relationship& sides = row->relationship;
    return std::tuple<double, Oid, const Attnums&, std::int32_t, bool, const Condition&, bool,
                      const Relationship&>(-row->score.value_or(0), sides.dep, sides.dep_attnums,
                                           row->place, !sides.has_condition(), sides.condition,
                                           sides.subpath.empty(), sides);
  });
  Ids ids(host);
  for (const Evidence* row : wanted) ids.of(row->relationship);
}

}  // namespace

void start_run(Host& host, Run& run) {
  Store& store = host.store;
  const std::string& label = run.label;
  store.lock_label(label, host.database.role());
  for (Run& replaced : own_runs(host, label)) {
    if (!replaced.is_current || store.runs().remove({"run_id", replaced.run_id}) == 0) continue;
    replaced.is_current = false;
    store.runs().add(replaced);
    remove_results(store, replaced.run_id);
  }
  run.run_id = store.next_run_id();
}

void finish_run(Host& host, Reader& reader, RunRecords& records, bool is_ranked) {
  Store& store = host.store;
  Scope& scope = records.scope;
  scope.readers = common_readers(host.database, {scope.relids.begin(), scope.relids.end()});
  const auto add = [&](auto& shelf, auto& record) {
    record.run_id = records.run.run_id;
    shelf.add(record);
  };
  add(store.scopes(), scope);
  for (Skipped& skipped : records.skipped) add(store.skipped(), skipped);
  for (Evidence& row : records.evidence) add(store.evidence(), row);
  for (Unresolved& row : records.unresolved) add(store.unresolved(), row);
  follow_swaps(host);
  forget_dropped(host);
  number_suggestions(host, records.evidence);
  records.run.finished_at = host.database.now();
  store.runs().add(records.run);

  // The first of these is the new run, with its options as the store spells them.
  const std::vector<Run> runs = own_runs(host, records.run.label);
  const auto earlier =
      std::ranges::find(runs.begin() + 1, runs.end(), runs[0].options, &Run::options);
  if (is_ranked) record_drift(host, reader, records, earlier != runs.end() ? earlier->run_id : 0);
  for (std::size_t age = host.database.server().history_runs; age < runs.size(); ++age) {
    forget_run(store, runs[age]);
  }
}

void forget_run(Store& store, const Run& run) {
  store.runs().remove({"run_id", run.run_id});
  store.counts().remove({"run_id", run.run_id});
  if (!run.is_current) return;
  remove_results(store, run.run_id);
  // With its current run a label goes, and so do the checks that were filed under it.
  store.counts().remove({"is_check", 1}, [&](const Count& count) {
    return count.label == run.label && count.role == run.role;
  });
}

void count_unsettled(Reader& reader, const std::vector<Evidence>& evidence, Totals& totals) {
  Oids tables;
  for (const Evidence& row : evidence) {
    if (row.is_suggested) add_sides(tables, row.relationship);
  }
  reader.load(std::move(tables));
  const plan::Registry& registry = reader.registry();
  std::uint64_t& missing = totals.missing_keys.emplace();
  for (const Evidence& row : evidence) {
    const auto binding = row.is_suggested ? reader.bind(row.relationship) : std::nullopt;
    if (!binding || !registry.why_settled(*binding, &row).empty()) continue;
    if (row.finding != Finding::kBrokenConstraint) ++missing;
    if (row.is_broken) ++totals.broken_keys;
  }
}

}  // namespace spind::app
