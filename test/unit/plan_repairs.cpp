// Which repairs can be made, and what their scripts hold.  sql/fix_sql.sql runs them.
#include <gtest/gtest.h>

#include "core/plan/repair/repair.h"
#include "script_fixture.h"

namespace spind::plan {
namespace {

struct Repairs : ScriptTest {
  Repairs() {
    last_count = Tally{100, 20};
    number = 20;
  }

  std::string script(const char* strategy) {
    return statements(repair_script(subject(), strategy));
  }
  // The strategies that can be used.  The others must be refused for the reason given.
  std::string usable(const char* reason = "none is expected") {
    Strings strategies;
    for (const char* strategy : {"set_null", "delete", "insert_parent"}) {
      const std::string error = error_of([&] { repair_script(subject(), strategy); });
      if (error.empty()) strategies.emplace_back(strategy);
      EXPECT_TRUE(error.empty() || says(error, "55000", reason)) << error;
    }
    return join(strategies, " ");
  }
};

TEST_F(Repairs, AStrategyMayBeTypedLoosely) {
  EXPECT_EQ(script(" Set Null "), script("set-null"));
  EXPECT_TRUE(says(error_of([&] { repair_script(subject(), "drop"); }), "22023", "'drop'"));
  EXPECT_TRUE(says(error_of([&] { repair_script(subject(), std::nullopt); }), "22023", "NULL"));
}

TEST_F(Repairs, EachBatchChecksAgainSavesAndCommits) {
  add_table("spind_saved_42_1_orders", {});
  EXPECT_TRUE(says(script("delete"), "CREATE TABLE spind_saved_42_2_orders", "NOT EXISTS", "/ 5000",
                   "DELETE FROM ONLY orders", "batch.tids", "NOT EXISTS",
                   "INSERT INTO spind_saved_42_2_orders", "COMMIT;", "END LOOP"));
}

TEST_F(Repairs, PlaceholdersAreNulledButNeitherDeletedNorGivenAParent) {
  const char* spares_them = "AND NOT dep.customer_id IN (0, -1)";
  EXPECT_FALSE(says(script("set_null"), spares_them));
  EXPECT_TRUE(says(script("delete"), spares_them));
  EXPECT_TRUE(says(script("insert_parent"), spares_them));
  orders.indexes[0].columns = {1, 2};
  EXPECT_FALSE(says(script("insert_parent"), spares_them));
}

TEST_F(Repairs, DeletedRowsAreRepairedButThoseOfOtherParentsAreNot) {
  const std::string on_all_rows = script("delete");
  link.condition = if_live;
  EXPECT_EQ(script("delete"), on_all_rows);
  link.condition = if_selected;
  EXPECT_TRUE(says(script("delete"), "DELETE", "dep.state = 7"));
}

TEST_F(Repairs, ATenthMoreThanWasShownIsTheMost) {
  number = 22;
  EXPECT_TRUE(says(script("delete"), "IF total > 22 THEN"));
  number = 23;
  EXPECT_EQ(usable("23 rows, but the last count showed 20"), "");
  number = 5;
  EXPECT_TRUE(says(script("delete"), "IF total > 5 THEN"));
}

TEST_F(Repairs, OneNullIsEnoughUnlessTheKeyIsMatchFull) {
  widen_link();
  child.not_null = true;
  EXPECT_TRUE(says(script("set_null"), "customer_id DROP NOT NULL", "SET customer_id = NULL\n"));
  add_key(orders, "full", false).is_match_full = true;
  EXPECT_TRUE(says(script("set_null"), "SET customer_id = NULL, tenant = NULL\n"));
  orders.columns[2].is_generated = true;
  EXPECT_EQ(usable("cannot be null"), "delete insert_parent");
}

TEST_F(Repairs, NeitherPoliciesNorShortFloatsMakeFalseOrphans) {
  set_types(type::kFloat8, type::kFloat8);
  // SET LOCAL lasts only until the next commit.
  EXPECT_TRUE(says(script("delete"), "extra_float_digits", "row_security = off", "LOOP",
                   "extra_float_digits", "row_security = off", "DELETE"));
}

TEST_F(Repairs, ANameCannotEndTheBlock) {
  child.name = "$$ $x$";
  EXPECT_TRUE(says(script("delete"), "DO $xx$", "END $xx$;"));
}

TEST_F(Repairs, ADomainsNotNullHoldsForTheDomainsOverIt) {
  child.type = add_domain(add_domain(type::kInt4, true));
  EXPECT_EQ(usable("cannot be null"), "delete insert_parent");
  customers.columns[2].type = std::exchange(child.type, type::kInt4);
  EXPECT_EQ(usable("no default: name."), "set_null delete");
}

TEST_F(Repairs, AParentNeedsADefaultForEachOtherColumn) {
  customers.columns[1].not_null = customers.columns[2].not_null = true;
  EXPECT_EQ(usable("no default: tenant, name."), "set_null delete");
  customers.columns[1].is_identity = customers.columns[2].has_default = true;
  EXPECT_EQ(usable(), "set_null delete insert_parent");
}

TEST_F(Repairs, OnlyWholeComparableColumnsOfOrdinaryTablesAreRepaired) {
  customers.kind = 'v';
  EXPECT_EQ(usable("not an ordinary table"), "set_null delete");
  customers.kind = 'r';
  child.type = kIntArray;
  EXPECT_EQ(usable("be compared"), "");
  customers.has_heirs = true;
  EXPECT_EQ(usable("inheritance children"), "");
  link.subpath = "[]";
  EXPECT_EQ(usable("inside a column"), "");
}

}  // namespace
}  // namespace spind::plan
