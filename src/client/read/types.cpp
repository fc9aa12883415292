#include "client/read/types.h"

namespace spind::client {

using namespace model;  // NOLINT(google-build-using-namespace)

void RemoteTypes::expect(const std::string& table, std::span<const app::Attribute> columns) {
  expected_names_.push_back(table);
  for (const app::Attribute& column : columns) {
    expected_types_.insert(column.type);
    expected_names_.push_back(table + '.' + column.name);
  }
}

void RemoteTypes::load(const Strings& patterns) {
  expected_types_.insert({type::kNumeric, type::kBool});  // for documents
  for (std::size_t asked = 0; asked < expected_types_.size();) {
    asked = expected_types_.size();
    add_types(database_, catalog_, expected_types_);
    for (const auto& [id, type] : catalog_.types) {
      expected_types_.insert(type.fields.begin(), type.fields.end());
    }
  }
  database_.query("SELECT oid FROM pg_collation WHERE NOT collisdeterministic", {},
                  [&](app::Row row) { loose_.insert(row.take<Oid>()); });
  if (patterns.empty()) return;
  database_.query(R"(SELECT * FROM unnest($1::text[]) name, unnest($2::text[]) pattern
                     WHERE name LIKE pattern COLLATE "C")",
                  {array_literal(expected_names_), array_literal(patterns)}, [&](app::Row row) {
                    std::pair<std::string, std::string> match;
                    row.fill(match.first, match.second);
                    matches_.insert(std::move(match));
                  });
}

app::BaseType RemoteTypes::base_of(Oid type) {
  const Type& it = catalog_.types.at(type);
  if (it.kind == 'd') return base_of(it.base);
  const auto has_equality = [&](Oid part) { return part == 0 || base_of(part).has_btree_equality; };
  return {.id = type,
          .category = it.category,
          .element = it.element,
          .is_enum = it.kind == 'e',
          .is_citext = it.is_citext,
          .has_btree_equality = it.operator_class != 0 && has_equality(it.element) &&
                                std::ranges::all_of(it.fields, has_equality)};
}

}  // namespace spind::client
