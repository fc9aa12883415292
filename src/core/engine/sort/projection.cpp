#include "core/engine/sort/projection.h"

#include <utility>

#include "core/engine/files/pack.h"

namespace spind::engine {

Chunk project(Storage& storage, Spool& spool, const Chunk& chunk,
              std::span<const std::size_t> positions) {
  Chunk projected{.rows = chunk.rows, .first_segment = {}, .place = chunk.place};
  for (const std::size_t position : positions) {
    const Extent extent = save(spool, load_segment(storage, chunk, position));
    if (position == positions.front()) projected.first_segment = extent;
  }
  if (chunk.spellings.size == 0) return projected;

  auto all = load<Spellings>(storage, chunk.spellings);
  Spellings kept;
  for (const std::size_t position : positions) {
    kept.push_back(position < all.size() ? std::move(all[position]) : "");
  }
  projected.spellings = save(spool, kept);
  return projected;
}

}  // namespace spind::engine
