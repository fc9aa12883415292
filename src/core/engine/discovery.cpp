#include "core/engine/discovery.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/engine/combine/combinations.h"
#include "core/engine/errors.h"
#include "core/engine/first_merge.h"
#include "core/engine/validate/listed.h"

namespace spind::engine {
namespace {

// Candidates are spelled out as lists of columns only a batch at a time.
constexpr std::size_t kBatchCandidates = 65536;
// How far past the hard limit to keep counting, to tell the user what it would take.
constexpr std::uint64_t kCountedPastLimit = 20'000'000;

}  // namespace

Discovery::Discovery(Leader& leader, Schema schema, std::vector<Chunks> chunks, Options options,
                     std::vector<std::vector<SortedRun>> lone_columns)
    : leader_(leader),
      options_(std::move(options)),
      data_{std::move(schema), std::move(chunks), {}},
      columns_(merge_columns(leader, data_, options_.placeholders, std::move(lone_columns))),
      keys_(data_),
      full_budget_(full_level_budget(options_.budgets, data_.cells)),
      key_budget_(key_search_budget(options_.budgets, data_.cells)) {}

void Discovery::run(const ParentHints& hints) {
  search_unary(hints);
  while (true) {
    leader_.arity = lattice_.arity() + 1;
    const Joins joins = next_candidates();
    if (joins.empty()) break;
    search_level(joins);
  }
  leader_.arity = lattice_.arity();
  if (options_.for_suggestions) find_referenced_keys();
}

void Discovery::search_unary(const ParentHints& hints) {
  if (options_.search == Search::kKeys) {
    find_all_keys();
    keys_only_ = true;
    mark_incomplete_from(1);
  }
  leader_.enter(Phase::kValidate);
  const bool is_auto = options_.search == Search::kAuto;
  const std::uint64_t most =
      is_auto ? options_.budgets.unary_results : options_.budgets.candidate_limit;
  UnarySearch search(leader_, data_, columns_, keys_, options_);
  report_.candidates.push_back(search.candidates());
  std::optional<UnaryOutcome> outcome = search.find_all(most, hints);
  const bool fits =
      outcome && (!options_.include_empty || search.add_empty_columns(outcome->results, most));
  if (!fits && !is_auto) {
    throw TooManyCandidates({.arity = 1, .count = most, .count_is_complete = false});
  }
  if (!outcome) {
    find_all_keys();
    leader_.enter(Phase::kValidate);
    outcome = search.find_likeliest(hints);
    report_.kept_likeliest = true;
    keys_only_ = true;
    mark_incomplete_from(1);
  }
  // Empty columns give way by themselves.  To narrow the search for them would cost suggestions.
  if (!fits && options_.include_empty) {
    if (hints) search.add_empty_columns(outcome->results, UINT64_MAX, hints(keys_.by_table()));
    report_.cut_empty_columns = true;
    mark_incomplete_from(1);
  }
  excused_ = std::move(outcome->excused);
  lattice_ = Lattice(data_.schema, std::move(outcome->results),
                     [&] { leader_.process.check_interrupts(); });
}

void Discovery::search_level(const Joins& joins) {
  report_.candidates.push_back(joins.size());
  lattice_.begin_level(joins.size());
  std::vector<Candidate> batch;
  for (std::span<const Lattice::Join> rest(joins); !rest.empty();
       rest = rest.subspan(batch.size())) {
    leader_.enter(Phase::kCandidates);
    batch.resize(std::min(kBatchCandidates, rest.size()));
    for (std::size_t i = 0; i < batch.size(); ++i) lattice_.describe(rest[i], batch[i]);
    const Verdicts verdicts =
        decide_combinations({leader_, data_, columns_, options_.counting, batch});
    leader_.enter(Phase::kCandidates);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (const std::optional<Counts>& counts = verdicts[i]) lattice_.add(rest[i], *counts);
    }
  }
  lattice_.end_level();
}

Discovery::Joins Discovery::next_candidates() {
  leader_.enter(Phase::kCandidates);
  const unsigned arity = leader_.arity;
  if (arity > options_.max_arity) {
    visit_candidates([&](Lattice::Join) {
      mark_incomplete_from(arity);
      return false;
    });
    return {};
  }
  if (options_.search != Search::kAuto) return candidates_or_error();

  if (!keys_only_) {
    if (std::optional<Joins> joins = candidates_within(full_budget_)) return std::move(*joins);
    find_all_keys();
    leader_.enter(Phase::kCandidates);
    keys_only_ = true;
    report_.narrowed_at = arity;
    mark_incomplete_from(arity);
  }
  if (std::optional<Joins> joins = candidates_within(key_budget_)) return std::move(*joins);
  report_.stopped_at = arity;
  return {};
}

void Discovery::visit_candidates(const std::function<bool(Lattice::Join)>& visit) {
  Lattice::Restriction restriction;
  if (keys_only_) restriction = [&](const Columns& ref) { return keys_.extensions(ref); };
  lattice_.for_each_candidate(
      restriction, [&] { leader_.process.check_interrupts(); }, visit);
}

Discovery::Joins Discovery::candidates_or_error() {
  std::uint64_t used = lattice_.size(1);
  for (std::size_t level = 1; level < report_.candidates.size(); ++level) {
    used += report_.candidates[level];
  }
  const std::uint64_t room = options_.budgets.candidate_limit - used;
  Joins joins;
  std::uint64_t count = 0;
  visit_candidates([&](Lattice::Join join) {
    if (++count <= room) joins.push_back(join);
    return count < room + kCountedPastLimit;
  });
  if (count > room) {
    throw TooManyCandidates({leader_.arity, count, count < room + kCountedPastLimit});
  }
  return joins;
}

std::optional<Discovery::Joins> Discovery::candidates_within(Budget& budget) {
  Joins joins;
  visit_candidates([&](Lattice::Join join) {
    joins.push_back(join);
    return joins.size() <= budget.candidates;
  });
  if (joins.size() > budget.candidates) return std::nullopt;

  Budget cost{joins.size(), 0};
  std::set<Columns> built;
  Candidate candidate;
  for (const Lattice::Join join : joins) {
    leader_.process.check_interrupts();
    lattice_.describe(join, candidate);
    for (const Columns* side : {&candidate.dep, &candidate.ref}) {
      if (built.insert(*side).second) cost.tuples += data_.rows_of(*side);
    }
  }
  if (!budget.spend(cost)) return std::nullopt;
  return joins;
}

void Discovery::mark_incomplete_from(unsigned arity) {
  if (!report_.complete_arity) report_.complete_arity = arity - 1;
}

void Discovery::find_all_keys() {
  if (!options_.combines_columns()) return;
  leader_.enter(Phase::kKeys);
  Budget budget;
  if (options_.search == Search::kAuto) {
    budget = key_finding_budget(options_.budgets, data_.cells);
  } else if (const std::uint64_t count = keys_.count_combinations();
             count > options_.budgets.candidate_limit) {
    throw TooManyCandidates({.count = count, .for_keys = true});
  }
  report_.tables_with_unknown_keys =
      keys_.find_composite(leader_, std::vector<bool>(columns_.size(), true), budget);
  has_composite_keys_ = true;
}

// A foreign key can only point at columns that something references, which are far fewer.
void Discovery::find_referenced_keys() {
  if (has_composite_keys_ || !options_.combines_columns()) return;
  leader_.enter(Phase::kKeys);
  std::vector<bool> is_referenced(columns_.size());
  Candidate result;
  for (std::uint32_t index = 0; index < lattice_.size(1); ++index) {
    lattice_.describe(ResultId{1, index}, result);
    if (lattice_.counts({1, index}).total > 0) is_referenced[result.ref[0]] = true;
  }
  report_.tables_with_unknown_keys = keys_.find_composite(
      leader_, is_referenced, key_finding_budget(options_.budgets, data_.cells));
}

Dependency Discovery::dependency_of(const Candidate& candidate, const Counts& counts) const {
  Dependency dependency{candidate.dep, candidate.ref, counts};
  if (candidate.dep.size() == 1) {
    dependency.placeholder_rows =
        placeholder_misses(data_.profiles[candidate.dep[0]], data_.profiles[candidate.ref[0]]);
  }
  return dependency;
}

std::vector<Dependency> Discovery::measure(std::span<const Candidate> candidates,
                                           double threshold) {
  Counting counting = options_.counting;
  counting.threshold = threshold;
  std::vector<AttributePair> single;
  std::vector<Candidate> composite;
  for (const Candidate& candidate : candidates) {
    if (candidate.dep.size() == 1) {
      single.push_back({candidate.dep[0], candidate.ref[0]});
    } else if (options_.combines_columns()) {
      composite.push_back(candidate);
    }
  }
  std::stable_sort(composite.begin(), composite.end(), [&](const Candidate& a, const Candidate& b) {
    return std::pair(data_.table_of(a.dep), data_.table_of(a.ref)) <
           std::pair(data_.table_of(b.dep), data_.table_of(b.ref));
  });

  std::vector<Dependency> holding;
  leader_.enter(Phase::kValidate);
  Verdicts verdicts = validate_pairs(leader_, columns_, single, counting);
  for (std::size_t i = 0; i < single.size(); ++i) {
    if (const std::optional<Counts>& counts = verdicts[i]) {
      holding.push_back(dependency_of({{single[i].dep}, {single[i].ref}}, *counts));
    }
  }
  std::vector<Candidate> reordered = composite;
  verdicts = decide_combinations({leader_, data_, columns_, counting, reordered});
  for (std::size_t i = 0; i < composite.size(); ++i) {
    if (const std::optional<Counts>& counts = verdicts[i]) {
      holding.push_back(dependency_of(composite[i], *counts));
    }
  }
  return holding;
}

}  // namespace spind::engine
