#include "core/engine/sort/ranges.h"

#include <algorithm>

namespace spind::engine {
namespace {

constexpr std::size_t kSamplesPerRange = 512;

struct Sample {
  Token token;
  double records;
};

std::vector<Token> sampled_boundaries(Storage& storage, std::span<const MergeInput> inputs,
                                      std::size_t wanted) {
  const auto total = static_cast<double>(records_in(inputs));

  // Each input gives samples in proportion to its records, and no two start at the same fence.
  const double records_per_sample = total / static_cast<double>(wanted * kSamplesPerRange);
  std::vector<Sample> samples;
  std::size_t turn = 0;
  for (const MergeInput& input : inputs) {
    const auto records = static_cast<double>(input.sorted_run.records);
    const std::vector<Fence> fences = load_fences(storage, input.sorted_run);
    if (fences.empty()) {
      samples.push_back({input.sorted_run.sample, records});
      continue;
    }
    const std::size_t taken = std::clamp<std::size_t>(
        static_cast<std::size_t>(records / records_per_sample), 1, fences.size());
    const std::size_t phase = turn++ % fences.size();
    for (std::size_t i = 0; i < taken; ++i) {
      samples.push_back({fences[(i * fences.size() + phase) / taken].first,
                         records / static_cast<double>(taken)});
    }
  }
  std::sort(samples.begin(), samples.end(),
            [](const Sample& a, const Sample& b) { return a.token < b.token; });

  std::vector<Token> boundaries;
  double passed = 0;
  for (const Sample& sample : samples) {
    const double due = static_cast<double>(boundaries.size() + 1) / static_cast<double>(wanted);
    if (boundaries.size() + 1 < wanted && passed >= due * total) boundaries.push_back(sample.token);
    passed += sample.records;
  }
  return boundaries;
}

}  // namespace

std::uint64_t records_in(std::span<const MergeInput> inputs) {
  std::uint64_t records = 0;
  for (const MergeInput& input : inputs) records += input.sorted_run.records;
  return records;
}

std::vector<TokenRange> split_tokens(Storage& storage, std::span<const MergeInput> inputs,
                                     std::size_t wanted) {
  std::vector<TokenRange> ranges(1);
  if (wanted <= 1) return ranges;
  for (const Token boundary : sampled_boundaries(storage, inputs, wanted)) {
    if (boundary <= ranges.back().first) continue;
    ranges.back().last = token_of_number(boundary.number() - 1);
    ranges.push_back({boundary, kNullToken});
  }
  return ranges;
}

}  // namespace spind::engine
