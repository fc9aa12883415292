// What the system catalogs say about the tables of a run, beyond what the engine needs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/engine/findings.h"
#include "core/engine/model.h"
#include "core/model/vocabulary.h"

namespace spind::rank {

using engine::ColumnId;
using engine::Columns;
using engine::TableId;

enum class TypeFamily : std::uint8_t {
  kInteger,
  kNumeric,
  kFloat,
  kText,
  kUuid,
  kTime,   // dates, times and intervals
  kFixed,  // booleans and enums: the type itself lists the values
  kOther,
};

struct TableFacts {
  std::string name;
  std::uint32_t schema = 0;  // equal for the tables of one schema
  Columns primary_key;       // empty if there is none, or if part of it is not read
};

struct ColumnFacts {
  std::string name;
  TypeFamily family = TypeFamily::kOther;
  std::uint32_t type = 0;     // equal for columns of one base type; 0 inside JSON
  std::uint32_t domain = 0;   // 0 unless the column's type is a domain
  bool is_generated = false;  // serial, identity, or a default that makes a new uuid
  bool is_indexed = false;    // it leads an index that is not unique
};

struct ForeignKey {
  Columns dep;
  Columns ref;  // empty if the run does not read the parent
  bool is_valid = true;
};

struct JoinUses {
  bool is_in_view = false;
  bool is_in_trigger = false;
  bool is_in_function = false;
  std::uint64_t calls = 0;  // of the statements that make the join

  bool operator==(const JoinUses&) const = default;
};

// All that some code equates between two rows, pair by pair.  Either side may be the parent's.
struct Join {
  Columns left;
  Columns right;
  JoinUses uses;
};

// A user's verdict on a relationship.
struct Lesson {
  engine::Candidate sides;
  bool is_approved = true;
};

struct Catalog {
  std::vector<TableFacts> tables;    // by TableId
  std::vector<ColumnFacts> columns;  // by ColumnId
  std::vector<ForeignKey> foreign_keys;
  std::vector<Join> joins;  // workload.h says which links they speak for
  // These two come from the user, not from the catalogs.
  std::vector<Lesson> lessons;
  model::Vocabulary vocabulary;
};

}  // namespace spind::rank
