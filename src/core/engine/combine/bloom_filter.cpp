#include "core/engine/combine/bloom_filter.h"

namespace spind::engine {

bool BloomFilter::unite(const BloomFilter& other) {
  if (other.words_.size() != words_.size()) return false;
  for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  return true;
}

}  // namespace spind::engine
