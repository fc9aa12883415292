#include "core/app/advice.h"

#include "core/app/growth.h"
#include "core/app/naming.h"
#include "core/app/watch.h"
#include "core/plan/sql/queries.h"

namespace spind::app {

namespace {

std::optional<Error> why_untrusted(const Binding& binding) {
  const Table* untrusted = plan::untrusted_relation(binding);
  if (untrusted == nullptr) return std::nullopt;
  return Error(sqlstate::kInsufficientPrivilege,
               {subst("reading %s would run its owner's code with your privileges",
                      binding.catalog.name_of(*untrusted)),
                "Use SET ROLE to become its owner, or run the query that spind_ddl gives."});
}

// From the row of plan::recount_query().
Tally tally_in(const Strings& row, bool skips_deleted_rows) {
  Tally tally{std::stoll(row.at(0)), std::stoll(row.at(2)), std::stoll(row.at(3))};
  tally.null_rows = std::stoll(row.at(1)) - tally.total;
  if (skips_deleted_rows) {
    tally.deleted_orphan_rows = std::stoll(row.at(4)) - (tally.total - tally.matched());
  }
  return tally;
}

}  // namespace

std::vector<Strings> read(Database& database, const Binding& binding, const std::string& query) {
  if (const std::optional<Error> error = why_untrusted(binding)) throw Error(*error);
  return database.read(std::array{binding.dep.id, binding.ref.id}, query);
}

Tally recount(Database& database, const Binding& binding) {
  return tally_in(read(database, binding, plan::recount_query(binding)).at(0),
                  binding.relationship.skips_deleted_rows());
}

void Batch::ask(const Binding& binding, std::string query,
                std::function<void(const std::vector<Strings>&)> then, OnFailure otherwise) {
  if (const std::optional<Error> error = why_untrusted(binding)) {
    if (otherwise) otherwise(error->message().text);
    return;
  }
  queries_.push_back({{binding.dep.id, binding.ref.id}, std::move(query)});
  takers_.emplace_back(
      [then = std::move(then), otherwise = std::move(otherwise)](const Answer& answer) {
        if (!answer.error) return then(answer.rows);
        if (otherwise) otherwise(answer.error->message().text);
      });
}

void Batch::count(const Binding& binding, std::function<void(const Tally&)> then,
                  OnFailure otherwise) {
  const auto take = [then = std::move(then), skips = binding.relationship.skips_deleted_rows()](
                        const std::vector<Strings>& rows) { then(tally_in(rows.at(0), skips)); };
  ask(binding, plan::recount_query(binding), take, std::move(otherwise));
}

void Batch::run() {
  while (!queries_.empty()) {
    const std::vector<Answer> answers = database_.read_each(std::exchange(queries_, {}));
    const auto takers = std::exchange(takers_, {});
    for (std::size_t i = 0; i < answers.size(); ++i) takers[i](answers[i]);
  }
}

// It is no check: it takes no other count's place as the latest, and raises no alert.
ListedCount recount(Host& host, Id id) {
  Reader reader(host);
  const Binding binding = bound(reader, look_up(host, id));
  if (const std::string mismatch = type_mismatch(binding); !mismatch.empty()) {
    throw Error(sqlstate::kDatatypeMismatch, {mismatch});
  }
  Count count;
  count.id = id;
  count.role = host.database.role();
  count.counted_at = host.database.now();
  describe(count, binding);
  const std::string why = host.store.why_read_only();
  count.set_tally(recount(host.database, binding));
  if (!why.empty()) {
    host.database.notice({"the count is not stored, because " + why});
    return as_listed(count, true);
  }
  count.run_id = host.store.next_run_id();
  set_baselines(host, {&count, 1});
  const auto is_replaced = [&](const Count& old) {
    return old.is_recount() && old.id == id && old.role == count.role;
  };
  host.store.counts().remove({"dep_relid", binding.dep.id}, is_replaced, IfBusy::kSkip);
  host.store.counts().add(count);
  return as_listed(count, true);
}

std::vector<Orphan> orphans(Host& host, Id id, std::optional<std::int64_t> most_values,
                            bool on_all_rows) {
  const Relationship relationship = look_up(host, id);
  if (most_values.value_or(0) < 0) {
    throw Error(sqlstate::kInvalidParameter,
                {"max_rows must not be negative", "NULL lists every value."});
  }
  Reader reader(host);
  const Binding binding = bound(reader, on_all_rows ? relationship.on_all_rows() : relationship);
  std::vector<Orphan> listed;
  for (Strings& row : read(host.database, binding, plan::orphans_query(binding, most_values))) {
    listed.push_back({std::move(row.at(0)), std::stoll(row.at(1)), std::move(row.at(2))});
  }
  return listed;
}

}  // namespace spind::app
