// Writes the query that yields a search result's rows in the example's shape.
#pragma once

#include <string>
#include <vector>

#include "pg/search/index_tables.h"
#include "pg/search/shred.h"
#include "search/search.h"

namespace spind::pg {

struct ResultQuery {
  std::string sql;
  // In order of appearance, link tables included.
  std::vector<Oid> tables;
  // The paths of the fields that have no column.
  std::vector<std::string> unmatched;
};

// Call it within with_index_tables().
ResultQuery query_for(const IndexTables& tables, const Shredded& shredded,
                      const search::Result& result);

}  // namespace spind::pg
