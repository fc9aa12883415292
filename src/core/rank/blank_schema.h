// A run's tables as if they had no rows, and the links that their names propose.
#pragma once

#include <vector>

#include "core/rank/link.h"

namespace spind::rank {

class BlankSchema {
 public:
  // The facts must outlive this object.
  explicit BlankSchema(const Facts& real);
  BlankSchema(const BlankSchema&) = delete;

  // Their keys include the columns that are only named like their table's identifier.
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] const std::vector<engine::Dependency>& proposed() const { return proposed_; }

 private:
  engine::Findings findings_;
  Keys keys_;
  Facts facts_;
  std::vector<engine::Dependency> proposed_;
};

}  // namespace spind::rank
