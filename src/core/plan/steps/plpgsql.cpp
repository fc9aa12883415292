#include "core/plan/steps/plpgsql.h"

#include "core/plan/sql/citus.h"

namespace spind::plan {
namespace {

void print(const Statements& statements, const std::string& margin, std::string& text) {
  for (const Statement& statement : statements) {
    if (statement.text.empty()) continue;
    text += margin;
    text += replaced(statement.text, kBreak, '\n' + margin);
    if (!statement.end.empty()) {
      text += '\n';
      print(statement.body, margin + "    ", text);
      text += margin + statement.end;
    }
    text += ";\n";
  }
}

}  // namespace

std::string lines(std::string_view pattern) { return replaced(pattern, "\n", kBreak); }

std::string do_block(const Binding& binding, const Statements& statements, Strings variables) {
  std::string body = "BEGIN\n";
  print(local_settings(binding), "    ", body);
  print(statements, "    ", body);
  std::erase_if(variables, [&](const std::string& declaration) {
    return body.find(' ' + declaration.substr(0, declaration.find(' '))) == std::string::npos;
  });
  if (!variables.empty()) {
    body = subst("#variable_conflict use_column\nDECLARE %s;\n%s", join(variables, "; "), body);
  }
  std::string tag = "$$";
  while (body.find(tag) != std::string::npos) tag.insert(1, "x");
  return subst("DO %1%2%3END %1", tag, variables.empty() ? " " : "\n", body);
}

Statements local_settings(const Binding& binding) {
  if (!has_shards(binding)) return {};
  return {"SET LOCAL citus.propagate_set_commands = 'local'",
          subst("SET LOCAL lock_timeout = '%s'", kShortWait)};
}

Statement stop_if(const std::string& test, const Message& message) {
  return when(test,
              {subst(lines("RAISE %s\n    USING HINT = %s"),
                     sql_literal(replaced(message.text, "%", "%%")), sql_literal(message.hint))});
}

std::string regclass(const std::string& name) { return sql_literal(name) + "::regclass::oid"; }

std::string has_constraint(const Catalog& catalog, const Table& table, const std::string& name,
                           const char* more) {
  return subst(lines("EXISTS (SELECT FROM pg_constraint\n"
                     "        WHERE conrelid = %s AND conname = %s%s)"),
               regclass(catalog.name_of(table)), sql_literal(name), more);
}

std::string has_type(const Catalog& catalog, const Table& table, const Column& column) {
  return subst(lines("EXISTS (SELECT FROM pg_attribute WHERE attrelid = %s AND attname = %s\n"
                     "        AND atttypid = %s::regtype::oid%s)"),
               regclass(catalog.name_of(table)), sql_literal(column.name),
               sql_literal(catalog.types.at(column.type).sql),
               column.collation == 0
                   ? ""
                   : subst(" AND attcollation = %s::regcollation::oid",
                           sql_literal(catalog.collations.at(column.collation).sql)));
}

}  // namespace spind::plan
