#include "pg/index/refresh.h"

#include <map>
#include <utility>

#include "core/app/notices.h"
#include "pg/catalog/privileges.h"
#include "pg/index/index_writer.h"
#include "pg/index/sketch_table.h"
#include "pg/read/read_tables.h"

extern "C" {
#include "storage/bufmgr.h"
}

namespace spind::pg {
namespace {

// So many share a snapshot.  The older it is, the likelier is a table to have been rewritten.
constexpr std::size_t kTablesPerBatch = 200;
constexpr std::size_t kMostUnwrittenHashes = std::size_t{4} << 20;

class Refresh {
 public:
  Refresh(const IndexTables& tables, Oid schema, const std::string& name)
      : tables_(tables), writer_(tables) {
    request_.schemas = {schema};
    request_.schema_names = {name};
    request_.store = false;
  }

  RefreshCounts run(app::Database& database, bool force) {
    counts_.tables_forgotten = writer_.forget_dropped_tables();
    const std::vector<Oid> stale = list_stale_tables(force);
    writer_.forget_dropped_columns(stale);
    for (std::size_t first = 0; first < stale.size(); first += kTablesPerBatch) {
      const auto batch =
          std::span(stale).subspan(first, std::min(kTablesPerBatch, stale.size() - first));
      request_.batch.emplace(batch.begin(), batch.end());
      with_spi([&] { read_batch(); });
    }
    writer_.finish();
    app::report_omissions(database, request_, report_,
                          counts_.tables_read + counts_.tables_unchanged > 0);
    return counts_;
  }

 private:
  // The states are taken before any table's snapshot, so every change that they count is read.
  std::vector<Oid> list_stale_tables(bool force) {
    std::vector<Oid> stale;
    execute("SELECT pg_stat_clear_snapshot()");
    tables_.visit(
        "SELECT now.relid, now.state, now.attnums, (now.state = was.state) IS TRUE,"
        "       coalesce(was.attnums, '{}') "
        "FROM spind_internal.table_states($1) now LEFT JOIN spind_internal.indexed_tables was "
        "USING (relid) ORDER BY 1",
        IndexTables::Mode::kScan, {{OIDOID, ObjectIdGetDatum(request_.schemas[0])}}, [&](Row row) {
          TableState table{row.oid(), row.bigint(), row.array<int16>()};
          std::ranges::sort(table.attnums);
          const bool is_same = row.boolean() && !force;
          const search::Attnums indexed = row.array<int16>();
          // An earlier caller may have been allowed fewer columns.
          const auto is_missing = [&](int16 attnum) {
            return !std::ranges::binary_search(indexed, attnum) && may_select(table.relid, attnum);
          };
          if (is_same && std::ranges::none_of(table.attnums, is_missing)) {
            ++counts_.tables_unchanged;
            return;
          }
          stale.push_back(table.relid);
          states_[table.relid] = std::move(table);
        });
    return stale;
  }

  static bool may_select(Oid relid, int16 attnum) {
    return guarded([&] { return may_select_column(relid, attnum); });
  }

  void read_batch() {
    Inventory inventory = take_inventory(request_);
    report_.skipped.insert(report_.skipped.end(), inventory.skipped.begin(),
                           inventory.skipped.end());
    under_scan_settings(inventory.snapshot, [&] {
      for (engine::TableId id = 0; id < inventory.tables.size(); ++id) {
        read_table(inventory, id);
        if (unwritten_hashes_ > kMostUnwrittenHashes) write();
      }
    });
    write();
  }

  void read_table(Inventory& inventory, engine::TableId id) {
    const TableEntry& entry = inventory.tables[id];
    TableSketch sketch = sketch_table(inventory, id, ring_);
    if (sketch.obstacle)
      return report_.skipped.push_back(entry.skipped({}, sketch.obstacle.reason(), true));
    ReadTable table{states_.at(entry.id), entry.name, sketch.rows, {}};
    // The statistics here say nothing about rows that are stored elsewhere.
    if (!entry.leaves) table.state.digest = 0;
    std::erase_if(table.state.attnums, [&](int16 attnum) { return !may_select(entry.id, attnum); });
    const ColumnEntry* column = &inventory.columns[inventory.schema.tables[id].first_column];
    for (search::Summary& summary : sketch.columns) {
      unwritten_hashes_ += summary.sketch.sample.hashes.size();
      table.columns.push_back({column->attnum, column->name, std::move(summary)});
      ++column;
    }
    ++counts_.tables_read;
    counts_.columns_read += table.columns.size();
    counts_.rows_read += table.rows;
    unwritten_.push_back(std::move(table));
  }

  void write() {
    writer_.replace(std::exchange(unwritten_, {}));
    unwritten_hashes_ = 0;
  }

  const IndexTables& tables_;
  IndexWriter writer_;
  Request request_;
  BufferAccessStrategy ring_ = guarded([] { return GetAccessStrategy(BAS_BULKREAD); });
  std::map<Oid, TableState> states_;
  std::vector<ReadTable> unwritten_;
  std::size_t unwritten_hashes_ = 0;
  // What all batches left out.
  app::Omissions report_;
  RefreshCounts counts_;
};

}  // namespace

RefreshCounts refresh_index(app::Database& database, const IndexTables& tables, Oid schema,
                            const std::string& name, bool force) {
  tables.lock();
  return Refresh(tables, schema, name).run(database, force);
}

}  // namespace spind::pg
