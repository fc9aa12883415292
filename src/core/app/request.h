// What a run is asked to do.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/engine/options.h"
#include "core/model/relationship.h"
#include "core/model/text.h"

namespace spind::app {

using namespace model;  // NOLINT(google-build-using-namespace)

enum class Compare : std::uint8_t { kValue, kText };

// A cache belongs to one stored run, which is known by its label and its start.
struct CacheOwner {
  std::string label;
  std::int64_t started_at = 0;
};

struct Request {
  // Without repeats.  If tables are named, the schemas are not used and are left empty.
  std::vector<Oid> schemas;
  Strings schema_names;
  std::optional<std::vector<Oid>> tables;
  // If set, just these of the schemas' tables.
  std::optional<std::vector<Oid>> batch;
  Strings exclude;
  // If set, no other column is read.
  std::optional<std::set<ColumnAddress>> columns;
  Compare compare = Compare::kValue;
  bool nested = false;
  // The placeholders come later, since their tokens depend on the run's seed.
  engine::Options options;
  std::string label;
  bool store = true;
  // The arguments by name.  Runs are comparable if these are equal.
  std::string as_json;
  // Where a host keeps caches: the caller's runs that may have left one, of which the first is
  // used,
  std::vector<CacheOwner> earlier_runs;
  // and the run to leave one for.
  std::optional<CacheOwner> cache_for;
};

}  // namespace spind::app
