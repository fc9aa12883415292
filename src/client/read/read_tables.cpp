#include "client/read/read_tables.h"

#include <thread>

#include "client/read/copier.h"
#include "core/app/scan/sharing.h"
#include "core/engine/headroom.h"

namespace spind::client {
namespace {

using Attempt = Patience::Attempt;
using Kind = app::Obstacle::Kind;
// What one round trip reads.
using Trip = std::vector<Piece>;

constexpr std::size_t kMostPiecesPerTrip = 64;
constexpr const char* kBegin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

// The run's transaction.
class Snapshot {
 public:
  Snapshot(Connection& connection, bool is_for_others) : connection_(connection) {
    connection.execute(kBegin);
    try {
      id_ = connection.query(is_for_others ? "SELECT pg_export_snapshot()" : "SELECT ''").value();
    } catch (const Failure& failure) {
      if (failure.sqlstate.empty()) throw;
      refusal_ = failure.message;
      connection.execute(subst("ROLLBACK; %s", kBegin));
      connection.query("SELECT");  // applies the overrides
    }
  }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() {
    try {
      connection_.execute("ROLLBACK");
    } catch (...) {  // NOLINT(bugprone-empty-catch): the server ends it with the connection
    }
  }

  // Null if there can be no more.
  std::unique_ptr<Connection> share() {
    if (!refusal_.empty()) return nullptr;
    return another_connection(
        connection_, subst("%s; SET TRANSACTION SNAPSHOT %s", kBegin, sql_literal(id_)), refusal_);
  }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

 private:
  Connection& connection_;
  std::string id_;
  std::string refusal_;
};

std::uint64_t blocks_in(const Trip& trip) {
  std::uint64_t blocks = 0;
  for (const Piece& piece : trip) blocks += piece.blocks;
  return blocks;
}

class Reader {
 public:
  Reader(const CopyContext& context, Threads& threads)
      : context_(context),
        database_(context.database),
        inventory_(context.inventory),
        threads_(threads),
        harvests_(inventory_.tables.size()),
        blocks_(app::blocks_in(inventory_)),
        blocks_per_trip_(app::blocks_per_task(
            blocks_, context.leader.tuning,
            database_.facts.settings.blocks_per_second(database_.facts.block_bytes))) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { database_.lock_watch.stop(); }

  app::Harvests read_all(Snapshot& snapshot) && {
    std::vector<Piece> pieces = plan(needs_watch() && database_.lock_watch.start());
    connect(snapshot, pieces.size());
    // Locked tables are waited for only when there is nothing else to read.
    database_.patience.persist([&] {
      const std::uint64_t before = progress_;
      if (!pieces.empty()) pieces = read_round(trips_for(pieces));
      return pieces.empty()       ? Attempt::kDone
             : progress_ > before ? Attempt::kProgress
                                  : Attempt::kFutile;
    });
    for (const Piece& piece : pieces) harvests_[piece.table].obstacle = {Kind::kLocked};
    return std::move(harvests_);
  }

 private:
  // A short read holds nobody up for long.
  [[nodiscard]] bool needs_watch() const {
    return blocks_ > std::min(blocks_per_trip_, app::kMostBlocksPerLock) ||
           !std::ranges::all_of(inventory_.tables, [](const app::TableEntry& table) {
             return table.leaves.has_value();
           });
  }

  // A range of blocks is read through all of shared_buffers, whereas the server reads a large table
  // through a small ring.  So such a table is cut only if nothing else would free it for others.
  [[nodiscard]] std::vector<Piece> plan(bool is_watched) const {
    const std::uint64_t most =
        std::min(blocks_per_trip_, app::kMostBlocksPerLock * (is_watched ? 4 : 1));
    std::vector<Piece> pieces;
    for (engine::TableId id = 0; id < inventory_.tables.size(); ++id) {
      const app::TableEntry& table = inventory_.tables[id];
      for (const app::Leaf& leaf : table.leaves.value_or(std::vector{app::Leaf{table.id}})) {
        const bool has_ring = leaf.blocks > database_.facts.shared_buffers / 4;
        const bool is_cut = leaf.is_divisible && !(has_ring && is_watched);
        const std::uint64_t parts = is_cut ? std::max<std::uint64_t>(1, leaf.blocks / most) : 1;
        for (std::uint64_t part = 0; part < parts; ++part) {
          const std::uint64_t first = part * leaf.blocks / parts;
          pieces.push_back({id, &inventory_.sources.at(leaf.relid), first,
                            (part + 1) * leaf.blocks / parts - first, part + 1 == parts});
        }
      }
    }
    // The small ones come last, to even out the threads' finishing times.
    std::ranges::stable_sort(pieces, std::greater{}, &Piece::blocks);
    return pieces;
  }

  void connect(Snapshot& snapshot, std::size_t pieces) {
    const engine::Tuning& tuning = context_.leader.tuning;
    const std::uint64_t worthwhile = app::cost_of_reading(blocks_, pieces) /
                                     std::max<std::uint64_t>(1, tuning.min_parallel_values);
    const auto wanted = std::min<std::uint64_t>({tuning.processes, pieces, worthwhile});
    std::string refusal = database_.lock_watch.refusal();
    while (refusal.empty() && others_.size() + 1 < wanted) {
      if (std::unique_ptr<Connection> other = snapshot.share()) others_.push_back(std::move(other));
      refusal = snapshot.refusal();
    }
    if (refusal.empty()) return;
    database_.notice({subst("reading on %s, as no more can be had",
                            counted(others_.size() + 1, "connection", "connections")),
                      "", refusal});
  }

  [[nodiscard]] std::vector<Trip> trips_for(const std::vector<Piece>& pieces) const {
    const auto is_alone = [&](const Piece& piece) {
      return !inventory_.tables[piece.table].leaves;
    };
    std::vector<Trip> trips;
    for (const Piece& piece : pieces) {
      if (trips.empty() || is_alone(piece) || is_alone(trips.back()[0]) ||
          trips.back().size() == kMostPiecesPerTrip ||
          blocks_in(trips.back()) + piece.blocks > blocks_per_trip_) {
        trips.emplace_back();
      }
      trips.back().push_back(piece);
    }
    return trips;
  }

  // Returns what is left of the pieces that met a lock.
  std::vector<Piece> read_round(std::vector<Trip> trips) {
    const auto report = [&] {
      threads_.report(context_.throttle.bytes_read(), blocks_ * database_.facts.block_bytes);
    };
    // A foreign server gives each connection a snapshot of its own, so the first reads all those.
    const auto shared = std::stable_partition(
        trips.begin(), trips.end(), [](const Trip& trip) { return trip[0].source->is_computed; });
    const auto threads = static_cast<unsigned>(std::min(others_.size() + 1, trips.size()));
    std::atomic<std::ptrdiff_t> next = 0;
    std::atomic<unsigned> busy = threads;
    threads_.together(threads, [&](unsigned thread) {
      Copier copier(context_, thread == 0 ? database_.connection : *others_[thread - 1], [&] {
        if (thread == 0) report();
      });
      for (auto own = trips.begin(); thread == 0 && own != shared; ++own) read_trip(copier, *own);
      for (std::ptrdiff_t n = next++; n < trips.end() - shared; n = next++) {
        read_trip(copier, shared[n]);
      }
      copier.flush();
      for (--busy; thread == 0 && busy > 0; report()) {
        context_.leader.process.check_interrupts();
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }
    });
    std::erase_if(put_off_,
                  [&](const Piece& piece) { return bool{harvests_[piece.table].obstacle}; });
    return std::exchange(put_off_, {});
  }

  void read_trip(Copier& copier, Trip trip) {
    for (set_aside_hopeless(trip); !trip.empty(); set_aside_hopeless(trip)) {
      const std::vector<Outcome> outcomes = copier.read(trip);
      const std::lock_guard lock(mutex_);
      for (const Outcome& outcome : outcomes) take(outcome);
      trip.erase(trip.begin(), trip.begin() + std::ssize(outcomes));
    }
  }

  // Each attempt on a locked table would leave an error in the server's log.
  void set_aside_hopeless(Trip& trip) {
    const std::lock_guard lock(mutex_);
    std::erase_if(trip, [&](const Piece& piece) {
      const bool is_locked = std::ranges::count(put_off_, piece.source, &Piece::source) > 0;
      if (is_locked) put_off_.push_back(piece);
      return is_locked || harvests_[piece.table].obstacle;
    });
  }

  // Only a scan of one file finds its rows in the same order again.
  void take(const Outcome& outcome) {
    const app::Obstacle obstacle = outcome.harvest.obstacle;
    app::Harvest& harvest = harvests_[outcome.piece.table];
    if (obstacle.kind == Kind::kLocked) {
      Piece& rest = put_off_.emplace_back(outcome.piece);
      if (!inventory_.tables[rest.table].leaves) {
        rest.rows_taken = 0;
        return;
      }
    } else if (obstacle) {
      harvest.obstacle = obstacle;
    }
    harvest.add(outcome.harvest);
    if (obstacle.kind != Kind::kLocked || !outcome.harvest.chunks.empty()) ++progress_;
  }

  const CopyContext& context_;
  RemoteDatabase& database_;
  const Inventory& inventory_;
  Threads& threads_;
  app::Harvests harvests_;
  std::uint64_t blocks_;
  std::uint64_t blocks_per_trip_;
  std::vector<std::unique_ptr<Connection>> others_;
  // For these, and the harvests.
  std::mutex mutex_;
  std::vector<Piece> put_off_;
  std::uint64_t progress_ = 0;
};

// A snapshot from before a migration would misread its tables.  Returns whether one has ended.
bool wait_for_migration(RemoteDatabase& database, const std::vector<Oid>& busy) {
  bool has_ended = false;
  if (busy.empty()) return false;
  database.patience.persist([&] {
    has_ended = busy_among(database, busy).size() < busy.size();
    return has_ended ? Attempt::kDone : Attempt::kFutile;
  });
  return has_ended;
}

}  // namespace

app::Contents read_tables(RemoteDatabase& database, Threads& threads, engine::Leader& leader,
                          const app::Request& request) {
  std::optional<Snapshot> snapshot;
  Inventory inventory;
  for (int attempt = 1;; ++attempt) {
    snapshot.emplace(database.connection, leader.tuning.processes > 1);
    inventory = take_inventory(database, request);
    if (attempt == app::kMostSnapshots || !wait_for_migration(database, inventory.busy)) break;
  }

  const engine::TokenMaker maker(leader.tuning.seed);
  // libpq holds a row twice.
  const Statements statements(database.facts, inventory, maker,
                              engine::value_memory(leader.tuning.memory) / 2);
  Throttle throttle(database.facts.settings.read_bytes_per_second());
  const CopyContext context{database, leader, request.options, inventory, statements, throttle};
  app::Harvests harvests = Reader(context, threads).read_all(*snapshot);
  snapshot.reset();
  skip_unread(leader.process, inventory, harvests);
  return contents_of(leader, std::move(inventory), std::move(harvests));
}

}  // namespace spind::client
