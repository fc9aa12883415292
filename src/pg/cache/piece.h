// What a cache keeps of a table: the chunks of some fixed ranges of blocks.
#pragma once

#include <compare>
#include <optional>
#include <tuple>
#include <vector>

#include "core/engine/sort/chunk.h"
#include "pg/compat.h"

namespace spind::pg {

// For each column, a digest of all that its tokens depend on, beside the pages and the seed.
using Signatures = std::vector<engine::Token>;

struct PieceId {
  Oid table = InvalidOid;
  Oid leaf = InvalidOid;
  BlockNumber first = 0;
  BlockNumber end = 0;

  auto operator<=>(const PieceId&) const = default;
};

struct Piece {
  PieceId id;
  Signatures columns;
  engine::Chunks chunks;
  // It holds just these chunks.
  engine::FileId file = 0;

  static auto members(auto& self) {
    return std::tie(self.id, self.columns, self.chunks, self.file);
  }
};

}  // namespace spind::pg
