// An SPI cursor over some columns of one relation.
//
// The planner evaluates the constant parts of index and statistics expressions, which are code of
// the table's owner.  So a scan is planned as that owner, as ANALYZE would run, whoever reads it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pg/compat.h"

extern "C" {
#include "tcop/dest.h"
#include "utils/portal.h"
#include "utils/resowner.h"
}

namespace spind::pg {

// Installs the planner hook, which does nothing to any other query.
void install_cursor_hook();

// Ends a resource owner, and with it the locks that the transaction would otherwise keep.
void release_locks(ResourceOwner owner);

enum class Access : std::uint8_t {
  kTable,      // its own rows, on the caller's privileges
  kPartition,  // its own rows, on the privileges already checked on the partitioned table
  kQuery,      // whatever selecting from it yields
};

struct ScanTarget {
  Oid relid = InvalidOid;
  Access access = Access::kTable;
  // Less than all only for a heap.
  BlockRange blocks;
};

// Must be closed, unless an error intervenes.  Needs an SPI connection.
class Cursor {
 public:
  Cursor(const ScanTarget& target, const std::vector<std::string>& columns,
         BufferAccessStrategy ring);

  // Returns the rows sent, which are fewer than asked only at the end.
  std::uint64_t fetch(std::size_t rows, DestReceiver* receiver);
  void close();

 private:
  void steer(const ScanTarget& target, BufferAccessStrategy ring);

  // Holds the locks that planning takes on indexes, so that they do not pile up.
  ResourceOwner locks_ = nullptr;
  Portal portal_ = nullptr;
  TableScanDesc steered_ = nullptr;
};

}  // namespace spind::pg
