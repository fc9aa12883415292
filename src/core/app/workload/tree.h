// Views and BEGIN ATOMIC bodies, whose names the server has resolved.  Deparsing would lock tables.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "core/app/workload/finder.h"

namespace spind::app::workload {

// Tells the finder of the equalities in a pg_node_tree, as far as it can be read.  `equals` are the
// operators named "=".  The columns of the last query are handed over while their names last.
void read_tree(std::string text, const std::set<Oid>& equals, JoinFinder& finder,
               const std::function<void(Fields)>& take_columns = {});

}  // namespace spind::app::workload
