#include "core/engine/lattice/unary.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/engine/coverage.h"

namespace spind::engine {
namespace {

// When only the likeliest parents are kept, a column gets those that its name hints at, this many
// that share its rarer values, and this many numbered keys that reach just as far as it does.
constexpr std::uint64_t kDistinctiveParents = 4;
constexpr std::size_t kTightestParents = 3;

// What reading the columns has left.
struct ValueSets {
  std::vector<Dependent> dependents;
  std::vector<SavedPage> pages;

  static auto members(auto& self) { return std::tie(self.dependents, self.pages); }
};

}  // namespace

std::uint64_t placeholder_misses(const Profile& dep, const Profile& ref) {
  std::uint64_t rows = 0;
  for (std::size_t i = 0; i < kMaxPlaceholders; ++i) {
    if (ref.placeholder_rows[i] == 0) rows += dep.placeholder_rows[i];
  }
  return rows;
}

UnarySearch::UnarySearch(Leader& leader, const Data& data, std::span<const MergedAttribute> merged,
                         const Keys& keys, const Options& options)
    : process_(leader.process),
      data_(data),
      keys_(keys),
      options_(options),
      dependents_(find_dependents()),
      validator_(leader, merged, describe_columns(), options.counting) {
  const Memo::Key key = key_of_value_sets();
  if (ValueSets known; leader.memo.recall(key, known)) {
    dependents_ = std::move(known.dependents);
    validator_.take(std::move(known.pages));
    return;
  }
  validator_.read(dependents_, Scope::kAll);
  if (!key) return;
  std::set<FileId> files;
  for (const SavedPage& page : validator_.pages()) files.insert(page.extent.file);
  leader.memo.note(key, ValueSets{dependents_, validator_.pages()}, {files.begin(), files.end()});
}

// Which dependents are dropped early rests on their allowances, and on what they may reference.
Memo::Key UnarySearch::key_of_value_sets() const {
  if (data_.digests.empty()) return std::nullopt;
  Columns all(data_.profiles.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::uint64_t> roles;
  for (const Referenced& column : describe_columns()) {
    roles.insert(roles.end(), {column.value_class, column.is_eligible, column.is_key});
  }
  return data_.key_for(Memo::Topic::kValueSets, all, roles, dependents_, options_.counting.nulls,
                       options_.counting.duplicates);
}

bool UnarySearch::is_eligible(ColumnId column) const {
  return options_.search != Search::kKeys || keys_.is_in_key(column);
}

bool UnarySearch::is_candidate(ColumnId dep, ColumnId ref) const {
  return dep != ref && is_eligible(ref) &&
         comparable(data_.schema.columns[dep].value_class, data_.schema.columns[ref].value_class);
}

std::vector<Referenced> UnarySearch::describe_columns() const {
  std::vector<Referenced> columns;
  for (ColumnId id = 0; id < data_.profiles.size(); ++id) {
    columns.push_back({.distinct = side_of(data_.profiles[id], options_.counting.nulls).distinct,
                       .value_class = data_.schema.columns[id].value_class,
                       .is_eligible = is_eligible(id),
                       .is_key = keys_.is_key(id)});
  }
  return columns;
}

std::vector<Dependent> UnarySearch::find_dependents() const {
  std::vector<Dependent> dependents;
  for (ColumnId id = 0; id < data_.profiles.size(); ++id) {
    const Profile& profile = data_.profiles[id];
    const std::optional<std::uint64_t> allowed =
        allowed_misses(side_of(profile, options_.counting.nulls), options_.counting);
    if (!allowed) continue;
    Dependent dependent{id, *allowed, *allowed, {}};
    const std::uint64_t placeholders = placeholder_misses(profile, {});
    if (options_.for_suggestions && placeholders < profile.rows) {
      dependent.allowed_into_key = placeholders + allowed_violations(profile.rows - placeholders,
                                                                     options_.counting.threshold);
    }
    dependents.push_back(std::move(dependent));
  }
  return dependents;
}

std::uint64_t UnarySearch::candidates() const {
  std::map<ClassId, std::uint64_t> all;
  std::map<ClassId, std::uint64_t> eligible;
  for (ColumnId id = 0; id < data_.profiles.size(); ++id) {
    ++all[data_.schema.columns[id].value_class];
    if (is_eligible(id)) ++eligible[data_.schema.columns[id].value_class];
  }
  std::uint64_t pairs = 0;
  for (const auto& [ref_class, refs] : eligible) {
    for (const auto& [dep_class, deps] : all) {
      if (comparable(dep_class, ref_class))
        pairs += refs * (dep_class == ref_class ? deps - 1 : deps);
    }
  }
  return pairs;
}

UnaryOutcome UnarySearch::outcome_of(std::span<const Match> matches) const {
  const Counting& counting = options_.counting;
  UnaryOutcome outcome;
  outcome.results.reserve(matches.size());
  for (const Match& match : matches) {
    const Profile& dep = data_.profiles[match.dep];
    const Profile& ref = data_.profiles[match.ref];
    const Counts counts = counts_of(side_of(dep, counting.nulls), side_of(ref, counting.nulls),
                                    match.misses, counting);
    if (coverage(counts.total, counts.violations) >= counting.threshold) {
      outcome.results.push_back({{match.dep, match.ref}, counts});
      continue;
    }
    const std::uint64_t excused = placeholder_misses(dep, ref);
    if (coverage(counts.total - excused, counts.violations - excused) >= counting.threshold) {
      outcome.excused.push_back({{match.dep, match.ref}, counts});
    }
  }
  return outcome;
}

bool UnarySearch::add_empty_columns(std::vector<UnaryResult>& results, std::uint64_t most,
                                    const std::function<Columns(ColumnId)>& parents_of) const {
  const Nulls nulls = options_.counting.nulls;
  const std::size_t before = results.size();
  Columns parents(data_.profiles.size());
  std::iota(parents.begin(), parents.end(), 0);
  for (ColumnId dep = 0; dep < data_.profiles.size() && results.size() <= most; ++dep) {
    const Side side = side_of(data_.profiles[dep], nulls);
    if (side.rows > 0 || (nulls == Nulls::kUnique && side.null_rows > 0)) continue;
    process_.check_interrupts();
    if (parents_of) parents = parents_of(dep);
    for (const ColumnId ref : parents) {
      if (!is_candidate(dep, ref)) continue;
      results.push_back(
          {{dep, ref}, counts_of({}, side_of(data_.profiles[ref], nulls), 0, options_.counting)});
    }
  }
  if (results.size() <= most) return true;
  results.resize(before);
  return false;
}

std::optional<UnaryOutcome> UnarySearch::find_all(std::uint64_t most, const ParentHints& hints) {
  const CountRequest request{.scope = Scope::kAll, .most_in_all = most};
  std::vector<Match> matches = validator_.count(dependents_, request);
  // Pairs that are excused their placeholders are no results, and must not crowd those out.
  const bool has_too_many_excused =
      matches.size() > most &&
      std::any_of(dependents_.begin(), dependents_.end(),
                  [](const Dependent& each) { return each.allowed_into_key > each.allowed; });
  if (has_too_many_excused) {
    std::vector<Dependent> strict = dependents_;
    for (Dependent& dependent : strict) dependent.allowed_into_key = dependent.allowed;
    matches = {};
    matches = validator_.count(strict, request);
  }
  if (matches.size() > most) return std::nullopt;
  UnaryOutcome outcome = outcome_of(matches);
  if (has_too_many_excused) outcome.excused = find_likeliest(hints).excused;
  return outcome;
}

UnaryOutcome UnarySearch::find_likeliest(const ParentHints& hints) {
  Columns numbered_keys;
  for (ColumnId id = 0; id < data_.profiles.size(); ++id) {
    if (!keys_.is_in_key(id)) validator_.exclude_referenced(id);
    if (keys_.is_key(id) && data_.profiles[id].whole_distinct > 0) numbered_keys.push_back(id);
  }
  const auto reach = [&](ColumnId id) { return data_.profiles[id].whole_max; };
  std::stable_sort(numbered_keys.begin(), numbered_keys.end(),
                   [&](ColumnId a, ColumnId b) { return reach(a) < reach(b); });

  const std::vector<Match> distinctive = validator_.count(
      dependents_, {.scope = Scope::kDistinctive, .most_each = kDistinctiveParents});
  const std::function<Columns(ColumnId)> hinted = hints ? hints(keys_.by_table()) : nullptr;
  auto match = distinctive.begin();
  for (Dependent& dependent : dependents_) {
    const ColumnId id = dependent.attribute;
    Columns& parents = dependent.listed;
    if (hinted) parents = hinted(id);
    for (; match != distinctive.end() && match->dep == id; ++match) parents.push_back(match->ref);
    if (data_.profiles[id].whole_distinct > 0) {
      auto key = std::partition_point(numbered_keys.begin(), numbered_keys.end(),
                                      [&](ColumnId other) { return reach(other) < reach(id); });
      for (std::size_t i = 0; i < kTightestParents && key != numbered_keys.end(); ++i) {
        parents.push_back(*key++);
      }
    }
    std::erase_if(parents,
                  [&](ColumnId ref) { return !keys_.is_in_key(ref) || !is_candidate(id, ref); });
    std::sort(parents.begin(), parents.end());
    parents.erase(std::unique(parents.begin(), parents.end()), parents.end());
  }
  return outcome_of(validator_.count(dependents_, {.scope = Scope::kListed}));
}

}  // namespace spind::engine
