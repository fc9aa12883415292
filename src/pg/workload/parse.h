// Finds the equalities in SQL with the server's parser, which looks nothing up and runs nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/app/workload/finder.h"
#include "pg/guard.h"

extern "C" {
#include "nodes/pg_list.h"
}

namespace spind::pg {

namespace workload = app::workload;

// As app::Scan::parse().
void parse_code(const workload::Code& code);

// The rest is for this folder.  What it allocates lasts until the code is done with.

// These return the columns of the last query.
workload::Fields read_tree(const workload::Code& code);
workload::Fields read_sql(const std::string& text, const workload::Code& code);
void read_plpgsql(const workload::Code& code);

struct Lexeme {
  std::size_t start = 0;
  // An identifier or keyword as the server folds it, or else the first character.
  std::string_view word;
  bool is_name = false;
};
std::vector<Lexeme> lexemes_of(const std::string& text);

// For an action that holds nothing but memory, so that its errors need no rollback.  Throws
// Unreadable in place of any error but a cancel.
void run_on_text(const std::function<void()>& action);

// The outermost nodes of an expression that the test picks.
using NodeTest = bool (*)(Node*);
std::vector<Node*> outermost(Node* expression, NodeTest test, bool is_raw);

// Call it in every recursion.
void check_depth();

template <typename Element = Node>
std::vector<Element*> nodes_in(const List* list) {
  std::vector<Element*> nodes(list_length(list));
  for (int i = 0; i < list_length(list); ++i) nodes[i] = static_cast<Element*>(list_nth(list, i));
  return nodes;
}

inline Node* as_node(void* node) { return static_cast<Node*>(node); }

}  // namespace spind::pg
