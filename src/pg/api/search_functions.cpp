// The SQL functions of search: their arguments and their rows.
#include <map>
#include <numeric>

#include "core/app/catalog/schemas.h"
#include "core/app/naming.h"
#include "core/app/search/answer_query.h"
#include "core/app/search/joins.h"
#include "core/app/search/table_rows.h"
#include "core/plan/sql/values.h"
#include "core/search/joinable.h"
#include "core/search/search.h"
#include "core/search/similar.h"
#include "pg/api/call.h"
#include "pg/catalog/relations.h"
#include "pg/index/refresh.h"
#include "pg/index/shred.h"
#include "pg/index/stored_index.h"
#include "pg/memory_returner.h"
#include "pg/read/read_tables.h"
#include "pg/run/workers.h"
#include "pg/settings.h"

extern "C" {
#include "access/xact.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace spind::pg {
namespace {

constexpr int32 kMostJoinable = 1000;
constexpr int32 kMostNeighbours = 100;
constexpr int32 kMostResults = 100;
constexpr std::size_t kMostJoinedColumns = 32;
constexpr int kLockWaitMs = 100;

using app::KnownLink;

std::size_t count_argument(Call& call, int position, const char* name, int32 most) {
  const int32 count = DatumGetInt32(call.required(position, name));
  if (count >= 1 && count <= most) return static_cast<std::size_t>(count);
  SPIND_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
              errmsg("%s must be between 1 and %d, not %d", name, most, count));
}

void require_index(StoredIndex& index) {
  if (index.has_readable_column()) return;
  SPIND_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("the search index has no column that you may read"),
              errhint("Run spind_index('schema') first, for each schema to search."));
}

void index_schema(Call& call) {
  const std::string name = string_from(call.required(0, "schema"));
  const Oid schema = app::find_schemas(call.host.database, {name}).at(0);
  const bool force = DatumGetBool(call.required(1, "force"));
  call.require_writable();
  // An older snapshot would miss changes that the statistics already count.
  if (IsolationUsesXactSnapshot()) {
    SPIND_ERROR(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("spind_index() needs the isolation level READ COMMITTED"),
                errhint("Call it after BEGIN ISOLATION LEVEL READ COMMITTED."));
  }
  const RefreshCounts counts = refresh_index(
      call.host.database, IndexTables(call.host.extension, true), schema, name, force);
  call.add_row(Fields{[&](auto visit) {
    visit("tables_read", counts.tables_read);
    visit("tables_unchanged", counts.tables_unchanged);
    visit("tables_forgotten", counts.tables_forgotten);
    visit("columns_read", counts.columns_read);
    visit("rows_read", counts.rows_read);
  }});
}

std::vector<search::Column> indexed_columns(StoredIndex& index, Oid relid,
                                            const search::Attnums& attnums) {
  const std::vector<search::Column> table = index.columns_of(relid);
  std::vector<search::Column> columns;
  for (const int16 attnum : attnums) {
    const search::ColumnAddress address{relid, attnum};
    const auto column = std::ranges::find(table, address, &search::Column::address);
    if (column != table.end() && index.may_read(address)) {
      columns.push_back(*column);
      continue;
    }
    const std::string name = qualified_name_of(relid);
    const char* column_name = guarded([&] { return get_attname(relid, attnum, true); });
    SPIND_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("column \"%s\" of %s is not in the search index",
                       column_name == nullptr ? "?" : column_name, name.c_str()),
                errdetail("Views, temporary tables, single partitions and types with no equality "
                          "are never indexed."),
                errhint("Run spind_index(%s).",
                        quote_literal_cstr(get_namespace_name(get_rel_namespace(relid)))));
  }
  return columns;
}

// The other side's columns in the order of the wanted ones, if the own side is just those.
std::optional<search::Attnums> counterparts(const search::Attnums& wanted,
                                            const search::Attnums& own,
                                            const search::Attnums& other) {
  if (!std::ranges::is_permutation(wanted, own)) return std::nullopt;
  search::Attnums paired;
  for (const int16 attnum : wanted)
    paired.push_back(other[std::ranges::find(own, attnum) - own.begin()]);
  return paired;
}

std::string join_query(const model::Binding& binding) {
  const model::Catalog& catalog = binding.catalog;
  const auto sources = [&](const char* alias, const model::Strings& columns) {
    return model::spell_each(columns,
                             [&](const std::string& name) { return alias + catalog.quoted(name); });
  };
  return model::subst("SELECT * FROM %s a JOIN %s b ON %s", catalog.scan_of(binding.dep),
                      catalog.scan_of(binding.ref),
                      plan::all_equal(binding, sources("a.", binding.dep_columns()),
                                      sources("b.", binding.ref_columns())));
}

void find_joinable(Call& call) {
  app::Reader reader(call.host.core);
  const Oid relid = call.table(0);
  const search::Attnums attnums = app::named_columns(reader, call.side(0));
  if (attnums.size() > kMostJoinedColumns) {
    SPIND_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("a join must have between 1 and %zu columns", kMostJoinedColumns));
  }
  const std::size_t k = count_argument(call, 2, "k", kMostJoinable);
  const IndexTables tables(call.host.extension, false);
  StoredIndex index(tables);
  const std::vector<search::Column> query = indexed_columns(index, relid, attnums);

  const std::vector<KnownLink> links = app::known_links(reader, relid);
  std::vector<search::Joinable> joins;
  std::vector<std::pair<const KnownLink*, bool>> grounds;
  for (const KnownLink& known : links) {
    const search::Link& link = known.link;
    if (auto ref = counterparts(attnums, link.dep_attnums, link.ref_attnums);
        ref && link.dep == relid) {
      joins.push_back(
          {link.ref, std::move(*ref), link.confidence, known.coverage == 1 ? 1.0 : 0.0});
      grounds.emplace_back(&known, true);
    }
    if (auto dep = counterparts(attnums, link.ref_attnums, link.dep_attnums);
        dep && link.ref == relid) {
      joins.push_back({link.dep, std::move(*dep), link.confidence});
      grounds.emplace_back(&known, false);
    }
  }

  const std::vector<search::Joinable> best = search::find_joinable(index, query, joins, k);
  app::Oids parents;
  for (const search::Joinable& found : best) parents.insert(found.table);
  reader.load(std::move(parents));
  int32 rank = 0;
  for (const search::Joinable& found : best) {
    const model::Binding binding = app::bound(reader, {relid, attnums, found.table, found.attnums});
    const model::Names names = plan::names_of(binding);
    const std::string sql = join_query(binding);
    const KnownLink* known = found.known ? grounds[*found.known].first : nullptr;
    const bool is_outward = found.known && grounds[*found.known].second;
    const std::optional<double> coverage = known != nullptr ? known->coverage : std::nullopt;
    call.add_row(Fields{[&](auto visit) {
      visit("rank", ++rank);
      model::Names::fields(names, visit);
      visit("containment", found.containment);
      visit("is_exact", coverage.has_value());
      visit("basis", known != nullptr ? KnownLink::kBasisNames[known->basis] : "sketch");
      visit("direction", known != nullptr
                             ? std::optional(is_outward ? "references" : "referenced_by")
                             : std::nullopt);
      visit("coverage", coverage);
      visit("sql", sql);
    }});
  }
}

struct ColumnName {
  std::string schema;
  std::string table;
  std::string column;
};

ColumnName name_at(search::ColumnAddress address) {
  const auto [schema, table, column] = guarded([&] {
    return std::array{get_namespace_name(get_rel_namespace(address.table)),
                      get_rel_name(address.table),
                      get_attname(address.table, address.attnum, true)};
  });
  const auto text = [](const char* name) { return name != nullptr ? name : ""; };
  return {text(schema), text(table), text(column)};
}

void find_similar(Call& call) {
  const std::size_t k = count_argument(call, 0, "k", kMostNeighbours);
  const IndexTables tables(call.host.extension, false);
  StoredIndex index(tables);
  require_index(index);
  std::vector<ColumnName> names;
  std::vector<search::Histogram> histograms;
  for (auto& [address, histogram] : index.readable_histograms()) {
    names.push_back(name_at(address));
    histograms.push_back(std::move(histogram));
  }
  app::PhaseClock clock;
  TempFiles files;
  Workers workers(files, clock, nullptr);
  engine::Leader leader{files, workers, tuning_from_settings(), 1, {}};
  const search::Neighbours nearest = search::nearest_neighbours(leader, std::move(histograms), k);
  files.close();

  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](std::size_t i) { return std::tie(names[i].schema, names[i].table); });
  for (const std::size_t i : order) {
    int32 rank = 0;
    for (const search::Neighbour& neighbour : nearest[i]) {
      call.add_row(Fields{[&](auto visit) {
        visit("schema_name", names[i].schema);
        visit("table_name", names[i].table);
        visit("column_name", names[i].column);
        visit("rank", ++rank);
        visit("similar_schema", names[neighbour.position].schema);
        visit("similar_table", names[neighbour.position].table);
        visit("similar_column", names[neighbour.position].column);
        visit("distance", neighbour.distance);
      }});
    }
  }
}

// The stored domains would betray columns that the caller may not read, by what they bridge or
// keep apart.  So the same rules are applied anew, to the readable columns alone.
void find_domains(Call& call) {
  const IndexTables tables(call.host.extension, false);
  auto heads = StoredIndex(tables).readable_heads();
  search::Domains domains;
  std::map<search::DomainId, std::vector<search::ColumnAddress>> members;
  for (std::size_t first = 0; first < heads.size();) {
    check_for_interrupts();
    const search::TableId table = heads[first].first.table;
    std::vector<search::Head> columns;
    for (std::size_t i = first; i < heads.size() && heads[i].first.table == table; ++i) {
      columns.push_back(std::move(heads[i].second));
    }
    for (const search::DomainId id : domains.place(table, columns)) {
      members[id].push_back(heads[first++].first);
    }
  }
  members.erase(search::kNoDomain);

  std::map<search::DomainId, int32> numbers;
  int32 last_number = 0;
  const auto add_member = [&](int32 part, search::ColumnAddress address) {
    call.add_row(Fields{[&](auto visit) {
      visit("domain_id", last_number);
      visit("part", part);
      visit("relid", address.table);
      visit("attnum", address.attnum);
    }});
  };
  for (const auto& [id, addresses] : members) {
    if (addresses.size() < 2) continue;
    numbers[id] = ++last_number;
    for (const search::ColumnAddress address : addresses) add_member(last_number, address);
  }
  for (const search::Composite& composite : domains.composites(check_for_interrupts)) {
    ++last_number;
    for (const search::DomainId part : composite.parts) {
      for (const search::ColumnAddress address : members.at(part)) {
        if (std::ranges::binary_search(composite.tables, address.table))
          add_member(numbers.at(part), address);
      }
    }
  }
}

// A view's code must run as it does for the sketches.
void try_first_rows(app::Reader& reader, Oid relid, search::Relation& relation) {
  const app::Attnums columns = app::readable_columns(reader, relid);
  if (columns.empty()) return;
  if (std::ranges::all_of(reader.catalog().tree_of(*reader.catalog().find(relid)),
                          &model::Table::is_stored))
    return app::add_first_rows(reader, relid, columns, relation);
  Patience patience(kLockWaitMs);
  as_restricted_reader(relid, patience, [&] {
    app::add_first_rows(reader, relid, columns, relation);
    return Obstacle{};
  });
}

void search_like(Call& call, const std::function<Shredded()>& shred) {
  const std::size_t k = count_argument(call, 1, "k", kMostResults);
  Shredded shredded = shred();
  const IndexTables tables(call.host.extension, false);
  StoredIndex index(tables);
  require_index(index);

  app::Reader reader(call.host.core);
  // An answer that is not tried is better than a wait.
  call.host.database.patience() = Patience(kLockWaitMs);
  search::Example& example = shredded.example;
  if (OidIsValid(shredded.relid)) try_first_rows(reader, shredded.relid, example[0]);
  std::vector<search::Link> links;
  for (KnownLink& known : app::known_links(reader)) links.push_back(std::move(known.link));
  search::Shortlist shortlist(index, example, shredded.relid, std::move(links),
                              app::unique_keys(call.host.database));
  app::TableRows rows(reader, shortlist.matcher(), example);
  int32 rank = 0;
  for (const search::Answer& answer : search::find_answers(example, shortlist, rows, k)) {
    const app::AnswerQuery query = app::query_for(reader, example, shredded.shape, answer);
    call.add_row(Fields{[&](auto visit) {
      visit("rank", ++rank);
      visit("score", answer.score);
      visit("tables", model::spell_each(query.tables, std::mem_fn(&model::Table::name)));
      visit("sql", query.sql);
      visit("schemas", model::spell_each(query.tables, std::mem_fn(&model::Table::schema)));
      visit("unmatched", query.unmatched);
      visit("reproduced", answer.reproduced);
    }});
  }
}

void with_index(const std::function<void()>& action) {
  [[maybe_unused]] const MemoryReturner returner;
  with_index_tables(action);
}

}  // namespace

SPIND_FUNCTION(spind_index) {
  with_index([&] { index_schema(call); });
}

SPIND_FUNCTION(spind_joinable) {
  with_index([&] { find_joinable(call); });
}

SPIND_FUNCTION(spind_similar) {
  with_index([&] { find_similar(call); });
}

SPIND_FUNCTION(spind_find_domains) {
  with_index([&] { find_domains(call); });
}

SPIND_FUNCTION(spind_search) {
  with_index([&] { search_like(call, [&] { return shred_json(call.required(0, "example")); }); });
}

SPIND_FUNCTION(spind_search_table) {
  with_index([&] {
    search_like(call, [&] { return shred_table(DatumGetObjectId(call.required(0, "rel"))); });
  });
}

}  // namespace spind::pg
