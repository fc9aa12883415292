#include "core/app/lessons.h"

#include <map>
#include <utility>

#include "core/plan/registry.h"

namespace spind::app {

std::vector<rank::Lesson> lessons_of(Host& host, const Contents& contents) {
  const plan::Registry registry({}, host.store.decisions().find(), host.database.role());
  if (registry.decisions().empty()) return {};
  std::map<ColumnAddress, engine::ColumnId> ids;
  for (engine::ColumnId id = 0; id < contents.columns.size(); ++id) {
    const Contents::ColumnRead& column = contents.columns[id];
    if (column.subpath.empty()) ids[{contents.table_of(id).id, column.attnum}] = id;
  }
  const auto find_all = [&](Oid table, const Attnums& attnums, engine::Columns& found) {
    for (const Attnum attnum : attnums) {
      if (const auto entry = ids.find({table, attnum}); entry != ids.end()) {
        found.push_back(entry->second);
      }
    }
    return !found.empty() && found.size() == attnums.size();
  };

  std::vector<rank::Lesson> lessons;
  for (const Decision& decision : registry.decisions()) {
    const Relationship& sides = decision.relationship;
    rank::Lesson lesson{{}, decision.approves()};
    if (sides.is_plain() && decision.digest.empty() &&
        find_all(sides.dep, sides.dep_attnums, lesson.sides.dep) &&
        find_all(sides.ref, sides.ref_attnums, lesson.sides.ref)) {
      lessons.push_back(std::move(lesson));
    }
  }
  return lessons;
}

}  // namespace spind::app
