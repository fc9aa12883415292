#include "core/engine/combine/uniqueness.h"

#include <algorithm>
#include <array>

#include "core/engine/combine/duplicates.h"
#include "core/engine/combine/sort.h"
#include "core/engine/shards.h"

namespace spind::engine {
namespace {

using Outcome = DuplicatesJob::Outcome;

// What the last run found out about the combinations of large tables.
class Recollection {
 public:
  Recollection(Leader& leader, const Data& data) : leader_(leader), data_(data) {}

  std::optional<bool> is_unique(const Columns& columns) {
    if (!is_kept(columns)) return std::nullopt;
    if (Witness earlier; leader_.memo.recall(witness_key(columns), earlier) &&
                         earlier.digest == digest_of_chunks(columns, earlier.places)) {
      return false;
    }
    bool known = false;
    if (leader_.memo.recall(data_.key_for(Memo::Topic::kUniqueness, columns), known)) return known;
    return std::nullopt;
  }

  void note(const Columns& columns, bool is_unique, const DuplicatesJob::Finding& finding) {
    if (!is_kept(columns)) return;
    if (finding.outcome != Outcome::kNotUnique) {
      return leader_.memo.note(data_.key_for(Memo::Topic::kUniqueness, columns), is_unique);
    }
    const Chunks& chunks = data_.chunks_of(columns);
    const Places places{chunks[finding.chunks[0]].place, chunks[finding.chunks[1]].place};
    leader_.memo.note(witness_key(columns), Witness{digest_of_chunks(columns, places), places});
  }

 private:
  using Places = std::array<std::uint64_t, 2>;
  // Two chunks that hold a duplicate, whatever becomes of the others.
  struct Witness {
    Token digest{};
    Places places{};
  };

  [[nodiscard]] bool is_kept(const Columns& columns) const {
    return !data_.digests.empty() && data_.chunks_of(columns).size() > 1;
  }

  // This only finds a witness again.  Its digest shows whether it still is one.
  [[nodiscard]] Token witness_key(const Columns& columns) const {
    return digest_of(Memo::Topic::kWitness, data_.table_of(columns), data_.positions_of(columns));
  }

  Token digest_of_chunks(const Columns& columns, const Places& places) {
    const Chunks& chunks = data_.chunks_of(columns);
    std::vector<Token> digests;
    for (const std::uint64_t place : places) {
      const auto chunk = std::ranges::find(chunks, place, &Chunk::place);
      if (chunk == chunks.end()) continue;
      for (const std::size_t position : data_.positions_of(columns))
        digests.push_back(load_segment(leader_.process, *chunk, position).digest);
    }
    return digest_of(digests);
  }

  Leader& leader_;
  const Data& data_;
};

std::vector<bool> decide_uniqueness(Leader& leader, const Data& data,
                                    std::span<const Columns> combinations,
                                    const DuplicatesJob::Reply& findings) {
  std::vector<bool> is_unique(combinations.size());
  std::vector<bool> has_duplicates(combinations.size());
  leader.shards->find_duplicates(has_duplicates, data, combinations);
  for (std::size_t next = 0; next < combinations.size();) {
    SortBatch batch(data);
    std::vector<Combination> undecided;
    std::vector<std::size_t> indexes;
    for (; next < combinations.size() && !batch.is_full(); ++next) {
      is_unique[next] = findings[next].outcome == Outcome::kUnique;
      if (findings[next].outcome != Outcome::kUndecided || has_duplicates[next]) continue;
      batch.add(combinations[next]);
      undecided.push_back({combinations[next]});
      indexes.push_back(next);
    }
    if (undecided.empty()) continue;
    with_scratch_files(leader.process, [&] {
      auto index = indexes.begin();
      for (const MergedAttribute& merged : sort_combinations(leader, data, undecided, {})) {
        is_unique[*index++] = merged.profile.rows > 0 && merged.profile.is_unique();
      }
    });
  }
  return is_unique;
}

}  // namespace

std::vector<bool> find_unique(Leader& leader, const Data& data,
                              std::span<const Columns> combinations) {
  Recollection recollection(leader, data);
  std::vector<bool> is_unique(combinations.size());
  std::vector<Columns> unknown;
  std::vector<std::size_t> indexes;
  for (std::size_t i = 0; i < combinations.size(); ++i) {
    if (const std::optional<bool> known = recollection.is_unique(combinations[i])) {
      is_unique[i] = *known;
    } else {
      unknown.push_back(combinations[i]);
      indexes.push_back(i);
    }
  }
  if (unknown.empty()) return is_unique;

  DuplicatesJob::Reply findings;
  leader.enter(Phase::kKeys);
  with_scratch_files(leader.process, [&] { findings = search_duplicates(leader, data, unknown); });
  const std::vector<bool> decided = decide_uniqueness(leader, data, unknown, findings);
  for (std::size_t i = 0; i < unknown.size(); ++i) {
    is_unique[indexes[i]] = decided[i];
    recollection.note(unknown[i], decided[i], findings[i]);
  }
  return is_unique;
}

}  // namespace spind::engine
