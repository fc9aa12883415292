// A state file as SQLite has it open.  Calls throw Failure, which names the file, or Interrupted.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "client/failure.h"

namespace spind::client::state {

class Sqlite;

class Statement {
 public:
  Statement(Sqlite& file, const std::string& sql);

  // Each sets the next parameter.
  void bind(std::int64_t number);
  void bind(double number);
  void bind(std::string_view text);
  void bind(std::nullptr_t);

  // Moves to the next row.  After the last, the statement is ready for new parameters.
  bool step();

  [[nodiscard]] bool is_null(int column) const;
  // A value of another type is taken for damage.
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string_view text(int column) const;
  [[noreturn]] void fail_for_value(int column) const;

 private:
  [[nodiscard]] sqlite3_stmt* handle() const { return statement_.get(); }
  void expect(int column, int type) const;

  Sqlite& file_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
  int bound_ = 0;
};

// Closing it undoes what was not committed.
class Sqlite {
 public:
  // The file must exist.
  explicit Sqlite(std::string path);
  Sqlite(const Sqlite&) = delete;
  Sqlite& operator=(const Sqlite&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

  void run(const std::string& sql);
  std::int64_t integer(const std::string& sql);
  // For a statement that is run again and again, each time to its end.
  Statement& cached(const std::string& sql);
  [[nodiscard]] std::size_t rows_changed() const { return sqlite3_changes(handle_.get()); }

  [[noreturn]] void fail_for_damage(const std::string& cause) const;

 private:
  friend class Statement;

  // Repeats the call for as long as another command has the lock that it needs.
  int patiently(const std::function<int()>& call);
  void check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
  std::map<std::string, Statement> cached_;
  bool has_told_of_waiting_ = false;
};

// Whether it is a regular file that starts as SQLite's do.
bool has_sqlite_header(const std::string& path);

// `action` is a verb, such as "write".
[[noreturn]] void fail_for_file(const char* action, const std::string& path,
                                const std::string& cause);
[[noreturn]] void fail_for_foreign_file(const std::string& path);

}  // namespace spind::client::state
