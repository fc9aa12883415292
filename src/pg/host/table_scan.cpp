#include "pg/host/table_scan.h"

#include "pg/catalog/ranking_facts.h"
#include "pg/cluster/cluster_run.h"
#include "pg/read/nested_attributes.h"
#include "pg/read/read_tables.h"
#include "pg/run/workers.h"
#include "pg/settings.h"
#include "pg/store/table_store.h"
#include "pg/workload/parse.h"

namespace spind::pg {
namespace {

class TableScan final : public app::Scan {
 public:
  explicit TableScan(ServerDatabase& database) : database_(database) {}

  engine::Leader& leader() override { return leader_; }

  app::Contents read(const Request& request) override {
    leader_.enter(engine::Phase::kRead);
    inventory_ = take_inventory(request);
    ReadTables read = read_tables(leader_, inventory_, request.options, Shards::kLeaveToNodes);
    database_.patience() = inventory_.patience;
    rows_ = cluster_.emplace(request, inventory_).read(leader_, files_);

    app::Contents contents;
    contents.lone_columns = add_nested_attributes(leader_, read.shreds, inventory_);
    contents.chunks = std::move(read.chunks);
    for (const engine::Chunks& table : contents.chunks) {
      chunks_ += table.size();
      for (const engine::Chunk& chunk : table) rows_ += chunk.rows;
    }
    contents.schema = inventory_.schema;
    contents.omissions = static_cast<const app::Omissions&>(inventory_);
    for (const TableEntry& table : inventory_.tables) {
      contents.tables.push_back({table.relid, table.schema, table.name, {}});
      for (const NestedColumn& column : table.nested)
        contents.tables.back().opened.push_back(column.attnum);
    }
    for (const ColumnEntry& column : inventory_.columns) {
      contents.columns.push_back(
          {column.attnum, column.name, column.inside ? column.inside->subpath : ""});
    }
    return contents;
  }

  rank::Catalog facts_for_ranking() override { return read_catalog_facts(inventory_); }
  void parse(const workload::Code& code) override { parse_code(code); }

  void catch_up() override {
    renew_snapshot();
    database_.forget_privileges();
  }

  void close() override {
    if (cluster_) cluster_->close();
    temp_bytes_ = files_.peak_bytes();
    files_.close();
    catch_up();
  }

  void add_costs(model::Run& run, model::JsonObject& counters) override {
    run.rows_read = static_cast<std::int64_t>(rows_);
    run.temp_bytes = static_cast<std::int64_t>(temp_bytes_);
    run.workers = workers_.most_launched();
    run.phase_seconds = clock_.as_json();
    counters.add("chunks", chunks_).add("worker_tasks", workers_.tasks_by_workers());
    if (cluster_) cluster_->add_counters(counters);
  }

 private:
  ServerDatabase& database_;
  PhaseClock clock_;
  Progress progress_;
  TempFiles files_;
  Workers workers_{files_, clock_, progress_};
  engine::Leader leader_{files_, workers_, tuning_from_settings(), 1, {}};
  Inventory inventory_;
  std::optional<ClusterRun> cluster_;
  std::uint64_t rows_ = 0;
  std::uint64_t chunks_ = 0;
  std::uint64_t temp_bytes_ = 0;
};

}  // namespace

std::unique_ptr<app::Scan> start_table_scan(ServerDatabase& database) {
  return std::make_unique<TableScan>(database);
}

}  // namespace spind::pg
