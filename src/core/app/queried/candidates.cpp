#include "core/app/queried/candidates.h"

#include <map>
#include <optional>
#include <tuple>

#include "core/rank/shortlist.h"
#include "core/rank/whole_keys.h"
#include "core/rank/workload.h"

namespace spind::app {
namespace {

using engine::ColumnId;
using engine::Columns;
using rank::NameMatch;
using rank::Naming;

constexpr std::size_t kParentsPerColumn = 4;
// A query costs the rows of both sides.  Where a name or a join points to the parent, each cell
// that the run read allows one more.
constexpr engine::Budget kNamedBudget{500, 1'000'000};
constexpr engine::Budget kGuessBudget{50, 200'000};

bool is_telling(Naming naming) { return naming.match > NameMatch::kSharedWord; }

class Proposer {
 public:
  Proposer(const rank::Facts& facts, const QueriedPairs& pairs, const engine::Options& options)
      : facts_(facts), profiles_(facts.findings.profiles), pairs_(pairs), options_(options) {}

  // Each candidate, with how well it is named.
  std::map<std::pair<Columns, Columns>, Naming> propose() && {
    Columns deps;
    for (const engine::Table& table : facts_.schema.tables) {
      const Columns columns = columns_of(table);
      if (std::ranges::any_of(columns, [&](ColumnId id) { return pairs_.has_dependent(id); })) {
        deps.insert(deps.end(), columns.begin(), columns.end());
      }
    }
    if (deps.empty()) return {};
    add_named(deps);
    add_guesses(deps);
    add_joined();
    remove_explained();
    return std::move(proposed_);
  }

 private:
  [[nodiscard]] Columns columns_of(const engine::Table& table) const {
    Columns columns;
    for (ColumnId id = table.first_column; id < table.first_column + table.column_count; ++id) {
      if (profiles_[id].rows > 0) columns.push_back(id);
    }
    return columns;
  }

  [[nodiscard]] bool fits(ColumnId dep, ColumnId ref) const {
    return pairs_.has(dep, ref) || can_compare(facts_.schema, dep, ref);
  }

  // Wide tables have a great many keys by chance.
  [[nodiscard]] bool is_target(const rank::Key& key) const {
    return key.columns.size() <= options_.max_arity && key.grade != rank::KeyGrade::kIncidental &&
           std::ranges::any_of(key.columns, [&](ColumnId id) { return pairs_.has_referenced(id); });
  }

  void add_named(const Columns& deps) {
    std::vector<std::vector<Columns>> targets(facts_.schema.tables.size());
    for (rank::KeyId id = 0; id < facts_.keys.size(); ++id) {
      const rank::Key& key = facts_.keys[id];
      if (!is_target(key)) continue;
      targets[key.table].push_back(key.columns);
      for (const ColumnId part : key.columns) targets_[part].push_back(&key);
    }
    const rank::Shortlist shortlist(facts_.schema, facts_.names, targets);
    for (const ColumnId dep : deps) {
      facts_.check_interrupts();
      const auto can_pair = [&](ColumnId ref) { return fits(dep, ref); };
      for (const ColumnId ref : shortlist.parents_of(dep, kParentsPerColumn, can_pair)) {
        const Naming naming = facts_.names.of_column(dep, ref);
        if (is_telling(naming)) grow({dep, ref}, naming);
      }
    }
  }

  void add_joined() {
    const rank::Workload workload(facts_);
    const auto can_pair = [&](ColumnId dep, ColumnId ref) { return fits(dep, ref); };
    for (const rank::Joined& joined : workload.all()) {
      const auto& [dep, ref] = joined.sides;
      if (is_target(facts_.keys[facts_.keys.find(ref)]) && std::ranges::equal(dep, ref, can_pair)) {
        add(dep, ref, rank::kJoinedNaming);
      }
    }
  }

  // With no name to go by, a column gets the smallest main keys that have room for its values.
  // Small numbers would fit any of them.
  void add_guesses(const Columns& deps) {
    const auto size = [&](ColumnId id) { return static_cast<double>(profiles_[id].distinct); };
    const auto is_distinctive = [&](ColumnId id) {
      return profiles_[id].distinct > 1 && profiles_[id].rows < kGuessBudget.tuples &&
             2 * profiles_[id].whole_distinct <= profiles_[id].distinct;
    };
    Columns keys;
    for (const auto& [id, its] : targets_) {
      const bool is_main = its[0]->columns.size() == 1 && its[0]->grade == rank::KeyGrade::kMain;
      if (is_main && is_distinctive(id)) keys.push_back(id);
    }
    std::ranges::stable_sort(keys, {}, size);
    std::map<std::size_t, Columns> by_kind;
    for (const ColumnId dep : deps) {
      if (!is_distinctive(dep)) continue;
      const auto [entry, is_new] = by_kind.try_emplace(pairs_.kind_of(dep));
      Columns& parents = entry->second;
      if (is_new) {
        std::ranges::copy_if(keys, std::back_inserter(parents),
                             [&](ColumnId ref) { return pairs_.has(dep, ref); });
      }
      auto ref =
          std::ranges::lower_bound(parents, size(dep) * options_.counting.threshold, {}, size);
      for (std::size_t i = 0; i < kParentsPerColumn && ref != parents.end(); ++i, ++ref) {
        add({dep}, {*ref}, {NameMatch::kNone, static_cast<float>(size(dep) / size(*ref))});
      }
    }
  }

  // The column that best goes with another part of the seed's key.
  [[nodiscard]] std::optional<ColumnId> partner(engine::ColumnPair seed, ColumnId part,
                                                const Columns& taken) const {
    const rank::Names& names = facts_.names;
    const std::string& seed_name = names.column(seed.dep).text;
    const std::string& seed_part = names.column(seed.ref).text;
    const std::string role = seed_name.ends_with(seed_part)
                                 ? seed_name.substr(0, seed_name.size() - seed_part.size())
                                 : "";
    const bool may_guess = is_telling(names.of_table(seed.dep, facts_.table_of(part)));
    const auto fitness = [&](ColumnId id) {
      // A table's own "id" has nothing to do with the parent's.
      const bool is_own = names.column(id).stem.empty() && profiles_[id].is_unique();
      const auto is_called = [&](const std::string& name) {
        return !is_own && names.column(id).text == name;
      };
      const Naming naming = names.of_column(id, part);
      const std::string& name = names.column(part).text;
      const bool is_named = is_called(role + name) || is_called(name) || is_telling(naming);
      return std::tuple(is_named, is_called(role + name), is_called(name), naming, !is_own,
                        -std::abs(std::int64_t{id} - seed.dep));
    };
    Columns choices = columns_of(facts_.schema.tables[facts_.table_of(seed.dep)]);
    std::erase_if(choices, [&](ColumnId id) {
      return id == seed.dep || contains(taken, id) || !fits(id, part) ||
             !(may_guess || std::get<0>(fitness(id)));
    });
    if (choices.empty()) return std::nullopt;
    return std::ranges::max(choices, {}, fitness);
  }

  void grow(engine::ColumnPair seed, Naming naming) {
    const auto keys = targets_.find(seed.ref);
    if (keys == targets_.end() || !fits(seed.dep, seed.ref)) return;
    for (const rank::Key* key : keys->second) {
      Columns dep;
      for (const ColumnId part : key->columns) {
        const auto next = part == seed.ref ? seed.dep : partner(seed, part, dep);
        if (!next) break;
        dep.push_back(*next);
      }
      if (dep.size() == key->columns.size()) add(dep, key->columns, naming);
    }
  }

  void add(const Columns& dep, const Columns& ref, Naming naming) {
    const auto suits_engine = [&](ColumnId a, ColumnId b) { return a == b || !pairs_.has(a, b); };
    if (std::ranges::equal(dep, ref, suits_engine) || rank::is_within(dep, ref)) return;
    engine::Candidate sides = rank::in_table_order(dep, ref);
    Naming& best = proposed_[{std::move(sides.dep), std::move(sides.ref)}];
    best = std::max(best, naming);
  }

  // Columns need no query if they have a constraint, or a parent that is named as well.
  void remove_explained() {
    if (proposed_.empty()) return;
    std::map<Columns, Naming> explained;
    for (const auto& each : proposed_) explained[each.first.first] = {};
    for (const engine::Dependency& found : facts_.findings.into_keys) {
      facts_.check_interrupts();
      const auto entry = explained.find(found.dep);
      if (entry == explained.end()) continue;
      proposed_.erase({found.dep, found.ref});
      const auto [dep, ref] = rank::anchor_of(facts_, found);
      const Naming naming = facts_.names.of_column(dep, ref);
      if (is_telling(naming)) entry->second = std::max(entry->second, naming);
    }
    std::set<Columns> declared;
    for (const rank::ForeignKey& key : facts_.catalog.foreign_keys) {
      declared.insert(rank::in_table_order(key.dep, key.dep).dep);
    }
    std::erase_if(proposed_, [&](const auto& each) {
      const Columns& dep = each.first.first;
      return declared.contains(dep) || each.second <= explained[dep];
    });
  }

  const rank::Facts& facts_;
  const std::vector<engine::Profile>& profiles_;
  const QueriedPairs& pairs_;
  const engine::Options& options_;
  std::map<ColumnId, std::vector<const rank::Key*>> targets_;  // by their parts
  std::map<std::pair<Columns, Columns>, Naming> proposed_;
};

}  // namespace

std::vector<engine::Candidate> queried_candidates(const rank::Facts& facts,
                                                  const QueriedPairs& pairs,
                                                  const engine::Discovery& discovery) {
  std::multimap<Naming, engine::Candidate, std::greater<>> ranked;
  for (const auto& [sides, naming] : Proposer(facts, pairs, discovery.options()).propose()) {
    ranked.emplace(naming, engine::Candidate{sides.first, sides.second});
  }
  const auto rows_of = [&](const Columns& side) {
    const engine::Profile& profile = facts.findings.profiles[side[0]];
    return profile.rows + profile.null_rows;
  };
  engine::Budget named{kNamedBudget.candidates, kNamedBudget.tuples + discovery.cells()};
  engine::Budget guessed = kGuessBudget;
  std::vector<engine::Candidate> candidates;
  for (auto& [naming, sides] : ranked) {
    if ((is_telling(naming) ? named : guessed)
            .spend({1, rows_of(sides.dep) + rows_of(sides.ref)})) {
      candidates.push_back(std::move(sides));
    }
  }
  return candidates;
}

}  // namespace spind::app
