// The search's shortcuts against plain enumeration, on seeded random inputs.
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <set>

#include "core/search/domains.h"
#include "core/search/joinable.h"
#include "core/search/shortlist.h"
#include "core/search/similar.h"
#include "memory_host.h"

namespace spind::search {
namespace {

using Numbers = std::vector<int>;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }
  double share() { return (1 + below(20)) / 20.0; }
  Numbers numbers(int count) {
    const int first = below(4) * below(30);
    const int spread = 1 + below(60);
    Numbers numbers(count);
    for (int& number : numbers) number = first + below(spread);
    return numbers;
  }

 private:
  std::mt19937 random_;
};

void carry_on() {}

Numbers range(int first, int end) {
  Numbers numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Summary summary_of(const Numbers& numbers, std::size_t capacity = kMostHashes) {
  std::vector<engine::Token> tokens(numbers.size());
  std::ranges::transform(numbers, tokens.begin(), engine::whole_token);
  Sketcher sketcher(engine::kNumberClass, capacity);
  sketcher.add(tokens, nullptr);
  return sketcher.finish();
}

Head head_of(const Numbers& numbers) {
  return {engine::kNumberClass, summary_of(numbers).sketch.sample.lowest(kHeadHashes)};
}

// Small tables of numbers.  Every seventh column may not be read.
struct RandomIndex final : Index {
  RandomIndex(Dice& dice, TableId tables) {
    Domains domains;
    for (TableId table = 1; table <= tables; ++table) {
      const int rows = 1 + dice.below(40);
      std::vector<Head> heads;
      for (std::int16_t attnum = 1; attnum <= 4; ++attnum) {
        heads.push_back(head_of(values[{table, attnum}] = dice.numbers(rows)));
      }
      std::int16_t attnum = 0;
      for (const DomainId domain : domains.place(table, heads)) {
        const ColumnAddress address{table, ++attnum};
        const Summary summary = summary_of(values[address]);
        columns.push_back(
            {address, name(dice), name(dice), summary.outline.rows, domain, summary.outline});
        sketches[address] = summary.sketch;
        unions.try_emplace(domain, kMostHashes).first->second.add(summary.sketch.sample);
      }
    }
  }

  static std::string name(Dice& dice) {
    return std::array{"id", "city", "city_id", "total", "net_total", "age", "rank"}[dice.below(7)];
  }

  void visit_domains(const Probe& /*probe*/, const DomainVisitor& visit) override {
    for (const auto& [id, all] : unions) visit(id, engine::kNumberClass, all.finish());
  }
  std::vector<Column> members_of(std::span<const DomainId> domains) override {
    std::vector<Column> members = columns;
    std::erase_if(members,
                  [&](const Column& c) { return std::ranges::count(domains, c.domain) == 0; });
    return members;
  }
  std::vector<Column> all_columns() override { return columns; }
  std::vector<Sketch> sketches_of(std::span<const ColumnAddress> addresses) override {
    std::vector<Sketch> found;
    for (const ColumnAddress address : addresses) found.push_back(sketches.at(address));
    return found;
  }
  bool may_read(ColumnAddress address) override {
    return (4 * address.table + address.attnum) % 7 != 0;
  }
  void poll() override {}

  std::map<ColumnAddress, Numbers> values;
  std::vector<Column> columns;
  std::map<ColumnAddress, Sketch> sketches;
  std::map<DomainId, Sampler> unions;
};

// Scores drawn from few values, so that many tie, under bounds of any slack.
struct RandomSpace final : Space {
  RandomSpace(Dice& dice, TableId tables) : everything(tables) {
    std::iota(everything.begin(), everything.end(), 1);
    const int sparseness = 1 + dice.below(6);
    for (int relation = 0, count = 1 + dice.below(4); relation < count; ++relation) {
      parents.push_back(relation == 0 ? 0 : dice.below(relation));
      streams.emplace_back();
      for (const TableId table : everything) {
        const double score = dice.share();
        if (dice.below(5) > 0) {
          streams.back().push_back({table, score + dice.below(2) * dice.share()});
          if (dice.below(5) > 0) matches[{relation, table}] = score;
        }
        for (const TableId child : everything) {
          if (dice.below(sparseness) == 0) joins[{relation, table, child}] = -dice.below(8) / 16.0;
        }
      }
    }
  }

  [[nodiscard]] std::size_t relations() const override { return parents.size(); }
  [[nodiscard]] std::size_t parent_of(std::size_t relation) const override {
    return parents[relation];
  }
  std::vector<Candidate> candidates(std::size_t relation) override { return streams[relation]; }
  std::optional<double> match(std::size_t relation, TableId table) override {
    asked.insert({relation, table});
    const auto found = matches.find({relation, table});
    return found == matches.end() ? std::nullopt : std::optional(found->second);
  }
  std::vector<TableId> neighbours(TableId /*table*/) override { return everything; }
  std::optional<double> join(std::size_t relation, TableId parent, TableId child) override {
    const auto found = joins.find({relation, parent, child});
    return found == joins.end() ? std::nullopt : std::optional(found->second);
  }
  void poll() override {}

  std::vector<TableId> everything;
  std::vector<std::size_t> parents;
  std::vector<std::vector<Candidate>> streams;
  std::map<std::pair<std::size_t, TableId>, double> matches;
  std::map<std::tuple<std::size_t, TableId, TableId>, double> joins;
  std::set<std::pair<std::size_t, TableId>> asked;
};

// Every mapping with its score.  It looks at no bound and no list of neighbours.
std::map<std::vector<TableId>, double> enumerate(Space& space, TableId tables) {
  std::map<std::vector<TableId>, double> mappings{{{}, 0}};
  for (std::size_t relation = 0; relation < space.relations(); ++relation) {
    std::map<std::vector<TableId>, double> longer;
    for (const auto& [mapping, score] : mappings) {
      const TableId parent = relation == 0 ? kNoTable : mapping[space.parent_of(relation)];
      const std::size_t before = longer.size();
      std::vector<TableId> extended = mapping;
      extended.push_back(kNoTable);
      for (TableId table = 1; table <= tables && (relation == 0 || parent != kNoTable); ++table) {
        const std::optional<double> match = space.match(relation, table);
        if (!match) continue;
        const std::optional<double> join = relation == 0 ? 0 : space.join(relation, parent, table);
        extended.back() = table;
        if (join && *match + *join > 0) longer[extended] = score + *match + *join;
      }
      extended.back() = kNoTable;
      if (relation > 0 && longer.size() == before) longer[extended] = score;
    }
    mappings = std::move(longer);
  }
  return mappings;
}

// Returns the number of mappings found.
std::size_t expect_exhaustive(Space& space, TableId tables, std::size_t k) {
  const std::vector<Mapping> found = top_k(space, k);
  std::map<std::vector<TableId>, double> all = enumerate(space, tables);
  std::vector<double> best;
  best.reserve(all.size());
  for (const auto& [mapping, score] : all) best.push_back(score);
  std::ranges::sort(best, std::greater());
  EXPECT_EQ(found.size(), std::min(k, best.size()));
  for (std::size_t i = 0; i < std::min(found.size(), best.size()); ++i) {
    EXPECT_NEAR(found[i].score, best[i], 1e-9);
    EXPECT_NEAR(found[i].score, all.at(found[i].tables), 1e-9);
    all.erase(found[i].tables);
  }
  return found.size();
}

TEST(Search, TopKEqualsEnumeration) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const TableId tables = 1 + dice.below(9);
    RandomSpace space(dice, tables);
    expect_exhaustive(space, tables, 1 + dice.below(12));
  }
}

TEST(Search, TopKLeavesMostTablesUnread) {
  std::size_t asked = 0;
  std::size_t listed = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    RandomSpace space(dice, 60);
    for (std::size_t relation = 0; relation < space.relations(); ++relation) {
      for (Candidate& candidate : space.streams[relation]) {
        candidate.bound = space.match(relation, candidate.table).value_or(0);
        ++listed;
      }
    }
    space.asked.clear();
    top_k(space, 1);
    asked += space.asked.size();
  }
  EXPECT_LT(2 * asked, listed);
}

TEST(Search, TopKOfRealScoresEqualsEnumeration) {
  constexpr TableId kTables = 10;
  std::size_t results = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    RandomIndex index(dice, kTables);
    Example example;
    for (int relation = 0, count = 1 + dice.below(3); relation < count; ++relation) {
      const auto parent = static_cast<std::size_t>(relation == 0 ? 0 : dice.below(relation));
      const std::size_t list =
          relation == 0 || dice.below(2) == 0 ? example.size() : example[parent].list;
      example.push_back({RandomIndex::name(dice), parent, list, 3, {}});
      for (int fields = 1 + dice.below(3); fields > 0; --fields) {
        example.back().fields.push_back({RandomIndex::name(dice), {summary_of(dice.numbers(3))}});
      }
    }
    const auto table = [&] { return static_cast<TableId>(1 + dice.below(kTables)); };
    const auto column = [&] { return Attnums{static_cast<std::int16_t>(1 + dice.below(4))}; };
    std::vector<Link> links(12);
    for (Link& link : links) link = {table(), column(), table(), column(), dice.share()};
    Shortlist search(index, example, kNoTable, links);
    results += expect_exhaustive(search, kTables, 1 + dice.below(8));
  }
  EXPECT_GT(results, 100U);
}

TEST(Search, JoinableSkipsOnlyWhatCannotEnter) {
  std::size_t results = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    RandomIndex index(dice, 12);
    const Column& query = index.columns[dice.below(48)];
    const std::set<int> own(index.values[query.address].begin(), index.values[query.address].end());
    const std::vector<Joinable> all = find_joinable(index, {&query, 1}, {}, 48);
    const std::vector<Joinable> best = find_joinable(index, {&query, 1}, {}, 2);
    ASSERT_EQ(best.size(), std::min<std::size_t>(2, all.size()));
    EXPECT_TRUE(std::ranges::is_sorted(all, std::greater{}, &Joinable::confidence));
    for (std::size_t i = 0; i < best.size(); ++i, ++results) {
      const ColumnAddress place{best[i].table, best[i].attnums[0]};
      const auto shared = std::ranges::count_if(
          own, [&](int value) { return std::ranges::count(index.values[place], value) > 0; });
      EXPECT_EQ(place, (ColumnAddress{all[i].table, all[i].attnums[0]}));
      EXPECT_TRUE(index.may_read(place));
      EXPECT_EQ(best[i].containment, static_cast<double>(shared) / static_cast<double>(own.size()));
    }
  }
  EXPECT_GT(results, 30U);
}

TEST(Search, SamplesEstimateLargeColumns) {
  const Summary whole = summary_of(range(0, 50000));
  const Summary sampled = summary_of(range(0, 50000), 1024);
  EXPECT_EQ(sampled.sketch.sample.hashes, whole.sketch.sample.lowest(1024).hashes);
  EXPECT_FALSE(sampled.sketch.sample.is_complete);
  EXPECT_NEAR(sampled.outline.distinct, 50000, 5000);
  EXPECT_LT(distance(whole.sketch.histogram, sampled.sketch.histogram), 0.06);
  const auto contained = [&](const Numbers& numbers) {
    return containment(summary_of(numbers), sampled.outline, sampled.sketch.sample);
  };
  EXPECT_NEAR(contained(range(35000, 55000)), 0.75, 0.07);
  // Too few to be sampled: the ranges decide.
  EXPECT_GT(contained({7, 8}), 0.9);
  EXPECT_EQ(contained({-7, -8}), 0);
}

TEST(Search, DistanceIsTheWidestGap) {
  Dice dice(1);
  for (int round = 0; round < 200; ++round) {
    const Numbers a = dice.numbers(1 + dice.below(50));
    const Numbers b = dice.numbers(1 + dice.below(50));
    double widest = 0;
    for (int at = 0; at < 150; ++at) {
      const auto share = [&](const Numbers& numbers) {
        return static_cast<double>(std::ranges::count_if(numbers, [&](int n) { return n <= at; })) /
               static_cast<double>(numbers.size());
      };
      widest = std::max(widest, std::abs(share(a) - share(b)));
    }
    EXPECT_NEAR(distance(summary_of(a).sketch.histogram, summary_of(b).sketch.histogram), widest,
                1e-6);
  }
}

TEST(Search, NeighboursAreNearlyAlwaysTheNearest) {
  constexpr std::size_t kK = 10;
  Dice dice(1);
  std::vector<Histogram> histograms(800);
  for (Histogram& histogram : histograms) {
    histogram = summary_of(dice.numbers(1 + dice.below(30))).sketch.histogram;
  }
  engine::MemoryHost host;
  engine::Leader leader{host, host, {.processes = 1}, 1, {}};
  const Neighbours nearest = nearest_neighbours(leader, histograms, kK);
  leader.tuning = {.processes = 3, .min_parallel_values = 0};
  EXPECT_EQ(nearest_neighbours(leader, histograms, kK), nearest);
  std::size_t hits = 0;
  for (std::size_t own = 0; own < 100; ++own) {
    std::vector<double> all;
    all.reserve(histograms.size());
    for (const Histogram& other : histograms) all.push_back(distance(histograms[own], other));
    std::set<std::size_t> different{own};
    for (const Neighbour& neighbour : nearest[own]) {
      EXPECT_EQ(neighbour.distance, all[neighbour.position]);
      different.insert(neighbour.position);
    }
    EXPECT_EQ(different.size(), kK + 1);
    std::ranges::sort(all);
    hits += std::ranges::count_if(nearest[own], [&](Neighbour n) { return n.distance <= all[kK]; });
  }
  EXPECT_GE(hits, 950U);
}

TEST(Search, ColumnsThatOverlapALittleMergeOnlyWithSupport) {
  Domains domains;
  const auto place = [&](TableId table, const Numbers& a, const Numbers& b) {
    return domains.place(table, std::vector{head_of(a), head_of(b)});
  };
  const std::vector<DomainId> first = place(1, range(0, 20), range(100, 120));
  EXPECT_NE(first[0], first[1]);
  EXPECT_EQ(place(2, range(2, 22), range(100, 118)), first);
  // These resemble the first table's by 0.29 and by 0.43.
  EXPECT_EQ(place(3, range(11, 31), range(108, 128)), first);
  EXPECT_NE(place(4, range(11, 31), range(200, 220))[0], first[0]);

  const std::vector<Composite> composites = domains.composites(carry_on);
  ASSERT_EQ(composites.size(), 1U);
  EXPECT_EQ(composites[0].parts, first);
  EXPECT_EQ(composites[0].tables, (std::vector<TableId>{1, 2, 3}));
}

}  // namespace
}  // namespace spind::search
