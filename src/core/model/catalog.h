// A snapshot of what the system catalogs say about some tables.  Statuses, queries, plans and
// exports are functions of it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/model/relationship.h"
#include "core/model/text.h"

namespace spind::model {

// Tables in which repair scripts save rows start with this.
inline constexpr std::string_view kSavedPrefix = "spind_saved_";

// What holds for the whole database.
struct Server {
  int version = 0;  // as server_version_num
  std::string database;
  bool is_utf8 = true;
  bool has_citus = false;
  // The values that applications write to mean "no parent".
  Strings placeholders;
  // The user's rules for reading names, as Vocabulary takes them.
  std::string vocabulary{};
  // How many runs, and how many checks, of a label are kept.
  std::size_t history_runs = 1;
  // A pattern that makes the json %1 a jsonb, or null where the cast would fail.
  std::string json_to_jsonb;
  // Quoted.  It has the functions that a script calls to bring a status up to date.  Empty where
  // there is no extension.
  std::string schema{};
  // These depend on the version and the encoding, so the host has them.
  std::function<std::string(const std::string&)> quote;
  std::function<std::size_t(const char*)> character_bytes;
  std::function<std::string(const std::string&)> sha256_hex;
};

struct Type {
  Oid id = 0;
  std::string title;   // for messages
  std::string sql;     // for casts, where it must imply no length
  std::string schema;  // quoted
  char kind = 'b';     // pg_type.typtype
  char category = 'U';
  Oid base = 0;     // of a domain
  Oid element = 0;  // of an array
  Oid collation = 0;
  bool not_null = false;
  bool has_default = false;
  bool is_citext = false;
  Strings labels{};           // of an enum
  std::vector<Oid> fields{};  // of a composite
  Oid operator_class = 0;     // that a new btree would use
  // Its implicit casts, less those whose code the caller cannot trust.
  std::set<Oid> casts_to{};
  std::string sized_base{};  // of a domain, with any length
};

// What a unique index takes to be equal.
struct OperatorClass {
  Oid input = 0;
  std::string input_sql;
  bool is_polymorphic = false;
  // The operators that have the input on their left, by the type on their right.
  std::map<Oid, std::string> equals{};
};

struct Collation {
  std::string sql;
  bool is_deterministic = true;
};

struct Sequence {
  std::string sql;
  std::int64_t increment = 1;
  std::int64_t end = 0;
};

struct Column {
  Attnum attnum = 0;
  std::string name;
  Oid type = 0;
  Oid collation = 0;
  bool not_null = false;
  bool has_default = false;
  bool is_generated = false;
  bool is_identity = false;
  bool is_inherited = false;
  bool is_virtual = false;
  // The rest is there only in a full snapshot.
  bool is_readable = true;
  std::string declared_type{};
  std::string default_sql{};
  std::vector<Sequence> sequences{};  // that give it values
  // The objects that stand in the way of a change of type.
  Strings users{};
};

struct Index {
  Oid id = 0;
  std::string name;
  Attnums columns;  // less those of INCLUDE; 0 for an expression
  bool is_valid = true;
  bool is_unique = false;
  bool is_primary = false;
  bool is_replica_identity = false;
  bool is_deferrable = false;
  bool is_partial = false;
  bool has_period = false;  // its last column is WITHOUT OVERLAPS
  std::vector<Oid> operator_classes{};
  std::vector<Oid> collations{};
  Attnum only_not_null = 0;  // if that is all its predicate says
  // The rest is there only in a full snapshot.
  bool finds_equals = true;    // it is a btree or a hash
  bool has_no_options = true;  // it is what CREATE INDEX makes of a list of columns
  Oid attached_to = 0;
  std::string comment{};
};

// When a foreign key is checked.
enum class Timing : std::uint8_t { kImmediate, kDeferrable, kDeferred };

struct ForeignKey {
  std::string name;
  Relationship relationship;
  bool is_valid = true;
  bool is_match_full = false;
  // The table whose constraint this one is a partition's share of.
  Oid inherited_from = 0;
  char on_delete = 'a';  // pg_constraint.confdeltype
  bool is_deferred = false;
  // The rest is there only in a full snapshot.
  std::string definition{};
  std::string comment{};
};

// A foreign key, as its parent sees it.
struct Referrer {
  std::string description;
  Relationship relationship;
  Oid index = 0;
  char on_delete = 'a';
  char on_update = 'a';

  // Whether it changes its own rows when the referenced ones do.
  static bool acts(char action) { return action != 'a' && action != 'r'; }
};

// A user's trigger or rule that is enabled.
struct Trigger {
  std::string description;
  bool on_insert = false;
  bool on_update = false;
  bool on_delete = false;
};

// Where a repair can save a table's rows.
struct SavingPlace {
  std::string schema;
  // Whether a publication takes in every new table there.
  bool is_published = false;
};

struct CitusLayout {
  enum class Kind : std::uint8_t { kLocal, kReference, kDistributed };

  Kind kind = Kind::kLocal;
  bool has_shards = false;
  bool is_replicated = false;
  Oid colocation = 0;
  Attnum attnum = 0;  // of the distribution column
};

struct Table {
  Oid id = 0;
  std::string schema;
  std::string name;
  char kind = 'r';  // pg_class.relkind
  char persistence = 'p';
  Oid owner = 0;
  // Whether the owner is the caller or a superuser, whose code the caller may run.  A table that
  // has a foreign one among its inheritance children is not trusted either.
  bool is_trusted = true;
  bool has_row_security = false;
  bool has_heirs = false;       // inheritance children
  double rows = -1;             // the planner's estimate; negative if it has none
  Oid root = 0;                 // of a partition
  Attnums partition_key{};      // 0 for an expression
  Attnums partition_columns{};  // those in its expressions too
  std::vector<Oid> partitions{};
  std::vector<Column> columns{};
  std::vector<Index> indexes{};
  std::vector<ForeignKey> foreign_keys{};     // in order of name
  std::vector<ForeignKey> unenforced_keys{};  // these check nothing, and cannot be validated
  Strings logs_deletes_in{};                  // the tables that its triggers on DELETE insert into
  CitusLayout citus{};
  // The rest is there only in a full snapshot.
  Strings constraint_names{};
  std::vector<Referrer> referrers{};
  std::vector<Trigger> triggers{};
  std::string owner_sql{};
  std::int64_t deleted_rows = 0;  // since the statistics were reset
  SavingPlace saving_place{};

  [[nodiscard]] bool is_partitioned() const { return kind == 'p'; }
  [[nodiscard]] bool is_ordinary() const { return kind == 'r' || kind == 'p'; }
  // Its rows lie in this database, and reading them runs no query of anyone's.
  [[nodiscard]] bool is_stored() const { return is_ordinary() || kind == 'm'; }
  [[nodiscard]] bool has_rows() const { return contains(std::string_view("rpvmf"), kind); }

  // These give null, or nothing, if a column is missing.
  [[nodiscard]] const Column* find_column(Attnum attnum) const;
  [[nodiscard]] const Column* find_column(std::string_view column_name) const;
  [[nodiscard]] Strings names_of(const Attnums& attnums) const;
  [[nodiscard]] Attnums attnums_of(const Strings& names) const;

  [[nodiscard]] const Column& column(Attnum attnum) const;
  [[nodiscard]] Attnums primary_key() const;
  // The unique index that a foreign key to these columns would use, or null.
  [[nodiscard]] const Index* key_on(const Attnums& attnums) const;
  [[nodiscard]] bool has_key(const Attnums& attnums) const { return key_on(attnums) != nullptr; }
};

// Of the role that would add a foreign key.
struct Rights {
  std::string role;
  bool lacks_references = false;
  bool lacks_create = false;  // in the dependent table's schema
};

struct Catalog {
  const Server* server = nullptr;
  // With each table come its partitions.  One that was dropped is absent.
  std::unordered_map<Oid, Table> tables{};
  std::unordered_map<Oid, Type> types{};
  std::unordered_map<Oid, Collation> collations{};
  std::unordered_map<Oid, OperatorClass> operator_classes{};
  bool citus_knows_coordinator = false;
  // Of the relationships that were asked about, and where one is missing.
  std::map<Relationship, Rights> missing_rights{};
  // The rest is there only in a full snapshot.
  // By schema and name, the relations that a new name might collide with.
  std::map<std::pair<std::string, std::string>, Oid> names{};
  // The comments of all tables of saved rows.
  std::map<Oid, std::string> saved_tables{};
  // By schema, how most of its foreign keys are checked.
  std::map<std::string, Timing> habits{};

  [[nodiscard]] const Table* find(Oid table) const;
  // A table, and then all its partitions.
  [[nodiscard]] std::vector<const Table*> tree_of(const Table& table) const;

  // These give SQL.
  [[nodiscard]] std::string quoted(const std::string& name) const { return server->quote(name); }
  [[nodiscard]] std::string quoted(const Strings& list) const;
  [[nodiscard]] std::string name_beside(const Table& table, const std::string& name) const;
  [[nodiscard]] std::string name_of(const Table& table) const;
  // For a FROM clause, with the rows that a foreign key sees.
  [[nodiscard]] std::string scan_of(const Table& table) const;
};

}  // namespace spind::model
