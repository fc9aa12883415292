#include "core/engine/cluster/coordinator.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/engine/cluster/shuffle.h"
#include "core/engine/combine/screen.h"
#include "core/engine/sort/profile.h"
#include "core/engine/validate/value_sets.h"

namespace spind::engine {
namespace {

constexpr std::uint64_t kLeastFilterBytes = 64;
constexpr std::uint64_t kMostFilterBytes = std::uint64_t{128} << 20;
// Each node fetches every node's filter.  That may cost this much for each row that it might
// spare from being sorted and sent.
constexpr std::uint64_t kFilterBytesPerRow = 8;

SavedPage save_page(Spool& spool, std::span<const std::byte> piece, std::size_t attributes) {
  const auto page = unpacked<SetPage>(piece);
  const std::size_t entries = page.attributes.size();
  expect(!page.sizes.empty() && page.weights.size() == entries &&
         std::accumulate(page.sizes.begin(), page.sizes.end(), std::uint64_t{0}) == entries &&
         std::all_of(page.attributes.begin(), page.attributes.end(),
                     [&](AttributeId id) { return id < attributes; }));
  return {static_cast<std::uint64_t>(std::bit_width(page.sizes.front())), entries,
          spool.append_record(piece)};
}

}  // namespace

Coordinator::Coordinator(Leader& leader, Nodes& nodes, Site owners, std::vector<bool> is_sharded)
    : leader_(leader), nodes_(nodes), owners_(owners), is_sharded_(std::move(is_sharded)) {
  leader.shards = this;
}

template <typename Step>
std::vector<typename Step::Reply> Coordinator::ask(const Step& step) {
  Bytes request = packed(static_cast<std::uint8_t>(AnyStep(Step{}).index()));
  pack(step, request);
  std::vector<typename Step::Reply> replies;
  for (const Bytes& reply : nodes_.ask_all(request)) {
    replies.push_back(unpacked<typename Step::Reply>(reply));
  }
  return replies;
}

void Coordinator::merge_columns(Attributes& merged, const std::vector<Token>& placeholders) {
  reduce(merged, ask(MapColumnsStep{owners_}), placeholders);
}

void Coordinator::merge_combinations(Attributes& merged, const Data& data,
                                     std::span<const Combination> combinations,
                                     bool null_is_value) {
  const auto is_remote = [&](const Combination& each) { return is_sharded(data, each.columns); };
  if (std::ranges::none_of(combinations, is_remote)) return;
  leader_.enter(Phase::kSort);
  MapStep step;
  step.combinations.assign(combinations.begin(), combinations.end());
  step.nulls = null_is_value ? Nulls::kConstant : Nulls::kIgnore;
  std::vector<Postings> postings = map(std::move(step));
  leader_.enter(Phase::kMerge);
  reduce(merged, std::move(postings), {});
}

void Coordinator::merge_subsets(Attributes& merged, std::span<const Split> splits,
                                const std::vector<Token>& placeholders) {
  MapStep step;
  step.splits.assign(splits.begin(), splits.end());
  reduce(merged, map(std::move(step)), placeholders);
}

void Coordinator::spell_values(std::vector<Value>& values, const Data& data, ColumnId column) {
  if (!is_sharded(data, {column}) || data.profiles[column].distinct > kMostSpelledValues) return;
  std::map<std::pair<std::string, Token>, std::uint64_t> rows;
  for (const std::vector<Value>& part : ask(ValuesStep{column})) {
    for (const Value& value : part) rows[{value.text, value.token}] += value.rows;
  }
  for (const auto& [value, count] : rows) values.push_back({value.second, count, value.first});
}

void Coordinator::spell_rows(std::vector<SpelledRow>& rows, const Data& data, ColumnId key,
                             const Columns& texts) {
  if (!is_sharded(data, {key})) return;
  for (const std::vector<SpelledRow>& part : ask(RowsStep{key, texts})) {
    for (const SpelledRow& row : part) expect(row.texts.size() == texts.size());
    rows.insert(rows.end(), part.begin(), part.end());
  }
}

std::vector<Postings> Coordinator::map(MapStep step) {
  step.owners = owners_;
  for (const auto& [id, batch] : batches_) {
    if (batch.expired()) step.finished.push_back(id);
  }
  for (const BatchId id : step.finished) batches_.erase(id);
  return ask(step);
}

// Sends the leader's own tokens after the nodes', and leaves the attributes as handles.
void Coordinator::reduce(Attributes& merged, std::vector<Postings> postings,
                         const std::vector<Token>& placeholders) {
  const auto batch = std::make_shared<const BatchId>(next_batch_++);
  batches_[*batch] = batch;
  const auto attributes = static_cast<std::uint32_t>(merged.size());
  with_scratch_files(leader_.process, [&] {
    postings.push_back(post(leader_.process, nodes_, split_attributes(leader_, merged, owners_)));
    for (std::uint32_t i = 0; i < attributes; ++i) merged[i] = {{}, {}, {batch, i}};
    for (const std::vector<Profile>& part :
         ask(ReduceStep{*batch, attributes, std::move(postings), placeholders})) {
      expect(part.size() == attributes);
      for (std::size_t i = 0; i < attributes; ++i) add_profile(merged[i].profile, part[i]);
    }
  });
}

void Coordinator::group(std::vector<SavedPage>& pages, std::span<const MergedAttribute> merged,
                        std::span<const Member> members, const Counting& counting) {
  GroupStep step{
      static_cast<std::uint32_t>(merged.size()), {}, counting.nulls, counting.duplicates};
  for (const auto [attribute, is_dependent] : members) {
    const auto& [batch, index] = merged[attribute].remote;
    if (batch) step.inputs.push_back({*batch, index, attribute, is_dependent ? 1U : 0U});
  }
  if (step.inputs.empty()) return;
  if (step.inputs.size() < members.size()) {
    throw std::logic_error("attributes that are compared must lie in one place");
  }

  const std::vector<Postings> postings = ask(step);
  Spool spool(leader_.process);
  for (Site node = 0; node < postings.size(); ++node) {
    for_each_piece(leader_, nodes_, node, postings[node], kAnyone,
                   [&](auto piece) { pages.push_back(save_page(spool, piece, merged.size())); });
  }
  spool.flush();
}

void Coordinator::screen(const Level& level, std::vector<std::size_t>& chosen) {
  const Data& data = level.data;
  const std::span<const Candidate> candidates = level.candidates;
  if (!can_screen(level)) return;
  std::map<Columns, std::vector<std::size_t>> by_target;
  for (const std::size_t index : chosen) {
    if (is_sharded(data, candidates[index].dep)) by_target[candidates[index].ref].push_back(index);
  }

  std::vector<bool> is_refuted(candidates.size());
  const std::uint64_t memory = std::min<std::uint64_t>(leader_.tuning.memory / 2, kMostFilterBytes);
  MissStep step;
  std::vector<std::size_t> tested;
  std::uint64_t step_bytes = 0;
  for (const auto& [ref, indexes] : by_target) {
    const std::uint64_t bytes =
        std::max(kLeastFilterBytes, data.most_distinct(ref) * BloomFilter::kBytesPerHash);
    std::uint64_t rows = data.rows_of(ref);
    for (const std::size_t index : indexes) rows += data.rows_of(candidates[index].dep);
    if (bytes > memory || bytes * owners_ * owners_ > rows * kFilterBytesPerRow) continue;
    if (step_bytes + bytes > memory) {
      sieve(level, std::exchange(step, {}), std::exchange(tested, {}), is_refuted);
      step_bytes = 0;
    }
    for (const std::size_t index : indexes) {
      const Columns& dep = candidates[index].dep;
      step.tests.push_back(
          {dep, step.filled.targets.size(), most_allowed(level, dep) + 1, data.rows_of(dep)});
      tested.push_back(index);
    }
    step.filled.targets.push_back({ref, bytes});
    step_bytes += bytes;
  }
  if (!tested.empty()) sieve(level, std::move(step), tested, is_refuted);
  leader_.counters.screened_out +=
      std::erase_if(chosen, [&](std::size_t index) { return is_refuted[index]; });
}

void Coordinator::sieve(const Level& level, MissStep step, std::span<const std::size_t> tested,
                        std::vector<bool>& is_refuted) {
  step.filled.nulls = level.counting.nulls;
  step.postings = ask(step.filled);
  step.postings.push_back(
      post(leader_.process, nodes_,
           fill_filters(leader_, level.data, step.filled.targets, level.tuple_rules())));
  std::vector<std::uint64_t> misses(tested.size());
  for (const std::vector<std::uint64_t>& part : ask(step)) {
    expect(part.size() == misses.size());
    for (std::size_t i = 0; i < misses.size(); ++i) misses[i] += part[i];
  }
  for (std::size_t i = 0; i < misses.size(); ++i) {
    is_refuted[tested[i]] = misses[i] >= step.tests[i].too_many;
  }
}

void Coordinator::find_duplicates(std::vector<bool>& has_duplicates, const Data& data,
                                  std::span<const Columns> combinations) {
  DuplicatesStep step;
  std::vector<std::size_t> indexes;
  for (std::size_t index = 0; index < combinations.size(); ++index) {
    if (!is_sharded(data, combinations[index])) continue;
    step.combinations.push_back(combinations[index]);
    indexes.push_back(index);
  }
  if (indexes.empty()) return;
  for (const DuplicatesStep::Reply& part : ask(step)) {
    expect(part.size() == indexes.size());
    for (std::size_t i = 0; i < part.size(); ++i) {
      if (part[i].outcome == DuplicatesJob::Outcome::kNotUnique) has_duplicates[indexes[i]] = true;
    }
  }
}

}  // namespace spind::engine
