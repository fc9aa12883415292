// A record in a dump.
//
// Records point to tables, columns and roles by number, and so follow renames.  A restore changes
// all those numbers, even a column's when an earlier column was dropped.  So a dump holds the names
// that are current when it is taken, and the restore looks them up again.
#pragma once

#include <string>

#include "core/model/records.h"

namespace spind::pg {

struct DumpedRow {
  std::string kind;
  // A schema, a table and a column for each column that the record mentions; empty after a drop.
  model::Strings column_names;
  model::Strings role_names;
  std::string contents;  // the fields, as RowCodec::as_json() gives them

  static void fields(auto& self, auto&& visit) {
    visit("kind", self.kind);
    visit("column_names", self.column_names);
    visit("role_names", self.role_names);
    visit("contents", self.contents);
  }
};

// The last number that a sequence gave out.
inline constexpr const char* kSequenceKind = "sequence ";

// Calls column(table, attnum) and role(role) for all that a record mentions, in a fixed order.
void visit_mentions(auto& record, auto&& column, auto&& role) {
  if constexpr (requires { record.relationship; }) {
    model::Relationship& sides = record.relationship;
    for (model::Attnum& attnum : sides.dep_attnums) column(sides.dep, attnum);
    if (sides.has_condition()) column(sides.dep, sides.condition.attnum);
    for (model::Attnum& attnum : sides.ref_attnums) column(sides.ref, attnum);
  }
  if constexpr (requires { record.relids; }) {
    for (std::size_t i = 0; i < record.relids.size(); ++i)
      column(record.relids[i], record.attnums.at(i));
    for (model::Oid& reader : record.readers) role(reader);
    for (model::Oid& author : record.authors) role(author);
  }
  if constexpr (requires { record.role; }) role(record.role);
  if constexpr (requires { record.dep_owner; }) {
    role(record.dep_owner);
    role(record.ref_owner);
  }
}

}  // namespace spind::pg
