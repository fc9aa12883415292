// The formats of temporary files: what is written is read, and garbage is refused.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "engine/errors.h"
#include "engine/sort/ranges.h"
#include "engine/store/block.h"
#include "engine/store/run.h"
#include "engine/validate/count_job.h"
#include "engine/vectors.h"
#include "memory_host.h"

namespace spind::engine {
namespace {

struct Records {
  std::vector<Key> keys;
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
    records.keys.push_back(key_of_number(number));
    records.counts.push_back(1 + random() % (std::uint64_t{1} << count_bits));
  }
  return records;
}

engine::Run write_run(Storage& storage, const Records& records, std::uint32_t block_records) {
  Spool spool(storage);
  RunWriter writer(spool, block_records);
  writer.append(records.keys, records.counts);
  const engine::Run run = writer.finish();
  spool.flush();
  return run;
}

RC_GTEST_PROP(RunCursor, ReadsAnyRangeWithAnySeeks, (std::uint64_t seed)) {
  std::mt19937_64 random(seed);
  allow_vectors(random() % 2 == 0);
  const Records records = random_records(random, 1 + random() % 1500);
  MemoryHost host;
  const engine::Run run = write_run(host, records, random() % 4 == 0 ? 100 : 1 + random() % 5);
  allow_vectors(random() % 2 == 0);
  std::size_t next = random() % records.keys.size();
  const std::size_t last = next + random() % (records.keys.size() - next);

  Bytes scratch;
  RunCursor cursor(host, scratch, run, {records.keys[next], records.keys[last]}, 1 + random() % 7);
  for (; next <= last; ++next) {
    if (random() % 8 == 0) {
      next = std::min<std::size_t>(last, next + random() % 40);
      cursor.seek(records.keys[next]);
    }
    cursor.look_ahead(1 + random() % 9);
    RC_ASSERT(!cursor.keys().empty());
    RC_ASSERT(cursor.keys()[0] == records.keys[next]);
    RC_ASSERT(cursor.counts()[0] == records.counts[next]);
    cursor.advance(1);
  }
  cursor.look_ahead(1);
  RC_ASSERT(cursor.keys().empty());
}

TEST(Ranges, SplitSkewedKeysEvenly) {
  Records records;
  for (std::int64_t i = 1; i <= 100'000; ++i) records.keys.push_back(whole_key(i * i * i));
  records.counts.assign(records.keys.size(), 1);
  MemoryHost host;
  const std::vector<MergeInput> inputs{{write_run(host, records, 64)}};
  const std::vector<KeyRange> ranges = split_keys(host, {}, inputs, 8);
  ASSERT_EQ(ranges.size(), 8U);
  for (const KeyRange& range : ranges) {
    EXPECT_NEAR(std::ranges::count_if(records.keys,
                                      [&](Key key) {
                                        return range.overlaps({key, key});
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
    encode_block(records.keys, records.counts, bytes);
    mutate(random, bytes);
    try {
      const Block block(bytes);
      ASSERT_LE(block.lower_bound(records.keys.back()), block.records());
      records.keys.resize(block.records());
      records.counts.resize(block.records());
      block.decode(0, block.records(), records.keys.data(), records.counts.data());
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
