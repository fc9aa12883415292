// The rules on stored records, over a store in memory: who sees what, ids, and changes.
#include <list>
#include <tuple>

#include "core/app/decisions.h"
#include "core/app/ids.h"
#include "core/app/naming.h"
#include "core/app/runs.h"
#include "core/app/suggestions.h"
#include "core/app/watch.h"
#include "model_fixture.h"

namespace spind::app {
namespace {

template <typename Record>
struct MemoryShelf final : Shelf<Record> {
  static bool fits(const Record& record, const Where& where) {
    bool is_wanted = where.field == nullptr;
    Record::fields(record, [&]<typename Field>(std::string_view name, const Field& field) {
      if (where.field == nullptr || name != where.field) return;
      if constexpr (std::same_as<Field, std::string>) {
        is_wanted = field == std::get<std::string>(where.value);
      } else if constexpr (std::integral<Field>) {
        const std::int64_t value = field;
        const std::int64_t wanted = std::get<std::int64_t>(where.value);
        is_wanted = where.or_greater ? value >= wanted : value == wanted;
      }
    });
    return is_wanted;
  }

  void visit(const Where& where, const std::function<void(Record&&)>& action) override {
    for (const Record& record : all) {
      if (fits(record, where)) action(Record(record));
    }
  }
  void add(const Record& record) override { all.push_back(record); }
  std::size_t remove(const Where& where, const std::function<bool(const Record&)>& test,
                     IfBusy /*if_busy*/) override {
    return all.remove_if(
        [&](const Record& each) { return fits(each, where) && (!test || test(each)); });
  }

  std::list<Record> all;
};

struct MemoryStore final : Store {
  MemoryShelf<Run>& runs() override { return shelf<Run>(); }
  MemoryShelf<Scope>& scopes() override { return shelf<Scope>(); }
  MemoryShelf<Result>& results() override { return shelf<Result>(); }
  MemoryShelf<Skipped>& skipped() override { return shelf<Skipped>(); }
  MemoryShelf<Evidence>& evidence() override { return shelf<Evidence>(); }
  MemoryShelf<Unresolved>& unresolved() override { return shelf<Unresolved>(); }
  MemoryShelf<Numbered>& ids() override { return shelf<Numbered>(); }
  MemoryShelf<Decision>& decisions() override { return shelf<Decision>(); }
  MemoryShelf<Count>& counts() override { return shelf<Count>(); }
  RunId next_run_id() override { return ++last_run; }
  Id next_id() override { return ++last_id; }
  [[nodiscard]] std::string why_read_only() const override { return {}; }
  void lock_label(const std::string& /*label*/, Oid /*role*/) override {}

  template <typename Record>
  MemoryShelf<Record>& shelf() {
    return std::get<MemoryShelf<Record>>(shelves);
  }

  std::tuple<MemoryShelf<Run>, MemoryShelf<Scope>, MemoryShelf<Result>, MemoryShelf<Skipped>,
             MemoryShelf<Evidence>, MemoryShelf<Unresolved>, MemoryShelf<Numbered>,
             MemoryShelf<Decision>, MemoryShelf<Count>>
      shelves;
  RunId last_run = 0;
  Id last_id = 0;
};

constexpr Oid kAlice = 10;
constexpr Oid kBob = 11;

// Has only privileges.  Its queries find nothing, so a reader is handed its catalog.
struct FakeDatabase final : Database {
  explicit FakeDatabase(const Server& given) : facts(given) {}

  [[nodiscard]] const Server& server() const override { return facts; }
  [[nodiscard]] Time now() const override { return 0; }
  [[nodiscard]] void (*interrupt_check() const)() override {
    return [] {};
  }
  [[nodiscard]] Oid role() const override { return caller; }
  std::string name_of_role(Oid role) override { return role == kAlice ? "alice" : "bob"; }
  bool has_privileges_of(Oid role) override { return role == caller; }
  Access access(Oid table, const Attnums& attnums) override {
    Access worst = Access::kAllowed;
    for (const Attnum attnum : attnums) worst = std::max(worst, columns[{table, attnum}]);
    return worst;
  }
  void query(const char* /*sql*/, const Strings& /*parameters*/,
             const std::function<void(Row)>& /*visit*/) override {}
  std::vector<Strings> read(std::span<const Oid> /*tables*/, const std::string& /*sql*/) override {
    throw Error(sqlstate::kLockNotAvailable, {"a table stayed locked"});
  }
  void notice(const Message& /*message*/) override {}
  void warn(const Message& /*message*/) override {}
  void announce_changes(const std::string& payload) override { announced.push_back(payload); }

  const Server& facts;
  Oid caller = kAlice;
  std::map<ColumnAddress, Access> columns;
  Strings announced;
};

// Alice has run once.  She read both tables and the runner-up's, and suggested the link as id 1.
struct Stored : ShopTest {
  Stored() {
    add_run("nightly", {{link, 0.9}, {rival, 0.2}});
    Ids(host).of(link);
  }

  // The first parent is the suggested one.
  RunId add_run(const char* label, const std::vector<std::pair<Relationship, double>>& parents) {
    app::Run run;
    run.label = label;
    start_run(host, run);
    run.role = database.caller;
    store.runs().add(run);
    store.scopes().add(
        {run.run_id, 1, false, {link.dep, link.ref, rival.ref}, {2, 1, 1}, {kAlice}, {}});
    store.skipped().add(
        {.schema = "", .table = "", .column = {}, .reason = "", .run_id = run.run_id});
    int place = 0;
    for (const auto& [sides, score] : parents) {
      ++place;
      store.evidence().add(
          {run.run_id, label, sides, place, place == 1, score, {100}, {"because"}});
      Result result;
      result.run_id = run.run_id;
      result.sides = sides;
      store.results().add(result);
    }
    return run.run_id;
  }

  Count& add_check(std::int64_t orphans, std::optional<Change> change = {}, RunId check = 0) {
    Count& count = store.counts().all.emplace_back();
    describe(count, binding());
    count.run_id = check != 0 ? check : store.next_run_id();
    count.label = "nightly";
    count.role = database.caller;
    count.is_check = true;
    count.set_tally({100, orphans});
    count.change = change;
    return count;
  }

  Decision& add_decision(const Relationship& sides, Id id) {
    return store.decisions().all.emplace_back(
        Decision{id, sides, Verdict::kAccepted, kAlice, "old name", false, 0, "a note"});
  }

  // A new one, as for each call.
  Reader& reader() {
    latest_reader.emplace(host).catalog() = catalog;
    return *latest_reader;  // NOLINT(bugprone-unchecked-optional-access)
  }

  // The scores of the evidence, and the number of results.
  std::string seen_by(Oid role) {
    database.caller = role;
    const auto score_of = [](const Evidence& row) { return as_json(row.score); };
    const std::string scores = join(spell_each(reader().evidence(), score_of), " ");
    return subst("[%s] %s", scores, reader().results({}).size());
  }

  Relationship rival{orders.id, {2}, add_table("people", {"id"}).id, {1}};
  FakeDatabase database{server};
  Access& to_parent = database.columns[{link.ref, 1}];
  Access& to_rival = database.columns[{rival.ref, 1}];
  MemoryStore store;
  Host host{database, store, {}};
  std::optional<Reader> latest_reader;
};

TEST(Rows, ParseTheServersTextFormatAndSkipNulls) {
  const std::array<const char*, 7> cells{"4294967295", "", "t", "p", "1e+06", nullptr, "-7"};
  std::tuple<Oid, std::string, bool, char, double, int> fields{0, "x", false, 0, 0, 5};
  Row row(cells.data());
  std::apply([&](auto&... each) { row.fill(each...); }, fields);
  EXPECT_EQ(fields, std::tuple(4294967295U, "", true, 'p', 1e6, 5));
  EXPECT_EQ(row.take<Attnum>(), -7);
}

TEST(Rows, ParseArraysWithAnyBounds) {
  const std::array<const char*, 4> cells{"{}", "{7}", "[0:2]={12,0,-1}", nullptr};
  Row row(cells.data());
  for (const Attnums& expected : std::vector<Attnums>{{}, {7}, {12, 0, -1}, {}}) {
    EXPECT_EQ(row.take<Attnums>(), expected);
  }
}

TEST_F(Stored, ScoresAreForTheRoleThatRanAndThoseWhoMayReadAllItRead) {
  EXPECT_EQ(seen_by(kBob), "[0.9 0.2] 2");
  to_rival = Access::kDenied;
  EXPECT_EQ(seen_by(kAlice), "[0.9] 1");
  for (const Access access : {Access::kDenied, Access::kVariesByRole, Access::kDropped}) {
    to_rival = access;
    EXPECT_EQ(seen_by(kBob), "[null] 0");
    EXPECT_TRUE(says(join(reader().evidence().at(0).reasons, ""), "hidden"));
  }
  store.scopes().all.front().readers = {kBob};
  EXPECT_EQ(seen_by(kBob), "[0.9] 1");
}

TEST_F(Stored, WhatAViewShowedIsOnlyForTheRoleThatReadIt) {
  add_check(3);
  to_parent = Access::kVariesByRole;
  EXPECT_EQ(seen_by(kAlice), "[0.9 0.2] 2");
  EXPECT_EQ(latest_counts(reader()).size() + reader().skipped().size(), 2U);
  EXPECT_EQ(seen_by(kBob), "[] 0");
  EXPECT_EQ(latest_counts(reader()).size() + reader().skipped().size(), 0U);
}

TEST_F(Stored, AConditionsColumnMustBeReadableToo) {
  database.columns[{orders.id, 4}] = Access::kDenied;
  EXPECT_TRUE(reader().bind(link));
  link.condition = if_live;
  EXPECT_FALSE(reader().bind(link));
}

TEST_F(Stored, AHiddenIdLooksLikeOneThatWasNeverGivenOut) {
  const auto refusal = [&] { return error_of([&] { look_up(host, 1); }); };
  EXPECT_EQ(look_up(host, 1), link);
  to_parent = Access::kDenied;
  const std::string when_hidden = refusal();
  store.ids().all.clear();
  EXPECT_EQ(refusal(), when_hidden);
  EXPECT_TRUE(says(when_hidden, "42704"));
}

TEST_F(Stored, AfterADropTheNumbersAreOnlyForTheOwnerWhoCounted) {
  to_parent = Access::kDropped;
  const auto seen = [&](Oid caller, Oid owner, Change change) -> std::string {
    database.caller = kAlice;
    Count count = add_check(3, change);
    count.ref_owner = owner;
    database.caller = caller;
    return reader().may_see(count) ? as_json(count.orphan_rows) : "hidden";
  };
  EXPECT_EQ(seen(kAlice, kAlice, Change::kNew), "3");
  EXPECT_EQ(seen(kAlice, kBob, Change::kNew), "hidden");
  EXPECT_EQ(seen(kAlice, kBob, Change::kGone), "null");
  EXPECT_EQ(seen(kBob, kBob, Change::kGone), "hidden");
}

TEST_F(Stored, ADecisionIsPublicButItsDataAreNot) {
  child.type = type::kJsonb;
  link.subpath = "->'secret'";
  link.condition = if_selected;
  const auto listed = [&](Oid caller) {
    database.caller = caller;
    const auto row = as_listed(reader(), add_decision(link, 2)).value_or(ListedDecision{});
    return join({row.decision.role_name, join(row.names.dep_columns, ""),
                 row.condition.value_or(""), row.decision.note.value_or("")},
                ", ");
  };
  EXPECT_EQ(listed(kBob), "alice, customer_id->'secret', state = 7, a note");
  to_parent = Access::kDenied;
  EXPECT_EQ(listed(kAlice), "alice, customer_id->..., a note");
  EXPECT_EQ(listed(kBob), "alice, customer_id->...");
}

TEST_F(Stored, ARoleRetractsOnlyItsOwnDecisionEvenAfterARevoke) {
  add_decision(link, 1);
  to_parent = Access::kDenied;
  database.caller = kBob;
  EXPECT_TRUE(says(error_of([&] { retract(host, 1); }), "42704", "no decision"));
  database.caller = kAlice;
  retract(host, 1);
  EXPECT_TRUE(store.decisions().all.empty());
}

TEST_F(Stored, ASuggestionHasTheNewestScoreAndTheNewestCount) {
  const auto shown = [&] {
    const plan::Suggestion only = suggestions(reader()).at(0);
    return subst("%s %s %s", only.evidence.label, only.evidence.tally.orphan_rows,
                 name_of(only.status));
  };
  add_check(5);
  add_check(3);
  add_check(0).clear_tally();
  EXPECT_EQ(shown(), "nightly 3 needs_cleanup");
  add_run("by hand", {{link, 0.6}});
  EXPECT_EQ(shown(), "by hand 0 ready");
}

TEST_F(Stored, AnAcceptedRunnerUpTakesThePlaceOfTheSuggestion) {
  const auto parents = [&] {
    return spell_each(suggestions(reader()), [](const auto& row) { return row.names.ref_table; });
  };
  const Id id = Ids(host).of(rival);
  EXPECT_EQ(parents(), Strings{"customers"});
  add_decision(rival, id);
  EXPECT_EQ(parents(), Strings{"people"});
  EXPECT_EQ(watched(reader()).size(), 1U);
  add_key(orders, "key", true).relationship = rival;
  EXPECT_EQ(parents(), Strings{});
  EXPECT_EQ(watched(reader()).size(), 0U);
}

TEST_F(Stored, ARunReplacesOnlyThatOfItsLabelAndRole) {
  add_run("other", {{link, 0.1}});
  database.caller = kBob;
  add_run("nightly", {{link, 0.3}});
  database.caller = kAlice;
  add_run("nightly", {{link, 0.4}});
  EXPECT_EQ(seen_by(kAlice), "[0.4 0.3 0.1] 3");
  EXPECT_EQ(store.results().all.size(), 3U);
  EXPECT_EQ(store.runs().all.size(), 4U);
}

TEST_F(Stored, NamesAreCheckedAndPutInTableOrder) {
  const auto named = [&](const Strings& dep, const std::optional<Strings>& ref = {}) {
    return named_relationship(reader(), {orders.id, dep}, {customers.id, ref});
  };
  EXPECT_EQ(named({"customer_id"}), link);
  EXPECT_EQ(named({"state ->> 'a'"}).subpath, "->'a'");
  EXPECT_TRUE(says(error_of([&] { named({"State"}); }), "42703", "meant 'state'"));
  EXPECT_TRUE(says(error_of([&] { named({"id", "id"}); }), "42701"));
  EXPECT_TRUE(says(error_of([&] { named({"id", "state"}); }), "42830"));
  EXPECT_TRUE(says(error_of([&] { named({"id", "state[]"}); }), "0A000"));
  widen_link();
  EXPECT_EQ(named({"tenant", "customer_id"}, Strings{"tenant", "id"}), link);
  to_parent = Access::kDenied;
  EXPECT_TRUE(says(error_of([&] { named({"id", "state"}); }), "42501"));
}

TEST_F(Stored, AnIdIsKeptAndNeverGivenTwice) {
  store.ids().add({9, link});
  Ids ids(host);
  EXPECT_EQ(ids.of(link), 1);
  EXPECT_EQ(ids.of(rival, 2), 2);
  link.condition = if_live;
  EXPECT_EQ(ids.of(link, 9), 3);
  EXPECT_EQ(ids.of(link), 3);
  EXPECT_EQ(Ids(host, orders.id).of(link), 3);
}

TEST_F(Stored, ADecisionWithOnlyADigestWaitsForItsRelationship) {
  link.condition.attnum = 4;
  add_decision(link, 77).digest = digest("selects 7");
  link.condition = {4, ConditionKind::kSelects, "8"};
  EXPECT_EQ(Ids(host).of(link), 2);
  EXPECT_TRUE(watched(reader()).empty());
  link.condition = if_selected;
  EXPECT_EQ(Ids(host).of(link), 77);
  ASSERT_EQ(store.decisions().all.size(), 1U);
  EXPECT_EQ(watched(reader()).at(0).relationship, link);
}

TEST_F(Stored, IdsAndDecisionsGoWithADropButNotWithARevoke) {
  add_decision(link, 1);
  for (const Access access : {Access::kDenied, Access::kDropped}) {
    to_parent = access;
    forget_dropped(host);
    EXPECT_EQ(store.ids().all.size() + store.decisions().all.size(),
              access == Access::kDenied ? 2U : 0U);
  }
}

TEST_F(Stored, ACountIsComparedWithTheOneBefore) {
  const auto compared = [&](std::optional<Tally> tally, std::optional<std::int64_t> before,
                            bool was_below = false) {
    Count count;
    count.relationship = link;
    if (tally) count.set_tally(*tally);
    count.orphans_before = before;
    count.below_threshold = was_below;
    compare(count, 0.95);
    return (count.change ? name_of(*count.change) : "same") +
           (count.below_threshold.value_or(false) ? " below" : "");
  };
  EXPECT_EQ(compared(Tally{100, 5}, {}), "new");
  EXPECT_EQ(compared(Tally{100, 6}, 5), "more_orphans below");
  EXPECT_EQ(compared(Tally{100, 4}, 5), "fewer_orphans");
  EXPECT_EQ(compared(Tally{150, 5, 50}, 5), "same");
  EXPECT_EQ(compared(Tally{50, 5}, 5), "more_orphans below");
  EXPECT_EQ(compared(Tally{50, 5}, 5, true), "same below");
  EXPECT_EQ(compared({}, 5, true), "not_checked");
  EXPECT_EQ(compared(Tally{}, 5), "fewer_orphans");
  link.condition = if_selected;
  EXPECT_EQ(compared(Tally{}, 5), "not_checked");
}

TEST_F(Stored, ACountThatFailsLeavesANote) {
  Count count;
  Batch batch(database);
  try_recount(batch, count, binding());
  batch.run();
  EXPECT_EQ(count.note, "a table stayed locked");
  customers.kind = 'v';
  customers.is_trusted = false;
  try_recount(batch, count, binding());
  batch.run();
  EXPECT_TRUE(says(count.note.value_or(""), "its owner's code"));
  EXPECT_FALSE(count.tally());
}

TEST_F(Stored, ChangesAreThoseOfTheNewestCheckSinceTheRunAndTheWorstFirst) {
  add_check(9, Change::kNew);
  const RunId check = add_check(4, Change::kFewerOrphans).run_id;
  add_check(3, Change::kMoreOrphans, check);
  add_check(8, std::nullopt, check);
  add_check(2, Change::kFewerOrphans, check).below_threshold = true;
  const auto orphans_of = [](const ListedCount& row) { return as_json(row.count.orphan_rows); };
  EXPECT_EQ(spell_each(changes(host), orphans_of), (Strings{"2", "3", "4"}));
  add_run("nightly", {});
  EXPECT_TRUE(changes(host).empty());
}

TEST_F(Stored, OnlyAChangeIsAnnouncedAndOnlyByItsLabel) {
  std::vector counts{add_check(1), add_check(2, Change::kNew, 2), add_check(3, Change::kNew, 2)};
  add_to_history(host, std::span(counts).first(1));
  EXPECT_EQ(counts[0].id, 1);
  add_to_history(host, counts);
  EXPECT_EQ(database.announced, Strings{R"({"label" : "nightly", "run_id" : 2})"});
}

}  // namespace
}  // namespace spind::app
