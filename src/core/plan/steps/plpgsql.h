// A step that must test before it acts, so that it can be run twice, is a DO block.  It cannot set
// the search_path, which triggers need, so operands have exactly their operator's types, and
// functions that take others are qualified.
#pragma once

#include <string>

#include "core/model/message.h"
#include "core/plan/sql/values.h"

namespace spind::plan {

inline constexpr const char* kShortWait = "5s";

// Statements have no closing semicolon here, and empty ones are left out.
struct Statement {
  Statement(std::string sql) : text(std::move(sql)) {}  // NOLINT(google-explicit-constructor)
  Statement(const char* sql) : text(sql) {}             // NOLINT(google-explicit-constructor)
  Statement(std::string head, std::vector<Statement> nested, std::string foot)
      : text(std::move(head)), body(std::move(nested)), end(std::move(foot)) {}

  std::string text;
  std::vector<Statement> body;
  std::string end;
};
using Statements = std::vector<Statement>;

// Goes on with a statement in the next line.  Names and values may have line breaks of their own,
// which must not be indented, but cannot have this character.
inline constexpr std::string_view kBreak{"\0", 1};
// Turns a pattern's line breaks into those.
std::string lines(std::string_view pattern);

// It declares those of the variables that the statements use.
std::string do_block(const Binding& binding, const Statements& statements, Strings variables = {});
// What a block must set again after each commit.
Statements local_settings(const Binding& binding);

inline Statement when(const std::string& test, Statements then) {
  return {subst("IF %s THEN", test), std::move(then), "END IF"};
}
Statement stop_if(const std::string& test, const Message& message);

std::string regclass(const std::string& name);
// `more` adds to the test on its row of pg_constraint.
std::string has_constraint(const Catalog& catalog, const Table& table, const std::string& name,
                           const char* more = "");
// True while a column has the type and collation that it has in the snapshot.
std::string has_type(const Catalog& catalog, const Table& table, const Column& column);

}  // namespace spind::plan
