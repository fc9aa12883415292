#include "pg/index/shred.h"

#include <bit>
#include <map>
#include <numeric>

#include "core/engine/nested/path.h"
#include "pg/catalog/relations.h"
#include "pg/datums.h"
#include "pg/index/json_values.h"
#include "pg/index/sketch_table.h"
#include "pg/read/read_tables.h"

extern "C" {
#include "access/detoast.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
}

namespace spind::pg {
namespace {

using search::Shape;
using Kind = Shape::Kind;

constexpr std::size_t kUntried = search::kMostTriedRows;

struct Value : JsonbValue {
  std::size_t row = 0;  // of its list
};
// All that the example has at one path.
using Values = std::vector<Value>;

[[noreturn]] void fail_for_limit(const char* what, std::size_t limit) {
  SPIND_ERROR(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
              errmsg("example has more than %zu %s", limit, what),
              errhint("Search with a part of it."));
}

nested::Kinds kind_of(const JsonbValue& value) {
  switch (value.type) {
    case jbvBinary:
      return JsonContainerIsObject(value.val.binary.data) ? nested::kObject : nested::kArray;
    case jbvString:
      return nested::kString;
    case jbvNumeric:
      return nested::kNumber;
    case jbvBool:
      return nested::kBoolean;
    default:
      return 0;
  }
}

nested::Kinds kinds_of(const Values& values) {
  nested::Kinds kinds = 0;
  for (const JsonbValue& value : values) kinds |= kind_of(value);
  return kinds;
}

// The elements of the arrays, or the keys and values, in turn, of the objects.
Values contents_of(const Values& containers, nested::Kinds kind) {
  Values contents;
  for (const Value& container : containers) {
    if (kind_of(container) != kind) continue;
    guarded([&] {
      CHECK_FOR_INTERRUPTS();
      JsonbIterator* iterator = JsonbIteratorInit(container.val.binary.data);
      JsonbValue value;
      while (const JsonbIteratorToken token = JsonbIteratorNext(&iterator, &value, true)) {
        if (token == WJB_KEY || token == WJB_VALUE || token == WJB_ELEM)
          contents.push_back({value, container.row});
      }
    });
  }
  return contents;
}

// Discovery's rule rests on many documents.  An example may be a single object, in which numbered
// fields such as col1 and col2 are far likelier than ids of that form.
bool is_map(const std::map<std::string_view, Values>& members, std::size_t objects) {
  constexpr std::size_t kMostNumberedFields = 64;
  std::vector<nested::KeyUse> uses;
  nested::Kinds kinds = 0;
  bool are_numbers = true;
  bool are_rare = true;
  for (const auto& [key, values] : members) {
    kinds |= uses.emplace_back(nested::KeyUse{key, values.size(), kinds_of(values)}).kinds;
    are_numbers = are_numbers && key.find_first_not_of("0123456789-") == std::string_view::npos;
    are_rare = are_rare && 2 * values.size() <= objects;
  }
  const bool hold_containers = (kinds & nested::kScalars) == 0;
  return std::has_single_bit(kinds) && nested::keys_are_data(uses, objects) &&
         (are_numbers || are_rare || members.size() > (hold_containers ? 1 : kMostNumberedFields));
}

// Puts each value into the relation of the nearest container that begins one.  A container begins
// one unless the enclosing relation has no field yet, so that wrappers need no table of their own.
class Shredder {
 public:
  Shredded shred(const JsonbValue& document) && {
    const Values whole{{document}};
    // An array at the top lists several examples.
    Values rows = kind_of(document) == nested::kArray ? contents_of(whole, nested::kArray) : whole;
    example_.push_back({.name = "", .rows = rows.size(), .fields = {}});
    example_[0].owners = number_rows(rows, {0});
    Shape shape = shape_of(rows, {"", 0, 0, true});
    if (example_[0].fields.empty()) {
      SPIND_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("example is empty"),
                  errhint("Give it at least one field, such as '{\"name\": \"Ada\"}'."));
    }
    return {std::move(example_), std::move(shape)};
  }

 private:
  struct Place {
    std::string name;
    std::size_t relation;
    std::size_t depth;
    bool is_element;
  };

  // Makes each value a row of a new list, and returns the owners of those that will be tried.
  static std::vector<std::size_t> number_rows(Values& values,
                                              const std::vector<std::size_t>& owner_of) {
    std::vector<std::size_t> owners;
    for (Value& value : values) {
      const std::size_t outer = std::exchange(value.row, kUntried);
      if (outer >= owner_of.size() || owners.size() == search::kMostTriedRows) continue;
      value.row = owners.size();
      owners.push_back(owner_of[outer]);
    }
    return owners;
  }

  static search::Field field_of(const Values& values, const Place& place) {
    search::Field field{place.name, {}, std::vector<search::Strings>(search::kMostTriedRows)};
    for (const Value& value : values) {
      if (value.row != kUntried) field.values[value.row] = spellings_of(value);
    }
    return field;
  }

  // Where documents disagree, objects win over arrays, and arrays over scalars.
  Shape shape_of(const Values& values, const Place& place) {
    const nested::Kinds kinds = kinds_of(values);
    if ((kinds & (nested::kObject | nested::kArray)) == 0) return value_shape(values, place);
    if (place.depth >= search::kMostExampleDepth) {
      fail_for_limit("levels of nesting", search::kMostExampleDepth);
    }
    const std::size_t first = example_.size();
    const bool is_wrapper = example_[place.relation].fields.empty();
    Shape shape = (kinds & nested::kObject) != 0
                      ? object_shape(values, place)
                      : list_shape(Kind::kArray, {contents_of(values, nested::kArray)}, place);
    if (is_wrapper || example_.size() == first) return shape;
    std::vector<search::Field>& containers = example_[place.relation].containers;
    shape.field = {place.relation, containers.size()};
    containers.push_back(field_of(values, place));
    containers.back().first_inside = first;
    containers.back().end_inside = example_.size();
    return shape;
  }

  Shape value_shape(const Values& values, const Place& place) {
    if (values.empty()) return {};
    if (++fields_ > search::kMostFields) fail_for_limit("fields", search::kMostFields);
    std::vector<search::Field>& fields = example_[place.relation].fields;
    fields.push_back(field_of(values, place));
    fields.back().readings = readings_of(std::vector<JsonbValue>(values.begin(), values.end()));
    return {.field = Shape::Place{place.relation, fields.size() - 1}};
  }

  Shape object_shape(const Values& values, const Place& place) {
    const Values contents = contents_of(values, nested::kObject);
    std::vector<Values> entries(2);
    std::map<std::string_view, Values> members;
    for (std::size_t i = 0; i < contents.size(); i += 2) {
      entries[0].push_back(contents[i]);
      entries[1].push_back(contents[i + 1]);
      members[string_in(contents[i])].push_back(contents[i + 1]);
    }
    const auto objects =
        static_cast<std::size_t>(std::ranges::count(values, nested::kObject, kind_of));
    if (is_map(members, objects)) return list_shape(Kind::kMap, entries, place);

    const auto is_value = [](const auto& member) {
      return (kinds_of(member.second) & (nested::kObject | nested::kArray)) == 0;
    };
    Shape shape;
    shape.kind = Kind::kObject;
    std::size_t relation = place.relation;
    if (!place.is_element && std::ranges::any_of(members, is_value)) {
      relation = begin_relation(shape, place, objects);
    }
    // Values come first, so that they decide which containers are wrappers.
    for (const bool wants_values : {true, false}) {
      for (const auto& member : members) {
        if (is_value(member) != wants_values) continue;
        const std::string key(member.first);
        shape.members.push_back(shape_of(member.second, {key, relation, place.depth + 1, false}));
        shape.members.back().key = key;
      }
    }
    return shape;
  }

  // `columns` are an array's elements, or a map's keys and its values.
  Shape list_shape(Kind kind, std::vector<Values> columns, const Place& place) {
    Shape shape;
    shape.kind = kind;
    if (columns[0].empty()) return shape;
    std::vector<std::size_t> owner_of = example_[example_[place.relation].list].owners;
    const std::size_t relation = begin_relation(shape, place, columns[0].size());
    if (shape.begins) std::iota(owner_of.begin(), owner_of.end(), 0);
    for (Values& values : columns) example_[relation].owners = number_rows(values, owner_of);
    for (const Values& values : columns) {
      const bool is_key = kind == Kind::kMap && shape.members.empty();
      shape.members.push_back(
          shape_of(values, {is_key ? "" : place.name, relation, place.depth + 1, true}));
    }
    if (example_[relation].fields.empty()) {
      // Only empty containers were below it, and they began nothing.
      if (shape.begins) example_.pop_back();
      shape.begins.reset();
      shape.members.clear();
    }
    return shape;
  }

  std::size_t begin_relation(Shape& shape, const Place& place, std::size_t rows) {
    if (search::Relation& enclosing = example_[place.relation]; enclosing.fields.empty()) {
      enclosing.name = place.name;
      enclosing.rows = rows;
      return place.relation;
    }
    if (example_.size() == search::kMostRelations) {
      fail_for_limit("different objects and arrays", search::kMostRelations);
    }
    shape.begins = example_.size();
    const std::size_t list =
        shape.kind == Kind::kObject ? example_[place.relation].list : *shape.begins;
    example_.push_back({place.name, place.relation, list, rows, {}});
    return *shape.begins;
  }

  search::Example example_;
  std::size_t fields_ = 0;
};

}  // namespace

Shredded shred_json(Datum jsonb) {
  if (guarded([&] { return toast_raw_datum_size(jsonb); }) > search::kMostExampleBytes) {
    fail_for_limit("bytes", search::kMostExampleBytes);
  }
  Jsonb* document = guarded([&] { return DatumGetJsonbP(jsonb); });
  if (JB_ROOT_IS_SCALAR(document)) {
    SPIND_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("example must be an object or an array, not a scalar"),
                errhint("Name the value, as in '{\"name\": \"Ada\"}'. If it is a string that holds "
                        "JSON, cast the text to jsonb instead of calling to_jsonb()."));
  }
  JsonbValue whole;
  JsonbToJsonbValue(document, &whole);
  return Shredder().shred(whole);
}

Shredded shred_table(Oid relid) {
  const std::string name = qualified_name_of(relid);
  if (std::string_view("rpvmf").find(describe_relation(relid).value().kind) == std::string::npos) {
    SPIND_ERROR(errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("%s is not a table or view", name.c_str()));
  }
  Request request;
  request.tables = {relid};
  Inventory inventory = take_inventory(request);
  const auto fail_to_read = [&](const std::string& reason) {
    SPIND_ERROR(errcode(reason == "permission denied" ? ERRCODE_INSUFFICIENT_PRIVILEGE
                                                      : ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("cannot read %s: %s", name.c_str(), reason.c_str()));
  };
  if (inventory.tables.empty()) fail_to_read(inventory.skipped.at(0).reason);
  const std::vector<AttributeFacts> attributes = attributes_of(relid, inventory.snapshot);
  if (attributes.size() > search::kMostFields) fail_for_limit("columns", search::kMostFields);
  TableSketch sketch;
  under_scan_settings(inventory.snapshot, [&] {
    sketch = sketch_table(inventory, 0, guarded([] { return GetAccessStrategy(BAS_BULKREAD); }));
  });
  if (sketch.obstacle) fail_to_read(sketch.obstacle.reason());
  if (sketch.rows == 0) {
    SPIND_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("example is empty"),
                errdetail("%s has no rows.", name.c_str()));
  }

  Shredded shredded{
      {{.name = inventory.tables[0].name, .rows = sketch.rows, .fields = {}}}, {}, relid};
  shredded.shape.kind = Kind::kObject;
  std::vector<search::Field>& fields = shredded.example[0].fields;
  std::size_t next = 0;
  for (const AttributeFacts& column : attributes) {
    const Oid type = base_type_of(column.type);
    shredded.shape.members.push_back(
        {.key = column.name,
         .field = Shape::Place{0, fields.size()},
         .type = guarded([&] { return format_type_with_typemod(type, -1); })});
    search::Field& field = fields.emplace_back(search::Field{column.name, {}});
    // A column that could not be read keeps its place, and can match by name.
    if (next == sketch.columns.size() || inventory.columns[next].attnum != column.attnum) continue;
    search::Summary& summary = sketch.columns[next++];
    summary.sketch.sample = summary.sketch.sample.lowest(search::kExampleHashes);
    if (summary.outline.rows > 0) field.readings.push_back(std::move(summary));
  }
  return shredded;
}

}  // namespace spind::pg
