#include "core/app/outcome.h"

#include "core/engine/coverage.h"

namespace spind::app {
namespace {

std::int64_t as_bigint(std::uint64_t count) { return static_cast<std::int64_t>(count); }

Scope scope_of(const Contents& contents, const Request& request) {
  std::set<ColumnAddress> columns;
  for (engine::ColumnId id = 0; id < contents.columns.size(); ++id) {
    columns.emplace(contents.table_of(id).id, contents.columns[id].attnum);
  }
  for (const TableEntry& table : contents.tables) {
    for (const NestedColumn& column : table.nested) columns.emplace(table.id, column.attnum);
  }
  Scope scope{0, request.options.counting.threshold, request.nested, {}, {}, {}, {}};
  for (const auto& [table, attnum] : columns) {
    scope.relids.push_back(table);
    scope.attnums.push_back(attnum);
  }
  return scope;
}

Evidence evidence_of(const Reading& reading, const rank::Evidence& ranked, const Run& run) {
  const Contents& contents = reading.contents;
  Relationship sides =
      sides_of(contents, ranked.dependency.dep, ranked.dependency.ref).in_table_order();
  if (const auto& condition = ranked.condition) {
    sides.condition = {contents.columns[condition->column].attnum, condition->kind,
                       condition->value};
  }
  Tally tally = reading.tally_of(ranked.dependency);
  if (ranked.condition) tally.null_rows = as_bigint(ranked.null_rows);
  if (ranked.deleted_violations) tally.deleted_orphan_rows = as_bigint(*ranked.deleted_violations);
  return {run.run_id,   run.label, std::move(sides), ranked.place, ranked.is_suggested,
          ranked.score, tally,     ranked.reasons};
}

// Reuses the memory of the side before, as there may be millions.
void set_side(const Contents& contents, const engine::Columns& columns, std::string& schema,
              std::string& table_name, Strings& names, Oid& table_id, Attnums& attnums) {
  const TableEntry& table = contents.table_of(columns[0]);
  schema = table.schema;
  table_name = table.name;
  table_id = table.id;
  names.resize(columns.size());
  attnums.resize(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    names[i] = contents.columns[columns[i]].name;
    attnums[i] = contents.columns[columns[i]].attnum;
  }
}

}  // namespace

RunRecords records_of(const Reading& reading, const Request& request,
                      const rank::Suggestions* ranking) {
  const Contents& contents = reading.contents;
  const engine::Report& report = reading.engine.report();
  RunRecords records{{}, scope_of(contents, request), contents.skipped};
  Run& run = records.run;
  run.label = request.label;
  run.options = request.as_json;
  run.tables_read = std::ssize(contents.tables);
  run.columns_read = std::ssize(contents.columns);
  run.rows_read = as_bigint(contents.rows - contents.reused_rows);
  run.candidates.assign(report.candidates.begin(), report.candidates.end());
  for (unsigned arity = 1; arity <= reading.engine.results().arity(); ++arity) {
    run.results.push_back(as_bigint(reading.engine.results().size(arity)));
  }
  run.complete_arity = report.complete_arity;
  for (Skipped& skipped : records.skipped) skipped.label = run.label;
  if (ranking == nullptr) return records;
  for (const rank::Evidence& ranked : ranking->evidence()) {
    records.evidence.push_back(evidence_of(reading, ranked, run));
  }
  return records;
}

void for_each_result(const Reading& reading, const rank::ResultOrder& order, const Run& run,
                     const std::function<void(const Result&)>& action) {
  const engine::Lattice& lattice = reading.engine.results();
  engine::Candidate columns;
  Result result;
  result.run_id = run.run_id;
  result.label = run.label;
  order.for_each([&](const rank::RankedResult& ranked) {
    lattice.describe(ranked.id, columns);
    Names& names = result.names;
    set_side(reading.contents, columns.dep, names.dep_schema, names.dep_table, names.dep_columns,
             result.sides.dep, result.sides.dep_attnums);
    set_side(reading.contents, columns.ref, names.ref_schema, names.ref_table, names.ref_columns,
             result.sides.ref, result.sides.ref_attnums);
    const engine::Counts counts = lattice.counts(ranked.id);
    result.arity = ranked.id.arity;
    result.coverage = engine::coverage(counts.total, counts.violations);
    result.total = as_bigint(counts.total);
    result.violations = as_bigint(counts.violations);
    result.dep_distinct = as_bigint(counts.dep_distinct);
    result.ref_distinct = as_bigint(counts.ref_distinct);
    result.ref_is_unique = counts.ref_is_unique;
    result.is_maximal = lattice.is_maximal(ranked.id);
    result.fk_score = ranked.fk_score;
    action(result);
  });
}

void add_costs(Run& run, Reading& reading, std::uint64_t stored_results) {
  const engine::Counters& work = reading.scan->leader().counters;
  JsonObject counters;
  counters.add("chunks", reading.contents.chunk_count)
      .add("rows_reused", reading.contents.reused_rows)
      .add("merge_passes", work.merge_passes)
      .add("key_ranges", work.key_ranges)
      .add("stopped_early", work.stopped_early)
      .add("probed", work.probed)
      .add("screened_out", work.screened_out)
      .add("packed", work.packed)
      .add("sorted", work.sorted)
      .add("filtered_rows", work.filtered_rows)
      .add("stored_results", stored_results);
  reading.scan->add_costs(run, counters);
  run.counters = counters.text();
}

}  // namespace spind::app
