#include "core/rank/named_parents.h"

#include <gtest/gtest.h>

#include "rank_fixture.h"

namespace spind::rank {
namespace {

std::vector<NamedParent> likely_parents(const Fixture& fixture, ColumnId dep) {
  const Ranker ranker(fixture.schema, fixture.catalog, fixture.findings);
  const Facts facts = ranker.facts();
  std::vector<NamedParent> parents = NamedParents(facts).of(dep);
  std::erase_if(parents, [](const NamedParent& parent) { return parent.probability < 0.5; });
  return parents;
}

TEST(RankNamedParents, NeedNoDependency) {
  Fixture fixture;
  const ColumnId projects = fixture.add_table("projects", {"id", "title"});
  const ColumnId hooks = fixture.add_table("hooks", {"id", "project_id", "project_count"});
  const auto parents = likely_parents(fixture, hooks + 1);
  ASSERT_EQ(parents.size(), 1U);
  EXPECT_EQ(parents[0].sides.ref, Columns{projects});
  EXPECT_TRUE(parents[0].is_key);
  EXPECT_EQ(parents[0].reasons[0], "the column is named after the parent table");
  EXPECT_TRUE(likely_parents(fixture, hooks).empty());
  EXPECT_TRUE(likely_parents(fixture, hooks + 2).empty());
}

TEST(RankNamedParents, IncludeColumnsThatAreNoKey) {
  Fixture fixture;
  const ColumnId orders = fixture.add_table("orders", {"id", "created_at"}, 2);
  const ColumnId stores = fixture.add_table("dim_store", {"store_sk", "store_code", "manager"});
  const ColumnId sales = fixture.add_table("sales", {"id", "order_id", "store_code"});
  for (const ColumnId code : {stores + 1, sales + 2}) {
    fixture.catalog.columns[code].family = TypeFamily::kText;
    fixture.catalog.columns[code].type = model::type::kText;
  }
  for (const auto& [dep, ref] : {std::pair(sales + 1, orders), std::pair(sales + 2, stores + 1)}) {
    const auto parents = likely_parents(fixture, dep);
    ASSERT_EQ(parents.size(), 1U) << dep;
    EXPECT_EQ(parents[0].sides.ref, Columns{ref});
    EXPECT_FALSE(parents[0].is_key);
  }
}

TEST(RankNamedParents, PairTheColumnsOfACompositeKey) {
  Fixture fixture;
  const ColumnId accounts = fixture.add_table("accounts", {"tenant_id", "id", "name"}, 2);
  const ColumnId folders = fixture.add_table("folders", {"id", "account_id", "tenant_id"});
  const auto parents = likely_parents(fixture, folders + 1);
  const auto whole = std::ranges::find_if(parents, &NamedParent::is_key);
  ASSERT_NE(whole, parents.end());
  EXPECT_EQ(whole->sides.dep, (Columns{folders + 1, folders + 2}));
  EXPECT_EQ(whole->sides.ref, (Columns{accounts + 1, accounts}));
}

}  // namespace
}  // namespace spind::rank
