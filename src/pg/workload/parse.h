// Lends the server's parser to the core.
#pragma once

#include "core/app/workload/code.h"
#include "pg/guard.h"

extern "C" {
#include "nodes/pg_list.h"
}

namespace spind::pg {

namespace workload = app::workload;

// As app::Scan::parse().
void parse_code(const workload::Code& code);

// What raw_parser() gave, as workload::Parser::parse() gives it.
workload::SyntaxTree syntax_of(const List* statements);

// For an action that holds nothing but memory, so that its errors need no rollback.  Throws
// Refused in place of any error but a cancel.
void run_on_text(const std::function<void()>& action);

}  // namespace spind::pg
