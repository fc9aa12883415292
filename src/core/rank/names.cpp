#include "core/rank/names.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace spind::rank {
namespace {

constexpr std::size_t kShortestWord = 3;
// Shorter words turn up inside others by accident, so they count only where a word begins.
constexpr std::size_t kShortestInnerWord = 4;
constexpr std::size_t kLongestColumnPrefix = 4;
constexpr std::size_t kFewestCommonplace = 8;
constexpr std::size_t kFewestWithMarker = 3;

bool ends_with_word(const Name& name, std::string_view word) {
  if (word.size() < kShortestWord || !name.stem.ends_with(word)) return false;
  return word.size() >= kShortestInnerWord || name.starts_word(name.stem.size() - word.size());
}

bool contains_word(const Name& name, std::string_view word) {
  if (word.size() < kShortestWord) return false;
  const std::size_t at = name.stem.find(word);
  return at != std::string::npos && name.starts_word(at) &&
         (word.size() >= kShortestInnerWord || name.starts_word(at + word.size()));
}

bool has_word(const Name& name, const std::string& word) {
  return std::ranges::find(name.words, word) != name.words.end() ||
         (word.size() > kShortestInnerWord && name.stem.find(word) != std::string::npos);
}

bool begins_with(const Name& column, const Name& table, bool has_prefix) {
  const auto begins = [&](std::span<const std::string> words) {
    return !words.empty() && words.size() < column.words.size() &&
           std::equal(words.begin(), words.end(), column.words.begin());
  };
  return begins(table.words) ||
         (has_prefix && !table.words.empty() && begins(std::span(table.words).subspan(1)));
}

// The column's word only begins a longer one: state, statements.  Without separators that may also
// be two words, as in orderline, which is believed of a column that is marked as a reference.
bool is_root_of(const Name& column, const Name& table) {
  const std::string_view root = column.last_word();
  return !root.empty() && std::ranges::find(table.words, root) == table.words.end() &&
         std::ranges::any_of(table.words, [&](std::string_view word) {
           return word.starts_with(root) &&
                  (!column.is_marked || model::is_suffix(word.substr(root.size())));
         });
}

// country_iso, for the key iso of countries.  With a marker for a key, of_table() sees as much.
bool joins_table_and_key(const Name& column, const Name& table, const Name& key) {
  return !key.stem.empty() && !table.stem.empty() && column.text.starts_with(table.stem) &&
         column.text.ends_with(key.text) &&
         model::stem_of(
             std::string_view(column.text).substr(0, column.text.size() - key.text.size())) ==
             table.stem;
}

// A word that is the whole primary key of most tables is this schema's "id": recno.
Words markers_of(const Catalog& catalog, std::span<const std::string> known) {
  Words markers(known.begin(), known.end());
  std::map<Words, std::size_t> tables_by_key;
  for (const TableFacts& table : catalog.tables) {
    if (table.primary_key.size() != 1) continue;
    ++tables_by_key[catalog.vocabulary.words_of(catalog.columns[table.primary_key[0]].name)];
  }
  for (const auto& [words, tables] : tables_by_key) {
    if (words.size() == 1 && tables >= kFewestWithMarker && 2 * tables > catalog.tables.size()) {
      markers.push_back(words[0]);
    }
  }
  return markers;
}

template <typename Test>
float share_of_words(const Name& name, std::span<const float> rarities, Test counts) {
  float part = 0;
  float whole = 0;
  for (std::size_t i = 0; i < rarities.size(); ++i) {
    whole += rarities[i];
    if (counts(name.words[i])) part += rarities[i];
  }
  return whole > 0 ? part / whole : 0;
}

float share_of(std::string_view part, std::string_view whole) {
  return static_cast<float>(part.size()) / static_cast<float>(whole.size());
}

// Some styles begin every column of a table with the same few letters: o_custkey, o_total.
bool share_a_prefix(const std::vector<Words>& columns) {
  return columns.size() > 1 && std::all_of(columns.begin(), columns.end(), [&](const Words& words) {
           return words.size() > 1 && words[0] == columns[0][0] &&
                  (words[0].size() <= kLongestColumnPrefix || words[1][0] <= '9');
         });
}

}  // namespace

Names::Names(const engine::Schema& schema, const Catalog& catalog,
             std::span<const std::string> own_markers)
    : schema_(schema), catalog_(catalog) {
  const auto first_word = [](const Name& name) {
    std::size_t length = 1;
    while (length < name.stem.size() && !name.starts_word(length)) ++length;
    return length < name.stem.size() ? name.stem.substr(0, length) : std::string();
  };
  std::unordered_map<std::string, std::size_t> tables_by_prefix;
  for (const TableFacts& table : catalog.tables) {
    tables_.push_back(model::table_name(catalog.vocabulary.words_of(table.name)));
    ++tables_by_prefix[first_word(tables_.back())];
  }
  for (const Name& name : tables_) {
    const std::string prefix = first_word(name);
    prefix_lengths_.push_back(tables_by_prefix[prefix] > 1 ? prefix.size() : 0);
  }
  const Words markers = markers_of(catalog, own_markers);
  for (const engine::Table& table : schema.tables) read_columns(table, catalog, markers);
  // Those that stand alone in one table are neighbours too.
  while (columns_.size() < schema.columns.size()) {
    const auto first = static_cast<ColumnId>(columns_.size());
    ColumnId end = first;
    while (end < schema.columns.size() && schema.columns[end].table == schema.columns[first].table)
      ++end;
    read_columns({first, end - first, {}}, catalog, markers);
  }
  find_commonplace(catalog);
  find_namesakes();
  find_groups();
  weigh_words();
  const auto is_worded = [](const Name& name) { return name.is_marked || !name.stem.empty(); };
  have_words_ = 2 * std::ranges::count_if(columns_, is_worded) >= std::ssize(columns_);
}

void Names::find_groups() {
  std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> names;
  std::map<std::tuple<std::uint32_t, std::string_view, bool>, std::uint32_t> endings;
  for (ColumnId id = 0; id < columns_.size(); ++id) {
    const std::uint32_t schema = schema_of(schema_.columns[id].table);
    const ColumnId first = names.try_emplace({schema, columns_[id].text}, id).first->second;
    // Names such as c1 and c2 end in no word.
    const Name& name = columns_[first];
    const std::string_view ending = name.stem.empty() ? name.text : name.last_word();
    groups_.emplace_back(first,
                         endings.try_emplace({schema, ending, name.is_marked}, id).first->second);
  }
}

void Names::weigh_words() {
  std::unordered_map<std::string_view, float> tables_by_word;
  for (const Name& name : tables_) {
    for (const std::string& word : name.words) ++tables_by_word[word];
  }
  const auto rarities = [&](const Name& name) {
    std::vector<float> each;
    each.reserve(name.words.size());
    for (const std::string& word : name.words) {
      each.push_back(std::log1p(static_cast<float>(tables_.size()) / (1 + tables_by_word[word])));
    }
    return each;
  };
  std::ranges::transform(columns_, std::back_inserter(column_rarities_), rarities);
  std::ranges::transform(tables_, std::back_inserter(table_rarities_), rarities);
}

void Names::find_commonplace(const Catalog& catalog) {
  std::unordered_map<std::string_view, std::size_t> keys_by_name;
  for (const TableFacts& table : catalog.tables) {
    for (const ColumnId id : table.primary_key) ++keys_by_name[columns_[id].text];
  }
  for (const Name& name : columns_) {
    const auto entry = keys_by_name.find(name.text);
    is_commonplace_.push_back(entry != keys_by_name.end() && entry->second >= kFewestCommonplace &&
                              2 * entry->second > tables_.size());
  }
}

void Names::find_namesakes() {
  std::unordered_map<std::string_view, TableId> by_stem;
  for (TableId id = 0; id < tables_.size(); ++id) by_stem.emplace(tables_[id].stem, id);
  for (TableId id = 0; id < tables_.size(); ++id) {
    by_stem.emplace(std::string_view(tables_[id].stem).substr(prefix_lengths_[id]), id);
  }
  namesakes_.resize(columns_.size());
  for (ColumnId id = 0; id < columns_.size(); ++id) {
    // The longest ending that is a table's name; what comes before it is a role.
    const Name& name = columns_[id];
    for (std::size_t at = 0; at < (name.is_marked || name.is_actor ? name.stem.size() : 1); ++at) {
      if (!name.starts_word(at)) continue;
      const auto entry = by_stem.find(std::string_view(name.stem).substr(at));
      if (entry == by_stem.end()) continue;
      namesakes_[id] = {entry->second, of_table(id, entry->second).match};
      break;
    }
  }
}

std::optional<TableId> Names::better_named(ColumnId dep, Naming than) const {
  const auto [table, match] = namesakes_[dep];
  return match > than.match ? std::optional(table) : std::nullopt;
}

void Names::read_columns(const engine::Table& table, const Catalog& catalog,
                         std::span<const std::string> own_markers) {
  std::vector<Words> columns;
  for (ColumnId i = 0; i < table.column_count; ++i) {
    columns.push_back(catalog.vocabulary.words_of(catalog.columns[table.first_column + i].name));
  }
  const bool has_prefix =
      share_a_prefix(columns) && !schema_.columns[table.first_column].stands_alone;
  std::unordered_set<std::string> selected;
  for (const Words& words : columns) {
    Name name = model::column_name(std::span(words).subspan(has_prefix ? 1 : 0), own_markers);
    // In a narrow table the shared word may be the subject: tag_id, tag_name.
    if (has_prefix && name.stem.empty() && name.is_marked)
      name = model::column_name(words, own_markers);
    if (const std::string_view last = name.last_word(); model::is_selector_word(last)) {
      selected.insert(model::stem_of(name.stem.substr(0, name.stem.size() - last.size())));
    }
    columns_.push_back(std::move(name));
  }
  for (ColumnId i = 0; i < table.column_count; ++i) {
    const std::string& stem = columns_[table.first_column + i].stem;
    has_selector_.push_back(!stem.empty() && selected.contains(stem));
  }
}

// The column's name is the end of the table's.  What comes before it decides how much that says.
Naming Names::of_ending(ColumnId dep, TableId parent) const {
  const std::string_view stem = tables_[parent].stem;
  const std::string_view before = stem.substr(0, stem.size() - columns_[dep].stem.size());
  const TableId child = schema_.columns[dep].table;
  // orders.status_id, order_statuses
  if (child != parent && tables_[child].stem.starts_with(model::stem_of(before))) {
    const bool is_own =
        before.size() > prefix_lengths_[parent] || tables_[child].stem == model::stem_of(before);
    return {is_own ? NameMatch::kTable : NameMatch::kNeighbour, 1};
  }
  if (before.size() == prefix_lengths_[parent]) return {NameMatch::kUnprefixed, 1};
  return {NameMatch::kPart, 1};
}

// Tables that end alike point to one another: order_line_archive.order_id, order_archive.
bool Names::is_counterpart(ColumnId dep, TableId parent) const {
  const std::string_view core =
      std::string_view(tables_[parent].stem).substr(prefix_lengths_[parent]);
  const std::string_view stem = columns_[dep].stem;
  const TableId child = schema_.columns[dep].table;
  const std::size_t ending = stem.size() + 1;  // the stem may have lost a letter
  return child != parent && core.starts_with(stem) && core.size() >= ending + kShortestInnerWord &&
         tables_[child].stem.ends_with(core.substr(ending));
}

// sample_type_id, type_of_sample
bool Names::has_same_words(ColumnId dep, TableId parent) const {
  const Words& column = columns_[dep].words;
  std::span<const std::string> table(tables_[parent].words);
  if (prefix_lengths_[parent] > 0 && table.size() > column.size()) table = table.subspan(1);
  return column.size() > 1 && std::ranges::is_permutation(column, table);
}

// A whole word is no short form: not state of statements, nor entity of entity_watchers.
bool Names::is_short_for(ColumnId dep, std::string_view brief, TableId parent) const {
  const Name& table = tables_[parent];
  const std::size_t prefix = prefix_lengths_[parent];
  return columns_[dep].may_be_short &&
         (model::abbreviates(brief, table, 0) ||
          (prefix > 0 && model::abbreviates(brief, table, prefix))) &&
         std::ranges::find(table.words, brief) == table.words.end();
}

Naming Names::of_table(ColumnId dep, TableId parent) const {
  const Name& column = columns_[dep];
  const Name& table = tables_[parent];
  if (!table.text.empty() && column.unmarked == table.text) return {NameMatch::kTable, 1};
  if (column.stem.empty() || table.stem.empty()) return {};
  if (!column.digits.empty() && !table.digits.empty() && column.digits != table.digits) return {};
  const std::size_t prefix = prefix_lengths_[parent];
  const std::string_view core = std::string_view(table.stem).substr(prefix);

  if (column.stem == table.stem) return {NameMatch::kTable, 1};
  if (table.stem.ends_with(column.stem) && column.stem.size() >= kShortestWord) {
    return of_ending(dep, parent);
  }
  if (has_same_words(dep, parent)) return {NameMatch::kNeighbour, 1};
  for (const std::string_view ending : {std::string_view(table.stem), core}) {
    if (ends_with_word(column, ending)) return {NameMatch::kRole, share_of(ending, column.stem)};
  }
  if (is_counterpart(dep, parent)) return {NameMatch::kNeighbour, 0};
  if (parent == schema_.columns[dep].table && column.is_hierarchy) return {NameMatch::kRoleWord, 1};
  if (column.is_actor && table.is_people) return {NameMatch::kRoleWord, 0};
  for (const std::string_view brief : {std::string_view(column.stem), column.last_word()}) {
    if (is_short_for(dep, brief, parent)) {
      return {NameMatch::kAbbreviation, share_of(brief, column.stem)};
    }
  }
  if (begins_with(column, table, prefix > 0)) {
    return {column.is_marked ? NameMatch::kLeading : NameMatch::kSharedWord,
            share_of(core, column.stem)};
  }
  if (contains_word(column, core)) {
    return {column.is_marked ? NameMatch::kPart : NameMatch::kSharedWord, 0};
  }
  if (core.size() >= kShortestWord && model::abbreviates(core, column, 0))
    return {NameMatch::kAbbreviation, 0};
  if (is_root_of(column, table)) return {};
  if (contains_word(table, column.stem)) return {NameMatch::kPart, 0};
  if (ends_with_word(table, column.last_word()) || contains_word(table, column.last_word())) {
    return {NameMatch::kSharedWord, share_of(column.last_word(), column.stem)};
  }
  return {};
}

Naming Names::of_key(ColumnId dep, ColumnId ref) const {
  const Name& column = columns_[dep];
  const Name& key = columns_[ref];
  if (joins_table_and_key(column, tables_[schema_.columns[ref].table], key))
    return {NameMatch::kTable, 1};
  // A bare "id" says nothing of its table, nor does a name that most keys have.
  if ((key.stem.empty() && key.unmarked.empty()) || is_commonplace_[ref]) return {};
  if (column.text == key.text || (!key.stem.empty() && column.unmarked == key.text))
    return {NameMatch::kKey, 1};
  if (key.is_marked && !key.stem.empty() && key.digits.empty() &&
      (column.stem == key.stem || ends_with_word(column, key.stem))) {
    return {NameMatch::kRole, share_of(key.stem, column.stem)};
  }
  return {};
}

CommonWords Names::common_words(ColumnId dep, ColumnId ref) const {
  const TableId parent_id = schema_.columns[ref].table;
  const Name& column = columns_[dep];
  const Name& parent = tables_[parent_id];
  const Name& child = tables_[schema_.columns[dep].table];
  const auto in_parent = [&](const std::string& word) {
    return has_word(parent, word) || (!is_commonplace_[ref] && has_word(columns_[ref], word));
  };
  const auto in_child = [&](const std::string& word) {
    return &child != &parent && has_word(child, word);
  };
  const auto in_either = [&](const std::string& word) {
    return has_word(column, word) || in_child(word);
  };
  return {share_of_words(column, column_rarities_[dep], in_parent),
          share_of_words(parent, table_rarities_[parent_id], in_either),
          share_of_words(parent, table_rarities_[parent_id], in_child)};
}

bool Names::is_identifier(ColumnId id) const {
  const Name& name = columns_[id];
  return name.is_marked && (name.stem.empty() || of_table(id, schema_.columns[id].table).match >=
                                                     NameMatch::kUnprefixed);
}

bool Names::extends(TableId child, TableId parent) const {
  return tables_[child].stem.size() > tables_[parent].stem.size() &&
         contains_word(tables_[child], tables_[parent].stem);
}

}  // namespace spind::rank
