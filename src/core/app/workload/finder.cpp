#include "core/app/workload/finder.h"

#include <algorithm>

#include "core/app/catalog/loader.h"

namespace spind::app::workload {
namespace {

// A column that the run left out still hides one of an outer query.
constexpr const char* kColumnNames = R"(
    SELECT attrelid, attnum, attname FROM pg_attribute
    WHERE attrelid = ANY ($1::oid[]) AND attnum > 0 AND NOT attisdropped)";

// No key has more columns.
constexpr std::size_t kMostPairs = 32;

Field& field_at(Fields& fields, Attnum attnum) {
  if (std::ssize(fields) < attnum) fields.resize(attnum);
  return fields[attnum - 1];
}

JoinFinder::Sides sides_of(const auto& pairs) {
  JoinFinder::Sides sides;
  for (const auto& [left, right] : pairs) {
    sides.first.push_back(left);
    sides.second.push_back(right);
  }
  return sides;
}

}  // namespace

JoinFinder::JoinFinder(Database& database, const Contents& contents) {
  Oids tables;
  for (const TableEntry& table : contents.tables) {
    tables.insert(table.id);
    file(tables_, table.id, table.schema, table.name);
  }
  for (engine::ColumnId id = 0; id < contents.columns.size(); ++id) {
    if (contents.schema.columns[id].stands_alone) continue;
    field_at(fields_[contents.table_of(id).id], contents.columns[id].attnum) = {"", 1, id};
  }
  database.query(kColumnNames, {array_of(tables)}, [&](Row row) {
    Fields& fields = fields_[row.take<Oid>()];
    Field& field = field_at(fields, row.take<Attnum>());
    field.name = kept(row.take<std::string>());
  });
}

void JoinFinder::file(ByName& list, Oid id, std::string_view schema, std::string_view name) {
  for (const std::string_view qualifier : {kept(schema), std::string_view()}) {
    const auto [entry, is_new] = list.try_emplace({qualifier, kept(name)}, id);
    if (!is_new) entry->second = 0;
  }
}

void JoinFinder::add_view(Oid id, std::string_view schema, std::string_view name, Fields fields) {
  for (Field& field : fields) field.name = kept(field.name);
  if (fields_.try_emplace(id, std::move(fields)).second) file(views_, id, schema, name);
}

Relation JoinFinder::mention(Relation relation) {
  effort_.spend(relation.fields.size());
  std::map<std::size_t, std::size_t> renumbered;
  for (Field& field : relation.fields) {
    if (field.mention == 0) continue;
    field.mention = renumbered.try_emplace(field.mention, ++numbers_).first->second;
  }
  return relation;
}

Relation JoinFinder::mention(Oid id) {
  const auto entry = fields_.find(id);
  return entry == fields_.end() ? unknown_relation() : mention(Relation{entry->second});
}

Relation JoinFinder::mention(std::string_view schema, std::string_view name) {
  const ByName& list = tables_.contains({schema, name}) ? tables_ : views_;
  const auto entry = list.find({schema, name});
  Relation relation = mention(entry == list.end() ? 0 : entry->second);
  std::erase_if(relation.fields, [](const Field& field) { return field.name.empty(); });
  return relation;
}

void JoinFinder::equate(const Fields& left, const Fields& right) {
  for (std::size_t i = 0; left.size() == right.size() && i < left.size(); ++i) {
    const auto [a, b] = std::ranges::minmax(left[i], right[i], {}, &Field::mention);
    if (a.mention == 0 || a.mention == b.mention) continue;
    equalities_[{a.mention, b.mention}][alternative_].emplace(a.column, b.column);
  }
}

void JoinFinder::equate_using(Fields& fields, std::size_t a, std::size_t b,
                              const std::vector<std::string_view>& names) {
  for (const std::string_view name : names) {
    effort_.spend(fields.size());
    const auto start = fields.begin() + static_cast<std::ptrdiff_t>(a);
    const auto middle = fields.begin() + static_cast<std::ptrdiff_t>(b);
    const auto left = std::ranges::find(start, middle, name, &Field::name);
    const auto right = std::ranges::find(middle, fields.end(), name, &Field::name);
    if (left == middle || right == fields.end()) continue;
    equate({*left}, {*right});
    std::rotate(start, left, left + 1);
    fields.erase(right);
    ++a;
  }
}

std::set<JoinFinder::Sides> JoinFinder::take_joins() {
  std::set<Sides> joins;
  for (auto& [mentions, alternatives] : equalities_) {
    const Pairs outside = std::exchange(alternatives[0], {});
    if (alternatives.size() > 1) alternatives.erase(0);
    for (auto& [number, pairs] : alternatives) {
      if (pairs.size() + outside.size() > kMostPairs) continue;
      pairs.insert(outside.begin(), outside.end());
      Pairs mirrored;
      for (const auto& [left, right] : pairs) mirrored.emplace(right, left);
      // Two rows that only agree with each other do not refer to each other.
      if (pairs != mirrored) joins.insert(sides_of(std::min(pairs, mirrored)));
    }
  }
  equalities_.clear();
  alternative_ = 0;
  effort_ = {};
  return joins;
}

}  // namespace spind::app::workload
