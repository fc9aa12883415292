// A migration for Django.  It changes no model, so it is all RunSQL.
#include "core/plan/export/source.h"

namespace spind::plan {
namespace {

constexpr const char* kConditionalRunSql = R"py(

class RunSQLIf(migrations.RunSQL):
    """Runs sql where the test holds, and else otherwise."""

    def __init__(self, test, otherwise, **kwargs):
        super().__init__(**kwargs)
        self.test = test
        self.otherwise = migrations.RunSQL(otherwise)

    def database_forwards(self, app_label, schema_editor, from_state, to_state):
        with schema_editor.connection.cursor() as cursor:
            cursor.execute("SELECT " + self.test)
            (holds,) = cursor.fetchone()
        chosen = super() if holds else self.otherwise
        chosen.database_forwards(app_label, schema_editor, from_state, to_state)
)py";

// Django sends each item of a list as it is, and looks for no parameters in it.
Strings statement_list(const char* argument, const Binding& binding, const Operations& operations) {
  Strings code{subst("%s=[", argument)};
  for (const Operation& operation : operations) {
    const std::string sql = sql_of(binding, operation);
    const bool is_long = sql.find('\n') != std::string::npos;
    append(code,
           indented(call_with_text(is_long ? "(" : "", sql, is_long ? ")," : ",", true), "    "));
  }
  code.emplace_back("],");
  return code;
}

Strings run_sql(const MigratedKey& key, const std::string& test) {
  const Binding& binding = key.binding;
  Strings arguments = test.empty() ? Strings{} : call_with_text("test=(", test, "),", true);
  append(arguments, statement_list("sql", binding, way_up(key, Speaker::kSql)));
  if (!test.empty()) {
    append(arguments, statement_list("otherwise", binding, way_up_with_other_partitions(key)));
  }
  append(arguments, statement_list("reverse_sql", binding, way_down(key, Speaker::kSql)));
  Strings code{test.empty() ? "migrations.RunSQL(" : "RunSQLIf("};
  append(code, indented(arguments, "    "));
  code.emplace_back(")");
  return code;
}

}  // namespace

std::string as_django(const Migration& migration) {
  std::vector<KeyCode> parts;
  bool has_tests = false;
  for (const MigratedKey& key : migration.keys) {
    parts.push_back({&key, {}});
    if (!key.held_back.empty()) continue;
    const std::string test = has_same_partitions(key);
    has_tests = has_tests || !test.empty();
    parts.back().code = run_sql(key, test);
  }
  std::vector<Routine> routines = share_code(parts, "add", true);
  for (Routine& routine : routines) routine.body.front().insert(0, "return ");

  Strings operations;
  for (const auto& [key, code] : parts) {
    if (!operations.empty()) operations.emplace_back();
    append(operations, comments(key->remarks()));
    append(operations, code);
    if (!code.empty()) operations.back() += ',';
  }
  return subst(
      R"(# Foreign keys that spind suggests.  Save this among an app's migrations, and fill in dependencies.
# It can be run again after a failure.  Going back drops only what bears spind's comment.
from django.db import migrations
%s

%sclass Migration(migrations.Migration):
    # Indexes are built concurrently, and keys are validated after their locks are released.
    atomic = False

    # The newest migration of this app, and of each app whose tables are named below.
    dependencies = [
        # ("shop", "0042_order_note"),
    ]

    operations = [
%s    ]
)",
      has_tests ? kConditionalRunSql : "", as_source(definitions(routines, true)),
      as_source(indented(operations, "        ")));
}

}  // namespace spind::plan
