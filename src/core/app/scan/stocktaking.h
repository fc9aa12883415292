// Decides what goes into an inventory, from what a host tells of each relation.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/app/scan/inventory.h"
#include "core/model/catalog.h"

namespace spind::app {

// What can be known of a relation without a lock.
struct Outline {
  char kind = 'r';  // pg_class.relkind
  std::optional<std::string> extension;
  bool is_others_temporary = false;
  // Whether a SELECT of at least one column would be allowed.
  bool may_select = true;
};

struct Attribute {
  Attnum attnum = 0;
  std::string name;
  Oid type = 0;
  Oid collation = 0;
  bool may_select = true;
};

// A relation that selecting from a table reads, which may be that table.
struct Member {
  char kind = 'r';
  char persistence = 'p';
  bool is_populated = true;

  [[nodiscard]] bool has_storage() const { return kind == 'r' || kind == 'm'; }
};

// A table that may yet be left out.
struct Draft {
  TableEntry table;
  std::vector<ColumnEntry> columns{};
  Omissions omissions{};
  // Why it cannot be read, if there is a reason.
  const char* objection = nullptr;
};

// For each relation, in order of name: wants(), add_columns(), add_member() for each, and add().
class Stocktaking {
 public:
  Stocktaking(const Request& request, Types& types, bool is_standby, Inventory& inventory);

  bool wants(const TableEntry& table, const Outline& outline);
  void add_columns(Draft& draft, std::span<const Attribute> attributes, bool is_filtered_by_policy);
  // Returns whether the member is to be added to the table's leaves.
  bool add_member(Draft& draft, const Member& member) const;
  // The keys are the primary key and the valid whole-table unique indexes on plain columns.
  void add(Draft draft, std::vector<Attnums> keys);

 private:
  std::optional<std::string> exclusion_of(const std::string& name);
  bool open_column(Draft& draft, const Attribute& attribute);

  const Request& request_;
  Types& types_;
  ValueClasses classes_;
  bool is_standby_;
  Inventory& inventory_;
};

}  // namespace spind::app
