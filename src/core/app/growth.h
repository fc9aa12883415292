// Growth is what orphans have above their baseline: the fewest that were counted since their
// relationship was first counted, or last accepted.  So no count forgives it by being stored, and
// each carries the baseline on, beyond the history that is kept.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "core/app/reader.h"

namespace spind::app {

bool is_accepted_since(const Count& count, const plan::Registry& registry);

// The baseline of the count that follows this one.
std::optional<std::int64_t> baseline_after(const Count& count, const plan::Registry& registry);

struct Baseline {
  Id id = 0;
  std::int64_t orphan_rows = 0;
  // Whether a check has set it that had nothing to compare with.
  bool is_first = false;

  static void fields(const Baseline& self, auto&& visit) {
    visit("id", self.id);
    visit("baseline", self.orphan_rows);
    visit("is_first", self.is_first);
  }
};

// Those of the next counts.  A role that has not counted yet takes over another's.
std::map<Id, Baseline> baselines(Reader& reader, const Where& where = {});

// Gives counts their baselines, before they are stored.
void set_baselines(Host& host, std::span<Count> counts);

}  // namespace spind::app
