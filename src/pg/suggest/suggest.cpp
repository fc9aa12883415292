#include "pg/suggest/suggest.h"

#include <array>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "pg/datums.h"
#include "pg/suggest/catalog_facts.h"
#include "rank/shortlist.h"

extern "C" {
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/typcache.h"
}

namespace spind::pg {
namespace {

constexpr std::size_t kHintsPerColumn = 4;
constexpr std::size_t kMostWholeKeys = 10'000;
// Whole keys may cost this many tuples, and one more for every cell that was read.
constexpr std::uint64_t kFreeTuples = 5'000'000;

bool precedes(const engine::Candidate& a, const engine::Candidate& b) {
  return std::tie(a.dep, a.ref) < std::tie(b.dep, b.ref);
}

rank::WholeKeyBudget whole_key_budget(const engine::Discovery& discovery) {
  const engine::Report& report = discovery.report();
  return {.max_arity = discovery.options().max_arity,
          .candidates = kMostWholeKeys,
          .tuples = kFreeTuples + discovery.cells(),
          .levels_were_complete = !report.kept_likeliest && !report.stopped_at};
}

// The engine leaves out a candidate with no row to test, but a declared key must be listed.
std::vector<engine::Dependency> measure_declared(engine::Discovery& discovery,
                                                 const std::vector<engine::Candidate>& declared) {
  if (declared.empty()) return {};
  std::vector<engine::Dependency> measured = discovery.measure(declared, 0);
  std::set<std::pair<engine::Columns, engine::Columns>> counted;
  for (const engine::Dependency& each : measured) counted.emplace(each.dep, each.ref);
  for (const auto& [dep, ref] : declared) {
    if (!counted.contains({dep, ref}) &&
        (dep.size() == 1 || discovery.options().combines_columns())) {
      measured.push_back({dep, ref, {}, 0});
    }
  }
  return measured;
}

}  // namespace

Suggestions::Suggestions(const Inventory& inventory)
    : inventory_(inventory), catalog_(read_catalog_facts(inventory)) {}

engine::ParentHints Suggestions::parent_hints() const {
  return [this](const std::vector<std::vector<engine::Columns>>& keys) {
    const auto names = std::make_shared<rank::Names>(inventory_.schema, catalog_);
    const auto shortlist = std::make_shared<rank::Shortlist>(inventory_.schema, *names, keys);
    return [names, shortlist](engine::ColumnId column) {
      check_for_interrupts();
      return shortlist->parents_of(column, kHintsPerColumn);
    };
  };
}

void Suggestions::rank(engine::Leader& leader, engine::Discovery& discovery) {
  leader.enter(engine::Phase::kRank);
  engine::Findings findings = discovery.findings();
  const rank::Ranker ranker(inventory_.schema, catalog_, findings, check_for_interrupts);

  const std::vector<engine::Candidate> whole_keys =
      ranker.whole_key_candidates(whole_key_budget(discovery));
  std::vector<engine::Dependency> measured =
      measure_declared(discovery, ranker.declared_candidates());
  if (!whole_keys.empty()) {
    for (auto& each : discovery.measure(whole_keys, discovery.options().counting.threshold)) {
      measured.push_back(std::move(each));
    }
  }

  leader.enter(engine::Phase::kRank);
  engine::ChunkSubsets subsets = discovery.subsets();
  rank::Ranking ranking = ranker.rank(measured, &subsets);
  evidence_ = std::move(ranking.evidence);
  into_keys_.reserve(findings.into_keys.size());
  for (std::size_t i = 0; i < findings.into_keys.size(); ++i) {
    engine::Dependency& each = findings.into_keys[i];
    into_keys_.push_back({{std::move(each.dep), std::move(each.ref)}, ranking.scores[i]});
  }
  std::sort(into_keys_.begin(), into_keys_.end(), [](const Scored& a, const Scored& b) {
    check_for_interrupts();
    return precedes(a.sides, b.sides);
  });
}

double Suggestions::fk_score(const engine::Candidate& sides, const engine::Counts& counts) const {
  if (counts.ref_is_unique) {
    const auto found =
        std::partition_point(into_keys_.begin(), into_keys_.end(),
                             [&](const Scored& each) { return precedes(each.sides, sides); });
    if (found != into_keys_.end() && !precedes(sides, found->sides)) return found->score;
  }
  return rank::score_without_key(counts);
}

std::uint64_t Suggestions::count_unenforced() const {
  const auto sorted = [](engine::Columns columns) {
    std::sort(columns.begin(), columns.end());
    return columns;
  };
  std::set<engine::Columns> enforced;
  for (const rank::ForeignKey& key : catalog_.foreign_keys) {
    if (key.is_valid) enforced.insert(sorted(key.dep));
  }
  return std::count_if(evidence_.begin(), evidence_.end(), [&](const rank::Evidence& row) {
    return row.is_suggested && !enforced.contains(sorted(row.dependency.dep));
  });
}

Datum Suggestions::relid_datum(const engine::Columns& columns) const {
  return ObjectIdGetDatum(inventory_.tables[inventory_.schema.columns[columns[0]].table].relid);
}

Datum Suggestions::attnums_datum(const engine::Columns& columns) const {
  std::vector<Datum> attnums;
  attnums.reserve(columns.size());
  for (const engine::ColumnId id : columns) {
    attnums.push_back(Int16GetDatum(inventory_.columns[id].attnum));
  }
  return array_datum(attnums, INT2OID);
}

// A value of type spind_condition.
std::optional<Datum> Suggestions::condition_datum(const rank::Evidence& row, Oid schema) const {
  if (!row.condition) return std::nullopt;
  constexpr std::array kKinds{"selects", "live_if_null", "live_if", "live_unless"};
  std::array values{Int16GetDatum(inventory_.columns[row.condition->column].attnum),
                    text_datum(kKinds.at(static_cast<std::size_t>(row.condition->kind))),
                    text_datum(row.condition->value)};
  std::array<bool, values.size()> nulls{};
  return guarded([&] {
    const Oid type = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid,
                                     CStringGetDatum("spind_condition"), ObjectIdGetDatum(schema));
    TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);
    if (fields->natts != static_cast<int>(values.size())) {
      elog(ERROR, "unexpected definition of type spind_condition");
    }
    return HeapTupleGetDatum(heap_form_tuple(fields, values.data(), nulls.data()));
  });
}

void Suggestions::store(const StoredRun& run) const {
  RowWriter writer(run.schema, "spind_evidence", 15);
  MemoryContext per_row = guarded([] {
    return AllocSetContextCreate(CurrentMemoryContext, "spind evidence", ALLOCSET_SMALL_SIZES);
  });
  std::vector<Datum> reasons;
  for (const rank::Evidence& row : evidence_) {
    check_for_interrupts();
    const auto& [dep, ref, counts, placeholder_rows] = row.dependency;
    MemoryContext outer = MemoryContextSwitchTo(per_row);
    const std::optional<Inside>& inside = inventory_.columns[dep[0]].inside;
    reasons.clear();
    for (const std::string& reason : row.reasons) reasons.push_back(text_datum(reason));
    const std::initializer_list<std::optional<Datum>> values = {
        run.run_id,
        run.label,
        relid_datum(dep),
        attnums_datum(dep),
        relid_datum(ref),
        attnums_datum(ref),
        condition_datum(row, run.schema),
        Int32GetDatum(row.place),
        BoolGetDatum(row.is_suggested),
        Float8GetDatum(row.score),
        count_datum(counts.total),
        count_datum(counts.violations - placeholder_rows),
        count_datum(placeholder_rows),
        array_datum(reasons, TEXTOID),
        inside ? std::optional(text_datum(inside->subpath)) : std::nullopt};
    MemoryContextSwitchTo(outer);
    writer.add(values);
    MemoryContextReset(per_row);
  }
  writer.finish();
}

}  // namespace spind::pg
