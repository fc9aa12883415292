// Where records are kept.  A store checks no privilege: Reader decides what a role may see.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/records.h"

namespace spind::app {

using namespace model;  // NOLINT(google-build-using-namespace)

// The records in which a field has some value; all of them if no field is named.
struct Where {
  const char* field = nullptr;
  std::variant<std::int64_t, std::string> value{};
  bool or_greater = false;
};

// What to do about a record that another transaction is removing.
enum class IfBusy : std::uint8_t { kWait, kSkip };

// Each call sees what those before it wrote.
template <typename Record>
class Shelf {
 public:
  using Test = std::function<bool(const Record&)>;

  virtual ~Shelf() = default;

  virtual void visit(const Where& where, const std::function<void(Record&&)>& action) = 0;
  virtual void add(const Record& record) = 0;
  // Returns how many it removed.  An empty test takes all.
  virtual std::size_t remove(const Where& where, const Test& test, IfBusy if_busy) = 0;

  std::size_t remove(const Where& where, const Test& test = {}) {
    return remove(where, test, IfBusy::kWait);
  }
  std::vector<Record> find(const Where& where = {}) {
    std::vector<Record> found;
    visit(where, [&](Record&& record) { found.push_back(std::move(record)); });
    return found;
  }
};

class Store {
 public:
  virtual ~Store() = default;

  virtual Shelf<Run>& runs() = 0;
  virtual Shelf<Scope>& scopes() = 0;
  virtual Shelf<Result>& results() = 0;
  virtual Shelf<Skipped>& skipped() = 0;
  virtual Shelf<Evidence>& evidence() = 0;
  virtual Shelf<Unresolved>& unresolved() = 0;
  virtual Shelf<Numbered>& ids() = 0;
  virtual Shelf<Decision>& decisions() = 0;
  virtual Shelf<Count>& counts() = 0;

  // No number is given out twice, even after a failure.
  virtual RunId next_run_id() = 0;
  virtual Id next_id() = 0;

  // If not, the database at hand may be a standby that lags or a clone, which only lacks a table.
  [[nodiscard]] virtual bool is_in_database() const { return true; }
  // Empty if records can be added.  A store may fail here instead, so ask before any long work.
  [[nodiscard]] virtual std::string why_read_only() const = 0;
  // Makes runs with the same label and role take turns, from here to their commit.
  virtual void lock_label(const std::string& label, Oid role) = 0;
};

}  // namespace spind::app
