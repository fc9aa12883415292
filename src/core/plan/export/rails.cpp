// A migration for Active Record 6.1 and later.
#include "core/plan/export/source.h"

namespace spind::plan {
namespace {

std::string ruby(const std::string& text) { return string_literal(text, false); }

// Version 6.1 has no word for a composite key, and passes over a wish to defer one.
Strings rails_command(const Binding& binding, const Command& command) {
  using Call = Command::Call;
  if (const Call call = call_for(binding, command); call != Call::kNone) {
    const Effect& effect = *command.effect;
    const std::string table = ruby(binding.catalog.name_of(*effect.table));
    const std::string name = ruby(effect.name);
    if (call == Call::kAddIndex) {
      return {subst("add_index %s, %s, name: %s, algorithm: :concurrently", table,
                    list_literal(effect.columns, false), name)};
    }
    if (call == Call::kDropIndex) {
      return {subst("remove_index %s, name: %s, algorithm: :concurrently", table, name)};
    }
    if (call == Call::kValidate) return {subst("validate_foreign_key %s, name: %s", table, name)};
    if (call == Call::kDropKey) return {subst("remove_foreign_key %s, name: %s", table, name)};
    if (binding.pairs.size() == 1 && effect.plain_timing == Timing::kImmediate) {
      return {subst("add_foreign_key %s, %s,", table, ruby(binding.catalog.name_of(binding.ref))),
              subst("  column: %s, primary_key: %s, name: %s, validate: false",
                    ruby(binding.dep_columns()[0]), ruby(binding.ref_columns()[0]), name)};
    }
  }
  return call_with_text("execute(", sql_of(binding, command), ")", false);
}

}  // namespace

std::string as_rails(const Migration& migration) {
  const Language language{false, rails_command};
  const Method up = program_up(migration, language);
  const Method down = program_down(migration, language);
  return subst(
      R"(# Foreign keys that spind suggests.  Save this as db/migrate/TIMESTAMP_add_foreign_keys.rb,
# or rename both the file and the class.
# It can be run again after a failure.  Going down drops only what bears spind's comment.
class AddForeignKeys < ActiveRecord::Migration[6.1]
  disable_ddl_transaction!

  def up
%s  end

  def down
%s  end

  private

%s%s  def holds?(test)
    connection.select_value("SELECT #{test}")
  end

  # The names above are whole, and take no prefix or suffix.
  def table_name_options(*)
    {}
  end
end
)",
      as_source(indented(up.body, "    ")), as_source(indented(down.body, "    ")),
      as_source(indented(up.routines, "  ")), as_source(indented(down.routines, "  ")));
}

}  // namespace spind::plan
