#include "core/app/queried/counts.h"

#include "core/app/advice.h"
#include "core/app/queried/candidates.h"
#include "core/engine/coverage.h"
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

std::uint64_t distinct_values(Database& database, const Binding& binding) {
  const auto column = [&](const OperandPair& pair) { return plan::dep_column(binding, pair); };
  const std::string query =
      subst("SELECT count(*) FROM (SELECT DISTINCT %s FROM %s AS dep WHERE %s) AS listed",
            join(spell_each(binding.pairs, column), ", "), plan::dependent_rows(binding),
            plan::is_counted(binding));
  return std::stoull(read(database, binding, query).at(0).at(0));
}

// Nothing if it misses the threshold, against which placeholders do not count.
std::optional<engine::Dependency> count_one(Database& database, const Binding& binding,
                                            const engine::Candidate& sides,
                                            const std::vector<engine::Profile>& profiles,
                                            double threshold) {
  const Tally tally = recount(database, binding);
  const auto total = static_cast<std::uint64_t>(tally.total);
  const auto orphans = static_cast<std::uint64_t>(tally.orphan_rows);
  const auto placeholders = static_cast<std::uint64_t>(tally.placeholder_rows);
  if (threshold > 0 &&
      (total == placeholders || engine::coverage(total - placeholders, orphans) < threshold)) {
    return std::nullopt;
  }
  // The parent's side is a key, so it has as many values as rows.
  const auto rows_of = [&](engine::ColumnId id) { return profiles[id].rows; };
  const engine::Counts counts{.total = total,
                              .violations = orphans + placeholders,
                              .dep_distinct = sides.dep.size() == 1
                                                  ? profiles[sides.dep[0]].distinct
                                                  : distinct_values(database, binding),
                              .ref_distinct = rows_of(std::ranges::min(sides.ref, {}, rows_of)),
                              .ref_is_unique = true};
  return engine::Dependency{sides.dep, sides.ref, counts, placeholders};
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

  std::vector<engine::Dependency> counted;
  Strings failures;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const engine::Candidate& sides = candidates[i];
    const std::optional<Binding> binding = reader.bind(sides_of(contents, sides.dep, sides.ref));
    if (!binding || !type_mismatch(*binding).empty()) continue;
    try {
      if (auto found = count_one(host.database, *binding, sides, facts.findings.profiles,
                                 i < declared ? 0 : options.counting.threshold)) {
        counted.push_back(std::move(*found));
      }
    } catch (const Error& error) {
      failures.push_back(subst("%s to %s: %s", binding->catalog.name_of(binding->dep),
                               binding->catalog.name_of(binding->ref), error.message().text));
    }
  }
  if (!failures.empty()) {
    host.database.notice(
        {subst("could not count %s by query",
               model::counted(failures.size(), "possible foreign key", "possible foreign keys")),
         "", subst("The first is from %s.", failures[0])});
  }
  return counted;
}

}  // namespace spind::app
