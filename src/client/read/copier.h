// Reads pieces of tables on one connection, several in a round trip.  Each is read in a
// subtransaction that is then rolled back, which releases its locks.
#pragma once

#include <exception>
#include <functional>
#include <span>
#include <vector>

#include "client/read/row_sink.h"
#include "client/read/throttle.h"

namespace spind::client {

// What became of a piece.  If a lock was in the way, it says what is left.
struct Outcome {
  Piece piece;
  app::Harvest harvest{};
};

// What the copiers of a run share.
struct CopyContext {
  RemoteDatabase& database;
  engine::Leader& leader;
  const engine::Options& options;
  const Inventory& inventory;
  const Statements& statements;
  Throttle& throttle;
};

class Copier : private Watcher {
 public:
  // The connection is in the run's transaction.  `on_tick` is called several times a second.
  Copier(const CopyContext& context, Connection& connection, std::function<void()> on_tick);

  // Stops after the first piece that meets an obstacle.  The sources must need the same settings.
  std::vector<Outcome> read(std::span<const Piece> pieces);
  void flush() { sink_.flush(); }

 private:
  void take_row(std::string_view message);
  void take_result(const Result& result);
  void begin_piece();
  void end_piece(app::Obstacle::Kind obstacle);
  app::Obstacle::Kind obstacle_behind(const Failure& failure);
  void keep_pace();
  void tick() override;
  // For what runs while the server sends.  A failure must wait until it has stopped.
  void carefully(const auto& action);

  const CopyContext& context_;
  Connection& connection_;
  std::function<void()> on_tick_;
  RowSink sink_;

  // All that lasts for one round trip.
  struct Trip {
    std::span<const Piece> pieces;
    std::vector<Outcome> outcomes{};
    std::optional<Failure> refusal{};
    std::exception_ptr failure{};
    bool is_giving_way = false;
    bool is_over = false;
  } trip_;
  // And for one piece.
  struct Current {
    Piece piece;
    double least_bytes_per_row = 0;
    double bytes = 0;
    double charged_bytes = 0;
    bool is_garbled = false;
  } current_;
};

}  // namespace spind::client
