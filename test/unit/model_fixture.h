// A snapshot of a small database, built by hand.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <string>

#include "core/model/binding.h"
#include "core/model/message.h"

namespace spind::model {

// Whether the text has all the parts, in this order.
inline testing::AssertionResult says(const std::string& text, auto... parts) {
  std::size_t at = 0;
  for (const std::string_view part : {std::string_view(parts)...}) {
    at = text.find(part, at);
    if (at == text.npos) return testing::AssertionFailure() << "no [" << part << "] in\n" << text;
    at += part.size();
  }
  return testing::AssertionSuccess() << text;
}

// The SQLSTATE and all the words of the error that a call throws; empty if it throws none.
inline std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    const auto& [text, hint, detail] = error.message();
    return join({error.sqlstate(), text, detail, hint}, " ");
  }
  return {};
}

// orders.customer_id points to the primary key of customers.  All columns start as integers.
struct Shop {
  static constexpr Oid kIntArray = 1007;
  static constexpr Oid kJsonbArray = 3807;
  static constexpr Oid kMood = 20'000;  // an enum
  static constexpr Oid kCaseless = 20'001;
  static constexpr Oid kCollationC = 950;

  Shop() {
    using namespace type;  // NOLINT(google-build-using-namespace)
    add_type(kInt4, "integer", 'N').casts_to = {kInt8, kNumeric, kFloat4, kFloat8};
    add_type(kInt8, "bigint", 'N').casts_to = {kNumeric, kFloat4, kFloat8};
    add_type(kNumeric, "numeric", 'N').casts_to = {kFloat4, kFloat8};
    add_type(kFloat4, "real", 'N');
    add_type(kFloat8, "double precision", 'N');
    for (const auto& [left, right] : {std::pair(kInt4, kInt8), std::pair(kFloat4, kFloat8)}) {
      catalog.operator_classes[left].equals[right] = "=";
      catalog.operator_classes[right].equals[left] = "=";
    }
    add_type(kText, "text", 'S').collation = kDefaultCollation;
    Type& varchar = add_type(kVarchar, "character varying", 'S');
    varchar.collation = kDefaultCollation;
    varchar.operator_class = kText;
    varchar.casts_to = {kText};
    add_type(kBool, "boolean", 'B');
    add_type(kDate, "date", 'D');
    add_type(kUuid, "uuid", 'U');
    add_type(kJson, "json", 'U').operator_class = 0;
    add_type(kJsonb, "jsonb", 'U');
    add_type(kIntArray, "integer[]", 'A').element = kInt4;
    add_type(kJsonbArray, "jsonb[]", 'A').element = kJsonb;
    Type& mood = add_type(kMood, "public.mood", 'E');
    mood.kind = 'e';
    catalog.operator_classes[kMood].is_polymorphic = true;
    mood.labels = {"sad", "it's ok"};
    catalog.collations = {{kDefaultCollation, {R"("default")"}},
                          {kCollationC, {R"("C")"}},
                          {kCaseless, {"public.caseless", false}}};
    for (Table* table : {&customers, &orders}) {
      Index& key = add_index(*table, table->name + "_pkey", {1});
      key.is_unique = key.is_primary = table->columns[0].not_null = true;
    }
  }
  Shop(const Shop&) = delete;

  static std::string quote(const std::string& name) {
    const bool is_plain = trimmed(name, "abcdefghijklmnopqrstuvwxyz_0123456789").empty();
    return is_plain ? name : '"' + replaced(name, "\"", "\"\"") + '"';
  }
  static std::size_t utf8_bytes(const char* letter) {
    return std::max(1, std::countl_one(static_cast<unsigned char>(*letter)));
  }
  // Stands in for SHA-256.
  static std::string digest(const std::string& text) {
    const std::size_t hash = std::hash<std::string>{}(text);
    return four_hex_digits(hash) + four_hex_digits(hash >> 16U) + four_hex_digits(hash >> 32U);
  }

  // It has an operator class of its own, with the same number.
  Type& add_type(Oid id, const std::string& name, char category) {
    Type& type = catalog.types[id] = {id, name, name, "pg_catalog", 'b', category};
    type.operator_class = id;
    catalog.operator_classes[id] = {id, name, false, {{id, "="}}};
    return type;
  }

  Oid add_domain(Oid base, bool not_null = false) {
    Type& type = add_type(++last_oid, "public.some_domain", catalog.types.at(base).category);
    type.kind = 'd';
    type.base = base;
    type.not_null = not_null;
    return type.id;
  }

  Table& add_table(const std::string& name, const Strings& columns, Attnum attnum = 1) {
    const Oid id = catalog.names[{"public", name}] = ++last_oid;
    Table& table = catalog.tables[id] = {id, "public", name};
    table.owner_sql = "shop";
    table.saving_place.schema = "public";
    for (const std::string& each : columns) {
      table.columns.emplace_back(Column{attnum++, each, type::kInt4}).declared_type = "integer";
    }
    return table;
  }

  // The table is partitioned by its first column.  The partition's column numbers are ten higher.
  Table& add_partition(Table& table, const std::string& name) {
    Table& part = add_table(name, spell_each(table.columns, std::mem_fn(&Column::name)), 11);
    part.root = table.id;
    table.kind = 'p';
    table.partition_key = table.partition_columns = {table.columns[0].attnum};
    table.partitions.push_back(part.id);
    return part;
  }

  Index& add_index(Table& table, const std::string& name, Attnums columns) {
    const Oid id = catalog.names[{"public", name}] = ++last_oid;
    return table.indexes.emplace_back(Index{id, name, std::move(columns)});
  }

  // The link's constraint, on orders or on one of its partitions.
  ForeignKey& add_key(Table& table, const std::string& name, bool is_valid) {
    const Strings columns = orders.names_of(link.dep_attnums);
    ForeignKey key{
        name, {table.id, table.attnums_of(columns), link.ref, link.ref_attnums}, is_valid};
    key.definition = subst("FOREIGN KEY (%s) REFERENCES public.customers(%s)", join(columns, ", "),
                           join(customers.names_of(link.ref_attnums), ", "));
    table.constraint_names.push_back(name);
    return table.foreign_keys.emplace_back(key);
  }

  void set_type(Column& column, Oid type) const {
    column.type = type;
    column.collation = catalog.types.at(type).collation;
    column.declared_type = catalog.types.at(type).sql;
  }
  void set_types(Oid dep, Oid ref) {
    set_type(child, dep);
    set_type(parent, ref);
  }

  // Makes the link (customer_id, tenant) to (id, tenant), with a key to match.
  void widen_link() {
    link.dep_attnums = {2, 3};
    link.ref_attnums = customers.indexes[0].columns = {1, 2};
  }

  [[nodiscard]] Binding binding(const Relationship& sides) const {
    return binding_of(catalog, sides).value();  // NOLINT(bugprone-unchecked-optional-access)
  }
  [[nodiscard]] Binding binding() const { return binding(link); }

  Server server{.version = 150000,
                .database = "shop",
                .placeholders = {"0", "-1", "N/A", "00000000-0000-0000-0000-000000000000"},
                .json_to_jsonb = "public.spind_as_jsonb(%1)",
                .schema = "public",
                .quote = quote,
                .character_bytes = utf8_bytes,
                .sha256_hex = digest};
  Catalog catalog{&server};
  Oid last_oid = 30'000;
  Table& customers = add_table("customers", {"id", "tenant", "name"});
  Table& orders = add_table("orders", {"id", "customer_id", "tenant", "state"});
  Column& parent = customers.columns[0];
  Column& child = orders.columns[1];
  Relationship link{orders.id, {2}, customers.id, {1}};
  // Two conditions on orders.state.
  const Condition if_live{4, ConditionKind::kLiveIfNull, ""};
  const Condition if_selected{4, ConditionKind::kSelects, "7"};
};

struct ShopTest : testing::Test, Shop {};

}  // namespace spind::model
