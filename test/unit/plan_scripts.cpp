// Plans from each state in which one may have stopped, what they warn of, and their names.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <regex>

#include "core/plan/steps/ddl.h"
#include "script_fixture.h"

namespace spind::plan {
namespace {

struct Plans : ScriptTest {
  Steps steps() { return ddl_script(subject(), binding(), options); }
  // What the steps do, without what lets them be run twice and undone.
  std::string plan() {
    static const std::regex acts(
        "((CREATE|DROP|ALTER) (UNIQUE )?INDEX|ALTER TABLE [^ ]+ (ADD|VALIDATE)) [^;]*;");
    const std::string all = statements(steps());
    std::string text = "\n";
    for (auto at = std::sregex_iterator(all.begin(), all.end(), acts); at != decltype(at){}; ++at) {
      if (says(at->str(), "_spind_leftover")) continue;
      text += std::regex_replace(at->str(), std::regex("\n +"), " ") + '\n';
    }
    return text;
  }
  Index& add_lookup(Table& table, bool is_valid = true) {
    Index& index =
        add_index(table, table.name + "_customer_id_idx", table.attnums_of({"customer_id"}));
    index.is_valid = is_valid;
    return index;
  }

  KeyOptions options;
};

TEST_F(Plans, APlainTableIsNeverBlockedForLong) {
  const auto spelled = [](const Step& step) {
    return subst("%s %s [%s]", step.number, step.sql.substr(0, step.sql.find(" public")),
                 step.lock);
  };
  EXPECT_TRUE(says(join(spell_each(steps(), spelled), "\n"), "1 SET lock_timeout = '10min'; [none]",
                   "4 CREATE INDEX CONCURRENTLY", "[SHARE UPDATE EXCLUSIVE on orders]",
                   "6 SET lock_timeout = '5s'; [none]", "7 DO",
                   "[SHARE ROW EXCLUSIVE on orders and customers]",
                   "8 ALTER TABLE [SHARE UPDATE EXCLUSIVE on orders, ROW SHARE on customers]",
                   "9 RESET lock_timeout; [none]"));
  for (const Step& step : steps()) EXPECT_FALSE(says(step.lock, "ACCESS EXCLUSIVE"));
  EXPECT_EQ(peeks, 0);
}

TEST_F(Plans, OnlyWhatIsLeftIsPlanned) {
  Index& index = add_lookup(orders, false);
  EXPECT_TRUE(says(statements(steps()), "NOT indisvalid", "orders_customer_id_idx RENAME",
                   "DROP INDEX", "CONCURRENTLY IF NOT EXISTS orders_customer_id_idx ON",
                   "ADD CONSTRAINT"));
  index.is_valid = true;
  EXPECT_TRUE(plan().starts_with("\nALTER TABLE orders ADD CONSTRAINT"));
  ForeignKey& key = add_key(orders, "My Key", false);
  EXPECT_EQ(plan(), "\nALTER TABLE orders VALIDATE CONSTRAINT \"My Key\";\n");
  key.is_valid = true;
  orders.indexes.pop_back();
  EXPECT_TRUE(steps().empty());
}

TEST_F(Plans, AnIndexServesIfItFindsEveryChild) {
  const auto serves = [&](const Index& index) {
    orders.indexes = {index};
    return !says(plan(), "CREATE INDEX");
  };
  EXPECT_TRUE(serves({1, "leading", {2, 3}}));
  EXPECT_FALSE(serves({1, "trailing", {3, 2}}));
  Index index{.id = 1, .name = "odd", .columns = {2}, .is_partial = true, .has_no_options = false};
  EXPECT_FALSE(serves(index));
  index.only_not_null = 2;
  EXPECT_TRUE(serves(index));
  index.finds_equals = false;
  EXPECT_FALSE(serves(index));
}

TEST_F(Plans, TypesAndIndexesComeBeforeTheConstraint) {
  set_type(child, type::kText);
  child.default_sql = "'none'::text";
  child.users = {"view recent"};
  customers.indexes.clear();
  values = {"it's"};
  EXPECT_TRUE(says(statements(steps()),
                   "ALTER COLUMN customer_id DROP DEFAULT, ALTER COLUMN customer_id TYPE integer "
                   "USING customer_id::integer;",
                   "CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS customers_id_key ON customers",
                   "CREATE INDEX", "NOT VALID", "VALIDATE"));
  EXPECT_TRUE(says(notes(steps()), "'it''s'", "view recent", "'none'::text, is dropped"));
}

TEST_F(Plans, AChangeOfTypeRoundsNothingAndTakesTheParentsCollation) {
  child.type = type::kNumeric;
  child.default_sql = "1";
  EXPECT_TRUE(says(statements(steps()), "orders ALTER COLUMN customer_id TYPE integer USING ",
                   "::text::integer"));
  set_types(type::kInt4, type::kText);
  parent.collation = kCollationC;
  EXPECT_TRUE(says(statements(steps()), R"(TYPE text COLLATE "C" USING customer_id::text;)"));
}

TEST_F(Plans, PlaceholdersThatAreStillThereBecomeNulls) {
  last_count = Tally{100, 0, 5};
  child.not_null = true;
  child.default_sql = "'-1'::integer";
  EXPECT_FALSE(says(statements(steps()), "UPDATE"));
  number = 5;
  EXPECT_TRUE(says(statements(steps()), "CREATE TABLE spind_saved_42_1_orders",
                   "AND dep.customer_id IN (0, -1)", "total > 5", "DROP NOT NULL",
                   "SET customer_id = NULL", "DROP DEFAULT", "placeholders are left",
                   "ADD CONSTRAINT"));
  child.default_sql = "1";
  EXPECT_FALSE(says(statements(steps()), "DROP DEFAULT"));
  child.is_generated = true;
  EXPECT_FALSE(says(statements(steps()), "UPDATE"));
  EXPECT_TRUE(says(notes(steps()), "The placeholders stay", "cannot be null"));
}

TEST_F(Plans, OrphansAreNamedButNotRepaired) {
  const std::string when_clean = statements(steps());
  last_count = Tally{100, 3, 0, 2};
  link.condition = if_live;
  EXPECT_EQ(statements(steps()), when_clean);
  EXPECT_TRUE(says(notes(steps()), "found 5", "spind_orphans(42, all_rows => true)"));
}

TEST_F(Plans, WhatCannotBeEnforcedGetsOneQuery) {
  link.condition = if_selected;
  ASSERT_EQ(steps().size(), 1U);
  EXPECT_TRUE(says(statements(steps()), "\nSELECT count(*)", "dep.state = 7", "NOT EXISTS", ";\n"));
  EXPECT_TRUE(says(notes(steps()), "state selects the parent"));
}

TEST_F(Plans, Version14CannotSetPartOfAKeyToNull) {
  options.on_delete = "set null";
  server.version = 140000;
  EXPECT_TRUE(says(plan(), "ON DELETE SET NULL DEFERRABLE"));
  widen_link();
  EXPECT_TRUE(says(error_of([&] { steps(); }), "42830", "Before PostgreSQL 15"));
  server.version = 150000;
  EXPECT_TRUE(says(plan(), "ON DELETE SET NULL (customer_id)"));
}

TEST_F(Plans, DeletesThatTheParentHasSeenAreEvidence) {
  EXPECT_FALSE(says(notes(steps()), "statistics"));
  add_partition(customers, "c1").deleted_rows = 40;
  add_partition(customers, "c2").deleted_rows = 2;
  EXPECT_TRUE(says(notes(steps()), "Deletes from customers will fail", "42 rows deleted"));
}

TEST_F(Plans, OnCitusTheWaitsAndLocksAreStated) {
  customers.citus = {CitusLayout::Kind::kReference, true};
  catalog.citus_knows_coordinator = true;
  const Steps all = steps();
  EXPECT_TRUE(says(notes(all), "no such limit on to its workers", "under a new OID"));
  const Step& add = all.at(all.size() - 3);
  EXPECT_TRUE(says(add.sql, "propagate_set_commands", "SET LOCAL lock_timeout", "ADD CONSTRAINT"));
  EXPECT_EQ(add.lock, "ACCESS EXCLUSIVE on orders and customers");
}

struct PartitionPlans : Plans {
  PartitionPlans() { options.deferred = false; }

  Table& first = add_partition(orders, "o1");
  Table& second = add_partition(orders, "o2");
};

TEST_F(PartitionPlans, Version15GoesOnePartitionAtATime) {
  EXPECT_EQ(plan(), R"(
CREATE INDEX IF NOT EXISTS orders_customer_id_idx ON ONLY orders (customer_id);
CREATE INDEX CONCURRENTLY IF NOT EXISTS o1_customer_id_idx ON o1 (customer_id);
ALTER INDEX orders_customer_id_idx ATTACH PARTITION o1_customer_id_idx;
CREATE INDEX CONCURRENTLY IF NOT EXISTS o2_customer_id_idx ON o2 (customer_id);
ALTER INDEX orders_customer_id_idx ATTACH PARTITION o2_customer_id_idx;
ALTER TABLE o1 ADD CONSTRAINT o1_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES customers(id) NOT VALID;
ALTER TABLE o2 ADD CONSTRAINT o2_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES customers(id) NOT VALID;
ALTER TABLE o1 VALIDATE CONSTRAINT o1_customer_id_fkey;
ALTER TABLE o2 VALIDATE CONSTRAINT o2_customer_id_fkey;
ALTER TABLE orders ADD CONSTRAINT orders_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES customers(id);
)");
}

TEST_F(PartitionPlans, Version18ValidatesTheWholeTree) {
  server.version = 180000;
  add_lookup(orders);
  EXPECT_EQ(plan(), R"(
ALTER TABLE orders ADD CONSTRAINT orders_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES customers(id) NOT VALID;
ALTER TABLE orders VALIDATE CONSTRAINT orders_customer_id_fkey;
)");
  add_key(orders, "half", false);
  EXPECT_EQ(plan(), "\nALTER TABLE orders VALIDATE CONSTRAINT half;\n");
}

TEST_F(PartitionPlans, AnIndexGoesOnFromWhereItStopped) {
  add_key(orders, "done", true);
  add_lookup(first).attached_to = add_lookup(orders, false).id;
  Index& last = add_lookup(second, false);
  const std::string attach =
      "\nALTER INDEX orders_customer_id_idx ATTACH PARTITION o2_customer_id_idx;\n";
  EXPECT_EQ(plan(), R"(
CREATE INDEX CONCURRENTLY IF NOT EXISTS o2_customer_id_idx ON o2 (customer_id);)" +
                        attach);
  last.is_valid = true;
  EXPECT_EQ(plan(), attach);
}

TEST_F(PartitionPlans, AFailedIndexThatWasAttachedGoesWithItsWholeTree) {
  const Oid top = add_lookup(orders, false).id;
  add_lookup(first).attached_to = top;
  add_lookup(second, false).attached_to = top;
  EXPECT_TRUE(says(plan(), "\nDROP INDEX IF EXISTS orders_customer_id_idx;",
                   "orders_customer_id_idx ON ONLY", "o1_customer_id_idx ON",
                   "o2_customer_id_idx ON"));
}

TEST_F(PartitionPlans, EachLevelIsAttachedToTheOneAbove) {
  add_partition(second, "o2a");
  EXPECT_TRUE(says(plan(), "o2_customer_id_idx ON ONLY o2", "CONCURRENTLY IF NOT EXISTS o2a_",
                   "o2_customer_id_idx ATTACH PARTITION o2a_", "ATTACH PARTITION o2_",
                   "o2a ADD CONSTRAINT"));
  EXPECT_FALSE(says(plan(), "o2 ADD CONSTRAINT"));
}

TEST_F(PartitionPlans, ConstraintsGoOnFromWhereTheyStopped) {
  add_lookup(orders);
  add_key(first, "k1", true);
  add_key(second, "k2", false);
  EXPECT_TRUE(
      plan().starts_with("\nALTER TABLE o2 VALIDATE CONSTRAINT k2;\nALTER TABLE orders ADD"));
}

TEST_F(PartitionPlans, AnActionIsKeptOnlyIfEveryPartitionHasIt) {
  add_key(first, "k1", true).definition += " ON DELETE CASCADE";
  EXPECT_TRUE(says(plan(), "o1 ADD CONSTRAINT"));
  EXPECT_FALSE(says(plan(), "CASCADE"));
  add_key(second, "k2", true).definition += " ON DELETE CASCADE";
  EXPECT_TRUE(says(plan(), "orders ADD CONSTRAINT", "ON DELETE CASCADE;"));
  EXPECT_FALSE(says(plan(), "NOT VALID"));
}

using NewNames = ShopTest;

TEST_F(NewNames, ATakenNameGetsAHashUntilOneIsFree) {
  std::set<std::string> names;
  for (int i = 0; i < 4; ++i) {
    const std::string name = new_name(catalog, orders, {"state"}, "idx");
    EXPECT_TRUE(names.insert(name).second && says(name, "orders_state_", "idx")) << name;
    if (i % 2 == 0) orders.constraint_names.push_back(name);
    if (i % 2 == 1) add_table(name, {});
  }
}

TEST_F(NewNames, ColumnsThatSpellTheSameGetDifferentNames) {
  const Table& other = add_table("orders_customer", {"id", "a", "b", "a_b"});
  EXPECT_NE(new_name(catalog, orders, {"customer_id"}, "idx"),
            new_name(catalog, other, {"id"}, "idx"));
  EXPECT_NE(new_name(catalog, other, {"a", "b"}, "idx"), new_name(catalog, other, {"a_b"}, "idx"));
  EXPECT_EQ(new_name(catalog, other, {"a"}, "idx"), "orders_customer_a_idx");
}

RC_GTEST_PROP(LongNames, FitWithWholeCharactersAndStayApart, ()) {
  std::string name;
  for (const std::size_t length = *rc::gen::inRange(30, 58); name.size() < length;) {
    name += *rc::gen::element<std::string>("a", "_", "é", "語", "😀");
  }
  Shop shop;
  const Table& table = shop.add_table(name, {name + '1', name + '2'});
  const std::string chosen = new_name(shop.catalog, table, {name + '1'}, "fkey");
  RC_ASSERT(chosen != new_name(shop.catalog, table, {name + '2'}, "fkey"));
  RC_ASSERT(chosen.size() <= 63U && chosen.ends_with("_fkey"));
  const std::string ascii = replaced(replaced(replaced(chosen, "é", ""), "語", ""), "😀", "");
  RC_ASSERT(Shop::quote(ascii) == ascii);
}

}  // namespace
}  // namespace spind::plan
