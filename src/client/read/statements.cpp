// A view is read under the user's own search path, so all that is in a COPY is qualified.
#include "client/read/statements.h"

#include "core/app/scan/tokens.h"

namespace spind::client {
namespace {

using app::Method;

// The catalogs are read under the snapshot, but the functions here know them as they are now.  A
// row that was never changed has no xmax.
constexpr const char* kIsIntact = R"(
SELECT to_regclass(%2)::oid = %1 AND NOT EXISTS (
    SELECT FROM pg_attribute
    WHERE attrelid = %1 AND attname = ANY (%3::name[]) AND xmax <> '0'
      AND CASE WHEN has_column_privilege(attrelid, attnum, 'SELECT') THEN attname <>
          (pg_identify_object_as_address('pg_class'::regclass, attrelid, attnum)).object_names[3]
          ELSE true END) AND )";

constexpr const char* kHasItsFile =
    "(SELECT relfilenode IN (0, pg_relation_filenode(oid)) FROM pg_class WHERE oid = %1)";

// The locks say what a query has read.
constexpr const char* kAllHaveTheirFiles = R"(NOT EXISTS (
    SELECT FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND locktype = 'relation'
      AND CASE WHEN c.relfilenode IN (0, pg_relation_filenode(relation)) THEN false
               ELSE (pg_identify_object('pg_class'::regclass, relation, 0)).type
                    IN ('table', 'materialized view') END)
    AND NOT EXISTS (
    SELECT FROM pg_locks JOIN pg_partitioned_table ON partrelid = relation
    WHERE pid = pg_backend_pid() AND locktype = 'relation'
      AND ARRAY(SELECT relid::oid FROM pg_partition_tree(relation) WHERE level = 1 ORDER BY 1)
       <> ARRAY(SELECT inhrelid FROM pg_inherits i WHERE inhparent = relation
                  AND NOT to_jsonb(i) @> '{"inhdetachpending": true}' ORDER BY 1)))";

std::string setting(std::string_view name, std::string_view value) {
  return subst("pg_catalog.set_config('%s', %s, true)", name, sql_literal(value));
}

Strings fixed_printing() {
  return spell_each(app::kFixedPrinting,
                    [](const app::Setting& each) { return setting(each.name, each.value); });
}

// A view's rows depend on the user's settings, and how they print must not.  So the settings that
// differ are switched before the values of each row, and back after them.
void print_with_fixed_settings(Strings& values, const Strings& users) {
  Strings there;
  Strings back;
  for (std::size_t i = 0; i < users.size(); ++i) {
    const auto& [name, fixed] = app::kFixedPrinting.at(i);
    if (users[i] == fixed) continue;
    there.push_back(setting(name, fixed));
    back.push_back(setting(name, users[i]));
  }
  values.insert(values.begin(), there.begin(), there.end());
  values.insert(values.end(), back.begin(), back.end());
}

// IS NULL would also be true of a row of nulls.
std::string unless_null(const std::string& value, const std::string& result) {
  return subst("CASE WHEN pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 THEN %s END", value,
               result);
}

// By its output function, and never by a cast that a user defined.
std::string printed(const std::string& value) {
  return unless_null(value, subst("pg_catalog.concat(%s)", value));
}

std::string range_of(const Piece& piece) {
  const auto bound = [](const char* comparison, std::uint64_t block) {
    return subst("ctid %s '(%s,0)'", comparison, block);
  };
  const std::string range =
      join({piece.first_block > 0 ? bound(">=", piece.first_block) : "",
            piece.is_last ? "" : bound("<", piece.first_block + piece.blocks)},
           " AND ");
  return range.empty() ? "" : " WHERE " + range;
}

}  // namespace

Statements::Statements(const ServerFacts& facts, const Inventory& inventory,
                       const engine::TokenMaker& maker, std::size_t most_bytes)
    : facts_(facts), inventory_(inventory), maker_(maker), most_bytes_(most_bytes) {
  const engine::Token random = maker.bytes(engine::kTextClass, "oversized");
  oversized_ = subst("oversized %s %s", random.high, random.low);
}

std::string Statements::settings_for(const Source& source, const std::string& user_path) {
  // An error is better than hidden rows, should a policy appear on a table.
  Strings all{setting("lock_timeout", kLockTimeout),
              source.kind == 'v' ? "" : setting("row_security", "off"),
              source.kind == 'v' ? "" : setting("constraint_exclusion", "off")};
  if (source.is_computed) {
    all.push_back(setting("search_path", user_path));
    return "SELECT " + join(all, ", ");
  }
  // A scan that gave way must find its rows in the same order again.
  all.insert(all.end(),
             {setting("enable_indexonlyscan", "off"), setting("enable_tidscan", "on"),
              setting("synchronize_seqscans", "off"),
              setting("max_parallel_workers_per_gather", "0"), join(fixed_printing(), ", ")});
  return "SELECT " + join(all, ", ");
}

Statements::Field Statements::field_for(const app::Encoding& encoding,
                                        const std::string& value) const {
  const std::string as_text = value + "::pg_catalog.text";
  if (encoding.collation != 0) {
    const engine::Token seeds = app::collation_seeds(maker_, encoding.value_class);
    const auto hash = [&](std::uint64_t seed) {
      return subst("pg_catalog.int8send(pg_catalog.hashtextextended(%s, '%s'))", as_text,
                   static_cast<std::int64_t>(seed));
    };
    return {hash(seeds.low) + " OPERATOR(pg_catalog.||) " + hash(seeds.high)};
  }
  switch (encoding.method) {
    // A float is the decimal that it prints as, which is not always the shortest.
    case Method::kFloat4:
    case Method::kFloat8:
      return {printed(value), false, true};
    case Method::kPrinted:
      return {printed(value), true, encoding.category != 'E'};
    case Method::kCitext:
      return {subst(R"(pg_catalog.lower(%s COLLATE pg_catalog."default"))", printed(value)), true};
    case Method::kCast:
      return {as_text};
    case Method::kBytes:
    case Method::kBlankPadded:
      return {encoding.type == type::kXml ? as_text : value, true};
    default:
      return {value};
  }
}

// A document comes as jsonb prints it, or empty if it cannot be one.
Statements::Field Statements::field_for(const app::NestedEncoding& encoding,
                                        const std::string& value) const {
  const std::string held = encoding.is_array() ? "element" : value;
  Field field = encoding.document == app::Document::kNone ? field_for(encoding.element, held)
                : encoding.document == app::Document::kJsonb
                    ? Field{printed(held)}
                    : Field{unless_null(held, subst("pg_catalog.concat(%s)",
                                                    subst(server_.json_to_jsonb, held)))};
  field.may_be_large = true;
  if (!encoding.is_array()) return field;
  const std::string array =
      field.sql == held
          ? value
          : unless_null(
                value,
                subst("ARRAY(SELECT %s FROM (SELECT pg_catalog.unnest(%s)) AS each (element))",
                      field.sql, value));
  field.sql = subst("pg_catalog.array_send(%s)", array);
  return field;
}

std::string Statements::copy(const Piece& piece) const {
  const Source& source = *piece.source;
  std::vector<Field> fields;
  std::set<std::string> names;
  const auto add = [&](const auto& column) {
    fields.push_back(
        field_for(column.encoding, "t." + *names.insert(server_.quote(column.name)).first));
  };
  std::ranges::for_each(inventory_.columns_of(piece.table), add);
  std::ranges::for_each(inventory_.tables[piece.table].nested, add);

  const bool needs_guards =
      source.may_have_large_values && std::ranges::any_of(fields, &Field::may_be_large);
  Strings values;
  Strings guarded;
  for (const Field& field : fields) {
    const std::string alias = subst("c%s", values.size());
    values.push_back(field.sql + " AS " + alias);
    guarded.push_back(!field.may_be_large ? alias
                                          : subst("CASE WHEN pg_catalog.octet_length(%1) "
                                                  "OPERATOR(pg_catalog.>) %2 THEN '%3' ELSE %1 END",
                                                  alias, most_bytes_, oversized_));
  }
  // Even an OFFSET of 0 has a subquery compute its values once, and before the query around it.
  std::string from =
      subst("%s%s AS t%s", source.kind == 'p' ? "" : "ONLY ", source.name, range_of(piece));
  const bool switches_settings =
      source.is_computed && std::ranges::any_of(fields, &Field::is_printed);
  if (switches_settings) {
    from =
        subst("(SELECT %s FROM %s OFFSET 0) AS t", join({names.begin(), names.end()}, ", "), from);
    print_with_fixed_settings(values, facts_.printing);
  }
  std::string query =
      subst("SELECT %s FROM %s OFFSET %s", join(values, ", "), from, piece.rows_taken);
  if (needs_guards || switches_settings) {
    query = subst("SELECT %s FROM (%s) AS whole", join(guarded, ", "), query);
  }
  return subst("COPY (%s) TO STDOUT (FORMAT binary)", query);
}

std::string Statements::check(const Piece& piece) const {
  const auto name_of = [](const auto& column) { return column.name; };
  Strings names = spell_each(inventory_.columns_of(piece.table), name_of);
  for (const app::NestedColumn& column : inventory_.tables[piece.table].nested) {
    names.push_back(column.name);
  }
  const Source& source = *piece.source;
  // A foreign table can change its types, and has no file to show it.
  Strings tests{kAllHaveTheirFiles};
  for (const app::ColumnEntry& column : inventory_.columns_of(piece.table)) {
    if (!source.is_computed) break;
    tests.push_back(subst("pg_typeof((NULL::%s).%s)::oid = %s", source.name,
                          server_.quote(column.name), column.type));
  }
  const bool is_leaf = inventory_.tables[piece.table].leaves.has_value();
  return (source.is_computed ? "SET LOCAL search_path = pg_catalog, pg_temp;" : "") +
         subst(kIsIntact, source.id, sql_literal(source.name), sql_literal(array_literal(names))) +
         (is_leaf ? subst(kHasItsFile, source.id) : join(tests, " AND ")) + " AS is_intact";
}

}  // namespace spind::client
