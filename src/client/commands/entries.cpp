#include "client/commands/entries.h"

#include <algorithm>
#include <map>
#include <set>

namespace spind::client {
namespace {

// The condition of a branch reads "column = value".  Such a relationship cannot be enforced.
std::string selector_of(const Row& row) {
  const std::string condition = row.text("condition");
  bool is_quoted = false;
  for (std::size_t at = 0; row["status"] == "monitor_only" && at < condition.size(); ++at) {
    is_quoted ^= condition[at] == '"';
    if (!is_quoted && condition.compare(at, 3, " = ") == 0) return condition.substr(0, at);
  }
  return "";
}

// A parent in the child's own schema is that tenant's copy.
Cells logical_key(const Row& row) {
  const std::string selector = selector_of(row);
  if (!selector.empty()) return {row["dep_table"], row["dep_columns"], selector};
  return {row["dep_table"], row["dep_columns"],
          row["condition"], row["ref_schema"] != row["dep_schema"] ? row["ref_schema"] : Cell(),
          row["ref_table"], row["ref_columns"]};
}

// Branches differ in confidence by their nature, and so in what a filter has accepted.
Cells standing_of(const Row& row, bool is_branch) {
  return {row["status"], is_branch ? Cell() : row["decision"],
          row.number("orphan_rows") > 0 ? "orphans" : Cell(),
          is_branch ? Cell() : row["confidence"]};
}

void describe(Entry& entry) {
  std::set<std::string> schemas;
  std::set<Cell> conditions;
  for (const Row& row : entry.members) {
    schemas.insert(row.text("dep_schema"));
    conditions.insert(row["condition"]);
  }
  entry.schemas.assign(schemas.begin(), schemas.end());
  if (conditions.size() > 1) entry.selector = selector_of(entry.members[0]);

  std::vector<Cells> standings;
  std::map<Cells, std::size_t> counts;
  for (const Row& row : entry.members) {
    ++counts[standings.emplace_back(standing_of(row, !entry.selector.empty()))];
  }
  const auto commonest =
      std::ranges::max_element(standings, {}, [&](const Cells& each) { return counts[each]; });
  entry.typical = commonest - standings.begin();
  for (std::size_t place = 0; place < standings.size(); ++place) {
    if (standings[place] != *commonest) entry.differing.push_back(place);
  }
}

}  // namespace

std::vector<Entry> entries_of(const Rows& rows) {
  std::vector<Entry> entries;
  std::map<Cells, std::size_t> places;
  for (const Row& row : rows.each()) {
    const auto [place, is_new] = places.try_emplace(logical_key(row), entries.size());
    if (is_new) entries.emplace_back();
    entries[place->second].members.push_back(row);
  }
  std::ranges::for_each(entries, describe);
  return entries;
}

}  // namespace spind::client
