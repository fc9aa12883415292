#include "pg/workload/parse.h"

#include "pg/session.h"

extern "C" {
#include "common/keywords.h"
#include "parser/parser.h"
#include "parser/scanner.h"
#include "utils/memutils.h"
}

namespace spind::pg {
namespace {

// It allocates in the current memory context.
class ServerParser : public workload::Parser {
 public:
  std::vector<workload::Lexeme> lexemes_of(const std::string& text) override {
    std::vector<workload::Lexeme> lexemes;
    run_on_text([&] {
      core_yy_extra_type state;
      core_yyscan_t scanner = scanner_init(text.c_str(), &state, &ScanKeywords, ScanKeywordTokens);
      core_YYSTYPE value;
      for (int start = 0; core_yylex(&value, &start, scanner) != 0;) {
        lexemes.push_back({static_cast<std::size_t>(start), workload::starts_name(&text[start])
                                                                ? value.keyword
                                                                : text.substr(start, 1)});
      }
    });
    return lexemes;
  }

  workload::SyntaxTree parse(const std::string& text) override {
    List* statements = NIL;
    run_on_text([&] { statements = raw_parser(text.c_str(), RAW_PARSE_DEFAULT); });
    return syntax_of(statements);
  }
};

}  // namespace

void run_on_text(const std::function<void()>& action) {
  try {
    guarded([&] { action(); });
  } catch (const ServerError& error) {
    const int category = ERRCODE_TO_CATEGORY(error.data()->sqlerrcode);
    if (category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK)
      throw;
    throw workload::Refused{};
  }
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
                  ServerParser parser;
                  workload::read_code(code, parser);
                  MemoryContextSwitchTo(outer);
                });
  MemoryContextDelete(scratch);
}

}  // namespace spind::pg
