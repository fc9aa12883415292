#include "core/app/lessons.h"

#include <utility>

#include "core/app/reading.h"
#include "core/plan/registry.h"

namespace spind::app {

std::vector<rank::Lesson> lessons_of(Host& host, const Contents& contents) {
  const plan::Registry registry({}, host.store.decisions().find(), host.database.role());
  if (registry.decisions().empty()) return {};
  const ColumnIds ids(contents);
  std::vector<rank::Lesson> lessons;
  for (const Decision& decision : registry.decisions()) {
    if (!decision.relationship.is_plain() || !decision.digest.empty()) continue;
    if (auto sides = ids.of(decision.relationship)) {
      lessons.push_back({std::move(*sides), decision.approves()});
    }
  }
  return lessons;
}

}  // namespace spind::app
