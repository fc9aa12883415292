// A key's part of a migration, before it is put into a language.
#pragma once

#include "core/plan/export/migration.h"

namespace spind::plan {

struct Command {
  // What a framework may have a word for.
  enum class Call : std::uint8_t { kNone, kAddIndex, kDropIndex, kAddKey, kValidate, kDropKey };

  Statement sql;
  Call call = Call::kNone;
  const Effect* effect = nullptr;
};

// Its commands run where the test holds, and in one transaction unless it is concurrent.
struct Operation {
  std::string test;
  std::vector<Command> commands;
  bool is_concurrent = false;
};
using Operations = std::vector<Operation>;

// SQL cannot make a concurrent statement depend on a test, which a program can.
enum class Speaker : std::uint8_t { kSql, kProgram };

// These come with their lock timeouts.
Operations way_up(const MigratedKey& key, Speaker speaker);
// For one transaction, and any partitions.
Operations way_up_at_once(const MigratedKey& key);
// Drops only what bears the plan's mark.  In SQL it may run inside a transaction.
Operations way_down(const MigratedKey& key, Speaker speaker);

// The locks of way_up_at_once().
std::string locks_at_once(const MigratedKey& key);

// True on a copy that has the partitions which way_up() names; empty if that names none.
std::string has_same_partitions(const MigratedKey& key);
// For a copy with others.  It stops unless the table is small.
Operations way_up_with_other_partitions(const MigratedKey& key);

// Each is one statement, without its semicolon.
std::string sql_of(const Binding& binding, const Command& command);
std::string sql_of(const Binding& binding, const Operation& operation);

}  // namespace spind::plan
