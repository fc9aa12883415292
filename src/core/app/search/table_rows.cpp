#include "core/app/search/table_rows.h"

#include <algorithm>
#include <set>

#include "core/plan/sql/values.h"

namespace spind::app {
namespace {

using Cells = search::Tables::Cells;

// For one search.  What is fetched counts too, by its size.
constexpr std::int64_t kMostQueries = 200;
constexpr std::int64_t kMostRows = 3'000'000;
constexpr std::int64_t kBytesPerRow = 32;
// For one query.
constexpr std::int64_t kMostScanned = 500'000;
constexpr std::int64_t kMostByIndex = 10'000;
constexpr std::size_t kMostBytes = std::size_t{64} << 20;
constexpr std::size_t kLongestContainer = 8192;
constexpr std::size_t kNeededWishes = 3;

// As a document would have it, but for trailing zeros.
std::string spelled(const Operand& operand, const std::string& source) {
  return operand.is_number() || operand.is(type::kText) || operand.is(type::kVarchar)
             ? plan::as_text(operand, source)
             : subst("(to_jsonb(%s) #>> '{}')", for_json(operand, source));
}

// The others are compared as text.
bool takes_typed_literals(const Operand& operand) {
  return operand.is(TypeClass::kUuid) || operand.is(TypeClass::kInteger) ||
         operand.is(TypeClass::kNumeric);
}

// For a column that takes them.
bool is_value_of(const Operand& operand, std::string_view text) {
  if (operand.is(TypeClass::kUuid)) {
    std::string pattern(text);
    std::ranges::replace_if(
        pattern, [](char c) { return contains(std::string_view("0123456789abcdef"), c); }, '0');
    return pattern == "00000000-0000-0000-0000-000000000000";
  }
  const char* end = text.data() + text.size();
  std::int64_t whole = 0;
  double number = 0;
  const auto [stop, error] =
      operand.is(TypeClass::kInteger)
          ? std::from_chars(text.data(), end, whole)
          : std::from_chars(text.data(), end, number, std::chars_format::fixed);
  return stop == end && error == std::errc{} && std::isfinite(number);
}

// Writes the queries on one table.
class Picker {
 public:
  Picker(Reader& reader, const Table& table, const Attnums& columns)
      : reader_(reader), catalog_(reader.catalog()), table_(table), columns_(columns) {}

  // With `indexed`, only on the columns that an index serves.  Empty if it cannot hold.
  [[nodiscard]] std::string condition(const search::Test& test, bool indexed = false) const {
    Strings terms;
    for (const Attnum attnum : test.attnums) {
      if (!contains(columns_, attnum) || (indexed && !has_index(attnum))) continue;
      const Operand operand = operand_of(catalog_, table_.column(attnum));
      const bool is_typed = takes_typed_literals(operand);
      std::set<std::string> literals;
      for (const std::string& text : test.values) {
        if (!is_typed || is_value_of(operand, text))
          literals.insert(is_typed && operand.is_number() ? text : sql_literal(text));
      }
      if (literals.empty()) continue;
      terms.push_back(subst("%s IN (%s)",
                            (is_typed || operand.is(TypeClass::kText) ? plan::in_class : spelled)(
                                operand, name_of(attnum)),
                            join({literals.begin(), literals.end()}, ", ")));
    }
    return terms.empty() ? "" : '(' + join(terms, " OR ") + ')';
  }

  [[nodiscard]] std::string scan(const std::string& where, std::int64_t limit) const {
    return subst("(SELECT %s FROM %s t%s LIMIT %s) t",
                 join(spell_each(columns_, [&](Attnum attnum) { return name_of(attnum); }), ", "),
                 catalog_.scan_of(table_), where.empty() ? "" : " WHERE " + where, limit);
  }

  // A value that is too long comes as a null.
  [[nodiscard]] std::optional<std::vector<Cells>> read(const std::string& from,
                                                       std::size_t longest) const {
    const Strings cells = spell_each(columns_, [&](Attnum attnum) {
      return subst(
          "coalesce(CASE WHEN pg_column_size(%1) <= 4 * %2 THEN '=' || left(%3, %2 + 1) END, '')",
          name_of(attnum), longest,
          spelled(operand_of(catalog_, table_.column(attnum)), name_of(attnum)));
    });
    std::vector<Cells> rows;
    try {
      const std::string sql = subst("SELECT %s FROM %s", join(cells, ", "), from);
      for (const Strings& texts : reader_.database().read({&table_.id, 1}, sql)) {
        Cells& row = rows.emplace_back();
        for (const std::string& text : texts)
          row.push_back(text.empty() || text.size() > longest + 1 ? std::nullopt
                                                                  : std::optional(text.substr(1)));
      }
    } catch (const Error&) {
      return std::nullopt;
    }
    return rows;
  }

 private:
  [[nodiscard]] std::string name_of(Attnum attnum) const {
    return "t." + catalog_.quoted(table_.column(attnum).name);
  }

  [[nodiscard]] bool has_index(Attnum attnum) const {
    const Operand operand = operand_of(catalog_, table_.column(attnum));
    const bool is_compared_as_is = operand.is(type::kText) || operand.is(type::kVarchar) ||
                                   (takes_typed_literals(operand) && !operand.is(type::kOid));
    return is_compared_as_is && std::ranges::any_of(table_.indexes, [&](const Index& index) {
             return index.is_valid && !index.is_partial && index.columns.at(0) == attnum &&
                    index.operator_classes.at(0) == operand.type->operator_class &&
                    index.collations.at(0) == operand.collation;
           });
  }

  Reader& reader_;
  const Catalog& catalog_;
  const Table& table_;
  const Attnums& columns_;
};

}  // namespace

// A virtual column runs its owner's code.
Attnums readable_columns(Reader& reader, Oid id) {
  reader.load({id});
  Attnums attnums;
  const Table* table = reader.catalog().find(id);
  if (table == nullptr) return attnums;
  for (const Column& column : table->columns) {
    if (!column.is_virtual &&
        reader.database().access(id, {column.attnum}) <= Access::kVariesByRole)
      attnums.push_back(column.attnum);
  }
  return attnums;
}

// Turning another type into JSON would call any cast that its owner has defined.  A composite
// type's is never used.
std::string for_json(const Operand& operand, const std::string& source) {
  const auto is_built_in = [](Oid type) { return type < kFirstOwnType; };
  const Type& type = *operand.type;
  return is_built_in(type.id) || (type.kind == 'c' && std::ranges::all_of(type.fields, is_built_in))
             ? source
             : plan::printed(source);
}

void add_first_rows(Reader& reader, Oid table, const Attnums& columns, search::Relation& relation) {
  const Table& source = *reader.catalog().find(table);
  const Picker picker(reader, source, columns);
  const auto rows = picker.read(picker.scan("", search::kMostTriedRows), search::kMostExampleBytes);
  const Strings names = source.names_of(columns);
  for (const Cells& row : rows.value_or(std::vector<Cells>{})) {
    relation.owners.push_back(0);
    for (search::Field& field : relation.fields) {
      Strings& spellings = field.values.emplace_back();
      const auto place =
          static_cast<std::size_t>(std::ranges::find(names, field.name) - names.begin());
      if (place < row.size() && row[place]) spellings.push_back(*row[place]);
    }
  }
}

TableRows::TableRows(Reader& reader, const search::Matcher& matcher, const search::Example& example)
    : reader_(reader), matcher_(matcher), queries_left_(kMostQueries), rows_left_(kMostRows) {
  for (const search::Relation& relation : example) {
    for (const search::Field* field : relation.fields_and_containers()) {
      for (const Strings& spellings : field->values) {
        const std::size_t size = spellings.empty() ? 0 : spellings[0].size();
        if (!field->is_container() || size <= kLongestContainer)
          longest_ = std::max(longest_, size);
      }
    }
  }
}

const Attnums& TableRows::columns_of(Oid table) {
  const auto [entry, is_new] = columns_.try_emplace(table);
  if (is_new) entry->second = readable_columns(reader_, table);
  return entry->second;
}

std::optional<std::vector<Cells>> TableRows::fetch(search::Fetch& fetch) {
  if (columns_of(fetch.table).empty()) return std::nullopt;
  const Table& table = *reader_.catalog().find(fetch.table);
  double estimate = 0;
  for (const Table* part : reader_.catalog().tree_of(table)) {
    if (!part->is_ordinary()) return std::nullopt;
    estimate += part->is_partitioned() ? 0 : std::max(part->rows, 0.0);
  }
  const auto rows =
      std::max(static_cast<std::int64_t>(estimate),
               static_cast<std::int64_t>(matcher_.columns_of(table.id)[0].table_rows));

  const Picker picker(reader_, table, columns_of(table.id));
  const bool has_keys = !fetch.keys.empty();
  Strings needed;
  Strings indexed;
  for (const search::Test& test : has_keys ? fetch.keys : fetch.wishes) {
    if (!has_keys && needed.size() == kNeededWishes) break;
    needed.push_back(picker.condition(test));
    if (has_keys || rows > kMostScanned) indexed.push_back(picker.condition(test, true));
  }
  const std::string where = join(needed, has_keys ? " AND " : " OR ");
  if (where.empty()) return std::vector<Cells>{};
  const std::string by_index = join(indexed, has_keys ? " AND " : " OR ");
  const std::string order =
      join(spell_each(fetch.wishes,
                      [&](const search::Test& wish) {
                        const std::string met = picker.condition(wish);
                        return met.empty() ? "" : subst("(%s IS TRUE)::integer", met);
                      }),
           " + ");
  fetch.limit = std::clamp(kMostBytes / longest_ / columns_of(table.id).size(),
                           search::kMostTriedRows, fetch.limit);
  // The limit also holds for a table that has outgrown its estimates.
  const std::string from =
      subst("(SELECT * FROM %s WHERE %s%s LIMIT %s) t",
            picker.scan(by_index, by_index.empty() ? 2 * rows + kMostByIndex : kMostByIndex), where,
            order.empty() ? "" : " ORDER BY " + order + " DESC", fetch.limit);

  const auto [entry, is_new] = answers_.try_emplace(from);
  const std::int64_t cost = by_index.empty() ? rows : std::min(rows, kMostByIndex);
  if (!is_new || cost > std::min(rows_left_, kMostScanned) || queries_left_-- <= 0)
    return entry->second;
  rows_left_ -= cost;
  entry->second = picker.read(from, longest_);
  if (!entry->second) return std::nullopt;
  for (const Cells& row : *entry->second) {
    for (const auto& cell : row) rows_left_ -= cell ? std::ssize(*cell) / kBytesPerRow : 0;
  }
  return entry->second;
}

}  // namespace spind::app
