#include "core/rank/conditions/selectors.h"

#include <algorithm>
#include <set>
#include <span>

namespace spind::rank {
namespace {

// A table of types has little else than their names.
constexpr std::size_t kMostTypeTexts = 4;

bool is_better(const Mention& a, const Mention& b) {
  return !a.tables.empty() && (b.tables.empty() || (a.is_whole && !b.is_whole));
}

bool most_name_tables(const std::vector<engine::Value>& values,
                      const std::vector<Mention>& mentions) {
  std::int64_t by_value = 0;
  std::int64_t by_row = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::int64_t vote = mentions[i].tables.empty() ? -1 : 1;
    by_value += vote;
    by_row += vote * static_cast<std::int64_t>(values[i].rows);
  }
  return !values.empty() && (by_value >= 0 || by_row >= 0);
}

}  // namespace

Selectors::Selectors(const Search& search) : search_(search), mentions_(search.facts) {
  const Facts& facts = search.facts;
  for (const engine::Dependency& each : facts.findings.into_keys) {
    facts.check_interrupts();
    if (each.dep.size() == 1 && each.counts.ref_distinct <= engine::kMostSpelledValues &&
        model::is_selector_word(facts.names.column(each.dep[0]).last_word())) {
      small_parents_[each.dep[0]].push_back(each.ref[0]);
    }
  }
}

bool Selectors::may_select(ColumnId column) const {
  const engine::Profile& profile = search_.profile(column);
  const engine::ClassId value_class = search_.facts.schema.columns[column].value_class;
  return profile.distinct > 0 && profile.distinct <= engine::kMostSpelledValues &&
         !search_.facts.names.column(column).is_measure &&
         search_.facts.catalog.tables[search_.facts.table_of(column)].primary_key !=
             Columns{column} &&
         (value_class == engine::kTextClass || value_class == engine::kUuidClass ||
          search_.is_whole_number(column) || search_.is_boolean(column));
}

bool Selectors::is_named_for(ColumnId selector, ColumnId column) const {
  const Name& name = search_.facts.names.column(selector);
  const Name& other = search_.facts.names.column(column);
  // In a table of just item_type and item_id, the first word is taken for a prefix and cut off.
  const std::string& whole_name = search_.facts.catalog.columns[selector].name;
  const bool differs_by_number = name.stem == other.stem && name.is_marked == other.is_marked;
  return selector != column && !other.stem.empty() && name.digits == other.digits &&
         !differs_by_number &&
         (name.text.starts_with(other.stem) || name.stem.ends_with(other.stem) ||
          whole_name.starts_with(other.stem));
}

// A few small numbers often get no suggestion.  A name that ends in "type" makes up for that.
Columns Selectors::possible_type_keys(ColumnId column) const {
  if (const Evidence* suggestion = search_.standings[column].suggestion) {
    const engine::Dependency& dependency = suggestion->dependency;
    return dependency.counts.ref_distinct <= engine::kMostSpelledValues ? dependency.ref
                                                                        : Columns{};
  }
  const auto entry = small_parents_.find(column);
  return entry == small_parents_.end() ? Columns{} : entry->second;
}

// Empty unless most rows name a table of their own, in one column or in two that stand side by
// side.  A table of permissions or of messages names the same ones over and over.
const Selectors::TypeTable& Selectors::type_table(ColumnId key) {
  const auto [entry, is_new] = type_tables_.try_emplace(key);
  TypeTable& types = entry->second;
  if (!is_new || search_.profile(key).null_rows > 0) return types;

  Columns texts = search_.columns_of(search_.facts.table_of(key));
  std::erase_if(texts, [&](ColumnId id) {
    return search_.facts.schema.columns[id].value_class != engine::kTextClass;
  });
  if (texts.empty() || texts.size() > kMostTypeTexts) return types;
  const std::vector<engine::SpelledRow> rows = search_.subsets.rows_of(key, texts);
  std::set<TableId> named;
  std::size_t rows_left = rows.size();
  for (const engine::SpelledRow& row : rows) {
    if (2 * (named.size() + rows_left--) <= rows.size()) break;
    Mention best;
    for (std::size_t i = 0; i < row.texts.size(); ++i) {
      Mention mention = mention_in(i == 0 ? row.texts[0] : row.texts[i - 1] + ' ' + row.texts[i]);
      if (!is_better(best, mention)) best = std::move(mention);
    }
    if (best.tables.empty()) continue;
    named.insert(best.tables[0]);
    types[row.token] = std::move(best);
  }
  if (2 * named.size() <= rows.size()) types.clear();
  return types;
}

const Selector& Selectors::describe(ColumnId column) {
  const auto [entry, is_new] = described_.try_emplace(column);
  Selector& selector = entry->second;
  if (!is_new) return selector;
  search_.facts.check_interrupts();
  selector.values = search_.subsets.values_of(column);
  for (const engine::Value& value : selector.values) {
    selector.mentions.push_back(mention_in(value.text));
  }
  selector.names_tables = most_name_tables(selector.values, selector.mentions);
  if (selector.names_tables || selector.values.empty()) return selector;

  for (const ColumnId key : possible_type_keys(column)) {
    const TypeTable& types = type_table(key);
    if (types.empty()) continue;
    std::vector<Mention> mentions;
    for (const engine::Value& value : selector.values) {
      const auto type = types.find(value.token);
      mentions.push_back(type == types.end() ? Mention{} : type->second);
    }
    if (most_name_tables(selector.values, mentions)) {
      selector.mentions = std::move(mentions);
      selector.names_tables = selector.is_indirect = true;
      break;
    }
  }
  return selector;
}

}  // namespace spind::rank
