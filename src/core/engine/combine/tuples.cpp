#include "core/engine/combine/tuples.h"

#include <algorithm>
#include <utility>

#include "core/engine/combine/value_filter.h"
#include "core/engine/hash.h"

namespace spind::engine {
namespace {

constexpr std::size_t kPartOverhead = 256;

}  // namespace

TupleBuilder::TupleBuilder(Workspace& workspace, const TupleRules& rules)
    : process_(workspace.process), tuning_(workspace.tuning), null_is_value_(rules.null_is_value) {
  if (rules.filter.size > 0) filter_ = load<BloomFilter>(process_, rules.filter);
}

void TupleBuilder::release() {
  parts_.clear();
  held_bytes_ = 0;
}

std::span<const Token> TupleBuilder::build(const Chunk& chunk, const Positions& columns,
                                           bool filtered) {
  process_.check_interrupts();
  if (held_bytes_ > tuning_.memory / 4) release();
  used_.clear();
  for (std::size_t place = 0; place < columns.size(); ++place) {
    used_.push_back(&part(chunk, columns[place], place));
  }

  if (tuples_.size() < chunk.rows) tuples_.resize(chunk.rows);
  const std::span<Token> tuples(tuples_.data(), chunk.rows);
  // Two parts at a time, which halves the passes over the tuples.
  const auto tokens_of = [](const Part* part) {
    return [hashes = part->hashes.data(), codes = part->codes.data()](std::size_t row) {
      return hashes[codes[row]];
    };
  };
  const auto fill = [&](auto token_of) {
    for (std::size_t row = 0; row < tuples.size(); ++row) tuples[row] = token_of(row);
  };
  std::size_t place = 2 - used_.size() % 2;
  if (place == 1) {
    fill(tokens_of(used_[0]));
  } else {
    fill([a = tokens_of(used_[0]), b = tokens_of(used_[1])](std::size_t row) {
      return a(row) ^ b(row);
    });
  }
  for (; place < used_.size(); place += 2) {
    fill([tuples, a = tokens_of(used_[place]), b = tokens_of(used_[place + 1])](std::size_t row) {
      return tuples[row] ^ a(row) ^ b(row);
    });
  }
  if (filtered) {
    for (const Part* part : used_) {
      for (const Code row : part->filtered_rows) tuples[row] = kFilteredToken;
    }
  }
  for (const Part* part : used_) {
    for (const Code row : part->null_rows) tuples[row] = kNullToken;
  }
  return tuples;
}

const TupleBuilder::Part& TupleBuilder::part(const Chunk& chunk, std::size_t column,
                                             std::size_t place) {
  const auto [entry, is_new] =
      parts_.try_emplace({chunk.first_segment.offset, chunk.first_segment.file, column, place});
  Part& part = entry->second;
  if (!is_new) return part;

  load_column(process_, chunk, column, column_);
  part.codes = std::move(column_.codes);
  part.hashes.resize(column_.dictionary.size());
  if (filter_) find_filtered_rows(part);
  hash_tokens(column_.dictionary, derive_seed(~tuning_.seed, place), part.hashes.data());
  // The parts' top bits must combine to a fingerprint's.
  for (Token& hash : part.hashes)
    hash.high = place == 0 ? hash.high | kTopBit : hash.high & ~kTopBit;

  if (!null_is_value_ && column_.dictionary.end()[-1] == kNullToken) {
    for (std::size_t row = 0; row < part.codes.size(); ++row) {
      if (part.codes[row] == part.hashes.size() - 1)
        part.null_rows.push_back(static_cast<Code>(row));
    }
  }
  held_bytes_ +=
      kPartOverhead + part.hashes.size() * sizeof(Token) +
      (part.codes.size() + part.null_rows.size() + part.filtered_rows.size()) * sizeof(Code);
  return part;
}

void TupleBuilder::find_filtered_rows(Part& part) {
  hash_tokens(column_.dictionary, value_filter_seed(tuning_), part.hashes.data());
  for (std::size_t row = 0; row < part.codes.size(); ++row) {
    if (!filter_->may_contain(part.hashes[part.codes[row]])) {  // NOLINT(*-optional-access)
      part.filtered_rows.push_back(static_cast<Code>(row));
    }
  }
}

}  // namespace spind::engine
