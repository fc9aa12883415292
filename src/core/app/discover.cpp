// One run, from its request to its stored rows.
#include "core/app/calls.h"
#include "core/app/catalog/ranking_facts.h"
#include "core/app/lessons.h"
#include "core/app/notices.h"
#include "core/app/outcome.h"
#include "core/app/queried/counts.h"
#include "core/app/reading.h"
#include "core/app/review/review.h"
#include "core/app/runs.h"
#include "core/app/workload/workload.h"
#include "core/engine/errors.h"

namespace spind::app {
namespace {

// Similar tables have dependencies by the million, which would cost more to store each night than
// the tables do.  A result counts once for each of its columns.
constexpr std::int64_t kMostStoredByDefault = 20'000;

void search_and_store(Host& host, const Request& request, Time started_at, Reading& reading,
                      const std::function<void(const Result&)>& emit) {
  Database& database = host.database;
  const Contents& contents = reading.contents;
  engine::Leader& leader = reading.scan->leader();
  report_omissions(database, request, contents, !contents.tables.empty());

  std::optional<rank::Suggestions> ranking;
  workload::Gathered workload;
  if (request.options.for_suggestions) {
    workload = workload::gather_joins(database, *reading.scan, contents);
    rank::Catalog facts = facts_for_ranking(database, contents);
    facts.joins = std::move(workload.joins);
    facts.lessons = lessons_of(host, contents);
    facts.vocabulary = Vocabulary(database.server().vocabulary);
    ranking.emplace(contents.schema, std::move(facts), database.interrupt_check());
  }
  try {
    reading.engine.run(ranking ? ranking->parent_hints() : nullptr);
  } catch (const engine::TooManyCandidates& error) {
    throw too_many_candidates(error.facts(), request.options.budgets);
  }
  const bool is_narrowed = report_search(database, request, reading.engine.report());
  if (ranking) {
    ranking->rank(leader, reading.engine,
                  [&](const rank::Facts& facts) { return count_by_query(host, reading, facts); });
  }
  RunRecords records = records_of(reading, request, ranking ? &*ranking : nullptr);
  if (ranking) review(host, reading, ranking->facts(), ranking->named_parents(), records);
  const rank::ResultOrder order(reading.engine.results(), ranking ? &*ranking : nullptr,
                                database.interrupt_check());
  leader.enter(engine::Phase::kStore);
  // Closing replaces the label's cache.
  if (request.store) host.store.lock_label(request.label, database.role());
  reading.scan->close();

  if (request.store) start_run(host, records.run);
  Totals totals{.tables = contents.tables.size(), .is_narrowed = is_narrowed};
  std::int64_t room = request.options.search == engine::Search::kAuto
                          ? kMostStoredByDefault
                          : std::numeric_limits<std::int64_t>::max();
  for_each_result(reading, order, records.run, [&](const Result& result) {
    emit(result);
    ++totals.results;
    if (!request.store || (room -= result.arity) < 0) return;
    host.store.results().add(result);
    ++totals.stored;
  });

  Reader reader(host);
  if (request.store) {
    records.run.role = database.role();
    records.run.started_at = started_at;
    records.scope.authors = std::move(workload.authors);
    add_costs(records.run, reading, totals.stored);
    finish_run(host, reader, records, ranking.has_value());
  }
  if (ranking) count_unsettled(reader, records.evidence, totals);
  report_outcome(database, request, contents, totals);
}

}  // namespace

void discover(Host& host, Request request, const std::function<void(const Result&)>& emit) {
  const Time started_at = host.database.now();
  if (const std::string why = request.store ? host.store.why_read_only() : ""; !why.empty()) {
    request.store = false;
    host.database.notice({"results are not stored, because " + why});
  }
  if (request.store) {
    request.earlier_runs = own_current_runs(host, request.label);
    request.cache_for = {request.label, started_at};
  }
  with_reading(host, request, [&](Reading& reading) {
    search_and_store(host, request, started_at, reading, emit);
  });
}

}  // namespace spind::app
