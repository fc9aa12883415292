// A migration as SQL, for psql and for the tools that take files of it.
#include "core/plan/export/operations.h"
#include "core/plan/steps/constraint.h"
#include "core/plan/steps/indexes.h"

namespace spind::plan {
namespace {

std::string as_comment(const std::string& text) {
  if (text.empty()) return {};
  return "-- " + replaced(replaced(text, "\n", "\n-- "), "\r", "\r-- ");
}

std::string script_of(const Binding& binding, const Operations& operations) {
  return join(
      spell_each(operations, [&](const Operation& each) { return sql_of(binding, each) + ';'; }),
      "\n");
}

// The id is for the reader, who may want to ask about the key.
std::string sql_remarks(const MigratedKey& key) {
  return as_comment(subst("%s: %s", key.edge.id.value_or(0), join(key.remarks(), "\n")));
}

std::string partition_check(const MigratedKey& key) {
  const Binding& binding = key.binding;
  const std::string same = has_same_partitions(key);
  if (same.empty()) return {};
  const Message other{subst("%s has other partitions than when this was exported",
                            binding.catalog.name_of(binding.dep)),
                      "Export again from this database, or use the format sql_transaction."};
  return do_block(binding, {stop_if(subst("NOT (%s)", same), other)}) + ';';
}

std::string with_warning(const Step& step) {
  return join({as_comment(step.warning), step.sql}, "\n");
}

std::string commented_out(const Steps& steps) {
  return as_comment(join(spell_each(steps, with_warning), "\n"));
}

// Nothing tells whether it came with this migration or with one that was merged long ago.
std::string earlier_key(const Edge& edge) {
  if (!is_enforced(edge.binding)) return {};
  const Binding binding = edge.binding.on_all_rows();
  Steps steps = constraint_undo(binding).steps;
  if (steps.empty()) return {};
  append(steps, index_undo_steps(binding));
  return join({as_comment(MigratedKey{edge, binding, {}, ""}.title()), kAddedEarlier,
               commented_out(as_script(binding, steps))},
              "\n");
}

}  // namespace

std::string as_sql(const Migration& migration) {
  Strings parts{
      "-- Foreign keys that spind suggests.  Read them, then run this with autocommit on."};
  for (const MigratedKey& key : migration.keys) {
    parts.push_back(key.held_back.empty()
                        ? join({sql_remarks(key), partition_check(key),
                                script_of(key.binding, way_up(key, Speaker::kSql))},
                               "\n")
                        : join({sql_remarks(key), commented_out(key.plan.steps)}, "\n"));
  }
  return join(parts, "\n\n") + '\n';
}

std::string as_sql_transaction(const Migration& migration) {
  Strings parts{
      R"(-- Foreign keys that spind suggests, for a tool that runs this file in one transaction.
-- Every lock named below is held until the commit, while indexes are built and all rows are checked.
-- From SHARE up it blocks writes to the table and its partitions.  ACCESS EXCLUSIVE blocks reads too,
-- and is also taken where a failed build has left an index to drop.  For busy tables, export "sql".)"};
  for (const MigratedKey& key : migration.keys) {
    Strings part{sql_remarks(key)};
    if (key.held_back.empty()) {
      const std::string locks = locks_at_once(key);
      if (!locks.empty()) part.push_back(as_comment(subst("Locks: %s.", locks)));
      part.push_back(script_of(key.binding, way_up_at_once(key)));
    }
    parts.push_back(join(part, "\n"));
  }
  return join(parts, "\n\n") + '\n';
}

std::string as_sql_down(const Migration& migration) {
  Strings parts{
      R"(-- Takes back the "sql" or "sql_transaction" that was exported together with it, in a transaction or
-- outside one.  It drops only what bears spind's comment, under ACCESS EXCLUSIVE on both tables of a key.
-- A constraint of your own that was validated stays valid.)"};
  for (const MigratedKey* key : migration.to_take_back()) {
    parts.push_back(join(
        {as_comment(key->title()), script_of(key->binding, way_down(*key, Speaker::kSql))}, "\n"));
  }
  for (const MigratedKey& key : migration.keys) {
    if (!key.held_back.empty()) parts.push_back(sql_remarks(key));
  }
  append(parts, spell_each(migration.graph.edges, earlier_key));
  return join(parts, "\n\n") + '\n';
}

}  // namespace spind::plan
