// What one run leaves for the next of its label: the chunks of the block ranges that were at rest,
// and what the engine has worked out from them.
//
// The files are the run's own temporary files, moved aside under their ids.  They are not synced,
// and nothing locks them: each record has a checksum, and a run that meets a bad or missing one
// starts over without the cache.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/app/request.h"
#include "core/app/scan/harvest.h"
#include "pg/cache/manifest.h"
#include "pg/run/temp_files.h"

namespace spind::pg {

class Cache {
 public:
  // Gives the leader the cache's seed, findings and files.  Call it before anything is written.
  Cache(const app::Request& request, engine::Leader& leader, TempFiles& files);

  // Whether there is one to read,
  [[nodiscard]] bool exists() const { return earlier_mark_ != InvalidXLogRecPtr; }
  // and whether there is one to leave.
  [[nodiscard]] bool is_wanted() const { return limit_ > 0; }
  [[nodiscard]] XLogRecPtr earlier_mark() const { return earlier_mark_; }

  // Empty if a table with these columns cannot be cached.
  Signatures meanings_of(std::span<const app::ColumnEntry> columns);
  // Empty if the cache lacks the piece.
  [[nodiscard]] Signatures columns_of(const PieceId& id) const;

  // Takes note of a piece that a run has read, or has found unchanged.  The positions are those of
  // the run's columns in the latter.
  void add(Piece piece);
  void reuse(engine::TableId table, const PieceId& id, std::vector<std::size_t> positions);
  // Adds the chunks of the unchanged ones to what was read.
  void complete(app::Harvests& harvests);

  // Replaces the cache of a stored run's label, or removes it.  Returns its bytes.
  std::uint64_t save();

 private:
  struct Reused {
    engine::TableId table;
    const Piece* piece;
    std::vector<std::size_t> positions;
  };

  void open(const app::Request& request);
  void choose_what_fits();
  bool move_in();

  engine::Leader& leader_;
  TempFiles& files_;
  std::uint64_t limit_ = 0;
  // That of a stored run's label.
  std::optional<std::string> directory_;
  XLogRecPtr earlier_mark_ = InvalidXLogRecPtr;
  std::map<PieceId, Piece> earlier_;
  std::vector<Reused> reused_;
  std::vector<std::pair<app::Encoding, std::optional<engine::Token>>> meanings_;
  Manifest next_;
  std::vector<engine::FileId> kept_files_;
  std::uint64_t kept_bytes_ = 0;
};

}  // namespace spind::pg
