#include "core/app/queried/counts.h"

#include "core/app/advice.h"
#include "core/app/queried/candidates.h"
#include "core/plan/sql/rows.h"
#include "core/rank/contests.h"

namespace spind::app {
namespace {

std::vector<engine::Candidate> declared_candidates(const rank::Facts& facts,
                                                   const engine::Options& options) {
  std::vector<engine::Candidate> candidates;
  for (const auto& each : rank::declared_keys(facts.catalog)) {
    const engine::Candidate sides{each.first.first, each.first.second};
    if (!engine::can_compare(facts.schema, sides) &&
        (sides.dep.size() == 1 || options.combines_columns())) {
      candidates.push_back(sides);
    }
  }
  return candidates;
}

std::string distinct_values_query(const Binding& binding) {
  const auto column = [&](const OperandPair& pair) { return plan::dep_column(binding, pair); };
  return subst("SELECT count(*) FROM (SELECT DISTINCT %s FROM %s AS dep WHERE %s) AS listed",
               join(spell_each(binding.pairs, column), ", "), plan::dependent_rows(binding),
               plan::is_counted(binding));
}

// The parent's side is a key, so it has as many values as rows.
engine::Dependency dependency_of(const engine::Candidate& sides, const Tally& tally,
                                 std::uint64_t dep_distinct,
                                 const std::vector<engine::Profile>& profiles) {
  const auto rows_of = [&](engine::ColumnId id) { return profiles[id].rows; };
  const engine::Counts counts{
      .total = static_cast<std::uint64_t>(tally.total),
      .violations = static_cast<std::uint64_t>(tally.total - tally.matched()),
      .dep_distinct = dep_distinct,
      .ref_distinct = rows_of(std::ranges::min(sides.ref, {}, rows_of)),
      .ref_is_unique = true};
  return {sides.dep, sides.ref, counts, static_cast<std::uint64_t>(tally.placeholder_rows)};
}

}  // namespace

std::vector<engine::Dependency> count_by_query(Host& host, Reading& reading,
                                               const rank::Facts& facts) {
  reading.scan->catch_up();
  Reader reader(host);
  const Contents& contents = reading.contents;
  const engine::Options& options = reading.engine.options();
  std::vector<engine::Candidate> candidates = declared_candidates(facts, options);
  const std::size_t declared = candidates.size();
  std::ranges::move(queried_candidates(facts, {reader, contents, facts}, reading.engine),
                    std::back_inserter(candidates));
  Oids tables;
  for (const auto& [dep, ref] : candidates) add_sides(tables, sides_of(contents, dep, ref));
  reader.load(std::move(tables));

  const std::vector<engine::Profile>& profiles = facts.findings.profiles;
  std::vector<engine::Dependency> counted;
  Strings failures;
  Batch batch(host.database);
  for (const engine::Candidate& sides : candidates) {
    const std::optional<Binding> bound = reader.bind(sides_of(contents, sides.dep, sides.ref));
    if (!bound || !type_mismatch(*bound).empty()) continue;
    const auto fail = [&failures, binding = *bound](const std::string& reason) {
      failures.push_back(subst("%s to %s: %s", binding.catalog.name_of(binding.dep),
                               binding.catalog.name_of(binding.ref), reason));
    };
    const bool is_declared = &sides < candidates.data() + declared;
    const auto take = [&, fail, binding = *bound, is_declared](const Tally& tally) {
      if (!is_declared &&
          (tally.total == tally.placeholder_rows || !tally.reaches(options.counting.threshold))) {
        return;
      }
      const auto add = [&, tally](std::uint64_t distinct) {
        counted.push_back(dependency_of(sides, tally, distinct, profiles));
      };
      if (sides.dep.size() == 1) return add(profiles[sides.dep[0]].distinct);
      batch.ask(
          binding, distinct_values_query(binding),
          [add](const std::vector<Strings>& rows) { add(std::stoull(rows.at(0).at(0))); }, fail);
    };
    batch.count(*bound, take, fail);
  }
  batch.run();
  if (!failures.empty()) {
    host.database.notice(
        {subst("could not count %s by query",
               model::counted(failures.size(), "possible foreign key", "possible foreign keys")),
         "", subst("The first is from %s.", failures[0])});
  }
  return counted;
}

}  // namespace spind::app
