// Builds the tokens of a chunk's rows over a combination of columns.
//
// A tuple's token is the exclusive or of one 128-bit hash for each of its parts, seeded by the
// part's place in the tuple.  That is order-sensitive and has no separators to confuse.  Tuples
// that differ anywhere differ in a term that is independent of all others, so they collide no more
// often than fingerprints do.  And a part is hashed once per dictionary entry, not once per row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/engine/combine/bloom_filter.h"
#include "core/engine/data.h"
#include "core/engine/job.h"

namespace spind::engine {

// Stands for any tuple that the value filter has ruled out.
inline constexpr Token kFilteredToken = token_of_number(kNullToken.number() - 1);

struct TupleRules {
  // Otherwise a row with a null has kNullToken.
  bool null_is_value = false;
  // A saved value filter, or empty.
  Extent filter;
};

inline TupleRules rules_for(Nulls nulls, Extent filter = {}) {
  return {nulls == Nulls::kConstant, filter};
}

class TupleBuilder {
 public:
  TupleBuilder(Workspace& workspace, const TupleRules& rules);

  // Returns one token for each row, valid until the next call.
  std::span<const Token> build(const Chunk& chunk, const Positions& columns, bool filtered = false);

  // Forgets the columns that it has loaded.  For callers that are done with a chunk.
  void release();

 private:
  // One column, ready for one place in a tuple.
  struct Part {
    Buffer<Token> hashes;  // by code
    std::vector<Code> codes;
    std::vector<Code> null_rows;
    std::vector<Code> filtered_rows;
  };
  using PartId = std::tuple<std::uint64_t, FileId, std::size_t, std::size_t>;

  const Part& part(const Chunk& chunk, std::size_t column, std::size_t place);
  void find_filtered_rows(Part& part);

  Process& process_;
  Tuning tuning_;
  bool null_is_value_;
  std::optional<BloomFilter> filter_;
  std::map<PartId, Part> parts_;
  std::size_t held_bytes_ = 0;
  ChunkColumn column_;
  std::vector<const Part*> used_;
  std::vector<Token> tuples_;
};

}  // namespace spind::engine
