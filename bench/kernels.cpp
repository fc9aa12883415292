// Times the loops that have an AVX2 form against their portable one, in one run.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

#include "engine/hash.h"
#include "engine/options.h"
#include "engine/store/block.h"
#include "engine/vectors.h"

namespace spind::engine {
namespace {

constexpr std::size_t kKeys = kMaxChunkRows;
constexpr std::size_t kBlockKeys = Tuning{}.block_records;

// The two take turns, so that a change in the machine's load affects both.
void compare(const char* name, const std::function<void()>& loop) {
  constexpr int kRounds = 200;
  std::array<double, 2> best{1e9, 1e9};
  for (int round = 0; round < 2 * kRounds; ++round) {
    allow_vectors(round % 2 == 1);
    const auto start = std::chrono::steady_clock::now();
    loop();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    best[round % 2] = std::min(best[round % 2], time.count() / kKeys);
  }
  std::printf("  %-40s %6.2f ns portable, %6.2f ns with AVX2, ratio %.2f\n", name, best[0], best[1],
              best[0] / best[1]);
}

void compare_all() {
  std::mt19937_64 random(1);  // NOLINT(cert-*): runs must be comparable
  std::vector<Key> keys(kKeys);
  for (Key& key : keys) key = whole_key(static_cast<std::int64_t>(random() % 10'000'000));
  std::sort(keys.begin(), keys.end());
  const std::vector<std::uint64_t> counts(kBlockKeys, 2);

  compare("checksum, per key", [&] { checksum(std::as_bytes(std::span(keys)), 0); });
  Bytes block;
  compare("encoding blocks, per key", [&] {
    for (std::size_t first = 0; first < kKeys; first += kBlockKeys) {
      encode_block({&keys[first], kBlockKeys}, counts, block);
    }
  });
}

}  // namespace
}  // namespace spind::engine

int main() {
  if (!spind::engine::uses_vectors()) {
    std::puts("  left out: this processor has no AVX2");
    return 0;
  }
  spind::engine::compare_all();
}
