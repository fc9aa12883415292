// Statuses, what settles a relationship, and the queries that count its orphans.
#include "core/plan/registry.h"
#include "core/plan/sql/citus.h"
#include "core/plan/sql/queries.h"
#include "core/plan/sql/rows.h"
#include "core/plan/status.h"
#include "model_fixture.h"

namespace spind::plan {
namespace {

struct Statuses : ShopTest {
  [[nodiscard]] std::string standing(bool is_clean = true) const {
    const auto [status, reasons] = standing_of(binding(), Tally{9, is_clean ? 0 : 1});
    return join({name_of(status), join(reasons, "; ")}, ": ");
  }
};

TEST_F(Statuses, TheFirstThatAppliesIsShown) {
  EXPECT_EQ(standing(), "ready");
  EXPECT_EQ(standing(false), "needs_cleanup");
  set_type(child, type::kText);
  customers.indexes.clear();
  EXPECT_TRUE(says(standing(false), "blocked", "from text to integer", "unique index on (id)"));
  customers.has_heirs = true;
  EXPECT_TRUE(says(standing(false), "monitor_only", "inheritance children"));
  add_key(orders, "old", false);
  EXPECT_TRUE(says(standing(false), "not_validated", "constraint old"));
}

TEST_F(Statuses, SoftDeletedRowsNeedCleanup) {
  link.condition = if_live;
  EXPECT_TRUE(says(standing(), "needs_cleanup", "deleted"));
}

TEST_F(Statuses, APartitionsConstraintIsFoundByTheNamesOfItsColumns) {
  add_key(add_partition(orders, "orders_1"), "on_part", false);
  EXPECT_TRUE(says(standing(), "not_validated", "on_part"));
  EXPECT_EQ(constraint_for(binding()), nullptr);
}

TEST_F(Statuses, AValidConstraintComesBeforeItsUnvalidatedTwin) {
  add_key(orders, "a", false);
  EXPECT_FALSE(is_enforced(binding()));
  add_key(orders, "b", true);
  EXPECT_TRUE(is_enforced(binding()));
}

TEST_F(Statuses, PolymorphicAndNestedValuesAreOnlyMonitored) {
  add_key(orders, "on_whole_column", false);
  link.condition = if_selected;
  EXPECT_TRUE(says(standing(), "monitor_only", "state selects the parent"));
  link.condition = {};
  link.subpath = "[]";
  child.type = kIntArray;
  EXPECT_TRUE(says(standing(), "monitor_only", "inside a column"));
}

TEST_F(Statuses, BothSidesAndAllPartitionsMustBeOrdinary) {
  for (Table* table : {&customers, &add_partition(orders, "orders_1")}) {
    for (const char kind : {'v', 'm', 'f'}) {
      table->kind = kind;
      EXPECT_TRUE(says(standing(), "monitor_only", table->name, "not an ordinary table"));
    }
    table->kind = 'r';
  }
}

TEST_F(Statuses, AParentMustLastAsLongAsItsChild) {
  Strings allowed;
  for (const char dep : {'p', 'u', 't'}) {
    for (const char ref : {'p', 'u', 't'}) {
      orders.persistence = dep;
      customers.persistence = ref;
      if (obstacle_to(binding()).empty()) allowed.push_back({dep, ref});
    }
  }
  EXPECT_EQ(allowed, (Strings{"pp", "up", "uu", "tt"}));
}

TEST_F(Statuses, SomeColumnsCannotChangeTheirType) {
  for (const auto flag : {&Column::is_generated, &Column::is_inherited}) {
    child.*flag = true;
    set_type(child, type::kInt8);
    EXPECT_EQ(standing(), "ready");
    set_type(child, type::kText);
    EXPECT_TRUE(says(standing(), "monitor_only", "customer_id needs another type"));
    child.*flag = false;
  }
  Table& part = add_partition(orders, "orders_1");
  part.columns[1].is_inherited = true;
  EXPECT_TRUE(says(standing(), "blocked"));
  part.partition_columns = {12};
  EXPECT_TRUE(says(standing(), "monitor_only"));
}

TEST_F(Statuses, AUniqueIndexMustHoldEveryLevelsPartitionKey) {
  customers.indexes.clear();
  Table& part = add_partition(customers, "customers_1");
  EXPECT_TRUE(says(standing(), "blocked"));
  for (const Attnum other_or_expression : {12, 0}) {
    part.partition_key = {other_or_expression};
    EXPECT_TRUE(says(standing(), "monitor_only", "partitioned by other columns"));
  }
}

TEST_F(Statuses, TypesThatNeverMatchAreOnlyMonitored) {
  child.type = type::kDate;
  EXPECT_TRUE(says(standing(), "monitor_only", "date cannot be compared", "integer"));
}

TEST_F(Statuses, CitusAllowsSomePairsOfLayouts) {
  using Kind = CitusLayout::Kind;
  const auto allowed = [&] {
    Strings pairs;
    for (const Kind dep : {Kind::kLocal, Kind::kReference, Kind::kDistributed}) {
      for (const Kind ref : {Kind::kLocal, Kind::kReference, Kind::kDistributed}) {
        orders.citus = {dep, true, false, 1, Attnum(dep == Kind::kDistributed ? 2 : 0)};
        customers.citus = {ref, true, false, 1, Attnum(ref == Kind::kDistributed ? 1 : 0)};
        if (standing() == "ready") pairs.push_back({"lrd"[int(dep)], "lrd"[int(ref)]});
      }
    }
    return join(pairs, " ");
  };
  EXPECT_EQ(allowed(), "ll rr dr dd");
  catalog.citus_knows_coordinator = true;
  EXPECT_EQ(allowed(), "ll lr rl rr dr dd");

  EXPECT_EQ(parent_rows(binding(), true), "ONLY public.customers");
  set_type(child, type::kText);
  EXPECT_TRUE(says(standing(), "monitor_only", "is the distribution column"));
  orders.citus.attnum = 3;
  EXPECT_TRUE(says(standing(), "monitor_only", "distribution column tenant"));
  orders.citus.colocation = 2;
  EXPECT_TRUE(says(standing(), "monitor_only", "not co-located"));
  EXPECT_EQ(parent_rows(binding(), true), "(SELECT id FROM ONLY public.customers OFFSET 0)");
  orders.citus.is_replicated = true;
  EXPECT_TRUE(says(standing(), "monitor_only", "replicated"));
}

struct Settling : ShopTest {
  static constexpr Oid kMe = 10;

  Decision& decide(const Relationship& sides, Verdict verdict, Oid role = kMe,
                   bool for_everyone = false) {
    const auto number = std::ssize(decisions) + 1;
    return decisions.emplace_back(
        Decision{number, sides, verdict, role, subst("role%s", role), for_everyone, number, {}});
  }
  [[nodiscard]] std::string why() const {
    return Registry(ids, decisions, kMe).why_settled(binding());
  }

  std::vector<Numbered> ids;
  std::vector<Decision> decisions;
  Relationship rival{orders.id, {2}, add_table("people", {"id"}).id, {1}};
};

TEST_F(Settling, TheLowerOfTwoIdsIsShown) {
  const Registry registry({{7, link}, {3, link}, {9, link}}, {}, kMe);
  EXPECT_EQ(registry.id_of(link), 3);
  EXPECT_FALSE(registry.id_of(rival));
}

TEST_F(Settling, MyDecisionCountsAndElseTheNewestForEveryone) {
  decide(link, Verdict::kRejected, 11);
  EXPECT_EQ(why(), "");
  decide(link, Verdict::kAccepted, 12, true);
  decide(link, Verdict::kRejected, 13, true).note = "a coincidence";
  decide(link, Verdict::kAccepted, 14);
  EXPECT_EQ(why(), "role13 rejected it: a coincidence");
  decide(link, Verdict::kAccepted).decided_at = 0;
  EXPECT_EQ(why(), "");
}

TEST_F(Settling, OnlyAValidConstraintComesBeforeADecision) {
  ForeignKey& key = add_key(orders, "Key", false);
  EXPECT_EQ(why(), "");
  decide(link, Verdict::kRejected);
  EXPECT_EQ(why(), "role10 rejected it");
  key.is_valid = true;
  EXPECT_EQ(why(), R"(constraint "Key" enforces it)");
}

TEST_F(Settling, AConstraintToAnotherParentSettlesWhatNobodyAccepted) {
  add_key(orders, "other", true).relationship = rival;
  EXPECT_TRUE(says(why(), "other", "another parent"));
  decide(link, Verdict::kAccepted);
  EXPECT_EQ(why(), "");
}

TEST_F(Settling, AWiderKeyMustPairTheSameColumnsOfTheSameParent) {
  Relationship& wide = add_key(orders, "wide", true).relationship;
  wide = {orders.id, {2, 3}, customers.id, {1, 2}};
  EXPECT_TRUE(says(why(), "wider constraint wide"));
  wide.ref_attnums = {2, 1};
  EXPECT_EQ(why(), "");
  wide = {orders.id, {2, 3}, rival.ref, {1, 2}};
  EXPECT_EQ(why(), "");
}

TEST_F(Settling, AnotherParentMustBeApprovedAndStillExist) {
  Decision& decision = decide(rival, Verdict::kRejected);
  EXPECT_EQ(why(), "");
  decision.verdict = Verdict::kDeclared;
  EXPECT_EQ(why(), "role10 declared another parent, as id 1");
  catalog.tables.erase(rival.ref);
  EXPECT_EQ(why(), "");
}

TEST_F(Settling, EachValueOfASelectorHasItsOwnParent) {
  rival.condition = link.condition = if_selected;
  decide(rival, Verdict::kAccepted);
  EXPECT_TRUE(says(why(), "another parent"));
  link.condition.value = "8";
  EXPECT_EQ(why(), "");
}

TEST_F(Settling, ASoftDeleteGivesWayToTheRelationshipOnAllRows) {
  link.condition = if_live;
  decide(link.on_all_rows(), Verdict::kAccepted);
  EXPECT_TRUE(says(why(), "accepted it for all rows"));
  add_key(orders, "added", false);
  EXPECT_EQ(why(), "");
  ids = {{5, link.on_all_rows()}};
  EXPECT_TRUE(says(why(), "constraint added", "id 5"));
}

TEST_F(Settling, SavedRowsNeedNoKey) {
  for (Table* table : {&orders, &customers}) {
    const std::string name = std::exchange(table->name, "spind_saved_1_1_t");
    EXPECT_TRUE(says(why(), "saved"));
    table->name = name;
  }
}

struct Queries : ShopTest {
  [[nodiscard]] std::string comparison() const {
    return equal(catalog, binding().pairs[0], "d", "r");
  }
  std::string comparison(Oid dep, Oid ref) {
    set_types(dep, ref);
    return comparison();
  }
};

TEST_F(Queries, OperandsHaveTheTypesOfABuiltInOperator) {
  using namespace type;  // NOLINT(google-build-using-namespace)
  EXPECT_EQ(comparison(kInt4, kInt8), "r = d");
  EXPECT_EQ(comparison(kInt4, kNumeric), "r = d::numeric");
  EXPECT_EQ(comparison(kFloat4, kNumeric), "r = d::text::numeric");
  EXPECT_EQ(comparison(add_domain(kInt4), kInt4), "r = d::integer");
  EXPECT_EQ(comparison(kBool, kBool), "r = d");
  EXPECT_TRUE(says(comparison(kMood, kText), "r = ", "pg_catalog.concat(d)"));
  // The text is never cast, as that could fail.
  EXPECT_EQ(comparison(kText, kUuid), "r::text = d");
  EXPECT_TRUE(says(comparison(kText, kNumeric), "r = trunc(r)", "trim_scale(r)::text END = d"));
}

TEST_F(Queries, TheParentsCollationDecides) {
  set_types(type::kText, type::kText);
  parent.collation = kCaseless;
  EXPECT_EQ(comparison(), "r = d COLLATE public.caseless");
}

TEST_F(Queries, AnOrphanHasNoNullNoParentAndNoPlaceholder) {
  EXPECT_EQ(is_orphan(binding()),
            "dep.customer_id IS NOT NULL AND NOT EXISTS (SELECT FROM ONLY public.customers AS ref "
            "WHERE ref.id = dep.customer_id) AND NOT dep.customer_id IN (0, -1)");
  widen_link();
  EXPECT_EQ(is_orphan(binding()),
            "dep.customer_id IS NOT NULL AND dep.tenant IS NOT NULL AND NOT EXISTS (SELECT FROM "
            "ONLY public.customers AS ref WHERE ref.id = dep.customer_id AND ref.tenant = "
            "dep.tenant)");
}

TEST_F(Queries, PlaceholdersAreThoseThatTheTypeCanHold) {
  const auto listed = [&](Oid type) {
    child.type = type;
    return is_placeholder(binding(), "d");
  };
  EXPECT_TRUE(says(listed(type::kText), "d IN ('0', '-1', 'N/A', '0000"));
  EXPECT_EQ(listed(type::kUuid), "d::text IN ('00000000-0000-0000-0000-000000000000')");
  EXPECT_EQ(listed(type::kDate), "");
}

TEST_F(Queries, AConditionsValueIsOnlyEverQuoted) {
  const auto shown = [&](Oid type, ConditionKind kind, const char* value) {
    orders.columns[3].type = type;
    link.condition = {4, kind, value};
    return shown_condition(binding()).value_or("");
  };
  EXPECT_EQ(shown(type::kDate, ConditionKind::kLiveIfNull, ""), "state IS NULL");
  EXPECT_EQ(shown(type::kBool, ConditionKind::kLiveIf, "0"), "state IS FALSE");
  EXPECT_EQ(shown(type::kBool, ConditionKind::kLiveUnless, "1"), "state IS NOT TRUE");
  EXPECT_EQ(shown(type::kInt4, ConditionKind::kLiveUnless, "-1"), "state IS DISTINCT FROM -1");
  EXPECT_EQ(shown(type::kInt4, ConditionKind::kSelects, "1 OR 1"), "state = '1 OR 1'");
  EXPECT_EQ(shown(type::kText, ConditionKind::kSelects, "it's"), "state = 'it''s'");
  EXPECT_TRUE(says(recount_query(binding()), "dep.state = 'it''s'", "dep.state = 'it''s'"));
}

TEST_F(Queries, ASubpathIsFollowedStepByStep) {
  link.subpath = "[]";
  EXPECT_TRUE(says(error_of([&] { dependent_rows(binding()); }), "42804"));
  child.type = kIntArray;
  EXPECT_EQ(dependent_rows(binding()),
            "(SELECT pg_catalog.unnest(customer_id) AS customer_id FROM ONLY public.orders)");
  child.type = type::kJson;
  link.subpath = R"(->'a''\'[])";
  EXPECT_TRUE(says(dependent_rows(binding()),
                   R"(public.spind_as_jsonb(customer_id) -> E'a''\\'::text, 'strict $[*]')"));
}

TEST_F(Queries, OrphansAreClassedByTheFirstKindThatMatches) {
  set_types(type::kText, kMood);
  EXPECT_TRUE(says(orphans_query(binding(), 3), "count(*) DESC", "LIMIT 3", "'placeholder'",
                   "'near_miss'", "ARRAY['sad', 'it''s ok']", "'missing'", "'uncastable'"));
  widen_link();
  EXPECT_TRUE(says(orphans_query(binding(), std::nullopt), "LIMIT ALL", "ROW("));
}

TEST_F(Queries, OnlyViewsAndForeignTablesRunTheirOwnersCode) {
  Table& part = add_partition(orders, "orders_1");
  part.is_trusted = false;
  EXPECT_EQ(untrusted_relation(binding()), nullptr);
  part.kind = 'f';
  EXPECT_EQ(untrusted_relation(binding()), &part);
  EXPECT_FALSE(suits_engine(binding()));
}

TEST_F(Queries, AChildOfUnderATwentiethIsLookedUpInTheParentsIndex) {
  customers.rows = 2000;
  EXPECT_TRUE(suits_engine(binding()));
  orders.rows = 100;
  EXPECT_TRUE(suits_engine(binding()));
  orders.rows = 99;
  EXPECT_FALSE(suits_engine(binding()));
  customers.indexes.clear();
  EXPECT_TRUE(suits_engine(binding()));
  link.condition = if_live;
  EXPECT_FALSE(suits_engine(binding()));
}

}  // namespace
}  // namespace spind::plan
