#include "core/engine/combine/combinations.h"

#include <algorithm>
#include <map>

#include "core/engine/combine/probe.h"
#include "core/engine/combine/screen.h"
#include "core/engine/combine/sort.h"
#include "core/engine/combine/value_filter.h"
#include "core/engine/shards.h"
#include "core/engine/validate/listed.h"

namespace spind::engine {
namespace {

// SPIND's loop for as many of the waiting candidates as make a batch.  Returns their number.
std::size_t sort_merge_validate(const Level& level, std::span<const std::size_t> waiting,
                                Verdicts& verdicts) {
  SortBatch batch(level.data);
  std::vector<Combination> combinations;
  std::map<Columns, AttributeId> ids;
  const auto attribute_of = [&](const Columns& columns) {
    const auto [entry, is_new] = ids.try_emplace(columns, combinations.size());
    if (is_new) {
      batch.add(columns);
      combinations.push_back({columns});
    }
    return entry->second;
  };
  std::vector<AttributePair> pairs;
  for (const std::size_t index : waiting) {
    const Candidate& candidate = level.candidates[index];
    if (batch.is_full() && !(ids.contains(candidate.dep) && ids.contains(candidate.ref))) break;
    pairs.push_back({attribute_of(candidate.dep), attribute_of(candidate.ref)});
  }

  const Extent filter = choose_value_filter(level, combinations, pairs);
  std::vector<MergedAttribute> merged = sort_combinations(level.leader, level.data, combinations,
                                                          rules_for(level.counting.nulls, filter));
  for (std::size_t i = 0; i < merged.size(); ++i) {
    if (combinations[i].is_filtered) merged[i].profile.distinct = merged[i].profile.rows;
  }
  level.leader.enter(Phase::kValidate);
  const Verdicts decided = validate_pairs(level.leader, merged, pairs, level.counting);
  for (std::size_t i = 0; i < decided.size(); ++i) verdicts[waiting[i]] = decided[i];
  return pairs.size();
}

// Candidates that name the same referenced columns can then share the work on them.
void put_in_referenced_order(Candidate& candidate) {
  auto& [dep, ref] = candidate;
  for (std::size_t i = 1; i < ref.size(); ++i) {
    for (std::size_t place = i; place > 0 && ref[place] < ref[place - 1]; --place) {
      std::swap(ref[place], ref[place - 1]);
      std::swap(dep[place], dep[place - 1]);
    }
  }
}

Memo::Key key_of(const Level& level, const Candidate& candidate) {
  Columns both = candidate.dep;
  both.insert(both.end(), candidate.ref.begin(), candidate.ref.end());
  const auto& [threshold, nulls, duplicates] = level.counting;
  return level.data.key_for(Memo::Topic::kVerdict, both, threshold, nulls, duplicates);
}

}  // namespace

Verdicts decide_combinations(const Level& level) {
  Verdicts verdicts(level.candidates.size());
  std::vector<std::size_t> small;
  std::vector<std::size_t> large;
  for (std::size_t index = 0; index < level.candidates.size(); ++index) {
    Candidate& candidate = level.candidates[index];
    if (level.data.chunks_of(candidate.dep).size() == 1 &&
        level.data.chunks_of(candidate.ref).size() == 1) {
      small.push_back(index);
      continue;
    }
    put_in_referenced_order(candidate);
    if (!level.leader.memo.recall(key_of(level, candidate), verdicts[index]))
      large.push_back(index);
  }
  const std::vector<std::size_t> unknown = large;
  std::stable_sort(large.begin(), large.end(), [&](std::size_t a, std::size_t b) {
    return level.candidates[a].ref < level.candidates[b].ref;
  });

  level.leader.enter(Phase::kValidate);
  with_scratch_files(level.leader.process, [&] {
    probe(level, small, verdicts);
    screen(level, large, verdicts);
    level.leader.shards->screen(level, large);
    const auto unfitting = std::stable_partition(
        large.begin(), large.end(),
        [&](std::size_t index) { return can_probe(level, level.candidates[index]); });
    probe(level, {large.begin(), unfitting}, verdicts);
    large.erase(large.begin(), unfitting);
  });
  level.leader.counters.sorted += large.size();
  for (std::span<const std::size_t> waiting(large); !waiting.empty();) {
    with_scratch_files(level.leader.process, [&] {
      waiting = waiting.subspan(sort_merge_validate(level, waiting, verdicts));
    });
  }
  for (const std::size_t index : unknown) {
    level.leader.memo.note(key_of(level, level.candidates[index]), verdicts[index]);
  }
  return verdicts;
}

}  // namespace spind::engine
