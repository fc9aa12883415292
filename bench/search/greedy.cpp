// Compares the shortlist of a search with the greedy baseline of Zhang, Chen and Ives, which joins
// only the best matches of each level.  The tables are like those of data/lake.sql, but lie in
// memory.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>

#include "core/engine/token_maker.h"
#include "core/search/domains.h"
#include "core/search/shortlist.h"

namespace spind::search {
namespace {

using engine::Token;

constexpr ClassId kDateClass = 1082;
constexpr std::size_t kExamples = 20;
constexpr std::size_t kResults = 10;

struct Values {
  const char* name;
  ClassId value_class;
  std::vector<Token> tokens;
};
using Table = std::vector<Values>;

Summary summary_of(ClassId value_class, std::span<const Token> tokens) {
  Sketcher sketcher(value_class, kMostHashes);
  sketcher.add(tokens, nullptr);
  return sketcher.finish();
}

class Lake final : public Index {
 public:
  TableId add(const std::string& name, const Table& table) {
    const TableId id = ++last_table_;
    std::vector<Summary> summaries;
    std::vector<Head> heads;
    for (const Values& column : table) {
      summaries.push_back(summary_of(column.value_class, column.tokens));
      heads.push_back({column.value_class, summaries.back().sketch.sample.lowest(kHeadHashes)});
    }
    const std::vector<DomainId> placed = domains_.place(id, heads);
    for (std::size_t i = 0; i < table.size(); ++i) {
      const ColumnAddress address{id, static_cast<std::int16_t>(i + 1)};
      const auto& [outline, sketch] = summaries[i];
      columns_.push_back({address, table[i].name, name, outline.rows, placed[i], outline});
      sketches_[address] = sketch;
      unions_.try_emplace(placed[i], kMostHashes).first->second.add(sketch.sample);
    }
    return id;
  }

  void visit_domains(const Probe& /*probe*/, const DomainVisitor& visit) override {
    for (const auto& [id, all] : unions_)
      visit(id, domains_.founder_of(id).value_class, all.finish());
  }
  std::vector<Column> members_of(std::span<const DomainId> domains) override {
    std::vector<Column> members = columns_;
    std::erase_if(members,
                  [&](const Column& c) { return std::ranges::count(domains, c.domain) == 0; });
    return members;
  }
  std::vector<Column> all_columns() override { return columns_; }
  std::vector<Sketch> sketches_of(std::span<const ColumnAddress> addresses) override {
    std::vector<Sketch> sketches;
    for (const ColumnAddress address : addresses) sketches.push_back(sketches_.at(address));
    return sketches;
  }
  bool may_read(ColumnAddress /*address*/) override { return true; }
  void poll() override {}

 private:
  TableId last_table_ = kNoTable;
  Domains domains_;
  std::vector<Column> columns_;
  std::map<ColumnAddress, Sketch> sketches_;
  std::map<DomainId, Sampler> unions_;
};

// Parties have orders, whose lines name items.  All families draw their values from the same lists.
struct Family {
  Table parties, items, orders, lines;

  explicit Family(std::mt19937& random) {
    const engine::TokenMaker maker(kTokenSeed);
    const std::size_t size = 10 + 1000 / (1 + random() % 200);
    std::size_t rows = size;
    const auto column = [&](const char* name, ClassId value_class, auto token_of_row) {
      Values values{name, value_class, {}};
      for (std::size_t row = 0; row < rows; ++row) values.tokens.push_back(token_of_row(row));
      return values;
    };
    const auto serial = [&](const char* name, std::size_t most) {
      return column(name, engine::kNumberClass,
                    [&](std::size_t row) { return engine::whole_token(1 + row % most); });
    };
    const auto number = [&](const char* name, std::size_t most) {
      return column(name, engine::kNumberClass,
                    [&](auto) { return engine::whole_token(1 + random() % most); });
    };
    const auto text = [&](const char* name, std::size_t choices) {
      return column(name, engine::kTextClass,
                    [&](auto) { return maker.text(name + std::to_string(random() % choices)); });
    };
    const auto date = [&](const char* name, std::size_t first, std::size_t days) {
      return column(name, kDateClass, [&](auto) {
        return engine::TokenMaker::scalar(kDateClass, first + random() % days);
      });
    };
    parties = {serial("id", rows), text("name", 20000), text("city", 300), date("joined", 0, 3000),
               number("credit", 50)};
    items = {serial("id", rows), text("title", 5000), number("weight", 900)};
    rows = 2 * size;
    orders = {serial("id", rows), number("party_id", size), text("status", 4),
              date("placed", 2900, 700), number("total", 20000)};
    rows = 4 * size;
    lines = {serial("id", rows), serial("order_id", 2 * size), number("item_id", size),
             number("quantity", 9), number("price", 200)};
  }

  // The party of the first order, up to two of its orders, and their lines, under meaningless
  // names.
  [[nodiscard]] Example example() const {
    const Token party = orders[1].tokens[0];
    std::vector<std::size_t> order_rows;
    std::vector<std::size_t> line_rows;
    for (std::size_t row = 0; row < orders[1].tokens.size() && order_rows.size() < 2; ++row) {
      if (orders[1].tokens[row] != party) continue;
      order_rows.push_back(row);
      line_rows.insert(line_rows.end(), {row, row + orders[1].tokens.size()});
    }
    std::string name = "a";
    std::size_t lists = 0;
    const auto relation = [&](std::size_t parent, const Table& table,
                              std::initializer_list<int> columns,
                              const std::vector<std::size_t>& rows) {
      Relation cut{name, parent, lists++, rows.size(), {}};
      for (const int column : columns) {
        std::vector<Token> tokens;
        tokens.reserve(rows.size());
        for (const std::size_t row : rows) tokens.push_back(table[column].tokens[row]);
        ++name[0];
        cut.fields.push_back({name, {summary_of(table[column].value_class, tokens)}});
      }
      return cut;
    };
    return {
        relation(0, parties, {1, 2, 3}, {static_cast<std::size_t>(engine::whole_value(party) - 1)}),
        relation(0, orders, {2, 3, 4}, order_rows), relation(1, lines, {3, 4}, line_rows)};
  }
};

// Offers only each relation's best matches.
class Greedy final : public Space {
 public:
  Greedy(Space& all, std::size_t width) : all_(all), width_(width) {}

  std::vector<Candidate> candidates(std::size_t relation) override {
    return best_matches(all_, relation, width_, SIZE_MAX);
  }

  [[nodiscard]] std::size_t relations() const override { return all_.relations(); }
  [[nodiscard]] std::size_t parent_of(std::size_t relation) const override {
    return all_.parent_of(relation);
  }
  std::optional<double> match(std::size_t relation, TableId table) override {
    return all_.match(relation, table);
  }
  std::vector<TableId> neighbours(TableId table) override { return all_.neighbours(table); }
  std::optional<double> join(std::size_t relation, TableId parent, TableId child) override {
    return all_.join(relation, parent, child);
  }
  void poll() override {}

 private:
  Space& all_;
  std::size_t width_;
};

void compare(std::size_t families) {
  std::mt19937 random(1);  // NOLINT(cert-*): runs must be comparable
  Lake lake;
  std::vector<Link> links;
  std::map<std::vector<TableId>, Example> examples;  // by their sources
  for (std::size_t number = 0; number < families; ++number) {
    const Family family(random);
    const std::string suffix = std::to_string(number);
    const TableId parties = lake.add("parties" + suffix, family.parties);
    const TableId items = lake.add("items" + suffix, family.items);
    const TableId orders = lake.add("orders" + suffix, family.orders);
    const TableId lines = lake.add("lines" + suffix, family.lines);
    links.insert(
        links.end(),
        {{orders, {2}, parties, {1}}, {lines, {2}, orders, {1}}, {lines, {3}, items, {1}}});
    // Spread evenly, since ties go to the earlier table.
    if (number * kExamples >= examples.size() * families)
      examples[{parties, orders, lines}] = family.example();
  }

  struct Method {
    const char* name;
    std::size_t width;  // zero for all matches
    double sources_first = 0;
    double scores = 0;
  };
  std::vector<Method> methods{{"correlated", 0}, {"greedy, 40", 40}, {"greedy, 20", 20}};
  for (const auto& [sources, example] : examples) {
    Shortlist search(lake, example, kNoTable, links);
    for (Method& method : methods) {
      Greedy greedy(search, method.width);
      const std::vector<Mapping> found =
          method.width == 0 ? top_k(search, kResults) : top_k(greedy, kResults);
      method.sources_first += !found.empty() && found[0].tables == sources ? 1 : 0;
      for (const Mapping& mapping : found) method.scores += mapping.score;
    }
  }
  for (const Method& method : methods) {
    std::printf("  %-12s sources first in %2.0f of %zu examples, %3.0f%% of the %zu best scores\n",
                method.name, method.sources_first, examples.size(),
                100 * method.scores / methods[0].scores, kResults);
  }
}

}  // namespace
}  // namespace spind::search

// The argument is the number of tables.
int main(int argc, char** argv) {
  spind::search::compare(std::max(1L, (argc > 1 ? std::atol(argv[1]) : 10000) / 4));
}
