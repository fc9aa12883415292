// The formats of temporary files: what is written is read, and garbage is refused.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "core/engine/errors.h"
#include "core/engine/files/block.h"
#include "core/engine/files/sorted_run.h"
#include "core/engine/sort/ranges.h"
#include "core/engine/validate/count_job.h"
#include "core/engine/vectors.h"
#include "memory_host.h"

namespace spind::engine {
namespace {

struct Records {
  std::vector<Token> tokens;
  std::vector<std::uint64_t> counts;
};

// Steps and counts of every width, counts past 32 bits among them.
Records random_records(std::mt19937_64& random, std::size_t size) {
  const std::uint64_t step_bits = 1 + random() % 70;
  const std::uint64_t count_bits = random() % 50;
  Records records;
  Uint128 number = random();
  for (std::size_t i = 0; i < size; ++i) {
    number += 1 + (Uint128{random()} << step_bits >> 64);
    records.tokens.push_back(token_of_number(number));
    records.counts.push_back(1 + random() % (std::uint64_t{1} << count_bits));
  }
  return records;
}

SortedRun write_sorted_run(Storage& storage, const Records& records, std::uint32_t block_records) {
  Spool spool(storage);
  SortedRunWriter writer(spool, block_records);
  writer.append(records.tokens, records.counts);
  const SortedRun sorted_run = writer.finish();
  spool.flush();
  return sorted_run;
}

RC_GTEST_PROP(SortedRunCursor, ReadsAnyRangeWithAnySeeks, (std::uint64_t seed)) {
  std::mt19937_64 random(seed);
  allow_vectors(random() % 2 == 0);
  const Records records = random_records(random, 1 + random() % 1500);
  MemoryHost host;
  const SortedRun sorted_run =
      write_sorted_run(host, records, random() % 4 == 0 ? 100 : 1 + random() % 5);
  allow_vectors(random() % 2 == 0);
  std::size_t next = random() % records.tokens.size();
  const std::size_t last = next + random() % (records.tokens.size() - next);

  Bytes scratch;
  SortedRunCursor cursor(host, scratch, sorted_run, {records.tokens[next], records.tokens[last]},
                         1 + random() % 7);
  for (; next <= last; ++next) {
    if (random() % 8 == 0) {
      next = std::min<std::size_t>(last, next + random() % 40);
      cursor.seek(records.tokens[next]);
    }
    cursor.look_ahead(1 + random() % 9);
    RC_ASSERT(!cursor.tokens().empty());
    RC_ASSERT(cursor.tokens()[0] == records.tokens[next]);
    RC_ASSERT(cursor.counts()[0] == records.counts[next]);
    cursor.advance(1);
  }
  cursor.look_ahead(1);
  RC_ASSERT(cursor.tokens().empty());
}

TEST(Ranges, SplitSkewedTokensEvenly) {
  Records records;
  for (std::int64_t i = 1; i <= 100'000; ++i) records.tokens.push_back(whole_token(i * i * i));
  records.counts.assign(records.tokens.size(), 1);
  MemoryHost host;
  const std::vector<MergeInput> inputs{{write_sorted_run(host, records, 64)}};
  const std::vector<TokenRange> ranges = split_tokens(host, inputs, 8);
  ASSERT_EQ(ranges.size(), 8U);
  for (const TokenRange& range : ranges) {
    EXPECT_NEAR(std::ranges::count_if(records.tokens,
                                      [&](Token token) {
                                        return range.overlaps({token, token});
                                      }),
                12'500, 1'250);
  }
}

void mutate(std::mt19937_64& random, Bytes& bytes) {
  for (std::uint64_t edits = 1 + random() % 4; edits > 0; --edits) {
    bytes[random() % bytes.size()] = static_cast<std::byte>(random() >> random() % 64);
  }
  if (random() % 4 == 0) bytes.resize(random() % (2 * bytes.size()));
}

// Checksums keep damage from getting this far, but the decoders do not rely on that.  The
// sanitizers judge whatever is not refused.
TEST(Fuzz, DecodersRefuseOrStayInBounds) {
  std::mt19937_64 random(11);  // NOLINT(cert-*): the test must repeat
  int refused_blocks = 0;
  int refused_messages = 0;
  for (int round = 0; round < 20'000; ++round) {
    Records records = random_records(random, 1 + random() % 12);
    Bytes bytes;
    encode_block(records.tokens, records.counts, bytes);
    mutate(random, bytes);
    try {
      const Block block(bytes);
      ASSERT_LE(block.lower_bound(records.tokens.back()), block.records());
      records.tokens.resize(block.records());
      records.counts.resize(block.records());
      block.decode(0, block.records(), records.tokens.data(), records.counts.data());
    } catch (const DamagedFile&) {
      ++refused_blocks;
    }

    bytes.clear();
    std::vector<Dependent> message(random() % 4, {1, 2, 3, {4, 5, 6}});
    pack(message, bytes);
    mutate(random, bytes);
    try {
      std::span<const std::byte> in(bytes);
      unpack(in, message);
    } catch (const DamagedFile&) {
      ++refused_messages;
    }
  }
  EXPECT_GT(refused_blocks, 1000);
  EXPECT_GT(refused_messages, 1000);
}

TEST(Records, AreRefusedInTheWrongPlace) {
  MemoryHost host;
  Spool spool(host);
  const Extent first = save(spool, std::uint64_t{1});
  const Extent second = save(spool, std::uint64_t{2});
  spool.flush();
  Bytes& file = host.files[first.file];
  std::copy_n(file.begin(), second.offset,
              file.begin() + static_cast<std::ptrdiff_t>(second.offset));
  EXPECT_EQ(load<std::uint64_t>(host, first), 1U);
  EXPECT_THROW(load<std::uint64_t>(host, second), DamagedFile);
}

}  // namespace
}  // namespace spind::engine
