// The tables and columns that a run reads, and those that it leaves out.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/app/scan/encoding.h"
#include "core/model/records.h"

namespace spind::app {

// What a request took in, but was not read.
struct Omissions {
  std::vector<Skipped> skipped;
  Strings unused_patterns;
  // The columns that `nested` would have searched inside,
  std::uint64_t unopened_columns = 0;
  // and how many of the last skipped are parts of columns that it had to cut.
  std::uint64_t nested_cuts = 0;
};

// A column whose arrays or documents are searched inside.
struct NestedColumn {
  Attnum attnum = 0;
  std::string name;
  NestedEncoding encoding;
};

// A table or a leaf partition.
struct Leaf {
  Oid relid = 0;
  std::uint32_t blocks = 0;
  // Whether a range of its blocks can be read.
  bool is_divisible = true;
  // Whether its pages can prove that its rows have not changed.
  bool is_cacheable = false;
};

struct TableEntry {
  Oid id = 0;
  std::string schema;
  std::string name;
  // The relations that store its rows: itself, or its leaf partitions.  Absent where only a query
  // can tell, as for a view or anything foreign.
  std::optional<std::vector<Leaf>> leaves = std::vector<Leaf>{};
  std::vector<NestedColumn> nested{};
  bool is_temporary = false;
  // Whether Citus keeps its rows in shards.  It then has no leaves.
  bool is_sharded = false;

  [[nodiscard]] Skipped skipped(std::optional<std::string> column, std::string reason,
                                bool is_surprising) const {
    return {id, schema, name, std::move(column), std::move(reason), is_surprising};
  }
};

struct ColumnEntry {
  Attnum attnum = 0;
  std::string name;  // with any subpath
  Encoding encoding;
  Oid type = 0;  // none in a document
  // Of those that stand alone, which the read adds.
  std::string subpath{};
  std::string subject{};  // as nested::subject_of() gives it
};

// `tables` and `columns` are indexed as those of `schema` are.  Tables are in order of name.
struct Inventory : Omissions {
  engine::Schema schema;
  std::vector<TableEntry> tables;
  std::vector<ColumnEntry> columns;

  [[nodiscard]] const TableEntry& table_of(engine::ColumnId column) const {
    return tables[schema.columns[column].table];
  }
  // Less those that stand alone.
  [[nodiscard]] std::span<const ColumnEntry> columns_of(engine::TableId id) const {
    return std::span(columns).subspan(schema.tables[id].first_column,
                                      schema.tables[id].column_count);
  }
};

// Why rows could not be read.
struct Obstacle {
  enum class Kind : std::uint8_t { kNone, kLocked, kChanged, kDenied };

  Kind kind = Kind::kNone;
  Oid relid = 0;  // perhaps a partition or an index

  explicit operator bool() const { return kind != Kind::kNone; }
  [[nodiscard]] const char* reason() const {
    return kind == Kind::kLocked   ? "locked by another session for longer than spind.lock_wait"
           : kind == Kind::kDenied ? "permission denied"
                                   : "dropped, truncated, rewritten or altered during the run";
  }
};

}  // namespace spind::app
