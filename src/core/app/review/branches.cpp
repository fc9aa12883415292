#include "core/app/review/branches.h"

#include "core/engine/subsets.h"
#include "core/plan/sql/rows.h"
#include "core/rank/conditions/mentions.h"

namespace spind::app {
namespace {

using engine::ColumnId;

constexpr int kMostBranches = 200;
constexpr double kWholeNameProbability = 0.9;
constexpr double kPartNameProbability = 0.7;

struct Fork {
  ColumnId column = 0;
  ColumnId selector = 0;
  bool is_key_value = false;
};

bool is_id_word(const std::string& word) {
  return word == "id" || word == "uuid" || word == "guid";
}

// The nearest column of text that passes the test, one before rather than one after.
std::optional<ColumnId> text_beside(const rank::Facts& facts, ColumnId column,
                                    const std::function<bool(ColumnId)>& fits) {
  const engine::Table& table = facts.schema.tables[facts.table_of(column)];
  for (ColumnId distance = 1; distance < table.column_count; ++distance) {
    for (const ColumnId id : {column - distance, column + distance}) {
      if (id - table.first_column < table.column_count &&
          facts.schema.columns[id].value_class == engine::kTextClass && fits(id)) {
        return id;
      }
    }
  }
  return std::nullopt;
}

std::optional<Fork> fork_at(const Docket& docket, ColumnId column) {
  const rank::Facts& facts = docket.facts;
  const engine::Profile& profile = facts.findings.profiles[column];
  if (facts.schema.columns[column].stands_alone || profile.rows == 0 ||
      docket.is_declared(column)) {
    return std::nullopt;
  }
  const auto role_of = [&](ColumnId id) {
    return entry_part_of(split_words(facts.catalog.columns[id].name));
  };
  if (role_of(column) == EntryPart::kValue) {
    const auto key =
        text_beside(facts, column, [&](ColumnId id) { return role_of(id) == EntryPart::kKey; });
    return key ? std::optional(Fork{column, *key, true}) : std::nullopt;
  }
  const Words own = split_words(facts.catalog.columns[column].name);
  if (own.size() < 2 || !is_id_word(own.back())) return std::nullopt;
  const auto type = text_beside(facts, column, [&](ColumnId id) {
    const Words words = split_words(facts.catalog.columns[id].name);
    return words.size() == own.size() && std::equal(own.begin(), own.end() - 1, words.begin()) &&
           is_selector_word(stem_of(words.back()));
  });
  return type ? std::optional(Fork{column, *type}) : std::nullopt;
}

// The engine lists only columns of few values, and a table of keys and values may have any number.
void for_each_selecting_value(Docket& docket, const Fork& fork,
                              const std::function<void(const std::string&)>& action) {
  if (docket.facts.findings.profiles[fork.selector].distinct <= engine::kMostSpelledValues) {
    for (const engine::Value& value : docket.reading.engine.subsets().values_of(fork.selector)) {
      action(value.text);
    }
    return;
  }
  if (!fork.is_key_value) return;
  const Relationship pair = sides_of(docket.reading.contents, {fork.column}, {fork.selector});
  docket.reader.load({pair.dep});
  const std::optional<Binding> binding = docket.reader.bind(pair);
  if (!binding || !docket.can_afford(*binding, 0)) return;
  const OperandPair& columns = binding->pairs[0];
  const std::string sql = subst(
      R"(SELECT DISTINCT value FROM (SELECT %s COLLATE "C" AS value FROM %s AS dep WHERE %s) AS used )"
      "WHERE octet_length(value) <= %s AND value ~* 'id$' ORDER BY 1 LIMIT %s",
      plan::as_text(columns.ref, "dep." + binding->catalog.quoted(columns.ref.name)),
      plan::dependent_rows(*binding), plan::is_counted(*binding), engine::kLongestSpelling,
      kMostBranches);
  docket.batch.ask(*binding, sql, [action](const std::vector<Strings>& rows) {
    for (const Strings& row : rows) action(row.at(0));
  });
}

// The one table of that name, or the one in the column's own schema.
std::optional<ColumnId> key_of(const rank::Facts& facts, ColumnId column, rank::Mention mention) {
  const std::vector<rank::TableFacts>& tables = facts.catalog.tables;
  if (mention.tables.size() > 1) {
    std::erase_if(mention.tables, [&](engine::TableId id) {
      return tables[id].schema != tables[facts.table_of(column)].schema;
    });
  }
  if (mention.tables.size() != 1) return std::nullopt;
  const engine::Columns& key = tables[mention.tables[0]].primary_key;
  if (key.size() != 1 || !can_compare(facts.schema, column, key[0])) return std::nullopt;
  return key[0];
}

}  // namespace

void add_branches(Docket& docket, Leads& leads) {
  const rank::Facts& facts = docket.facts;
  const rank::Mentions mentions(facts);
  for (ColumnId column = 0; column < facts.schema.columns.size(); ++column) {
    facts.check_interrupts();
    const std::optional<Fork> fork = fork_at(docket, column);
    if (!fork) continue;
    for_each_selecting_value(docket, *fork, [&, column, fork = *fork](const std::string& value) {
      Words words = split_words(value);
      if (fork.is_key_value) {
        if (words.empty() || !is_id_word(words.back())) return;
        words.pop_back();
      }
      const rank::Mention mention = mentions.in(words);
      const std::optional<ColumnId> key = key_of(facts, column, mention);
      if (!key) return;
      Relationship sides = sides_of(docket.reading.contents, {column}, {*key});
      sides.condition = {docket.address_of(fork.selector).second, ConditionKind::kSelects, value};
      leads.add(sides, mention.is_whole ? kWholeNameProbability : kPartNameProbability, true,
                {"another column selects the parent, and its value names the parent"});
    });
  }
  docket.batch.run();
}

}  // namespace spind::app
