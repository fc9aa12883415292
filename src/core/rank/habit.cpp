#include "core/rank/habit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

// Before any is seen, this many references are taken to be of each kind, and of its opposite.
constexpr double kAssumedOfAKind = 1;
constexpr std::size_t kParentsPerMarker = 3;

std::uint64_t both(std::uint32_t a, std::uint32_t b) { return (std::uint64_t{a} << 32U) | b; }

double find_or_zero(const std::unordered_map<std::uint64_t, double>& sums, std::uint64_t key) {
  const auto entry = sums.find(key);
  return entry == sums.end() ? 0 : entry->second;
}

bool only_links(const Facts& facts, TableId id) {
  const engine::Table& table = facts.schema.tables[id];
  std::size_t references = 0;
  for (ColumnId i = table.first_column; i < table.first_column + table.column_count; ++i) {
    if (!facts.names.column(i).is_firmly_marked) return false;
    if (!facts.names.column(i).stem.empty() && facts.catalog.tables[id].primary_key != Columns{i}) {
      ++references;
    }
  }
  return references > 1;
}

}  // namespace

Belief::Belief(const Facts& facts, const Link& link, double its_probability, double its_preference)
    : dep(link.dep()),
      ref(link.ref()),
      rows(link.counts().total),
      anchor(link.anchor.dep),
      key(link.key),
      probability(its_probability),
      preference(its_preference),
      is_unmarked(!facts.names.column(anchor).is_marked),
      is_orphaned(link.orphan_rows() > 0),
      is_retyped(facts.catalog.columns[anchor].type !=
                 facts.catalog.columns[link.anchor.ref].type) {}

Habit::Habit(const Facts& facts)
    : facts_(facts),
      has_rows_(std::ranges::any_of(facts.findings.profiles, &engine::Profile::rows)) {
  counters_.resize(facts.schema.columns.size());
  double main_keys = 0;
  for (KeyId id = 0; id < facts.keys.size(); ++id) {
    const ColumnId last = facts.keys[id].columns.back();
    if (facts.keys[id].grade != KeyGrade::kMain) continue;
    ++main_keys;
    if (facts.keys[id].columns.size() == 1 && is_unbroken(facts.findings.profiles[last])) {
      ++counters_[facts.names.name_group(last)];
    }
    if (facts.names.column(last).is_marked) ++marked_keys_;
    if (facts.keys[id].columns.size() > 1) ++composite_keys_;
    if (is_polled(last)) ++keys_by_class_.at(class_slot(id));
  }
  composite_keys_ /= std::max(main_keys, 1.0);
  marked_keys_ /= std::max(main_keys, 1.0);
  for (TableId id = 0; id < facts.schema.tables.size(); ++id) {
    is_link_table_.push_back(only_links(facts, id));
  }
  has_label_.resize(facts.schema.tables.size());
  for (ColumnId id = 0; id < facts.schema.columns.size(); ++id) {
    const engine::Profile& profile = facts.findings.profiles[id];
    const KeyId key = facts.keys.find({id});
    if (facts.catalog.columns[id].family == TypeFamily::kText && profile.rows > 0 &&
        profile.is_unique() && (key == kNoKey || facts.keys[key].grade != KeyGrade::kMain)) {
      has_label_[facts.table_of(id)] = true;
    }
  }
}

double Habit::fellow_counters(engine::ColumnPair link) const {
  const std::uint32_t group = facts_.names.name_group(link.dep);
  return std::max(0.0, counters_[group] - (facts_.names.name_group(link.ref) == group ? 2 : 1));
}

std::size_t Habit::class_slot(KeyId key) const {
  const ColumnId last = facts_.keys[key].columns.back();
  return std::min(facts_.schema.columns[last].value_class, engine::kFirstOtherClass);
}

// Where values are what counts, an empty column has no say.
bool Habit::is_polled(ColumnId id) const {
  return !has_rows_ || facts_.findings.profiles[id].rows > 0;
}

void Habit::Polls::add(std::uint32_t group, const Belief& belief) {
  references[group] += belief.probability;
  by_key[both(group, belief.key)] += belief.probability;
}

Habit::Poll Habit::Polls::of(std::uint32_t group, KeyId key) const {
  const double here = find_or_zero(by_key, both(group, key));
  return {columns[group], here, references[group] - here};
}

void Habit::learn(Beliefs beliefs) {
  const Names& names = facts_.names;
  const std::size_t columns = facts_.schema.columns.size();
  beliefs_ = std::move(beliefs);
  std::ranges::sort(beliefs_.fitting);
  references_.assign(facts_.keys.size(), 0);
  suitors_ = references_;
  outgoing_.assign(facts_.schema.tables.size(), 0);
  references_by_class_ = keys_by_class_;
  by_column_.assign(columns, {});
  between_tables_.clear();
  endings_ = namesakes_ = {std::vector<double>(columns), std::vector<double>(columns), {}};
  for (ColumnId id = 0; id < columns; ++id) {
    if (!is_polled(id)) continue;
    ++namesakes_.columns[names.name_group(id)];
    ++endings_.columns[names.ending_group(id)];
  }
  for (const Belief& belief : beliefs_.held) {
    facts_.check_interrupts();
    references_[belief.key] += belief.probability;
    outgoing_[facts_.table_of(belief.anchor)] += belief.probability;
    suitors_[belief.key] += belief.preference;
    references_by_class_.at(class_slot(belief.key)) += belief.probability;
    for (const ColumnId id : belief.dep) by_column_[id].push_back(&belief);
    if (belief.dep.size() > 1) continue;
    namesakes_.add(names.name_group(belief.anchor), belief);
    endings_.add(names.ending_group(belief.anchor), belief);
    between_tables_[both(facts_.table_of(belief.anchor), facts_.keys[belief.key].table)] +=
        belief.probability;
  }
  learn_rarity();
}

void Habit::learn_rarity() {
  const auto rarity_of = [&](auto is_of_kind) {
    double of_kind = kAssumedOfAKind;
    double all = 2 * kAssumedOfAKind;
    for (const Belief& belief : beliefs_.held) {
      if (belief.probability < weight::kMediumScore) continue;
      all += belief.probability;
      if (std::invoke(is_of_kind, belief)) of_kind += belief.probability;
    }
    return std::log(all / of_kind);
  };
  rarity_ = {rarity_of(&Belief::is_unmarked), rarity_of(&Belief::is_orphaned),
             rarity_of(&Belief::is_retyped),
             rarity_of([](const Belief& belief) { return belief.dep.size() > 1; })};
}

Habit::Votes Habit::votes_on(const Link& link) const {
  const Names& names = facts_.names;
  const auto [dep, ref] = link.anchor;
  const std::uint32_t group = names.name_group(dep);
  Votes votes{references_[link.key], references_by_class_.at(class_slot(link.key)),
              suitors_[link.key], namesakes_.of(group, link.key),
              endings_.of(names.ending_group(dep), link.key)};
  votes.endings.columns -= votes.namesakes.columns;
  votes.endings.here -= votes.namesakes.here;
  votes.endings.elsewhere -= votes.namesakes.elsewhere;
  votes.namesakes.columns -= names.name_group(ref) == group ? 2 : 1;
  for (const Belief* own : by_column_[dep]) {
    if (own->anchor != dep) continue;
    if (own->key == link.key) {
      votes.references -= own->probability;
      votes.suitors -= own->preference;
    }
    if (own->dep.size() == 1) {
      (own->key == link.key ? votes.namesakes.here : votes.namesakes.elsewhere) -= own->probability;
    }
  }
  votes.namesakes.columns = std::max(votes.namesakes.columns, 0.0);
  return votes;
}

Habit::Surroundings Habit::surroundings_of(const Link& link) const {
  const Key& key = facts_.keys[link.key];
  const TableId child = facts_.table_of(link.anchor.dep);
  const auto sum_over = [&](ColumnId id, auto counts) {
    double sum = 0;
    for (const Belief* belief : by_column_[id]) sum += counts(*belief) ? belief->probability : 0;
    return std::min(sum, 1.0);
  };
  const auto is_single = [](const Belief& belief) { return belief.dep.size() == 1; };
  const auto is_into_parent = [&](const Belief& belief) {
    return facts_.keys[belief.key].table == key.table;
  };

  Surroundings around;
  around.key_is_reference = sum_over(link.anchor.ref, [&](const Belief& belief) {
    return belief.dep.size() == key.columns.size() && is_within(belief.dep, key.columns) &&
           belief.key != link.own_key;
  });
  const double own = sum_over(link.anchor.dep, [](const Belief&) { return true; });
  around.parent_refers =
      std::min(1.0, outgoing_[key.table] / facts_.schema.tables[key.table].column_count);
  around.child_refers = std::clamp(outgoing_[child] - own, 0.0, 1.0);
  around.neighbour_has_parent = find_or_zero(between_tables_, both(child, key.table));
  for (const ColumnId id : {link.anchor.dep - 1, link.anchor.dep + 1}) {
    if (id < by_column_.size() && facts_.table_of(id) == child) {
      around.among_references += sum_over(id, is_single) / 2;
    }
  }
  if (child != key.table) {
    around.parent_points_back =
        std::min(1.0, find_or_zero(between_tables_, both(key.table, child)));
  }
  if (link.is_composite()) {
    around.anchor_has_parent = sum_over(link.anchor.dep, [&](const Belief& belief) {
      return is_single(belief) && !is_into_parent(belief);
    });
  } else {
    // A key that is only presumed is just what the wider one is part of.
    const auto is_wider = [&](const Belief& belief, bool as_anchor) {
      return !is_single(belief) && (belief.anchor == link.anchor.dep) == as_anchor &&
             !(key.grade == KeyGrade::kPresumed && is_into_parent(belief));
    };
    around.anchors_wider_key =
        sum_over(link.anchor.dep, [&](const Belief& belief) { return is_wider(belief, true); });
    around.scopes_wider_key =
        sum_over(link.anchor.dep, [&](const Belief& belief) { return is_wider(belief, false); });
    around.implied_by_wider_key = sum_over(link.anchor.dep, [&](const Belief& belief) {
      if (is_single(belief) || belief.rows < link.counts().total) return false;
      const ColumnId passed =
          belief.ref[std::ranges::find(belief.dep, link.anchor.dep) - belief.dep.begin()];
      return std::ranges::binary_search(beliefs_.fitting,
                                        std::pair(facts_.names.name_group(passed), link.key));
    });
  }
  for (const ColumnId id : link.dep()) {
    around.neighbour_has_parent -= sum_over(
        id, [&](const Belief& belief) { return is_single(belief) && is_into_parent(belief); });
  }
  around.neighbour_has_parent = std::clamp(around.neighbour_has_parent, 0.0, 1.0);
  return around;
}

Words learn_markers(const Facts& facts, std::span<const Belief> beliefs) {
  const auto words_of = [&](const ColumnFacts& column) {
    return facts.catalog.vocabulary.words_of(column.name);
  };
  std::map<std::string, std::set<KeyId>> parents_by_word;
  std::set<KeyId> parents;
  for (const Belief& belief : beliefs) {
    if (belief.probability < weight::kHighScore) continue;
    parents.insert(belief.key);
    if (!belief.is_unmarked) continue;
    const Words words = words_of(facts.catalog.columns[belief.anchor]);
    if (words.size() < 2) continue;
    parents_by_word[words.front()].insert(belief.key);
    parents_by_word[words.back()].insert(belief.key);
  }
  // A word that the other columns carry too, as in col_1 and col_2, marks nothing.
  std::map<std::string, std::size_t> columns_by_word;
  for (const ColumnFacts& column : facts.catalog.columns) {
    if (parents_by_word.empty()) break;
    for (const std::string& word : words_of(column)) ++columns_by_word[word];
  }
  Words markers;
  for (const auto& [word, keys] : parents_by_word) {
    if (word.size() > 1 && word[0] > '9' && keys.size() >= kParentsPerMarker &&
        2 * keys.size() >= parents.size() &&
        4 * columns_by_word[word] < 3 * facts.catalog.columns.size()) {
      markers.push_back(word);
    }
  }
  return markers;
}

}  // namespace spind::rank
