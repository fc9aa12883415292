#include "client/connection.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "client/output.h"
#include "client/password.h"
#include "client/signals.h"
#include "core/app/settings.h"

namespace spind::client {
namespace {

constexpr int kTickMilliseconds = 100;

// libpq writes a line for each attempt to connect, and indents its advice below it.
std::string in_one_line(std::string_view message) {
  std::string joined;
  while (!message.empty()) {
    std::string_view line = message.substr(0, message.find('\n'));
    message.remove_prefix(std::min(line.size() + 1, message.size()));
    const bool is_advice = line.starts_with('\t');
    if (is_advice) line.remove_prefix(1);
    if (joined.find(line) != std::string::npos) continue;
    if (!joined.empty()) joined += joined.ends_with('?') ? " " : is_advice ? ". " : "; ";
    joined += line;
  }
  return joined;
}

Failure failure_of(const PGresult* result) {
  const auto field = [&](int code) {
    const char* text = PQresultErrorField(result, code);
    return std::string(text != nullptr ? text : "");
  };
  const std::string message = field(PG_DIAG_MESSAGE_PRIMARY);
  return {message.empty() ? in_one_line(PQresultErrorMessage(result)) : message,
          field(PG_DIAG_MESSAGE_HINT), field(PG_DIAG_MESSAGE_DETAIL), field(PG_DIAG_SQLSTATE)};
}

bool has_severity(const PGresult* result, std::string_view wanted) {
  const char* severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
  return severity != nullptr && severity == wanted;
}

using Settings = std::vector<std::pair<const char*, const char*>>;

// A later setting overrides an earlier one.
PGconn* connect_with(const Settings& settings, bool expands_dbname) {
  std::vector<const char*> keywords(settings.size() + 1), values(settings.size() + 1);
  for (size_t i = 0; i < settings.size(); ++i) std::tie(keywords[i], values[i]) = settings[i];
  return PQconnectdbParams(keywords.data(), values.data(), expands_dbname);
}

std::string as_hex(std::string_view bytes) {
  std::string hex = "\\x";
  for (const char byte : bytes) hex += four_hex_digits(static_cast<unsigned char>(byte)).substr(2);
  return hex;
}

}  // namespace

Failure Result::failure() const { return failure_of(get()); }

// Lasts from the sending of some statements to their last result.
class Connection::Running {
 public:
  Running(Connection& connection, Watcher* watcher) : connection_(connection) {
    connection.watcher_ = watcher;
  }
  ~Running() {
    if (Watcher* watcher = std::exchange(connection_.watcher_, nullptr)) watcher->make_room();
  }

 private:
  Connection& connection_;
  SignalCatcher catcher_;
};

Connection::Connection(const Options& options) : is_quiet_(options.has("quiet")) {
  connect(options);
  prepare();
  for (const std::string& setting : options.values("set")) {
    const std::size_t equals = setting.find('=');
    set(lower_case(trimmed(setting.substr(0, equals))),
        std::string(trimmed(setting.substr(equals + 1))));
  }
  if (const char* jobs = options.value("jobs")) {
    set("spind.max_workers", std::to_string(std::stoi(jobs) - 1));
  }
  learn_search_path();
}

Connection::Connection(const Connection* first, const char* other_database)
    : overrides_(first->overrides_) {
  const PGconn* model = first->handle();
  PQconninfoOption* known = PQconninfo(first->handle());
  Settings settings;
  for (const PQconninfoOption* o = known; o != nullptr && o->keyword != nullptr; ++o) {
    settings.emplace_back(o->keyword, o->val);
  }
  // Of several hosts, take the one that answered.
  settings.insert(settings.end(), {{"host", PQhost(model)},
                                   {"hostaddr", PQhostaddr(model)},
                                   {"port", PQport(model)},
                                   {"password", PQpass(model)},
                                   {"client_encoding", PQparameterStatus(model, "client_encoding")},
                                   {"connect_timeout", "5"}});
  if (other_database != nullptr) settings.emplace_back("dbname", other_database);
  connection_.reset(connect_with(settings, false));
  PQconninfoFree(known);
  if (PQstatus(handle()) != CONNECTION_OK) fail();
  prepare();
}

void Connection::connect(const Options& options) {
  const auto attempt = [&](const std::string& password) {
    const Settings settings = {
        {"host", options.value("host")},     {"port", options.value("port")},
        {"user", options.value("username")}, {"password", password.c_str()},
        {"dbname", options.value("dbname")}, {"fallback_application_name", "spind"},
        {"client_encoding", "UTF8"}};
    connection_.reset(connect_with(settings, true));
    return PQstatus(handle()) == CONNECTION_OK;
  };

  const bool may_ask = !options.has("no-password");
  const bool asks_first = may_ask && options.has("password");
  if (attempt(asks_first ? ask_for_password() : "")) return;
  if (may_ask && !asks_first && PQconnectionNeedsPassword(handle()) && isatty(STDIN_FILENO) &&
      attempt(ask_for_password())) {
    return;
  }
  fail();
}

// A job that lost sslmode=verify-full would trust any server.
std::string Connection::without_secrets() const {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> known(PQconninfo(handle()),
                                                                             PQconninfoFree);
  std::map<std::string, std::string> values{{"host", PQhost(handle())}, {"port", PQport(handle())}};
  for (const PQconninfoOption* o = known.get(); o != nullptr && o->keyword != nullptr; ++o) {
    const std::string_view name = o->keyword;
    if (o->val == nullptr || *o->dispchar == '*' || name == "client_encoding" ||
        name == "fallback_application_name" || name.starts_with("scram_") ||
        std::strcmp(o->val, o->compiled != nullptr ? o->compiled : "") == 0) {
      continue;
    }
    values[o->keyword] = o->val;
  }
  return join(spell_each(values,
                         [](const auto& each) {
                           const auto& [name, value] = each;
                           if (value.find_first_of(" '\\") == value.npos) return name + '=' + value;
                           return subst("%s='%s'", name,
                                        replaced(replaced(value, "\\", R"(\\)"), "'", R"(\')"));
                         }),
              " ");
}

void Connection::prepare() {
  PQsetNoticeReceiver(handle(), receive_notice, this);
  // A watcher must hear of the first statements while the last are still being sent.
  PQsetnonblocking(handle(), 1);
  canceller_.reset(PQgetCancel(handle()));
}

void Connection::learn_search_path() {
  const std::string sql =
      "SELECT pg_catalog.current_setting('search_path'), pg_catalog.current_schema()";
  const Result path = std::move(run({&sql, 1}, {}, nullptr, overrides_)[0]);
  if (path.has_failed()) throw path.failure();
  search_path_ = path.text(0, 0);
  current_schema_ = path.text(0, 1);
}

Overrides Connection::overrides_with(Overrides more) const {
  more.emplace(app::kSafeSearchPath.name, app::kSafeSearchPath.value);
  more.insert(overrides_.begin(), overrides_.end());
  return more;
}

Result Connection::query(std::string_view sql, const Parameters& parameters, Watcher* watcher,
                         const Overrides& more) {
  const std::string statement(sql);
  Result result = std::move(run({&statement, 1}, parameters, watcher, overrides_with(more))[0]);
  if (result.has_failed()) throw result.failure();
  return result;
}

std::vector<Result> Connection::try_each(std::span<const std::string> statements, Watcher* watcher,
                                         const Overrides& more) {
  return run(statements, {}, watcher, overrides_with(more));
}

// In a pipeline, all that precedes a sync is one transaction.
std::vector<Result> Connection::run(std::span<const std::string> statements,
                                    const Parameters& parameters, Watcher* watcher,
                                    const Overrides& overrides) {
  std::string preamble = "SELECT pg_catalog.pg_backend_pid()";
  for (const auto& [name, value] : overrides) {
    preamble +=
        subst(", pg_catalog.set_config(%s, %s, true)", sql_literal(name), sql_literal(value));
  }
  const Running running(*this, watcher);
  if (!PQenterPipelineMode(handle())) fail();
  for (const std::string& statement : statements) {
    send(preamble, {});
    if (!PQsendFlushRequest(handle())) fail();
    send(statement, parameters);
    if (!PQpipelineSync(handle())) fail();
  }
  const auto receive = [&] {
    Result result = next_result();
    next_result();  // a null
    return result;
  };
  std::vector<Result> results;
  while (results.size() < statements.size()) {
    Result settings = receive();
    if (settings.rows() > 0) backend_pid_ = std::stoi(settings.value());
    Result result = receive();
    results.push_back(std::move(settings.has_failed() ? settings : result));
    // An error of the commit comes before the sync.
    for (Result last; PQresultStatus((last = next_result()).get()) != PGRES_PIPELINE_SYNC;) {
      if (last.get() != nullptr) results.back() = std::move(last);
    }
  }
  if (!PQexitPipelineMode(handle())) fail();
  check_signals();
  return results;
}

void Connection::send(const std::string& sql, const Parameters& parameters) {
  std::vector<const char*> values;
  for (const auto& [text] : parameters) values.push_back(text ? text->c_str() : nullptr);
  if (!PQsendQueryParams(handle(), sql.c_str(), std::ssize(values), nullptr, values.data(), nullptr,
                         nullptr, 0)) {
    fail();
  }
}

void Connection::execute(const std::string& script, Watcher* watcher) {
  Result last;
  stream(script, {{}, [&](Result result) { last = std::move(result); }}, watcher);
  if (last.has_failed()) throw last.failure();
}

void Connection::stream(const std::string& script, const Receiver& receiver, Watcher* watcher) {
  const Running running(*this, watcher);
  if (!PQsendQuery(handle(), script.c_str())) fail();
  for (Result result; (result = next_result()).get() != nullptr;) {
    if (PQresultStatus(result.get()) == PGRES_COPY_OUT) {
      receive_copy(receiver);
    } else {
      check_signals();
      receiver.take_result(std::move(result));
    }
  }
}

void Connection::receive_copy(const Receiver& receiver) {
  for (;;) {
    char* data = nullptr;
    const int size = PQgetCopyData(handle(), &data, 1);
    const std::unique_ptr<char, void (*)(void*)> row(data, PQfreemem);
    if (size == -1) return;
    if (size < 0) fail();
    if (size == 0) {
      wait();
    } else if (!was_signalled()) {
      receiver.take_copied_row({data, static_cast<std::size_t>(size)});
    }
  }
}

// Until the server has sent something, or a tick has passed.
void Connection::wait() {
  const int unsent = PQflush(handle());
  if (unsent < 0) fail();
  pollfd socket = {PQsocket(handle()), static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN),
                   0};
  if (poll(&socket, 1, kTickMilliseconds) > 0 && !PQconsumeInput(handle())) fail();
  // Again and again: the server ignores a request that overtakes the statement.
  if (was_signalled()) return cancel();
  if (watcher_ != nullptr && socket.revents == 0) watcher_->tick();
}

Result Connection::next_result() {
  while (PQisBusy(handle())) wait();
  Result result(PQgetResult(handle()));
  if (has_severity(result.get(), "FATAL")) last_words_ = result.failure();
  if (last_words_ || PQstatus(handle()) != CONNECTION_OK) fail();
  return result;
}

// A server that is stuck in sending rows ends the connection without a word.
void Connection::fail() const {
  check_signals();
  const std::string cause = in_one_line(PQerrorMessage(handle()));
  if (!canceller_ || (!last_words_ && PQstatus(handle()) == CONNECTION_OK)) throw Failure{cause};
  Failure lost = last_words_.value_or(
      Failure{cause.substr(0, cause.find(". ")), "The server's log may say why."});
  const char* is_standby = PQparameterStatus(handle(), "in_hot_standby");
  if (is_standby != nullptr && std::strcmp(is_standby, "on") == 0) {
    lost.hint =
        "A standby ends a reader that holds up its recovery. See hot_standby_feedback and "
        "max_standby_streaming_delay.";
  }
  throw Failure{"lost the connection: " + lost.message, lost.hint, lost.detail};
}

void Connection::cancel() const {
  std::array<char, 256> unused{};
  PQcancel(canceller_.get(), unused.data(), unused.size());
}

void Connection::receive_notice(void* connection, const PGresult* notice) {
  auto* self = static_cast<Connection*>(connection);
  if (has_severity(notice, "FATAL")) {
    self->last_words_ = failure_of(notice);
    return;
  }
  const bool is_warning = has_severity(notice, "WARNING");
  if (self->is_quiet_ && !is_warning) return;
  if (self->watcher_ != nullptr) self->watcher_->make_room();
  say(is_warning ? "warning" : "notice", failure_of(notice));
}

void Connection::use_server_encoding() {
  if (server_encoding() == "UTF8") return;
  if (PQsetClientEncoding(handle(), server_encoding().c_str()) != 0) fail();
  // Half converted, the overrides would not be valid text.
  Overrides overrides = std::exchange(overrides_, {});
  for (auto& [name, value] : overrides) value = from_utf8(value);
  overrides_ = std::move(overrides);
  learn_search_path();
}

bool Connection::needs_conversion(const std::string& text) const {
  const std::string_view encoding = PQparameterStatus(handle(), "client_encoding");
  return encoding != "UTF8" && encoding != "SQL_ASCII" &&
         std::ranges::any_of(text, [](char byte) { return (byte & 0x80) != 0; });
}

std::string Connection::to_utf8(const std::string& text) {
  if (!needs_conversion(text)) return text;
  const std::string escaped = query("SELECT convert_to($1, 'UTF8')", {text}).value();
  std::size_t size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(escaped.c_str()), &size), PQfreemem);
  return {bytes.get(), bytes.get() + size};
}

std::string Connection::from_utf8(const std::string& text) {
  return needs_conversion(text) ? query("SELECT convert_from($1, 'UTF8')", {as_hex(text)}).value()
                                : text;
}

std::string Connection::table_oid(const std::string& name) {
  std::string problem = "relation \"" + name + "\" does not exist";
  std::string oid;
  try {
    oid = query("SELECT pg_catalog.to_regclass($1::pg_catalog.text)::pg_catalog.oid", {name},
                nullptr, {{"search_path", search_path_}})
              .value();
  } catch (const Failure& failure) {
    problem = "could not look up relation \"" + name + "\": " + failure.message;
  }
  if (!oid.empty()) return oid;

  const Result similar = query(R"(
      SELECT 'Perhaps you meant ' || string_agg(qualified, ' or ') || '.'
      FROM (SELECT format('%I.%I', nspname, relname) AS qualified
            FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND has_schema_privilege(n.oid, 'USAGE')
              AND lower($1) IN (lower(relname), lower(nspname || '.' || relname))
            ORDER BY 1 LIMIT 3) AS found)",
                               {name});
  throw Failure{problem, similar.value()};
}

}  // namespace spind::client
