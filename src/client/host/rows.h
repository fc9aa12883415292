#pragma once

#include <vector>

#include "client/connection.h"
#include "core/app/database.h"

namespace spind::client {

// Hands out the rows of a result as the core takes them.
inline void for_each_row(const Result& result, const std::function<void(app::Row)>& visit) {
  std::vector<const char*> cells(result.columns());
  for (int row = 0; row < result.rows(); ++row) {
    for (int column = 0; column < result.columns(); ++column) {
      cells[column] = result.is_null(row, column) ? nullptr : PQgetvalue(result.get(), row, column);
    }
    visit(app::Row(cells.data()));
  }
}

}  // namespace spind::client
