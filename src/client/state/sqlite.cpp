#include "client/state/sqlite.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <thread>
#include <utility>

#include "client/output.h"
#include "client/signals.h"
#include "core/model/text.h"

namespace spind::client::state {
namespace {

namespace fs = std::filesystem;
using model::subst;

constexpr std::chrono::milliseconds kPause{10};
constexpr int kSilentPauses = 100;
constexpr std::uintmax_t kSmallestPage = 512;
// SQLite would make it a null.
constexpr std::string_view kNotANumber = "NaN";

// As a URI, no name has a special meaning, not even ":memory:".
std::string uri_of(const fs::path& path) {
  std::string uri = "file://";
  for (const char byte : path.native()) {
    uri += byte == '%' ? "%25" : byte == '?' ? "%3F" : byte == '#' ? "%23" : std::string(1, byte);
  }
  return uri;
}

}  // namespace

// This goes through SQLite, since closing a descriptor of one's own would drop the locks that it
// holds on the same file.
bool has_sqlite_header(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return false;
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2((uri_of(fs::absolute(path)) + "?immutable=1").c_str(), &opened,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle(opened, sqlite3_close);
  sqlite3_file* file = nullptr;
  std::array<char, 16> start{};
  return status == SQLITE_OK &&
         sqlite3_file_control(opened, "main", SQLITE_FCNTL_FILE_POINTER, &file) == SQLITE_OK &&
         file->pMethods->xRead(file, start.data(), start.size(), 0) == SQLITE_OK &&
         std::memcmp(start.data(), "SQLite format 3", start.size()) == 0;
}

void fail_for_file(const char* action, const std::string& path, const std::string& cause) {
  throw Failure{subst(R"(could not %s state file "%s": %s)", action, path, cause),
                "Put that right, or name another file with --state."};
}

void fail_for_foreign_file(const std::string& path) {
  throw Failure{subst(R"("%s" is not a state file of spind)", path),
                "Name a state file, or a new file, with --state."};
}

Sqlite::Sqlite(std::string path) : path_(std::move(path)) {
  std::error_code error;
  const fs::path real = fs::canonical(path_, error);
  if (error) fail_for_file("open", path_, error.message());
  if (fs::is_directory(real)) fail_for_file("open", path_, "it is a directory");
  if (!fs::is_regular_file(real)) fail_for_file("open", path_, "it is not a regular file");
  if (access(real.c_str(), R_OK) != 0) fail_for_file("open", path_, std::strerror(errno));

  const bool has_log = fs::exists(real.native() + "-wal", error);
  if (const std::uintmax_t size = fs::file_size(real); size > 0) {
    if (!has_sqlite_header(path_)) fail_for_foreign_file(path_);
    // SQLite notices only the loss of whole pages.
    if (!has_log && size % kSmallestPage != 0) fail_for_damage("it is cut short");
  }

  // Even a reader makes a log beside the file, and only one who may write can remove it again.
  const bool may_write =
      access(real.c_str(), W_OK) == 0 && access(real.parent_path().c_str(), W_OK) == 0;
  const std::string uri = uri_of(real) + (may_write || has_log ? "" : "?immutable=1");
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      uri.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(status);
  for (const char* setting : {"trusted_schema = off", "cell_size_check = on", "synchronous = full",
                              "secure_delete = fast", "temp_store = memory"}) {
    run(std::string("PRAGMA ") + setting);
  }
}

void Sqlite::run(const std::string& sql) {
  for (Statement statement(*this, sql); statement.step();) {
  }
}

std::int64_t Sqlite::integer(const std::string& sql) {
  Statement statement(*this, sql);
  if (!statement.step()) fail_for_damage("a row is missing");
  return statement.integer(0);
}

Statement& Sqlite::cached(const std::string& sql) {
  return cached_.try_emplace(sql, *this, sql).first->second;
}

int Sqlite::patiently(const std::function<int()>& call) {
  int status = call();
  if (status == SQLITE_BUSY) {
    const SignalCatcher catcher;
    for (int pauses = 0; status == SQLITE_BUSY; status = call()) {
      if (++pauses > kSilentPauses && !std::exchange(has_told_of_waiting_, true)) {
        say("notice", {subst(R"(waiting for another command that writes to "%s")", path_)});
      }
      std::this_thread::sleep_for(kPause);
      check_signals();
    }
  }
  check(status);
  return status;
}

void Sqlite::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const int system_error = errno;
  const std::string cause = sqlite3_errmsg(handle_.get());
  switch (status) {
    case SQLITE_ERROR:  // a table or column is missing
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      fail_for_damage(cause);
    case SQLITE_FULL:
      fail_for_file("write", path_, std::strerror(ENOSPC));
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      fail_for_file("use", path_, system_error != 0 ? std::strerror(system_error) : cause);
    default:
      fail_for_file("use", path_, cause);
  }
}

void Sqlite::fail_for_damage(const std::string& cause) const {
  throw Failure{subst(R"(state file "%s" is damaged: %s)", path_, cause),
                "Put a copy in its place, or move it away and run \"spind discover\" again."};
}

Statement::Statement(Sqlite& file, const std::string& sql) : file_(file) {
  sqlite3_stmt* prepared = nullptr;
  file.patiently(
      [&] { return sqlite3_prepare_v2(file.handle_.get(), sql.c_str(), -1, &prepared, nullptr); });
  statement_.reset(prepared);
}

void Statement::bind(std::int64_t number) {
  file_.check(sqlite3_bind_int64(handle(), ++bound_, number));
}

void Statement::bind(double number) {
  if (std::isnan(number)) return bind(kNotANumber);
  file_.check(sqlite3_bind_double(handle(), ++bound_, number));
}

// SQLite keeps the bytes of text as they are, whether or not they are UTF-8.
void Statement::bind(std::string_view text) {
  file_.check(sqlite3_bind_text64(handle(), ++bound_, text.empty() ? "" : text.data(), text.size(),
                                  SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(std::nullptr_t) { file_.check(sqlite3_bind_null(handle(), ++bound_)); }

bool Statement::step() {
  bound_ = 0;
  check_signals();
  if (file_.patiently([&] { return sqlite3_step(handle()); }) == SQLITE_ROW) return true;
  sqlite3_reset(handle());
  return false;
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle(), column) == SQLITE_NULL;
}

void Statement::expect(int column, int type) const {
  if (sqlite3_column_type(handle(), column) != type) fail_for_value(column);
}

void Statement::fail_for_value(int column) const {
  file_.fail_for_damage(
      subst(R"(a value of "%s" is invalid)", sqlite3_column_name(handle(), column)));
}

std::int64_t Statement::integer(int column) const {
  expect(column, SQLITE_INTEGER);
  return sqlite3_column_int64(handle(), column);
}

double Statement::real(int column) const {
  if (sqlite3_column_type(handle(), column) == SQLITE_FLOAT) {
    return sqlite3_column_double(handle(), column);
  }
  if (text(column) != kNotANumber) fail_for_value(column);
  return std::nan("");
}

std::string_view Statement::text(int column) const {
  expect(column, SQLITE_TEXT);
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle(), column))};
}

}  // namespace spind::client::state
