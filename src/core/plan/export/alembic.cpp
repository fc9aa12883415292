// A revision for Alembic, with SQLAlchemy 1.4 or later.
#include "core/plan/export/source.h"

namespace spind::plan {
namespace {

constexpr std::size_t kRevisionDigits = 12;

std::string python(const std::string& text) { return string_literal(text, true); }

Strings create_foreign_key(const Binding& binding, const Effect& effect) {
  return {"op.create_foreign_key(",
          subst("    %s, %s, %s, %s, %s,", python(effect.name), python(effect.table->name),
                python(binding.ref.name), list_literal(binding.dep_columns(), true),
                list_literal(binding.ref_columns(), true)),
          subst("    source_schema=%s, referent_schema=%s,", python(effect.table->schema),
                python(binding.ref.schema)),
          subst("    %s%spostgresql_not_valid=True,",
                effect.plain_timing == Timing::kImmediate ? "" : "deferrable=True, ",
                effect.plain_timing == Timing::kDeferred ? R"(initially="DEFERRED", )" : ""),
          ")"};
}

Strings alembic_command(const Binding& binding, const Command& command) {
  using Call = Command::Call;
  const Call call = call_for(binding, command);
  if (call == Call::kNone || call == Call::kValidate) {
    return call_with_text("execute(", sql_of(binding, command), ")", true);
  }
  const Effect& effect = *command.effect;
  if (call == Call::kAddKey) return create_foreign_key(binding, effect);
  const std::string name = python(effect.name);
  const std::string table = python(effect.table->name);
  const std::string schema = python(effect.table->schema);
  if (call == Call::kDropKey) {
    return {
        subst(R"(op.drop_constraint(%s, %s, type_="foreignkey", schema=%s))", name, table, schema)};
  }
  return {call == Call::kAddIndex ? "op.create_index(" : "op.drop_index(",
          call == Call::kAddIndex
              ? subst("    %s, %s, %s,", name, table, list_literal(effect.columns, true))
              : subst("    %s, table_name=%s,", name, table),
          subst("    schema=%s, postgresql_concurrently=True,", schema), ")"};
}

std::string function_body(Strings code) {
  if (std::ranges::all_of(code, [](const auto& line) { return line.empty() || line[0] == '#'; })) {
    code.emplace_back("pass");
  }
  return "    with op.get_context().autocommit_block():\n" + as_source(indented(code, "        "));
}

}  // namespace

std::string as_alembic(const Migration& migration) {
  const Language language{true, alembic_command};
  const Method up = program_up(migration, language);
  const Method down = program_down(migration, language);
  return subst(
      R"py("""Add the foreign keys that spind suggests

Save this in the folder versions, and set down_revision.
It can be run again after a failure.  Going down drops only what bears spind's comment.
"""

from contextlib import contextmanager

from alembic import op

revision = "%s"
down_revision = None  # what "alembic heads" printed before you saved this
branch_labels = None
depends_on = None


def upgrade():
%s

def downgrade():
%s

%s%s# op.execute would look for parameters in the text.
def execute(sql):
    if op.get_context().as_sql:
        raise RuntimeError("this revision asks the database; for a script, use spind export sql")
    return op.get_bind().exec_driver_sql(sql, execution_options={"no_parameters": True})


def holds(test):
    return execute("SELECT " + test).scalar()


@contextmanager
def transaction():
    execute("BEGIN")
    try:
        yield
    except BaseException:
        execute("ROLLBACK")
        raise
    execute("COMMIT")
)py",
      migration.catalog.server->sha256_hex(as_source(up.body)).substr(0, kRevisionDigits),
      function_body(up.body), function_body(down.body), as_source(up.routines),
      as_source(down.routines));
}

}  // namespace spind::plan
