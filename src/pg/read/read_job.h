// Reads parts of tables into chunks.  Runs in the leader and in workers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "core/app/scan/harvest.h"
#include "core/app/scan/speller.h"
#include "core/engine/job.h"
#include "core/engine/nested/shredder.h"
#include "core/engine/sort/chunker.h"
#include "core/engine/token_maker.h"
#include "pg/cache/piece.h"
#include "pg/catalog/types.h"
#include "pg/read/cursor.h"
#include "pg/read/encoder.h"

namespace spind::pg {

std::uint64_t blocks_in(std::span<const ScanTarget> targets);

class ReadJob {
 public:
  static constexpr engine::JobKind kKind = engine::JobKind::kRead;
  struct Shared {
    bool keep_rows = false;
    bool keep_spellings = false;
    // For each process; zero if there is no limit.
    std::uint64_t bytes_per_second = 0;
    // Of the cache that the run reads; see cache/proof.h.
    XLogRecPtr mark = InvalidXLogRecPtr;
    bool leaves_cache = false;
  };
  // Parts of one table.  Its columns go by name, as partitions may order them differently.
  struct Task {
    std::vector<ScanTarget> targets;
    std::vector<std::string> columns;
    std::vector<Encoding> encodings;
    // For the last of the columns, which have no encodings and are searched inside.
    std::vector<app::NestedEncoding> nested{};
    // Both are empty unless the table can be cached.  The second has the cache's for each target.
    Signatures meanings{};
    std::vector<Signatures> cached{};

    static auto members(auto& self) {
      return std::tie(self.targets, self.columns, self.encodings, self.nested, self.meanings,
                      self.cached);
    }
  };
  // A target whose piece has all the columns, at these positions, and is unchanged.
  struct Spared {
    std::size_t target = 0;
    std::vector<std::size_t> positions;

    static auto members(auto& self) { return std::tie(self.target, self.positions); }
  };
  struct Reply {
    app::Harvest harvest;
    // What is left of the task, if it met an obstacle.
    std::vector<ScanTarget> unread;
    std::vector<Spared> spared;
    // Those that were read and can be kept.  Their ids lack the table.
    std::vector<Piece> pieces;

    static auto members(auto& self) {
      return std::tie(self.harvest, self.unread, self.spared, self.pieces);
    }
  };

  // Needs an SPI connection that ends with the job.
  ReadJob(engine::Workspace& workspace, const Shared& shared);
  Reply run(const Task& task);

 private:
  void read(const Task& task, Reply& reply);
  void start_spelling(std::span<Encoder> encoders);
  bool is_needed(const Task& task, std::size_t target, const Signatures& columns, Reply& reply);
  engine::Chunks end_chunks(app::Harvest& harvest, const ScanTarget& last);

  Shared shared_;
  bool has_cache_;
  // For a cache, each target's chunks have a file of their own.
  engine::Spool own_spool_;
  engine::Spool& spool_;
  std::uint64_t blocks_read_ = 0;
  engine::TokenMaker maker_;
  std::size_t value_memory_;
  engine::Chunker chunker_;
  nested::Shredder shredder_;
  std::vector<app::Speller> spellers_;
  BufferAccessStrategy ring_;
  MemoryContext task_context_;
};

}  // namespace spind::pg
