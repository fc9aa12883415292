#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/rank/judgement.h"
#include "core/rank/ranking.h"
#include "core/rank/weights.h"
#include "rank_fixture.h"

namespace spind::rank {
namespace {

Ranking rank_of(const Fixture& fixture) {
  return Ranker(fixture.schema, fixture.catalog, fixture.findings).rank({});
}

// Tables of related names, with any dependencies from their columns into their keys.
Fixture any_schema() {
  const Words names = {"id", "user_id", "order_id", "parent_id", "qty", "c"};
  Fixture fixture;
  for (const char* table : {"users", "user_profiles", "orders", "order_items", "t"}) {
    fixture.add_table(table, *rc::gen::container<Words>(3, rc::gen::elementOf(names)));
  }
  for (engine::Profile& profile : fixture.findings.profiles) {
    const int count = *rc::gen::element(3, 50, 100);
    profile = numbers(1, count, count);
  }
  for (ColumnId dep = 0; dep < fixture.schema.columns.size(); ++dep) {
    for (const engine::Table& parent : fixture.schema.tables) {
      const ColumnId ref = parent.first_column;
      if (dep != ref && *rc::gen::arbitrary<bool>() &&
          fixture.findings.profiles[dep].distinct <= fixture.findings.profiles[ref].distinct) {
        fixture.add_dependency(dep, ref);
      }
    }
  }
  return fixture;
}

RC_GTEST_PROP(RankRanking, SuggestsOneParentInOneDirection, ()) {
  const Fixture fixture = any_schema();
  std::set<Columns> children;
  std::set<std::pair<Columns, Columns>> suggested;
  for (const Evidence& row : rank_of(fixture).evidence) {
    RC_ASSERT(row.score >= 0 && row.score <= 1 && !row.reasons.empty());
    RC_ASSERT(row.is_suggested == (row.score >= weight::kLowScore));
    if (!row.is_suggested) continue;
    RC_ASSERT(row.place == 1);
    const bool is_first_parent = children.insert(row.dependency.dep).second;
    RC_ASSERT(is_first_parent);
    RC_ASSERT(!suggested.contains({row.dependency.ref, row.dependency.dep}));
    suggested.emplace(row.dependency.dep, row.dependency.ref);
  }
}

RC_GTEST_PROP(RankRanking, IgnoresTheOrderOfDependencies, ()) {
  const Fixture fixture = any_schema();
  const auto rows_of = [](const Ranking& ranking) {
    std::vector<std::tuple<Columns, Columns, double, std::vector<std::string>>> rows;
    rows.reserve(ranking.evidence.size());
    for (const Evidence& row : ranking.evidence) {
      rows.emplace_back(row.dependency.dep, row.dependency.ref, row.score, row.reasons);
    }
    return rows;
  };
  const Ranking forward = rank_of(fixture);
  std::reverse(fixture.dependencies->begin(), fixture.dependencies->end());
  const Ranking backward = rank_of(fixture);
  RC_ASSERT(rows_of(forward) == rows_of(backward));
  RC_ASSERT(std::equal(forward.scores.begin(), forward.scores.end(), backward.scores.rbegin()));
}

// A feature that was added or bounded anew needs "make fit".
TEST(RankModel, KeepsEveryWeightWithinItsBound) {
  const auto least = [](double bound) { return std::pair(bound, HUGE_VAL); };
  const auto most = [](double bound) { return std::pair(-HUGE_VAL, bound); };
  const auto any = std::pair(-HUGE_VAL, HUGE_VAL);
  const std::vector<std::tuple<const char*, Feature, std::pair<double, double>>> features = {
#define FEATURE(name, bound, reason) {#name, Feature::name, bound},
#include "core/rank/feature_list.h"
#undef FEATURE
  };
  const Model& model = fitted_model();
  for (const auto& [name, feature, bound] : features) {
    for (const Rounds* rounds : {&model.by_both, &model.by_names, &model.by_values}) {
      EXPECT_GE(rounds->second[feature], bound.first) << name;
      EXPECT_LE(rounds->second[feature], bound.second) << name;
    }
  }
}

RC_GTEST_PROP(RankRanking, GivesFiniteFeaturesAndProbabilitiesThatAddUp, ()) {
  const Fixture fixture = any_schema();
  const Ranker ranker(fixture.schema, fixture.catalog, fixture.findings);
  const Judgement judgement(ranker.facts(), {}, fitted_model().by_both);
  std::map<Columns, double> sums;
  for (const Link& link : judgement.decision().leading) {
    const PerFeature features = features_of(judgement.facts(), judgement.habit(), link);
    RC_ASSERT(std::ranges::all_of(features.numbers(), [](double x) { return std::isfinite(x); }));
    if (link.verdict == Verdict::kSuggested || link.verdict == Verdict::kOpen ||
        link.verdict == Verdict::kOutranked) {
      sums[link.dep()] += link.probability;
    }
  }
  for (const auto& [dep, sum] : sums) RC_ASSERT(sum <= 1);
}

TEST(RankRanking, LearnsFromDecisionsOnColumnsOfTheSameName) {
  Fixture fixture;
  const ColumnId parent = fixture.add_table("carriers", {"id", "name"});
  const ColumnId first = fixture.add_table("parcels", {"id", "via"}) + 1;
  const ColumnId second = fixture.add_table("returns", {"id", "via"}) + 1;
  for (const ColumnId dep : {first, second}) {
    fixture.findings.profiles[dep] = numbers(1, 60, 30);
    fixture.add_dependency(dep, parent);
  }
  const auto score_after = [&](std::vector<Lesson> lessons) {
    fixture.catalog.lessons = std::move(lessons);
    return rank_of(fixture).scores[1];
  };
  const double alone = score_after({});
  EXPECT_LT(alone, weight::kMediumScore);
  EXPECT_GT(score_after({{{{first}, {parent}}, true}}), weight::kMediumScore);
  EXPECT_LT(score_after({{{{first}, {parent}}, false}}), alone / 10);
  // No decision vouches for itself.
  EXPECT_LT(score_after({{{{second}, {parent}}, true}}), weight::kMediumScore);
}

TEST(RankRanking, AsksOnlyForDeclaredKeysThatWereNotFound) {
  Fixture fixture;
  const ColumnId parent = fixture.add_table("parents", {"id"});
  const ColumnId child = fixture.add_table("children", {"id", "a", "b", "c"});
  fixture.catalog.foreign_keys = {
      {{child + 1}, {parent}, true}, {{child + 2}, {parent}, false}, {{child + 3}, {}, false}};
  fixture.add_dependency(child + 1, parent);
  const auto asked =
      Ranker(fixture.schema, fixture.catalog, fixture.findings).declared_candidates();
  ASSERT_EQ(asked.size(), 1U);
  EXPECT_EQ(asked[0].dep, Columns{child + 2});
}

TEST(RankRanking, ProposesWholeKeysBestFirstWithinTheBudget) {
  Fixture fixture;
  const ColumnId tenant = fixture.add_table("folders", {"tenant_id", "id", "size", "parent_id"}, 2);
  const ColumnId id = tenant + 1;
  fixture.findings.into_key_parts = {{tenant + 2, id}, {tenant + 3, id}};
  const Ranker ranker(fixture.schema, fixture.catalog, fixture.findings);

  const auto all = ranker.whole_key_candidates({2, 10, 1000});
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].dep, (Columns{tenant, tenant + 3}));
  EXPECT_EQ(all[0].ref, (Columns{tenant, id}));
  EXPECT_EQ(ranker.whole_key_candidates({2, 1, 1000}).size(), 1U);
  EXPECT_EQ(ranker.whole_key_candidates({2, 10, 299}).size(), 1U);
  EXPECT_EQ(ranker.whole_key_candidates({1, 10, 1000}).size(), 0U);
}

TEST(RankRanking, ScoresOtherDependenciesBelowEverySuggestion) {
  const double best = score_without_key({1000, 0, 1000, 1000, true});
  EXPECT_LT(best, weight::kLowScore);
  EXPECT_LT(score_without_key({1000, 50, 1000, 1000, true}), best);
  EXPECT_LT(score_without_key({1000, 0, 5, 1000, true}), best);
  EXPECT_EQ(score_without_key({}), 0);
}

}  // namespace
}  // namespace spind::rank
