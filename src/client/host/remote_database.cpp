#include "client/host/remote_database.h"

#include <numeric>

#include "client/host/rows.h"
#include "client/signals.h"

namespace spind::client {
namespace {

constexpr const char* kGrants = R"(
    SELECT c.oid, relkind, relnatts,
           has_schema_privilege(relnamespace, 'USAGE') AND NOT row_security_active(c.oid),
           has_table_privilege(c.oid, 'SELECT'), granted, dropped
    FROM pg_class c LEFT JOIN (
        SELECT attrelid,
               array_agg(attnum) FILTER (WHERE has_column_privilege(attrelid, attnum, 'SELECT')),
               array_agg(attnum) FILTER (WHERE attisdropped)
        FROM pg_attribute WHERE attisdropped OR attacl IS NOT NULL GROUP BY attrelid
    ) AS columns (oid, granted, dropped) USING (oid)
    WHERE relkind NOT IN ('i', 'I', 't'))";

// Most queries end before it is worth a connection to watch over them.
class GivingWay : public Watcher {
 public:
  GivingWay(LockWatch& watch, const Connection& busy) : watch_(watch), busy_(busy) {}
  ~GivingWay() override { watch_.stop(); }

  void tick() override {
    if (Clock::now() > from_ && watch_.start() && watch_.make_way(busy_)) has_cancelled_ = true;
  }
  [[nodiscard]] bool has_cancelled() const { return has_cancelled_; }

 private:
  LockWatch& watch_;
  const Connection& busy_;
  Clock::time_point from_ = Clock::now() + std::chrono::milliseconds(200);
  bool has_cancelled_ = false;
};

Connection& for_reading(Connection& connection) {
  connection.set("transaction_read_only", "on");
  connection.set("jit", "off");
  connection.set("lock_timeout", kLockTimeout);
  // A connection keeps its snapshot while others read, or while the throttle holds it back.
  connection.set("idle_in_transaction_session_timeout", "0");
  return connection;
}

app::Answer answer_in(const Result& result) {
  app::Answer answer;
  for (int row = 0; row < result.rows(); ++row) {
    Strings& cells = answer.rows.emplace_back();
    for (int column = 0; column < result.columns(); ++column) {
      cells.push_back(result.text(row, column));
    }
  }
  return answer;
}

}  // namespace

RemoteDatabase::RemoteDatabase(Connection& given, Listener& to_tell)
    : connection(for_reading(given)),
      listener(to_tell),
      facts(given),
      patience(facts.settings.lock_wait_ms),
      lock_watch(given) {}

Time RemoteDatabase::now() const {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

void (*RemoteDatabase::interrupt_check() const)() { return check_signals; }

std::string RemoteDatabase::name_of_role(Oid role) {
  if (roles_.empty()) {
    query("SELECT oid, rolname FROM pg_roles", {},
          [&](app::Row row) { row.fill(roles_[row.take<Oid>()]); });
  }
  return roles_[role];
}

app::Access RemoteDatabase::access(Oid table, const Attnums& attnums) {
  if (!grants_) {
    std::unordered_map<Oid, Grants> all;
    query(kGrants, {}, [&](app::Row row) {
      Grants& its = all[row.take<Oid>()];
      row.fill(its.kind, its.last_attnum, its.shows_all_rows, its.is_whole, its.granted,
               its.dropped);
    });
    grants_ = std::move(all);
  }
  using enum app::Access;
  const Grants& its = (*grants_)[table];
  const app::Access allowed = its.kind == 'v' || its.kind == 'f' ? kVariesByRole : kAllowed;
  app::Access worst = kAllowed;
  for (const Attnum attnum : attnums) {
    const bool may_read = its.shows_all_rows && (its.is_whole || contains(its.granted, attnum));
    const bool is_dropped = attnum > its.last_attnum || contains(its.dropped, attnum);
    worst = std::max(worst, is_dropped ? kDropped : may_read ? allowed : kDenied);
  }
  return worst;
}

// Only a VACUUM FULL of the catalogs can be in the way, and that is worth waiting for.
void RemoteDatabase::query(const char* sql, const Strings& parameters,
                           const std::function<void(app::Row)>& visit) {
  for_each_row(connection.query(sql, {parameters.begin(), parameters.end()}, nullptr,
                                {{"lock_timeout", "0"}}),
               visit);
}

std::vector<Strings> RemoteDatabase::read(std::span<const Oid> /*tables*/, const std::string& sql) {
  app::Answer answer = std::move(read_each(std::array{app::Query{{}, sql}}).at(0));
  if (answer.error) throw Error(*answer.error);
  return std::move(answer.rows);
}

// With row_security off, a policy that has appeared since the check of privileges fails the query
// rather than runs.  Floats are compared as they print.
std::vector<app::Answer> RemoteDatabase::read_each(std::span<const app::Query> queries) {
  const Error stayed_locked(sqlstate::kLockNotAvailable,
                            {"a table stayed locked", R"(Try again, or raise "spind.lock_wait".)"});
  std::vector<app::Answer> answers(queries.size(), {{}, stayed_locked});
  std::vector<std::size_t> open(queries.size());
  std::iota(open.begin(), open.end(), 0);
  patience.persist([&] {
    GivingWay giving_way(lock_watch, connection);
    const std::vector<std::size_t> asked = std::exchange(open, {});
    const std::vector<Result> results =
        connection.try_each(spell_each(asked, [&](std::size_t i) { return queries[i].sql; }),
                            &giving_way, {{"row_security", "off"}, {"extra_float_digits", "1"}});
    for (std::size_t n = 0; n < asked.size(); ++n) {
      const Failure failure = results[n].failure();
      if (!results[n].has_failed()) {
        answers[asked[n]] = answer_in(results[n]);
      } else if (met_lock(failure, giving_way.has_cancelled())) {
        open.push_back(asked[n]);
      } else if (failure.sqlstate == kCancelled || failure.sqlstate.starts_with("40")) {
        throw explained(failure);  // a timeout, or a conflict with recovery
      } else {
        answers[asked[n]].error.emplace(failure.sqlstate,
                                        Message{failure.message, failure.hint, failure.detail});
      }
    }
    using enum Patience::Attempt;
    return open.empty() ? kDone : open.size() < asked.size() ? kProgress : kFutile;
  });
  return answers;
}

}  // namespace spind::client
