#include "pg/workload/parse.h"

#include "pg/compat.h"
#include "pg/session.h"

extern "C" {
#include "common/keywords.h"
#include "nodes/nodeFuncs.h"
#include "parser/scanner.h"
#include "utils/memutils.h"
}

namespace spind::pg {
namespace {

struct Search {
  NodeTest test;
  bool is_raw;
  List* found;
};

bool search_below(Node* node, void* context) {
  auto* search = static_cast<Search*>(context);
  if (node == nullptr) return false;
  if (search->test(node)) {
    search->found = lappend(search->found, node);
    return false;
  }
  return search->is_raw ? raw_expression_tree_walker(node, as_tree_walker(search_below), search)
                        : expression_tree_walker(node, as_tree_walker(search_below), search);
}

// Letters also start constants such as E'' and U&''.
bool starts_name(const char* text) {
  const bool is_letter = isalpha(static_cast<unsigned char>(*text)) != 0 || IS_HIGHBIT_SET(*text);
  return *text == '"' || *text == '_' || (is_letter && text[1] != '\'' && text[1] != '&');
}

void dispatch(const workload::Code& code) {
  using Language = workload::Code::Language;
  if (code.language == Language::kPlpgsql) return read_plpgsql(code);
  workload::Fields columns =
      code.language == Language::kTree ? read_tree(code) : read_sql(code.text, code);
  if (code.take_columns) code.take_columns(std::move(columns));
}

}  // namespace

void run_on_text(const std::function<void()>& action) {
  try {
    guarded([&] { action(); });
  } catch (const ServerError& error) {
    const int category = ERRCODE_TO_CATEGORY(error.data()->sqlerrcode);
    if (category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK)
      throw;
    throw workload::Unreadable{};
  }
}

void check_depth() {
  if (stack_is_too_deep()) throw workload::Unreadable{};
}

std::vector<Node*> outermost(Node* expression, NodeTest test, bool is_raw) {
  Search search{test, is_raw, NIL};
  run_on_text([&] { search_below(expression, &search); });
  return nodes_in(search.found);
}

std::vector<Lexeme> lexemes_of(const std::string& text) {
  std::vector<Lexeme> lexemes;
  run_on_text([&] {
    core_yy_extra_type state;
    core_yyscan_t scanner = scanner_init(text.c_str(), &state, &ScanKeywords, ScanKeywordTokens);
    core_YYSTYPE value;
    for (int start = 0; core_yylex(&value, &start, scanner) != 0;) {
      const bool is_name = starts_name(&text[start]);
      lexemes.push_back({static_cast<std::size_t>(start),
                         is_name ? value.keyword : std::string_view(&text[start], 1), is_name});
    }
  });
  return lexemes;
}

// The parser's notices would quote the text, to the caller and in the log.
void parse_code(const workload::Code& code) {
  MemoryContext outer = CurrentMemoryContext;
  MemoryContext scratch =
      guarded([&] { return AllocSetContextCreate(outer, "spind parse", ALLOCSET_DEFAULT_SIZES); });
  with_settings({{"client_min_messages", "error"},
                 {"log_min_messages", "error"},
                 {"standard_conforming_strings", "on"}},
                [&] {
                  MemoryContextSwitchTo(scratch);
                  try {
                    dispatch(code);
                  } catch (const workload::Unreadable&) {
                    // What came before still counts.
                  }
                  MemoryContextSwitchTo(outer);
                });
  MemoryContextDelete(scratch);
}

}  // namespace spind::pg
