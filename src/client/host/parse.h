// Lends libpg_query's parser to the core.
#pragma once

#include "core/app/workload/code.h"

namespace spind::client {

// As app::Scan::parse().  False if some SQL was passed over because the grammar refused it.
bool parse_code(const app::workload::Code& code);

// The server version whose grammar that is, as server_version_num.
int parser_version();

}  // namespace spind::client
