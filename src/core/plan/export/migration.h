// The plans of many keys as one file that is committed, and runs on any copy of the database.  So
// it uses no id, no OID and nothing of spind's, and tests before it acts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/plan/export/graph.h"
#include "core/plan/steps/effect.h"

namespace spind::plan {

// Empty if nothing but its plan could hold it back.
std::string why_held_back(const Edge& edge);

struct MigratedKey {
  const Edge& edge;
  // In the catalog that the plan was made from.
  Binding binding;
  Plan plan;
  // Why it is left out; empty if it is not.
  std::string held_back;

  // It has no id, which means nothing on another copy.
  [[nodiscard]] std::string title() const;
  // The title, how the key stands, and what will start to fail or why the key is left out.
  [[nodiscard]] Strings remarks() const;
};

// Gives nothing if a table stayed locked.
using Planner = std::function<std::optional<Plan>(const Binding&, Id)>;

// Which keys every format takes.  The graph must outlive it.
class Migration {
 public:
  Migration(const Graph& of, const Planner& planner);
  Migration(const Migration&) = delete;
  Migration& operator=(const Migration&) = delete;
  Migration(Migration&&) = delete;
  Migration& operator=(Migration&&) = delete;
  ~Migration() = default;

  // Those that are not held back, last first.
  [[nodiscard]] std::vector<const MigratedKey*> to_take_back() const;

  const Graph& graph;
  // Without what unfinished plans have left, since other copies lack that.
  Catalog catalog;
  std::vector<MigratedKey> keys;
};

// What the way down says of a key that is valid already, and bears the mark.
inline constexpr const char* kAddedEarlier =
    "-- Not run, because spind added it before this export, perhaps in another migration.";

std::string as_sql(const Migration& migration);
std::string as_sql_transaction(const Migration& migration);
std::string as_sql_down(const Migration& migration);
std::string as_rails(const Migration& migration);
std::string as_django(const Migration& migration);
std::string as_alembic(const Migration& migration);

}  // namespace spind::plan
