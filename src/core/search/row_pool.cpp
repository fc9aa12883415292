#include "core/search/row_pool.h"

#include <algorithm>

namespace spind::search {
namespace {

constexpr std::size_t kMostWishedRows = 200;
// A table on the way has nothing to choose its rows by.
constexpr std::size_t kMostPassedRows = 1000;

}  // namespace

std::size_t RowPool::count_shared(const Values& values, const Rows& rows) {
  std::size_t shared = 0;
  for (auto run = std::ranges::upper_bound(values, 0U); run != values.end();) {
    const auto end = std::upper_bound(run, values.end(), *run);
    std::ptrdiff_t cells = 0;
    for (const Row* row : rows) {
      const auto [first, last] = std::equal_range(row->sorted.begin(), row->sorted.end(), *run);
      cells += last - first;
    }
    shared += std::min(cells, end - std::exchange(run, end));
  }
  return shared;
}

RowPool::RowPool(Tables& tables, const Example& example) : tables_(tables) {
  for (const Relation& relation : example) {
    std::vector<Values>& rows = of_relations_.emplace_back(example[relation.list].owners.size());
    for (const Field* field : relation.fields_and_containers()) {
      Values& values = of_fields_[field];
      for (Values& row : rows)
        row.push_back(values.emplace_back(value_of(field->values.at(values.size()))));
    }
    for (Values& row : rows) std::ranges::sort(row);
  }
}

// Trailing blanks make no other value, and a day is its midnight.
RowPool::Value RowPool::value_of(Strings spellings) {
  constexpr std::string_view kMidnight = "T00:00:00";
  if (spellings.empty()) return 0;
  for (std::size_t i = spellings.size(); i-- > 0;) {
    const std::string text = spellings[i];
    if (text.ends_with(' ')) spellings.push_back(text.substr(0, text.find_last_not_of(' ') + 1));
    if (text.ends_with(kMidnight))
      spellings.push_back(text.substr(0, text.size() - kMidnight.size()));
  }
  auto value = static_cast<Value>(spellings_.size());
  for (const std::string& text : spellings) {
    if (const auto known = values_.find(text); known != values_.end()) value = known->second;
  }
  if (value == spellings_.size()) spellings_.emplace_back();
  for (const std::string& text : spellings) {
    if (values_.try_emplace(text, value).second) spellings_[value].push_back(text);
  }
  return value;
}

std::optional<RowPool::Rows> RowPool::fetch(Fetch& fetch) {
  const auto fetched = tables_.fetch(fetch);
  if (!fetched) {
    ++failures_;
    return std::nullopt;
  }
  Known& known = known_[fetch.table];
  Rows rows;
  for (const Tables::Cells& cells : *fetched) {
    Row row;
    for (const auto& cell : cells) {
      row.cells.push_back(cell ? value_of({*cell}) : 0);
      row.lengths.push_back(cell ? cell->size() : 0);
    }
    std::ranges::sort(row.sorted = row.cells);
    const auto [kept, is_new] = known.rows.insert(std::move(row));
    if (is_new) known.by_key.clear();
    rows.push_back(&*kept);
  }
  return rows;
}

RowPool::Rows RowPool::seek(TableId table, const std::vector<Test>& wishes) {
  Fetch wanted{table, {}, wishes, kMostWishedRows};
  return fetch(wanted).value_or(Rows{});
}

RowPool::Values RowPool::key_in(const Row& row, TableId table, const Attnums& attnums) {
  const Attnums& columns = columns_of(table);
  Values key;
  for (const std::int16_t attnum : attnums) {
    const auto column = std::ranges::find(columns, attnum);
    if (column == columns.end() || key.emplace_back(row.cells[column - columns.begin()]) == 0)
      return {};
  }
  return key;
}

const std::map<RowPool::Values, RowPool::Rows>& RowPool::entered_by(const Step& step) {
  Known& known = known_[step.to()];
  const auto [entry, is_new] = known.by_key.try_emplace(step.entry());
  if (is_new) {
    for (const Row& row : known.rows)
      entry->second[key_in(row, step.to(), step.entry())].push_back(&row);
    entry->second.erase(Values{});
  }
  return entry->second;
}

RowPool::Rows RowPool::joined(Rows rows, const Route& route) {
  for (const Step& step : route) {
    const auto& by_key = entered_by(step);
    std::set<const Rows*> met;
    for (const Row* row : std::exchange(rows, {})) {
      const auto found = by_key.find(key_in(*row, step.from(), step.exit()));
      if (found != by_key.end() && met.insert(&found->second).second)
        rows.insert(rows.end(), found->second.begin(), found->second.end());
    }
  }
  return rows;
}

RowPool::Rows RowPool::follow(Rows rows, const Route& route, const std::vector<Test>& wishes) {
  for (const Step& step : route) {
    Known& known = known_[step.to()];
    std::set<std::pair<Attnums, Values>> missing;
    for (const Row* row : rows) {
      std::pair key(step.entry(), key_in(*row, step.from(), step.exit()));
      if (!key.second.empty() && !known.complete.contains(key) && missing.size() < kMostPassedRows)
        missing.insert(std::move(key));
    }
    if (!missing.empty()) {
      Fetch wanted{step.to(), {}, {}, kMostPassedRows};
      if (&step == &route.back() && step.fans_out() && !wishes.empty())
        wanted = {step.to(), {}, wishes, kMostWishedRows};
      for (std::size_t i = 0; i < step.entry().size(); ++i) {
        Strings& texts = wanted.keys.emplace_back(Test{{step.entry()[i]}, {}}).values;
        for (const auto& [entry, key] : missing)
          texts.insert(texts.end(), spellings_[key[i]].begin(), spellings_[key[i]].end());
      }
      const std::optional<Rows> found = fetch(wanted);
      if (found && found->size() < wanted.limit) known.complete.merge(missing);
      if (!missing.empty() && wanted.wishes.empty()) ++cuts_;
    }
    rows = joined(std::move(rows), {step});
  }
  return rows;
}

}  // namespace spind::search
