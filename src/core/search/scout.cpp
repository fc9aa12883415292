#include "core/search/scout.h"

#include <algorithm>

namespace spind::search {
namespace {

constexpr std::size_t kMostWishes = 16;
constexpr std::size_t kMostWishedColumns = 32;
constexpr std::size_t kMostFollowedRows = 100;

struct Wishes {
  std::vector<Test> tests;  // the most selective first
  double rows = HUGE_VAL;   // that may be expected to meet them all
};

Wishes wishes_for(const Part& part, Matcher& matcher, const RowPool& pool) {
  struct Wish {
    Attnums attnums;
    double share = 0;
    bool is_settled = false;  // by name and value
  };
  std::map<const Field*, Wish> by_field;
  for (const Pairing& pairing : matcher.match(part.relation, part.table).pairings) {
    const bool has_hope = pairing.evidence.agreement > 0;
    // Sketches miss new rows.
    if (!has_hope && !pairing.evidence.is_named()) continue;
    Wish& wish = by_field[pairing.field];
    if (has_hope && pairing.evidence.is_named()) wish = {.attnums = {}, .is_settled = true};
    if (wish.attnums.size() >= (wish.is_settled ? 1 : kMostWishedColumns)) continue;
    wish.attnums.push_back(pairing.attnum);
    if (has_hope)
      wish.share += 1 / matcher.column_at({part.table, pairing.attnum})->outline.distinct;
  }
  std::multimap<double, Test> by_share;
  for (const auto& [field, wish] : by_field) {
    Test test{wish.attnums, {}};
    for (const RowPool::Value value : pool.values_of(field))
      std::ranges::copy(pool.spellings_of(value), std::back_inserter(test.values));
    if (!test.values.empty()) by_share.emplace(wish.share > 0 ? wish.share : 1, std::move(test));
  }
  Wishes wishes;
  if (!by_share.empty())
    wishes.rows = static_cast<double>(matcher.columns_of(part.table)[0].table_rows);
  // A table with only names to go by is the last resort.
  if (std::ranges::none_of(by_field, [](const auto& each) { return each.second.share > 0; }))
    wishes.rows += 1e18;
  for (auto& [share, test] : by_share) {
    wishes.rows *= std::min(share, 1.0);
    if (wishes.tests.size() < kMostWishes) wishes.tests.push_back(std::move(test));
  }
  return wishes;
}

// For each row of the example, those that have most of its values.
RowPool::Rows likeliest(const RowPool::Rows& rows, const std::vector<RowPool::Values>& wanted) {
  RowPool::Rows kept;
  for (const RowPool::Values& values : wanted) {
    std::map<std::size_t, RowPool::Rows, std::greater<>> by_count;
    for (const RowPool::Row* row : rows)
      by_count[RowPool::count_shared(values, {row})].push_back(row);
    if (by_count.empty()) break;
    RowPool::Rows& best = by_count.begin()->second;
    best.resize(std::min(best.size(), kMostFollowedRows / wanted.size()));
    for (const RowPool::Row* row : best) {
      if (std::ranges::count(kept, row) == 0) kept.push_back(row);
    }
  }
  return kept;
}

}  // namespace

RowPool::Rows scout(const Plan& plan, Matcher& matcher, RowPool& pool) {
  const std::vector<Part>& parts = plan.parts;
  std::vector<Wishes> wishes;
  std::multimap<double, std::size_t> starts;
  for (const Part& part : parts) {
    const Wishes& its = wishes.emplace_back(wishes_for(part, matcher, pool));
    if (!its.tests.empty()) starts.emplace(its.rows, wishes.size() - 1);
  }
  RowPool::Rows first;
  for (auto [expected, at] : starts) {
    const std::size_t cuts = pool.cuts();
    std::vector<RowPool::Rows> rows(parts.size());
    const auto keep = [&](std::size_t part, const RowPool::Rows& found) {
      rows[part] = likeliest(found, pool.sorted_values(parts[part].relation));
    };
    keep(at, pool.seek(parts[at].table, wishes[at].tests));
    for (; at > 0; at = parts[at].from) {
      const std::size_t above = parts[at].from;
      keep(above, pool.follow(rows[at], between(parts[at].route, {}), wishes[above].tests));
    }
    for (at = 1; at < parts.size(); ++at)
      keep(at, pool.follow(rows[parts[at].from], parts[at].route, wishes[at].tests));
    first.insert(first.end(), rows[0].begin(), rows[0].end());
    // Where a route had too many rows, it may have few from its other end.
    if (pool.cuts() == cuts) break;
  }
  return first;
}

}  // namespace spind::search
