// An SPI cursor over some columns of one relation, which is locked only while the cursor is open.
//
// The planner evaluates the constant parts of index and statistics expressions, which are code of
// the table's owner.  So a scan is planned as that owner, as ANALYZE would run, whoever reads it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "pg/catalog/locks.h"
#include "pg/compat.h"

extern "C" {
#include "tcop/dest.h"
#include "utils/portal.h"
}

namespace spind::pg {

// Installs the planner hook, which does nothing to any other query.
void install_cursor_hook();

// The action runs this query on any tables, which is then planned with no rights that one of their
// owners lacks.  If it has a view or a foreign table, that holds only for the code in indexes.
void with_safe_planning(const std::string& query, const std::function<void()>& action);

void with_fixed_printing(const std::function<void()>& action);

enum class Access : std::uint8_t {
  kTable,      // its own rows, on the caller's privileges
  kPartition,  // its own rows, on the privileges already checked on the partitioned table
  kQuery,      // whatever selecting from it yields
};

struct ScanTarget {
  Oid relid = InvalidOid;
  Access access = Access::kTable;
  // Only a heap is read in parts.
  bool is_whole = true;
  BlockRange blocks{0, 0};
  // Those sent before the scan gave way.
  std::uint64_t rows_sent = 0;
  bool is_cacheable = false;
};

// Sends up to so many rows, and returns how many.  They are fewer only when the cursor is done.
// The receiver must refuse a row once LockWatch::must_stop().
using FetchRows = std::function<std::uint64_t(std::size_t rows, DestReceiver* receiver)>;

// Is asked once the relation is locked and the caller's privileges are checked.
using IsNeeded =
    std::function<bool(const RelationFacts& relation, const std::vector<AttributeFacts>& columns)>;

// Has `read` fetch the target's rows under the active snapshot, by which the columns are named.
// Needs an SPI connection, and for Access::kQuery must run within while_locked().  Such a query
// runs under the current settings, while its receiver runs with_fixed_printing().
//
// Any other scan stops for a session that wants its lock.  It then reports the table as locked, and
// goes on from that row when it is called again.  `read` can thus be called several times.
Obstacle scan(ScanTarget& target, const std::vector<std::string>& columns,
              BufferAccessStrategy ring, const std::function<void(const FetchRows&)>& read,
              const IsNeeded& is_needed = nullptr);

}  // namespace spind::pg
