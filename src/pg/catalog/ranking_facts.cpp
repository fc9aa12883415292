#include "pg/catalog/ranking_facts.h"

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "pg/compat.h"
#include "pg/datums.h"
#include "pg/session.h"
#include "pg/spi.h"

extern "C" {
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace spind::pg {
namespace {

using engine::ColumnId;
using engine::Columns;
using rank::TypeFamily;

// In each query, $1 is the OIDs of the run's tables.

constexpr const char* kIdentityColumns = R"(
    SELECT attrelid, attnum FROM pg_attribute WHERE attrelid = ANY ($1) AND attidentity <> '')";

constexpr const char* kDefaults = R"(
    SELECT adrelid, adnum, adbin FROM pg_attrdef WHERE adrelid = ANY ($1))";

constexpr const char* kIndexes = R"(
    SELECT indrelid, (indkey::int2[])[0:indnkeyatts - 1], indisprimary FROM pg_index
    WHERE indrelid = ANY ($1) AND (indisprimary OR NOT indisunique))";

// A key into a partitioned table has a further constraint for each partition.
constexpr const char* kForeignKeys = R"(
    SELECT conrelid, conkey, confrelid, confkey, convalidated FROM pg_constraint c
    WHERE conrelid = ANY ($1) AND contype = 'f'
      AND NOT EXISTS (SELECT FROM pg_constraint p
                      WHERE p.oid = c.conparentid AND p.conrelid = c.conrelid))";

bool calls_uuid_function(Node* node, void* context) {
  if (node == nullptr) return false;
  const char* name =
      IsA(node, FuncExpr) ? get_func_name(castNode(FuncExpr, node)->funcid) : nullptr;
  return (name != nullptr && strstr(name, "uuid") != nullptr) ||
         expression_tree_walker(node, as_tree_walker(calls_uuid_function), context);
}

// Looks at the tree, since pg_get_expr() would wait for a lock on the table.
bool generates_ids(Datum stored_default) {
  return guarded([&] {
    Node* node = strip_implicit_coercions(
        static_cast<Node*>(stringToNode(TextDatumGetCString(stored_default))));
    return (IsA(node, FuncExpr) && castNode(FuncExpr, node)->funcid == F_NEXTVAL) ||
           calls_uuid_function(node, nullptr);
  });
}

char category_of(Oid type) {
  return guarded([&] {
    HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
    if (tuple == nullptr) return TYPCATEGORY_INVALID;
    const char category = reinterpret_cast<Form_pg_type>(GETSTRUCT(tuple))->typcategory;
    ReleaseSysCache(tuple);
    return category;
  });
}

TypeFamily family_of(Oid base_type) {
  if (base_type == NUMERICOID) return TypeFamily::kNumeric;
  if (base_type == FLOAT4OID || base_type == FLOAT8OID || base_type == MONEYOID) {
    return TypeFamily::kFloat;
  }
  if (base_type == UUIDOID) return TypeFamily::kUuid;
  switch (category_of(base_type)) {
    case TYPCATEGORY_NUMERIC:
      return TypeFamily::kInteger;
    case TYPCATEGORY_STRING:
      return TypeFamily::kText;
    case TYPCATEGORY_DATETIME:
    case TYPCATEGORY_TIMESPAN:
      return TypeFamily::kTime;
    case TYPCATEGORY_BOOLEAN:
    case TYPCATEGORY_ENUM:
      return TypeFamily::kFixed;
    default:
      return TypeFamily::kOther;
  }
}

rank::ColumnFacts describe_column(const ColumnEntry& column) {
  const std::optional<Inside>& inside = column.inside;
  if (inside && !OidIsValid(inside->type)) {
    const engine::ClassId value_class = column.encoding.value_class;
    return {.name = inside->subject,
            .family = value_class == engine::kNumberClass ? TypeFamily::kNumeric
                      : value_class == engine::kTextClass ? TypeFamily::kText
                                                          : TypeFamily::kFixed};
  }
  const Oid type = inside ? inside->type : column.type;
  const Oid base_type = base_type_of(type);
  return {.name = inside ? inside->subject : column.name,
          .family = family_of(base_type),
          .type = base_type,
          .domain = type == base_type ? InvalidOid : type};
}

class FactReader {
 public:
  explicit FactReader(const Inventory& inventory) : inventory_(inventory) {
    std::map<std::string, std::uint32_t> schemas;
    for (const TableEntry& table : inventory.tables) {
      const auto schema = schemas.emplace(table.schema, schemas.size()).first->second;
      catalog_.tables.push_back({table.name, schema, {}});
      relids_.push_back(ObjectIdGetDatum(table.relid));
    }
    for (ColumnId id = 0; id < inventory.columns.size(); ++id) {
      const Oid relid = inventory.tables[inventory.schema.columns[id].table].relid;
      catalog_.columns.push_back(describe_column(inventory.columns[id]));
      if (inventory.columns[id].inside) continue;
      ids_.emplace(std::pair(relid, inventory.columns[id].attnum), id);
    }
  }

  // Needs an SPI connection.
  rank::Catalog read() {
    const auto mark_generated = [&](const Row& row) {
      if (const auto id = find(DatumGetObjectId(row[0]), DatumGetInt16(row[1]))) {
        catalog_.columns[*id].is_generated = true;
      }
    };
    for_each_row(kIdentityColumns, mark_generated);
    for_each_row(kDefaults, [&](const Row& row) {
      if (generates_ids(row[2])) mark_generated(row);
    });
    for_each_row(kIndexes, [&](const Row& row) { add_index(row); });
    for_each_row(kForeignKeys, [&](const Row& row) { add_foreign_key(row); });
    return std::move(catalog_);
  }

 private:
  using Row = std::vector<Datum>;

  // None of the queries returns a null.
  template <typename Visit>
  void for_each_row(const char* query, Visit visit) const {
    execute(query, {{OIDARRAYOID, array_datum(relids_, OIDOID)}});
    const SPITupleTable& table = *SPI_tuptable;
    Row row(table.tupdesc->natts);
    for (uint64 i = 0; i < table.numvals; ++i) {
      check_for_interrupts();
      guarded([&] {
        bool is_null = false;
        for (int column = 0; column < table.tupdesc->natts; ++column) {
          row[column] = SPI_getbinval(table.vals[i], table.tupdesc, column + 1, &is_null);
        }
      });
      visit(row);
    }
  }

  [[nodiscard]] std::optional<ColumnId> find(Oid relid, AttrNumber attnum) const {
    const auto entry = ids_.find({relid, attnum});
    return entry == ids_.end() ? std::nullopt : std::optional(entry->second);
  }

  struct Side {
    Columns read;
    bool is_whole = true;
    bool has_first = false;
  };

  [[nodiscard]] Side side_of(Datum relid, Datum attnums) const {
    Side side;
    for (const std::optional<Datum>& attnum : elements_of(attnums)) {
      const auto id = find(DatumGetObjectId(relid), DatumGetInt16(attnum.value_or(0)));
      if (id) side.read.push_back(*id);
      side.is_whole &= id.has_value();
      side.has_first |= side.is_whole;
    }
    return side;
  }

  void add_index(const Row& row) {
    const Side index = side_of(row[0], row[1]);
    if (!DatumGetBool(row[2])) {
      if (index.has_first) catalog_.columns[index.read[0]].is_indexed = true;
    } else if (index.is_whole) {
      catalog_.tables[inventory_.schema.columns[index.read[0]].table].primary_key = index.read;
    }
  }

  void add_foreign_key(const Row& row) {
    const Side dep = side_of(row[0], row[1]);
    const Side ref = side_of(row[2], row[3]);
    if (dep.read.empty()) return;
    // A valid key is not worth the query that the engine would leave it to.
    const bool is_valid = DatumGetBool(row[4]);
    const bool is_counted = dep.is_whole && ref.is_whole && dep.read != ref.read &&
                            (!is_valid || can_compare(inventory_.schema, {dep.read, ref.read}));
    catalog_.foreign_keys.push_back({dep.read, is_counted ? ref.read : Columns{}, is_valid});
  }

  const Inventory& inventory_;
  std::vector<Datum> relids_;
  std::map<std::pair<Oid, AttrNumber>, ColumnId> ids_;
  rank::Catalog catalog_;
};

}  // namespace

rank::Catalog read_catalog_facts(const Inventory& inventory) {
  FactReader reader(inventory);
  rank::Catalog catalog;
  with_settings({kSafeSearchPath, {"jit", "off"}},
                [&] { with_spi([&] { catalog = reader.read(); }); });
  return catalog;
}

}  // namespace spind::pg
