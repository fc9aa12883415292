// What plans and repairs are made of.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/plan/sql/values.h"

namespace spind::plan {

// One statement.
struct Step {
  std::string sql;
  std::string lock;
  std::string note;
  bool is_concurrent = false;
  // What the application may notice.  It ends the note.
  std::string warning{};
  std::int32_t number = 0;

  static void fields(const Step& self, auto&& visit) {
    visit("step", self.number);
    visit("sql", self.sql);
    visit("lock", self.lock);
    visit("note", join({self.note, self.warning}, " "));
  }
};
using Steps = std::vector<Step>;

template <typename Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// The comment on what a plan creates, by which it can be undone.
inline constexpr std::string_view kAddedMark = "Added by spind.";

// Numbers the steps, ends each with a semicolon, and puts lock timeouts around them.
Steps as_script(const Binding& binding, const Steps& steps);

std::string lock_on(const Catalog& catalog, const char* mode, const Table& table);
// For a change of a column, which reaches inheritance children too.
std::string lock_with_heirs(const Catalog& catalog, const char* mode, const Table& table);
// On a table, and on the parent if that is another.
std::string lock_with_parent(const Binding& binding, const char* mode, const Table& table);

// A name whose stem is shortened, by whole characters, until the ending fits.
std::string fit_name(const Catalog& catalog, const std::string& stem, const std::string& ending);

// A free name for an index or a constraint.  It may be that of a relation which is to be dropped.
std::string new_name(const Catalog& catalog, const Table& table, const Strings& columns,
                     const std::string& suffix, const std::vector<Oid>& to_be_dropped = {});

}  // namespace spind::plan
