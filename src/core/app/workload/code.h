// Finds the equalities in SQL and PL/pgSQL with a host's parser, which looks nothing up and runs
// nothing.  Analysis would lock tables and run input functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/app/workload/finder.h"
#include "core/app/workload/syntax.h"

namespace spind::app::workload {

struct Code {
  enum class Language : std::uint8_t {
    kSql,  // in which $1 may stand for any constant
    kPlpgsql,
  };

  Language language;
  const std::string& text;
  // It starts with what a trigger is given.
  Scope& variables;
  JoinFinder& finder;
};

struct Lexeme {
  std::size_t start = 0;
  // An identifier or keyword as the server folds it, or else the first character.
  std::string word;
};

// Letters also start constants such as E'' and U&''.
bool starts_name(const char* lexeme);

// The parser does not take the text.
struct Refused : Unreadable {};

// PostgreSQL's lexer and grammar.  Both throw Refused.
class Parser {
 public:
  virtual ~Parser() = default;

  // Without the comments.
  virtual std::vector<Lexeme> lexemes_of(const std::string& text) = 0;
  // What raw_parser() gives, in the shape of libpg_query's JSON.  It may lack the tags and fields
  // that statement.cpp does not name.  Its words last as long as the parser.
  virtual SyntaxTree parse(const std::string& text) = 0;
};

// Tells the code's finder of all that can be read.  False if the parser refused any of it.
bool read_code(const Code& code, Parser& parser);

// The rest is for this folder.

// The columns of the last statement.
Fields read_sql(const std::string& text, const Code& code, Parser& parser);
Fields read_statement(const Syntax& statement, const Code& code);
// As read_code(), but it may throw.
bool read_plpgsql(const Code& code, Parser& parser);

}  // namespace spind::app::workload
