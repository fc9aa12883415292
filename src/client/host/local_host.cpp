#include "client/host/local_host.h"

#include <random>

#include "client/host/parse.h"
#include "client/host/remote_database.h"
#include "client/host/threads.h"
#include "client/read/read_tables.h"

namespace spind::client {
namespace {

std::uint64_t random_seed() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

class RemoteScan final : public app::Scan {
 public:
  explicit RemoteScan(RemoteDatabase& database)
      : database_(database),
        files_(database.facts.settings.temp_limit_kb),
        threads_(files_, clock_, database.listener),
        leader_{files_,
                threads_,
                database.facts.settings.tuning(database.facts.workers, random_seed()),
                1,
                {}} {}

  engine::Leader& leader() override { return leader_; }

  app::Contents read(const app::Request& request) override {
    leader_.enter(engine::Phase::kRead);
    return read_tables(database_, threads_, leader_, request);
  }

  void parse(const app::workload::Code& code) override { unparsed_ += parse_code(code) ? 0 : 1; }

  void catch_up() override { database_.forget_privileges(); }

  void close() override {
    files_.remove(0, files_.next_id());
    catch_up();
    // What the server's own grammar refuses, the extension passes over too.
    const int grammar = parser_version() / 10000;
    if (unparsed_ == 0 || database_.server().version / 10000 <= grammar) return;
    database_.notice(
        {subst("could not look for joins in all of %s",
               counted(unparsed_, "function or statement", "functions or statements")),
         "",
         subst("This command knows the SQL of PostgreSQL %s, and the server is newer.", grammar)});
  }

  void add_costs(Run& run, JsonObject& counters) override {
    counters.add("connections", threads_.most_readers());
    run.temp_bytes = static_cast<std::int64_t>(files_.peak_bytes());
    run.workers = threads_.most_workers();
    run.phase_seconds = clock_.as_json();
  }

 private:
  RemoteDatabase& database_;
  app::PhaseClock clock_;
  TempFiles files_;
  Threads threads_;
  engine::Leader leader_;
  std::size_t unparsed_ = 0;
};

}  // namespace

LocalHost::LocalHost(Connection& connection, app::Store& store, Listener& listener)
    : database_(std::make_unique<RemoteDatabase>(connection, listener)),
      core_{*database_, store, [this] { return std::make_unique<RemoteScan>(*database_); }} {}

LocalHost::~LocalHost() = default;

app::Request LocalHost::request_for(const app::Arguments& arguments) {
  return app::request_for(*database_, arguments, database_->facts.settings.budgets());
}

}  // namespace spind::client
