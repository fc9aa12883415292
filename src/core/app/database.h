// The database, as the role that called sees it.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/model/arrays.h"
#include "core/model/catalog.h"
#include "core/model/message.h"
#include "core/model/records.h"

namespace spind::app {

using namespace model;  // NOLINT(google-build-using-namespace)

// The values of one row in PostgreSQL's text format, which are taken from left to right.
class Row {
 public:
  explicit Row(const char* const* cells) : next_(cells) {}

  // A null leaves its field as it is.
  void fill(auto&... fields) {
    ((*next_ != nullptr ? parse(*next_, fields) : void(), ++next_), ...);
  }

  template <typename Value>
  Value take() {
    Value value{};
    fill(value);
    return value;
  }

 private:
  static void parse(const char* text, std::string& field) { field = text; }
  static void parse(const char* text, char& field) { field = *text; }
  static void parse(const char* text, bool& field) { field = *text == 't'; }
  static void parse(const char* text, auto& number) {
    std::from_chars(text, text + std::strlen(text), number);
  }
  static void parse(const char* array, Strings& texts) { texts = array_elements(array); }
  template <typename Number>
  static void parse(const char* array, std::vector<Number>& numbers) {
    const char* end = array + std::strlen(array);
    for (const char* at = std::find(array, end, '{'); at + 2 < end;) {
      at = std::from_chars(at + 1, end, numbers.emplace_back()).ptr;
    }
  }

  const char* const* next_;
};

// From the best to the worst.
enum class Access : std::uint8_t {
  kAllowed,
  kVariesByRole,  // allowed, but a view or a foreign table can show each role other rows
  kDropped,
  kDenied,
};

struct Query {
  std::vector<Oid> tables;
  std::string sql;
};

struct Answer {
  std::vector<Strings> rows;
  std::optional<Error> error{};
};

class Database {
 public:
  virtual ~Database() = default;

  [[nodiscard]] virtual const Server& server() const = 0;
  [[nodiscard]] virtual Time now() const = 0;
  // Throws if the call is to end.
  [[nodiscard]] virtual void (*interrupt_check() const)() = 0;

  [[nodiscard]] virtual Oid role() const = 0;
  // Empty if the role has been dropped.
  virtual std::string name_of_role(Oid role) = 0;
  virtual bool has_privileges_of(Oid role) = 0;
  // Whether the caller may read every row of these columns.
  virtual Access access(Oid table, const Attnums& attnums) = 0;

  // Reads the system catalogs, and locks no table.  The parameters have the type text.
  virtual void query(const char* sql, const Strings& parameters,
                     const std::function<void(Row)>& visit) = 0;
  // Reads these tables, and gives way to whoever else wants them.  The query returns no null.  Any
  // Error that is thrown leaves the transaction usable.
  virtual std::vector<Strings> read(std::span<const Oid> tables, const std::string& sql) = 0;
  // The same for many, so that a host across a network need not wait for each.
  virtual std::vector<Answer> read_each(std::span<const Query> queries) {
    std::vector<Answer> answers(queries.size());
    for (std::size_t i = 0; i < queries.size(); ++i) {
      try {
        answers[i].rows = read(queries[i].tables, queries[i].sql);
      } catch (const Error& error) {
        answers[i].error = error;
      }
    }
    return answers;
  }

  virtual void notice(const Message& message) = 0;
  virtual void warn(const Message& message) = 0;
  // Tells listeners, once the changes are committed.
  virtual void announce_changes(const std::string& payload) = 0;
};

}  // namespace spind::app
