#include "core/rank/whole_keys.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "core/rank/workload.h"

namespace spind::rank {
namespace {

using engine::Candidate;
using engine::ColumnPair;
using Sides = std::pair<Columns, Columns>;

// Where no name says which column goes with a part of the key, this many are tried.
constexpr std::size_t kMostGuesses = 3;
constexpr std::size_t kMostPerSeed = 9;
// Of the keys that a column is part of by chance, the shortest are tried, up to this many.
constexpr std::size_t kMostIncidentalKeys = 100;

bool is_telling(Naming naming) { return naming.match > NameMatch::kSharedWord; }

class Proposer {
 public:
  Proposer(const Facts& facts, const WholeKeyBudget& budget)
      : facts_(facts), budget_(budget), by_name_(facts.schema.tables.size()) {
    for (ColumnId id = 0; id < facts.schema.columns.size(); ++id) {
      if (facts.schema.columns[id].stands_alone) continue;
      by_name_[facts.table_of(id)].emplace(facts.names.column(id).text, id);
    }
    for (const auto& [dep, ref] : facts.findings.into_key_parts) holding_.emplace_back(dep, ref);
    std::sort(holding_.begin(), holding_.end());
  }

  // Each candidate, with how well its seed is named.
  std::map<Sides, Naming> propose() {
    for (const auto& [dep, ref] : holding_) {
      facts_.check_interrupts();
      const Naming naming = facts_.names.of_table(dep, facts_.table_of(ref));
      std::size_t incidental_left = is_telling(naming) ? kMostIncidentalKeys : 0;
      for (const KeyId id : facts_.keys.containing(ref)) {
        const Key& key = facts_.keys[id];
        if (key.grade == KeyGrade::kIncidental && incidental_left-- == 0) break;
        const std::size_t arity = key.columns.size();
        if (arity > 1 && arity <= budget_.max_arity) grow({dep, ref}, key, naming);
      }
    }
    return std::move(proposed_);
  }

 private:
  [[nodiscard]] bool holds(ColumnId dep, ColumnId ref) const {
    return dep == ref || std::binary_search(holding_.begin(), holding_.end(), std::pair(dep, ref));
  }

  [[nodiscard]] bool has_nulls(ColumnId id) const {
    return facts_.findings.profiles[id].null_rows > 0;
  }

  [[nodiscard]] bool can_pair(ColumnId dep, ColumnId ref) const {
    return facts_.findings.profiles[dep].rows > 0 &&
           engine::comparable(facts_.schema.columns[dep].value_class,
                              facts_.schema.columns[ref].value_class);
  }

  // The columns beside the seed that may go with another part of the key.
  [[nodiscard]] Columns partners(ColumnPair seed, ColumnId part, bool may_guess) const {
    const TableId table = facts_.table_of(seed.dep);
    const std::string& seed_name = facts_.names.column(seed.dep).text;
    const std::string& seed_part = facts_.names.column(seed.ref).text;
    const std::string& part_name = facts_.names.column(part).text;
    Columns found;
    const auto add = [&](ColumnId id) {
      if (id != seed.dep && can_pair(id, part) && !contains(found, id)) found.push_back(id);
    };
    const auto add_named = [&](const std::string& name) {
      if (const auto entry = by_name_[table].find(name); entry != by_name_[table].end()) {
        add(entry->second);
      }
    };
    if (seed_name.size() > seed_part.size() && seed_name.ends_with(seed_part)) {
      add_named(seed_name.substr(0, seed_name.size() - seed_part.size()) + part_name);
    }
    if (found.empty()) add_named(part_name);
    if (!found.empty() || !may_guess) return found;

    const engine::Table& columns = facts_.schema.tables[table];
    for (ColumnId i = 0; i < columns.column_count && found.size() < kMostGuesses; ++i) {
      const ColumnId id = columns.first_column + i;
      if (holds(id, part) || facts_.names.column(id).is_marked) add(id);
    }
    return found;
  }

  // Leaving out the rows with a null is the only way in which a key can hold better than one of
  // its columns.
  [[nodiscard]] bool is_worth_testing(const Columns& dep, const Columns& ref) const {
    if (is_within(dep, ref)) return false;
    const auto nullable =
        std::count_if(dep.begin(), dep.end(), [&](auto id) { return has_nulls(id); });
    bool is_new = !budget_.levels_were_complete || (dep.size() > 2 && nullable > 0);
    for (std::size_t i = 0; i < dep.size(); ++i) {
      if (holds(dep[i], ref[i])) {
        is_new |= contains(ref, dep[i]);
      } else if (nullable > (has_nulls(dep[i]) ? 1 : 0) || !budget_.levels_were_complete) {
        is_new = true;
      } else {
        return false;
      }
    }
    return is_new;
  }

  // In (tenant_id, id) that is id.  A row that points to its own id in another tenant is no
  // hierarchy.
  [[nodiscard]] bool picks_the_row(ColumnId part, const Key& key) const {
    const std::vector<engine::Profile>& profiles = facts_.findings.profiles;
    return part == key.columns.back() ||
           std::all_of(key.columns.begin(), key.columns.end(), [&](ColumnId id) {
             return profiles[id].distinct <= profiles[part].distinct;
           });
  }

  void grow(ColumnPair seed, const Key& key, Naming naming) {
    const bool is_self = key.table == facts_.table_of(seed.dep);
    const bool is_named = is_telling(naming);
    const bool is_alike =
        facts_.names.column(seed.dep).text.ends_with(facts_.names.column(seed.ref).text);
    if (is_self && !picks_the_row(seed.ref, key)) return;
    if (!is_named && !is_self && !is_alike && !has_nulls(seed.dep)) return;

    std::vector<Columns> deps = {{}};
    for (const ColumnId part : key.columns) {
      const Columns choices = part == seed.ref ? Columns{seed.dep} : partners(seed, part, is_named);
      std::vector<Columns> longer;
      for (const Columns& dep : deps) {
        for (const ColumnId choice : choices) {
          if (contains(dep, choice) || longer.size() == kMostPerSeed) continue;
          longer.push_back(dep);
          longer.back().push_back(choice);
        }
      }
      deps = std::move(longer);
    }
    for (const Columns& dep : deps) {
      if (!is_worth_testing(dep, key.columns)) continue;
      Candidate candidate = in_table_order(dep, key.columns);
      Naming& best = proposed_[{std::move(candidate.dep), std::move(candidate.ref)}];
      best = std::max(best, is_named || !is_self ? naming : Naming{NameMatch::kSharedWord, 0});
    }
  }

  const Facts& facts_;
  const WholeKeyBudget& budget_;
  std::vector<std::unordered_map<std::string, ColumnId>> by_name_;
  std::vector<std::pair<ColumnId, ColumnId>> holding_;
  std::map<Sides, Naming> proposed_;
};

}  // namespace

std::vector<Candidate> whole_key_candidates(const Facts& facts, const WholeKeyBudget& budget) {
  std::map<Sides, Naming> proposed;
  if (!facts.findings.into_key_parts.empty()) proposed = Proposer(facts, budget).propose();
  const Workload workload(facts);
  const std::size_t narrowest = budget.levels_were_complete || workload.all().empty() ? 2 : 1;
  for (const Joined& joined : workload.all()) {
    const auto& [dep, ref] = joined.sides;
    if (dep.size() >= narrowest && dep.size() <= budget.max_arity &&
        can_compare(facts.schema, joined.sides)) {
      proposed[{dep, ref}] = kJoinedNaming;
    }
  }
  if (proposed.empty()) return {};
  for (const engine::Dependency& known : facts.findings.into_keys) {
    if (known.dep.size() >= narrowest) proposed.erase({known.dep, known.ref});
  }
  std::vector<const std::pair<const Sides, Naming>*> ranked;
  ranked.reserve(proposed.size());
  for (const auto& entry : proposed) ranked.push_back(&entry);
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto* a, const auto* b) { return a->second > b->second; });

  std::vector<Candidate> candidates;
  std::set<Columns> paid_for;
  std::uint64_t tuples = 0;
  const auto cost = [&](const Columns& side) {
    return paid_for.contains(side) ? 0 : facts.findings.profiles[side[0]].rows;
  };
  for (const auto* entry : ranked) {
    const auto& [dep, ref] = entry->first;
    if (candidates.size() == budget.candidates) break;
    if (tuples + cost(dep) + cost(ref) > budget.tuples) continue;
    tuples += cost(dep) + cost(ref);
    paid_for.insert({dep, ref});
    candidates.push_back({dep, ref});
  }
  return candidates;
}

Candidate in_table_order(const Columns& dep, const Columns& ref) {
  std::vector<std::pair<ColumnId, ColumnId>> pairs;
  for (std::size_t i = 0; i < dep.size(); ++i) pairs.emplace_back(dep[i], ref[i]);
  std::sort(pairs.begin(), pairs.end());
  Candidate candidate;
  for (const auto& [from, to] : pairs) {
    candidate.dep.push_back(from);
    candidate.ref.push_back(to);
  }
  return candidate;
}

}  // namespace spind::rank
