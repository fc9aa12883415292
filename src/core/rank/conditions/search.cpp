#include "core/rank/conditions/search.h"

#include <cmath>
#include <numeric>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

constexpr std::uint64_t kFreeRows = 4'000'000;
constexpr std::uint64_t kCellsPerLeadRow = 2;
constexpr std::uint64_t kCellsPerHunchRow = 16;
// Subsets times keys of one column.
constexpr std::uint64_t kLeadPairs = 4'000'000;
constexpr std::uint64_t kHunchPairs = 400'000;
constexpr std::uint64_t kMostSubsets = 10'000;
constexpr std::size_t kNearest = 6;

bool may_hold_ids(const Facts& facts, ColumnId id) {
  const ColumnFacts& column = facts.catalog.columns[id];
  const engine::Profile& profile = facts.findings.profiles[id];
  const Name& name = facts.names.column(id);
  const KeyId own_key = facts.keys.find({id});
  const bool is_own_id =
      own_key != kNoKey && facts.keys[own_key].grade == KeyGrade::kMain &&
      (name.stem.empty() || facts.schema.tables[facts.table_of(id)].declares_key);
  return facts.schema.columns[id].value_class < engine::kFirstOtherClass && profile.rows > 0 &&
         !is_unlikely_key_type(column, profile) && !name.is_measure && !is_own_id &&
         !(column.is_generated && profile.is_unique());
}

}  // namespace

SplitBudget::SplitBudget(const Facts& facts) : facts_(facts) {
  std::uint64_t cells = 0;
  for (const engine::Profile& profile : facts.findings.profiles) {
    cells += profile.rows + profile.null_rows;
  }
  std::uint64_t keys = 1;
  for (KeyId id = 0; id < facts.keys.size(); ++id)
    keys += facts.keys[id].columns.size() == 1 ? 1 : 0;
  for_leads_ = {kFreeRows + cells / kCellsPerLeadRow, std::min(kMostSubsets, kLeadPairs / keys)};
  for_hunches_ = {kFreeRows + cells / kCellsPerHunchRow,
                  std::min(kMostSubsets, kHunchPairs / keys)};
}

std::uint64_t SplitBudget::rows_of(const engine::Split& split) const {
  const engine::Profile& profile = facts_.findings.profiles[split.column];
  return profile.rows + profile.null_rows;
}

bool SplitBudget::spend(const engine::Split& split, Lead lead) {
  Left& left = lead == Lead::kHunch ? for_hunches_ : for_leads_;
  if (rows_of(split) > left.rows || split.selections.size() > left.subsets) return false;
  left.rows -= rows_of(split);
  left.subsets -= split.selections.size();
  return true;
}

bool Search::is_boolean(ColumnId id) const {
  return facts.catalog.columns[id].family == TypeFamily::kFixed &&
         facts.schema.columns[id].value_class != engine::kTextClass;
}

bool Search::is_whole_number(ColumnId id) const {
  return facts.schema.columns[id].value_class == engine::kNumberClass &&
         profile(id).whole_distinct == profile(id).distinct;
}

bool Search::looks_like_ids(ColumnId id) const {
  return static_cast<double>(profile(id).distinct) >= weight::kSureValues &&
         (facts.names.column(id).is_marked ||
          2 * profile(id).whole_distinct > profile(id).distinct ||
          facts.schema.columns[id].value_class == engine::kUuidClass);
}

Columns Search::columns_of(TableId table) const {
  Columns columns(facts.schema.tables[table].column_count);
  std::iota(columns.begin(), columns.end(), facts.schema.tables[table].first_column);
  return columns;
}

std::vector<Link> Search::links_of(const engine::Subset& subset) const {
  facts.check_interrupts();
  std::vector<Link> links;
  for (const engine::Dependency& dependency : subset.into_keys) {
    const KeyId key = facts.keys.find(dependency.ref);
    if (key != kNoKey) links.push_back(make_link(facts, dependency, key, &subset.profile));
  }
  return links;
}

std::vector<Standing> standings_of(const Facts& facts, const Ranking& ranking) {
  std::vector<Standing> standings(facts.schema.columns.size());
  for (ColumnId id = 0; id < standings.size(); ++id) {
    standings[id].is_open = may_hold_ids(facts, id);
    standings[id].has_named_parent = facts.names.better_named(id, {}).has_value();
  }
  for (const ForeignKey& key : facts.catalog.foreign_keys) {
    for (const ColumnId id : key.dep) standings[id].is_open = false;
  }
  for (const Evidence& evidence : ranking.evidence) {
    if (!evidence.is_suggested || evidence.score < weight::kMediumScore) continue;
    const auto& [dep, ref, counts, placeholder_rows] = evidence.dependency;
    if (dep.size() > 1) {
      for (const ColumnId id : dep) {
        standings[id].is_in_composite = standings[id].has_named_parent = true;
      }
      continue;
    }
    // An owner or an author need not be a person.
    // Beside a selector, another table's owner_id is just a fellow reference.
    const NameMatch match = facts.names.has_selector(dep[0])
                                ? facts.names.of_table(dep[0], facts.table_of(ref[0])).match
                                : facts.names.of_column(dep[0], ref[0]).match;
    standings[dep[0]].has_named_parent |=
        match >= NameMatch::kAbbreviation && match != NameMatch::kRoleWord;
    standings[dep[0]].suggestion = &evidence;
  }
  return standings;
}

void share_scores(std::vector<Link>& links) {
  double total = 1;
  for (const Link& link : links) total += std::exp(link.odds);
  for (Link& link : links) link.score = std::exp(link.odds) / total;
  std::sort(links.begin(), links.end(), [](const Link& a, const Link& b) {
    return std::pair(-a.odds, a.key) < std::pair(-b.odds, b.key);
  });
}

bool Search::is_proven_by_values(const Link& link) const {
  const Surprise& surprise = link.surprise;
  if (surprise.is_uuid) return true;
  // Any run of ids lies in some stretch of a large table.
  const auto range = [](const engine::Profile& profile) {
    return static_cast<double>(profile.whole_max) - static_cast<double>(profile.whole_min);
  };
  const bool is_sliver = surprise.is_ordered &&
                         range(*link.profile) < weight::kSureUse * range(profile(link.anchor.ref));
  return !is_sliver && !link.has_weak_key && surprise.total() >= weight::kSureEvidence &&
         surprise.matched >= weight::kSureValues &&
         !(surprise.starts_low && link.profile->is_unique());
}

double held_to_medium(double score) {
  return std::min(score,
                  weight::kMediumScore + (score - weight::kMediumScore) * weight::kDoubtFactor);
}

Columns nearest(Columns columns, ColumnId to) {
  std::erase(columns, to);
  const auto distance = [&](ColumnId id) { return std::pair(id < to ? to - id : id - to, id); };
  std::sort(columns.begin(), columns.end(),
            [&](ColumnId a, ColumnId b) { return distance(a) < distance(b); });
  columns.resize(std::min(columns.size(), kNearest));
  return columns;
}

}  // namespace spind::rank
