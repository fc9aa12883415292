#include "core/rank/shortlist.h"

#include <algorithm>
#include <utility>

namespace spind::rank {
namespace {

// A term that names more keys than this singles out none of them.
constexpr std::size_t kMostKeysPerTerm = 32;
constexpr std::size_t kShortestTerm = 3;
constexpr std::size_t kBriefLength = 3;  // what a short form is sure to keep, as in dept

void sort_unique(Columns& columns) {
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
}

}  // namespace

Shortlist::Shortlist(const engine::Schema& schema, const Names& names,
                     std::span<const std::vector<Columns>> keys)
    : schema_(schema), names_(names), by_table_(keys.size()) {
  for (TableId table = 0; table < keys.size(); ++table) {
    Columns& columns = by_table_[table];
    for (const Columns& key : keys[table]) columns.insert(columns.end(), key.begin(), key.end());
    sort_unique(columns);
    for (const ColumnId column : columns) {
      file(names.table(table).text, column);
      file(names.table(table).stem, column);
    }
  }
  // Whole names are filed first, so that parts of names never crowd them out.
  for (TableId table = 0; table < keys.size(); ++table) {
    const Name& name = names.table(table);
    const std::string_view core = std::string_view(name.stem).substr(names.prefix_length(table));
    for (const ColumnId column : by_table_[table]) {
      file(names.column(column).stem, column);
      file(names.column(column).unmarked, column);
      file(core, column);
      file(name.last_word(), column);
      file(core.substr(0, kBriefLength), column);
      if (name.is_people && of_people_.size() < kMostKeysPerTerm) of_people_.push_back(column);
    }
  }
}

void Shortlist::file(std::string_view term, ColumnId key_column) {
  if (term.empty()) return;
  Terms& nearby = by_schema_[names_.schema_of(schema_.columns[key_column].table)];
  for (Columns* columns : {&by_term_[term], &nearby[term]}) {
    if (columns->size() < kMostKeysPerTerm &&
        std::find(columns->begin(), columns->end(), key_column) == columns->end()) {
      columns->push_back(key_column);
    }
  }
}

void Shortlist::look_up(std::string_view term, TableId from, Columns& found) const {
  const auto add = [&](const Terms& terms) {
    if (const auto entry = terms.find(term); entry != terms.end()) {
      found.insert(found.end(), entry->second.begin(), entry->second.end());
    }
  };
  add(by_term_);
  const auto nearby = by_schema_.find(names_.schema_of(from));
  if (by_schema_.size() > 1 && nearby != by_schema_.end()) add(nearby->second);
}

Columns Shortlist::parents_of(ColumnId dep, std::size_t limit,
                              const std::function<bool(ColumnId)>& fits) const {
  const Name& name = names_.column(dep);
  const std::string_view stem = name.stem;
  const TableId table = schema_.columns[dep].table;

  Columns found;
  look_up(name.unmarked, table, found);
  for (std::size_t at = 0; at == 0 || at + kShortestTerm <= stem.size(); ++at) {
    look_up(stem.substr(at), table, found);
  }
  look_up(stem.substr(0, kBriefLength), table, found);
  for (const std::string& word : name.words) look_up(word, table, found);
  // orders.status_id may mean order_statuses, and shop_orders.tag_id may mean shop_tags.
  const std::string& own = names_.table(table).stem;
  look_up(own + name.stem, table, found);
  look_up(own + 'e' + name.stem, table, found);
  look_up(own.substr(0, names_.prefix_length(table)) + name.stem, table, found);
  if (name.is_hierarchy)
    found.insert(found.end(), by_table_[table].begin(), by_table_[table].end());
  if (name.is_actor) found.insert(found.end(), of_people_.begin(), of_people_.end());
  sort_unique(found);

  std::vector<std::pair<Naming, ColumnId>> ranked;
  for (const ColumnId ref : found) {
    if (ref == dep || !(fits ? fits(ref) : can_compare(schema_, dep, ref))) continue;
    const Naming naming = names_.of_column(dep, ref);
    if (naming.match != NameMatch::kNone) ranked.emplace_back(naming, ref);
  }
  std::ranges::stable_sort(ranked, std::greater{}, [&](const auto& each) {
    const TableId parent = schema_.columns[each.second].table;
    return std::pair(each.first, names_.schema_of(parent) == names_.schema_of(table));
  });
  Columns parents;
  for (std::size_t i = 0; i < std::min(limit, ranked.size()); ++i) {
    parents.push_back(ranked[i].second);
  }
  return parents;
}

}  // namespace spind::rank
