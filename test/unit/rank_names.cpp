#include <gtest/gtest.h>

#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/model/vocabulary.h"
#include "core/model/words.h"
#include "core/rank/names.h"
#include "core/rank/shortlist.h"
#include "rank_fixture.h"

namespace spind::rank {
namespace {

TEST(RankWords, SplitsEveryStyle) {
  const Words expected = {"ship", "to", "2", "id"};
  for (const char* name :
       {"ship_to_2_id", "shipTo2Id", "ShipTo2ID", "Ship To-2 ID", "_SHIP_TO_2_ID"}) {
    EXPECT_EQ(model::split_words(name), expected) << name;
  }
  EXPECT_EQ(model::split_words("HTTPServer"), (Words{"http", "server"}));
  EXPECT_EQ(model::split_words("país_id"), (Words{"país", "id"}));
  EXPECT_EQ(model::split_words("IDEA_IDS"), (Words{"idea", "ids"}));
  EXPECT_EQ(model::split_words("userIDs"), (Words{"user", "ids"}));
  EXPECT_EQ(model::split_words("__"), Words{});
}

TEST(RankWords, SingularAndPluralShareAStem) {
  const std::vector<std::pair<std::string, std::string>> pairs = {
      {"category", "categories"},     {"status", "statuses"},
      {"address", "addresses"},       {"box", "boxes"},
      {"person", "people"},           {"kunde", "kunden"},
      {"ciudad", "ciudades"},         {"ordine", "ordini"},
      {"rechnung", "rechnungen"},     {"shelf", "shelves"},
      {"criterion", "criteria"},      {"vertex", "vertices"},
      {"grandchild", "grandchildren"}};
  for (const auto& [one, many] : pairs) EXPECT_EQ(model::stem_of(one), model::stem_of(many)) << one;
  EXPECT_NE(model::stem_of("order"), model::stem_of("orbit"));
}

TEST(RankVocabulary, ReplacesWholeWordsOnceByTheLongestRule) {
  const model::Vocabulary vocabulary(
      " Cust=customer; ship = vessel,\nship_via = shipper id, zz=,, id = key");
  EXPECT_EQ(vocabulary.fault(), "");
  EXPECT_EQ(vocabulary.words_of("zzCusts"), Words{"customer"});
  EXPECT_EQ(vocabulary.words_of("custom_ship"), (Words{"custom", "vessel"}));
  EXPECT_EQ(vocabulary.words_of("ShipVia"), (Words{"shipper", "id"}));
  EXPECT_EQ(vocabulary.words_of("zz"), Words{});
}

TEST(RankVocabulary, NamesAFaultyRule) {
  for (const std::string rule : {"b", "b = c = d", "= c", "b* = c", "A = c"}) {
    const std::string fault = model::Vocabulary("a = z, " + rule).fault();
    EXPECT_NE(fault.find('"' + rule + '"'), std::string::npos) << rule;
  }
}

TEST(RankNames, GradesMatches) {
  const std::vector<std::tuple<std::string, std::string, NameMatch>> cases = {
      {"customer_id", "customers", NameMatch::kTable},
      {"CUSTOMERID", "tblCustomers", NameMatch::kTable},
      {"fk_order_line", "OrderLines", NameMatch::kTable},
      {"idcliente", "clientes", NameMatch::kTable},
      {"tip_2_id", "tips", NameMatch::kTable},
      {"code_id", "codes", NameMatch::kTable},
      {"Order", "Orders.csv", NameMatch::kTable},
      {"a_id", "a", NameMatch::kTable},
      {"t17_id", "t17", NameMatch::kTable},
      {"status_id", "ticket_statuses", NameMatch::kTable},
      {"заказ_id", "заказ", NameMatch::kTable},
      {"reporter_user_id", "users", NameMatch::kRole},
      {"fromcurrencycode", "currencies", NameMatch::kRole},
      {"created_by", "users", NameMatch::kRoleWord},
      {"cust_addr_id", "customer_addresses", NameMatch::kAbbreviation},
      {"dept_no", "departments", NameMatch::kAbbreviation},
      {"department_id", "dept", NameMatch::kAbbreviation},
      {"poa_id", "power_of_attorney", NameMatch::kAbbreviation},
      {"plan_id", "subscription_plans", NameMatch::kPart},
      {"depot_id_via", "depots", NameMatch::kRole},
      {"depot_IDsource", "depots", NameMatch::kRole},
      {"depot_from_id", "depots", NameMatch::kRole},
      {"ref_clerk_audit", "clerks", NameMatch::kLeading},
      {"sample_type_id", "type_of_sample", NameMatch::kNeighbour},
      {"db_id", "databases", NameMatch::kAbbreviation},
      {"entity_id", "entity_watchers", NameMatch::kPart},
      {"state", "statements", NameMatch::kNone},
      {"state_id", "statements", NameMatch::kNone},
      {"product_count", "products", NameMatch::kSharedWord},
      {"zone_1_id", "zone_2", NameMatch::kNone},
      {"vintage_id", "tags", NameMatch::kNone},
      {"id", "users", NameMatch::kNone},
      {"c17", "t17", NameMatch::kNone},
      {"", "users", NameMatch::kNone}};
  for (const auto& [column, table, expected] : cases) {
    Fixture fixture;
    const ColumnId dep = fixture.add_table("tickets", {"id", column}) + 1;
    const ColumnId ref = fixture.add_table(table, {"id"});
    EXPECT_EQ(Names(fixture.schema, fixture.catalog).of_column(dep, ref).match, expected) << column;
  }
}

TEST(RankNames, IgnoresWhatAllColumnsOfATableBeginWith) {
  Fixture fixture;
  const ColumnId dep = fixture.add_table("sales", {"sa_key", "sa_custkey"}) + 1;
  const ColumnId ref = fixture.add_table("buyers", {"by_custkey", "by_name"});
  const ColumnId left = fixture.add_table("table_1", {"column_1", "column_2"});
  const ColumnId right = fixture.add_table("table_2", {"column_1", "column_2"});
  const Names names(fixture.schema, fixture.catalog);
  EXPECT_EQ(names.of_key(dep, ref).match, NameMatch::kKey);
  EXPECT_EQ(names.of_column(left, right).match, NameMatch::kNone);
}

TEST(RankShortlist, FindsParentsAmongThousandsOfTables) {
  Fixture fixture;
  for (int i = 0; i < 2000; ++i) fixture.add_table("part_" + std::to_string(i), {"id"});
  const ColumnId users = fixture.add_table("users", {"id"});
  const ColumnId departments = fixture.add_table("departments", {"id"});
  const ColumnId own = fixture.add_table("notes", {"id", "last_user_id", "author_id", "parent_id",
                                                   "dept_id", "part_1777_id", "colour"});
  const Names names(fixture.schema, fixture.catalog);
  const Shortlist shortlist(fixture.schema, names, fixture.findings.keys);
  EXPECT_EQ(shortlist.parents_of(own + 1, 3), Columns{users});
  EXPECT_EQ(shortlist.parents_of(own + 2, 3), Columns{users});
  EXPECT_EQ(shortlist.parents_of(own + 3, 1), Columns{own});
  EXPECT_EQ(shortlist.parents_of(own + 4, 3), Columns{departments});
  EXPECT_EQ(shortlist.parents_of(own + 5, 1), Columns{1777});
  EXPECT_EQ(shortlist.parents_of(own + 6, 3), Columns{});
}

TEST(RankShortlist, FindsATenantsOwnParentAmongHundreds) {
  Fixture fixture;
  ColumnId parent = 0;
  for (std::uint32_t schema = 0; schema < 200; ++schema) {
    parent = fixture.add_table("shops", {"id"});
    fixture.catalog.tables.back().schema = schema;
  }
  const ColumnId dep = fixture.add_table("tills", {"id", "shop_id"}) + 1;
  fixture.catalog.tables.back().schema = 199;
  const Names names(fixture.schema, fixture.catalog);
  EXPECT_EQ(Shortlist(fixture.schema, names, fixture.findings.keys).parents_of(dep, 1),
            Columns{parent});
}

}  // namespace
}  // namespace spind::rank
