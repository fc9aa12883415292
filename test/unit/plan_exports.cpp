// What each export holds, and that a name stays text in it.
#include <sstream>

#include "core/plan/export/formats.h"
#include "core/plan/export/migration.h"
#include "model_fixture.h"

namespace spind::plan {
namespace {

struct Exports : ShopTest {
  Exports() {
    for (Table* table : {&customers, &orders}) {
      for (Column& column : table->columns) column.declared_type = "integer";
    }
  }

  [[nodiscard]] Edge suggested(Tally tally = {100}, Status status = Status::kReady) const {
    Suggestion suggestion;
    suggestion.evidence = {1, "nightly", link, 1, true, score, tally, {"names match"}};
    suggestion.status = status;
    return {binding(), 42, nullptr, suggestion, std::nullopt, tally};
  }
  Edge declared() { return {binding(), std::nullopt, &add_key(orders, "key", true)}; }

  [[nodiscard]] Graph graph(const Edge& edge) const { return {catalog, {edge}}; }
  [[nodiscard]] Graph graph() const { return graph(suggested()); }
  [[nodiscard]] std::string json(const Edge& edge) const {
    return as_json(graph(edge), std::nullopt);
  }
  [[nodiscard]] std::string sql(const Edge& edge) const {
    return as_sql({graph(edge), [&](const Binding& /*binding*/, Id /*id*/) { return plan; }});
  }
  // What psql would run.  Either kind of line break ends a comment.
  [[nodiscard]] std::string live_sql(const Edge& edge) const {
    std::istringstream lines(replaced(sql(edge), "\r", "\n"));
    std::string live;
    for (std::string line; std::getline(lines, line);) live += line.starts_with("--") ? "" : line;
    return live;
  }

  std::optional<double> score = 0.9;
  Steps steps{{"ALTER\rTABLE\nt", "", ""}};
  std::optional<Plan> plan = Plan{steps, Effects{{Effect::Kind::kValidation, &orders, "", steps}}};
};

constexpr const char* kHostile = "a\"b\\N\n{{x}} $y &lt;";

TEST_F(Exports, TablesAreInOrderAndHaveSchemasOnlyIfThereAreSeveral) {
  const auto titles = [](const Graph& of) {
    return spell_each(of.nodes, std::mem_fn(&Node::title));
  };
  EXPECT_EQ(titles(graph()), (Strings{"customers", "orders"}));
  EXPECT_EQ(titles({catalog, {}, &orders}), Strings{"orders"});
  orders.schema = "billing";
  EXPECT_EQ(titles(graph()), (Strings{"billing.orders", "public.customers"}));
}

TEST_F(Exports, ALineIsLabelledWithItsColumnsOrphansAndCondition) {
  EXPECT_EQ(declared().label(), "customer_id");
  link.condition = if_live;
  Edge edge = suggested({100, 1, 5});
  EXPECT_EQ(edge.label(), "customer_id (suggested, 1 orphan, where state IS NULL)");
  edge.decision = Verdict::kDeclared;
  EXPECT_TRUE(says(edge.label(), "(declared by hand, "));
  edge.constraint = &add_key(orders, "half", false);
  EXPECT_TRUE(says(edge.label(), "(not validated, "));
}

TEST_F(Exports, Dot) {
  EXPECT_TRUE(says(as_dot(graph()), "t2 -> t1", "style=dashed"));
  orders.name = child.name = kHostile;
  const char* escaped = R"([label="a\"b\\N {{x}} $y &amp;lt;")";
  EXPECT_TRUE(says(as_dot(graph(declared())), escaped, "t1 -> t2", escaped, "style=solid"));
}

TEST_F(Exports, MermaidDrawsTheColumnsOfKeys) {
  EXPECT_EQ(as_mermaid(graph()), R"x(erDiagram
  t1["customers"] {
    integer id PK
  }
  t2["orders"] {
    integer id PK
    integer customer_id
  }
  t2 }o..o| t1 : "customer_id (suggested)"
)x");
  child.not_null = true;
  EXPECT_TRUE(says(as_mermaid(graph(declared())), "t2 }o--|| t1"));
}

TEST_F(Exports, MermaidReadsNoMarkupInAName) {
  orders.name = "\"%%{<b>_x_\n#Direction TB";
  child.name = "FK";
  child.declared_type = "numeric(9,2)";
  parent.name = "1 st";
  EXPECT_TRUE(says(as_mermaid(graph()),
                   R"(["#34;#37;#37;#123;#60;b#62;#95;x#95; #35;Directio#110; TB"])",
                   R"(numeric_9_2 cFK "FK")", R"(integer c1_st PK "1 st")"));
}

TEST_F(Exports, Dbml) {
  widen_link();
  orders.name = kHostile;
  const char* table = R"("public"."a\"b\\N\n{{x}} $y &lt;")";
  EXPECT_TRUE(says(as_dbml(graph()), table, R"("id" "integer" [pk])", R"(("id", "tenant") [pk])",
                   "\nRef: ", table,
                   R"(.("customer_id", "tenant") > "public"."customers".("id", "tenant") [color)"));
}

TEST_F(Exports, DbmlHasOneReferenceBetweenTwoSetsOfColumns) {
  const Edge key = declared();
  link = {customers.id, {1}, orders.id, {2}};
  const std::string text = as_dbml({catalog, {suggested(), key}});
  EXPECT_TRUE(says(text, R"(Ref: "public"."orders")"));
  EXPECT_FALSE(says(text, "Ref:", "Ref:"));
}

TEST_F(Exports, DbtTestsWhatNoConstraintEnforces) {
  link.condition = if_live;
  EXPECT_EQ(as_dbt(graph()), R"x(version: 2
sources:
  - name: "public"
    schema: "public"
    quoting: {schema: false, identifier: false}
    tables:
      - name: "customers"
      - name: "orders"
        data_tests:
          - relationships:
              arguments:
                column_name: "customer_id"
                to: "source('public', 'customers')"
                field: "id"
              name: spind_42
              config:
                where: "state IS NULL"
)x");
  EXPECT_EQ(as_dbt(graph(declared())), "version: 2\nsources: []\n");
}

TEST_F(Exports, DbtComparesRowsOfTheSameTypes) {
  widen_link();
  child.type = type::kNumeric;
  EXPECT_TRUE(
      says(as_dbt(graph()), "(trim_scale(customer_id)::text, tenant)", "(id::text, tenant)"));
}

TEST_F(Exports, DbtIsGivenNoTemplate) {
  customers.name = child.name = "{{x}}!'";
  EXPECT_TRUE(
      says(as_dbt(graph()), R"(U&\"!007b!007bx!007d!007d!!'\" UESCAPE '!')", "'public', 'x_"));
  EXPECT_FALSE(says(as_dbt(graph()), "{{"));
  for (const char* value : {"{{ x }}", "{% x %}", "{# x #}"}) {
    link.condition = {4, ConditionKind::kSelects, value};
    EXPECT_TRUE(says(as_dbt(graph()), "# ", ": 42\n", "sources: []"));
  }
  link = {orders.id, {2}, customers.id, {1}, {}, "[]"};
  child.type = kIntArray;
  EXPECT_TRUE(says(as_dbt(graph()), "# ", ": 42\n", "sources: []"));
}

TEST_F(Exports, TblsKnowsOnlyWholeColumnsWithNoConstraint) {
  EXPECT_EQ(as_tbls(graph(declared())), "relations: []\n");
  orders.name = "$HOME\"\n\x7f\u0085\u2028é";
  child.type = kIntArray;
  link.subpath = "[]";
  EXPECT_EQ(as_tbls(graph()), R"x(relations:
  - table: "public.\u0024HOME\"\n\u007f\u0085\u2028é"
    columns: ["customer_id"]
    parentTable: "public.customers"
    parentColumns: ["id"]
    def: "spind: customer_id[] (suggested)"
)x");
}

TEST_F(Exports, JsonHasTheEvidenceOrNulls) {
  orders.name = kHostile;
  EXPECT_TRUE(says(json(suggested({100, 20, 5}, Status::kNeedsCleanup)),
                   R"({"format_version" : 1, "database" : "shop")", R"("primary_key" : ["id"])",
                   R"("id" : 42, "kind" : "suggested")",
                   R"("dep_table" : "a\"b\\N\n{{x}} $y &lt;")", R"("status" : "needs_cleanup")",
                   R"("confidence" : "high", "coverage" : 0.75, "orphan_rows" : 20)",
                   R"("reasons" : ["names match"])"));
  EXPECT_TRUE(says(json(declared()), R"("id" : null, "kind" : "declared", "constraint" : "key")",
                   R"("status" : "enforced")", R"("score" : null)", R"("orphan_rows" : null)"));
}

TEST_F(Exports, AColumnThatMayNotBeReadIsLeftOut) {
  customers.columns[2].name = "secret";
  for (const bool is_readable : {true, false}) {
    customers.columns[2].is_readable = is_readable;
    EXPECT_EQ(bool{says(json(suggested()), "secret")}, is_readable);
    EXPECT_EQ(bool{says(as_dbml(graph()), "secret")}, is_readable);
  }
}

TEST_F(Exports, MetanomeHasALineForEachDependencyNarrowOnesFirst) {
  const Names narrow{"s", "z", {"x\n"}, "s", "b", {"y"}};
  EXPECT_EQ(as_metanome({narrow}),
            R"({"type" : "InclusionDependency", "dependant" : {"columnIdentifiers" : [)"
            R"({"tableIdentifier" : "z", "columnIdentifier" : "x\n"}]}, "referenced" : )"
            R"({"columnIdentifiers" : [{"tableIdentifier" : "b", "columnIdentifier" : "y"}]}})"
            "\n");
  EXPECT_TRUE(says(as_metanome({narrow, {"s", "a", {"p", "q"}, "t", "b", {"u", "v"}}}), "s.z", "\n",
                   "s.a", "t.b"));
}

TEST_F(Exports, SqlRunsOnlyWhatCanSucceedAndChangesNoData) {
  orders.name = child.name = "x\nDROP TABLE a;\rDROP TABLE b;";
  const std::string live = "SET lock_timeout = '5s';ALTERTABLEt;RESET lock_timeout;";
  EXPECT_EQ(live_sql(suggested()), live);
  const auto expect_held_back = [&](const Edge& edge, const char* reason) {
    EXPECT_EQ(live_sql(edge), "");
    EXPECT_TRUE(says(sql(edge), "Not run", reason));
  };
  expect_held_back(suggested({100, 1}), "no parent");
  expect_held_back(suggested({100, 0, 1}), "no parent");
  expect_held_back(suggested({100}, Status::kBlocked), "must come first");
  expect_held_back(suggested({100}, Status::kMonitorOnly), "only to be monitored");
  expect_held_back({binding(), 42}, "no current run");
  Edge by_hand{.binding = binding(), .id = 42, .decision = Verdict::kDeclared};
  expect_held_back(by_hand, "not been counted");
  by_hand.tally = Tally{100};
  EXPECT_EQ(live_sql(by_hand), live);
  score.reset();
  expect_held_back(suggested(), "may not see");
  score = 0.4;
  Edge guess = suggested();
  expect_held_back(guess, "neither high nor accepted");
  guess.decision = Verdict::kAccepted;
  EXPECT_EQ(live_sql(guess), live);
  plan->effects.reset();
  expect_held_back(guess, "rests on the rows");
  guess.binding.relationship.condition = if_live;
  expect_held_back(guess, "deleted rows");
  plan.reset();
  expect_held_back(suggested(), "stayed locked");
}

}  // namespace
}  // namespace spind::plan
