#include "core/app/measure.h"

#include "core/app/reading.h"

namespace spind::app {
namespace {

Request request_for(const std::vector<Relationship>& relationships) {
  Request request;
  request.options.max_arity = 1;
  std::set<ColumnAddress>& columns = request.columns.emplace();
  for (const Relationship& sides : relationships) {
    for (const Attnum attnum : sides.dep_attnums) columns.emplace(sides.dep, attnum);
    for (const Attnum attnum : sides.ref_attnums) columns.emplace(sides.ref, attnum);
    if (sides.dep_attnums.size() > 1) request.options.max_arity = engine::kAnyArity;
  }
  std::vector<Oid>& tables = request.tables.emplace();
  for (const auto& [table, attnum] : columns) {
    if (tables.empty() || tables.back() != table) tables.push_back(table);
  }
  return request;
}

}  // namespace

std::map<Relationship, Tally> measure(Host& host, const std::vector<Relationship>& relationships,
                                      const std::optional<std::string>& label) {
  std::map<Relationship, Tally> tallies;
  if (relationships.empty()) return tallies;
  Request request = request_for(relationships);
  request.earlier_runs = own_current_runs(host, label);
  with_reading(host, std::move(request), [&](Reading& reading) {
    reading.scan->leader().tuning.early_stop = false;  // no candidate can fail
    tallies = reading.measure(relationships);
    reading.scan->close();
  });
  return tallies;
}

}  // namespace spind::app
