#include "pg/host/table_scan.h"

#include "pg/cluster/cluster_run.h"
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
    Cache& cache = cache_.emplace(request, leader_, files_);
    Inventory inventory = take_inventory(request);
    app::Harvests harvests = read_tables(leader_, inventory, request.options, Shards::kLeaveToNodes,
                                         leader_.tuning.has_cache ? &cache : nullptr);
    cache.complete(harvests);
    skip_unread(files_, inventory, harvests);
    database_.patience() = inventory.patience;
    const std::uint64_t rows_on_nodes = cluster_.emplace(request, inventory).read(leader_, files_);
    app::Contents contents = contents_of(leader_, std::move(inventory), std::move(harvests));
    contents.rows += rows_on_nodes;
    return contents;
  }

  void parse(const workload::Code& code) override { parse_code(code); }

  void catch_up() override {
    renew_snapshot();
    database_.forget_privileges();
  }

  void close() override {
    if (cache_) cache_bytes_ = cache_->save();
    release();
  }

  bool give_up_cache() override {
    if (!cache_ || !cache_->exists()) return false;
    release();
    return true;
  }

  void add_costs(model::Run& run, model::JsonObject& counters) override {
    run.temp_bytes = static_cast<std::int64_t>(temp_bytes_);
    run.workers = workers_.most_launched();
    run.phase_seconds = clock_.as_json();
    counters.add("worker_tasks", workers_.tasks_by_workers());
    if (leader_.tuning.has_cache) {
      counters.add("cache_bytes", cache_bytes_).add("findings_reused", leader_.memo.recalled());
    }
    if (cluster_) cluster_->add_counters(counters);
  }

 private:
  void release() {
    if (cluster_) cluster_->close();
    temp_bytes_ = files_.peak_bytes();
    files_.close();
    cache_.reset();
    catch_up();
  }

  ServerDatabase& database_;
  app::PhaseClock clock_;
  Progress progress_;
  TempFiles files_;
  Workers workers_{files_, clock_, &progress_};
  engine::Leader leader_{files_, workers_, tuning_from_settings(), 1, {}};
  std::optional<ClusterRun> cluster_;
  std::optional<Cache> cache_;
  std::uint64_t temp_bytes_ = 0;
  std::uint64_t cache_bytes_ = 0;
};

}  // namespace

std::unique_ptr<app::Scan> start_table_scan(ServerDatabase& database) {
  return std::make_unique<TableScan>(database);
}

}  // namespace spind::pg
