// A connection to a server.  It changes no setting beyond a transaction, so a pooler may hand its
// session to others between two statements.
#pragma once

#include <libpq-fe.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/failure.h"
#include "client/options.h"

namespace spind::client {

class Result {
 public:
  explicit Result(PGresult* result = nullptr) : result_(result, PQclear) {}

  [[nodiscard]] const PGresult* get() const { return result_.get(); }
  [[nodiscard]] bool has_failed() const { return PQresultStatus(get()) == PGRES_FATAL_ERROR; }
  [[nodiscard]] Failure failure() const;
  [[nodiscard]] int rows() const { return PQntuples(get()); }
  [[nodiscard]] int columns() const { return PQnfields(get()); }
  [[nodiscard]] bool is_null(int row, int column) const { return PQgetisnull(get(), row, column); }
  // A null reads as the empty string.
  [[nodiscard]] std::string text(int row, int column) const {
    return PQgetvalue(get(), row, column);
  }
  [[nodiscard]] std::string value() const { return text(0, 0); }
  [[nodiscard]] Strings column(int column) const {
    Strings cells(rows());
    for (int row = 0; row < rows(); ++row) cells[row] = text(row, column);
    return cells;
  }

 private:
  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
};

// Hears from a statement while it runs.
class Watcher {
 public:
  virtual ~Watcher() = default;
  // Called several times a second.
  virtual void tick() = 0;
  // Called before a message is printed, and when the statement has ended.
  virtual void make_room() {}
};

struct Parameter {
  // A null pointer is SQL's NULL.
  Parameter(const char* given = nullptr) {  // NOLINT(google-explicit-constructor)
    if (given != nullptr) text = given;
  }
  Parameter(std::string given) : text(std::move(given)) {}  // NOLINT(google-explicit-constructor)

  std::optional<std::string> text;
};
using Parameters = std::vector<Parameter>;

// Values of the server's settings, by name.
using Overrides = std::map<std::string, std::string>;

// Its calls throw Failure, or Interrupted once a signal has cancelled the statement.
class Connection {
 public:
  // Connects as psql would, in UTF-8.  --set and --jobs become its first overrides.
  explicit Connection(const Options& options);
  // Makes another connection to the same server, with the same encoding and overrides.  It never
  // prompts, and soon gives up.
  explicit Connection(const Connection* first, const char* other_database = nullptr);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // For every later query.
  void set(const std::string& name, const std::string& value) { overrides_[name] = value; }
  [[nodiscard]] const Overrides& overrides() const { return overrides_; }

  // Runs one statement, with only pg_catalog on the search path.
  Result query(std::string_view sql, const Parameters& parameters = {}, Watcher* watcher = nullptr,
               const Overrides& more = {});
  // Runs each in a transaction of its own, all in one round trip.  Some may have failed.
  std::vector<Result> try_each(std::span<const std::string> statements, Watcher* watcher,
                               const Overrides& more);
  // Runs statements such as BEGIN and ROLLBACK as they stand, with no overrides.
  void execute(const std::string& script, Watcher* watcher = nullptr);

  struct Receiver {
    std::function<void(std::string_view)> take_copied_row;
    std::function<void(Result)> take_result;
  };
  // The same for a script with COPY TO STDOUT.  It ends at its first result that has failed.
  void stream(const std::string& script, const Receiver& receiver, Watcher* watcher);

  // May be called from any thread.
  void cancel() const;

  // From now on all text is in the database's own encoding, whatever bytes it holds.
  void use_server_encoding();
  // These then convert to and from it.  SQL_ASCII passes as it is.
  std::string to_utf8(const std::string& text);
  std::string from_utf8(const std::string& text);

  // The OID of a table that the user named, by the user's own search path.
  std::string table_oid(const std::string& name);

  [[nodiscard]] const std::string& search_path() const { return search_path_; }
  // The first schema of the user's search path; empty if none exists.
  [[nodiscard]] const std::string& current_schema() const { return current_schema_; }
  // Of the session that ran the last query, or runs it now.
  [[nodiscard]] int backend_pid() const { return backend_pid_; }
  [[nodiscard]] int server_version() const { return PQserverVersion(handle()); }
  [[nodiscard]] std::string server_encoding() const {
    return PQparameterStatus(handle(), "server_encoding");
  }
  [[nodiscard]] std::string database_name() const { return PQdb(handle()); }
  // A connection string that leads to the same database in the same way.
  [[nodiscard]] std::string without_secrets() const;

 private:
  [[nodiscard]] PGconn* handle() const { return connection_.get(); }
  void connect(const Options& options);
  void prepare();
  void learn_search_path();
  [[nodiscard]] Overrides overrides_with(Overrides more) const;
  std::vector<Result> run(std::span<const std::string> statements, const Parameters& parameters,
                          Watcher* watcher, const Overrides& overrides);
  void send(const std::string& sql, const Parameters& parameters);
  void wait();
  Result next_result();
  void receive_copy(const Receiver& receiver);
  [[noreturn]] void fail() const;
  [[nodiscard]] bool needs_conversion(const std::string& text) const;
  static void receive_notice(void* connection, const PGresult* notice);

  class Running;

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_{nullptr, PQfinish};
  std::unique_ptr<PGcancel, void (*)(PGcancel*)> canceller_{nullptr, PQfreeCancel};
  Overrides overrides_;
  std::string search_path_;
  std::string current_schema_;
  std::optional<Failure> last_words_;
  int backend_pid_ = 0;
  Watcher* watcher_ = nullptr;
  bool is_quiet_ = true;
};

}  // namespace spind::client
