// Keys: which values share one, and how they sort.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <random>
#include <set>

#include "engine/key_maker.h"
#include "engine/sort/dictionary.h"
#include "engine/sort/key_sorter.h"

namespace spind::engine {
namespace {

Key decimal(bool negative, int weight, const std::vector<std::int16_t>& digits) {
  return KeyMaker(1).decimal({negative, weight, digits});
}

TEST(KeyMaker, OnlyThePlainSpellingIsTheNumber) {
  const KeyMaker maker(1);
  EXPECT_EQ(maker.text("0"), whole_key(0));
  EXPECT_EQ(maker.text("-42"), whole_key(-42));
  EXPECT_EQ(maker.text("9223372036854775807"), whole_key(INT64_MAX));
  EXPECT_EQ(maker.text("-9223372036854775808"), whole_key(INT64_MIN));
  for (const char* text : {"", "-", "-0", "042", "+42", "42.0", " 42", "42 ", "4e1", "--1",
                           "9223372036854775808", "-9223372036854775809"}) {
    EXPECT_FALSE(is_whole(maker.text(text))) << text;
  }
}

TEST(KeyMaker, OnlyTheLowerCaseSpellingIsTheUuid) {
  const KeyMaker maker(1);
  const Key key = maker.uuid({0xa0, 0xee, 0xbc, 0x99, 0x9c, 0x0b, 0x4e, 0xf8, 0xbb, 0x6d, 0x6b,
                              0xb9, 0xbd, 0x38, 0x0a, 0x11});
  EXPECT_EQ(maker.text("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"), key);
  EXPECT_NE(maker.text("A0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"), key);
  EXPECT_NE(maker.text("a0eebc999c0b4ef8bb6d6bb9bd380a11"), key);
}

TEST(KeyMaker, ANumberHasOneKeyHoweverItIsHeld) {
  const KeyMaker maker(1);
  EXPECT_EQ(decimal(false, 1, {0, 17, 0}), whole_key(17));
  EXPECT_EQ(decimal(true, 4, {922, 3372, 368, 5477, 5808}), whole_key(INT64_MIN));
  EXPECT_EQ(maker.printed_number("-0"), whole_key(0));
  EXPECT_EQ(maker.printed_number("1e+15"), whole_key(1'000'000'000'000'000));
  EXPECT_EQ(maker.printed_number("-12345.67"), decimal(true, 1, {1, 2345, 6700}));
  EXPECT_EQ(maker.printed_number("0.00012"), decimal(false, -1, {1, 2000}));
  EXPECT_EQ(maker.printed_number("1.5e-300"), decimal(false, -75, {1, 5000}));
  EXPECT_EQ(maker.printed_number("1.25e+21"), decimal(false, 5, {12, 5000}));
}

TEST(KeyMaker, DifferentValuesDiffer) {
  const KeyMaker maker(1);
  std::set<Key> keys{maker.text("NaN"),
                     maker.text("1.5"),
                     maker.bytes(kFirstOtherClass, "NaN"),
                     KeyMaker::scalar(kFirstOtherClass, 15),
                     maker.text("long enough"),
                     KeyMaker(2).text("long enough")};
  for (const char* number : {"NaN", "Infinity", "-Infinity", "15", "1.5", "-1.5", "0.0015", "15000",
                             "1.5e+300", "-1.5e+300", "1.5e+304", "1.5e-300"}) {
    keys.insert(maker.printed_number(number));
  }
  EXPECT_EQ(keys.size(), 18U);
}

TEST(KeyMaker, EveryShortTextHasAKeyOfItsOwn) {
  const KeyMaker maker(1);
  std::vector<std::string> texts{""};
  for (std::size_t i = 0; texts[i].size() < 9; ++i) {
    for (const char letter : {'\0', 'a', '\xff'}) texts.push_back(texts[i] + letter);
  }
  std::set<Key> keys;
  for (const std::string& text : texts) keys.insert(maker.text(text));
  EXPECT_EQ(keys.size(), texts.size());
}

// Clusters at every scale, so that each round of the sort has ties to settle.
std::vector<Key> random_keys() {
  std::mt19937_64 random(*rc::gen::arbitrary<std::uint64_t>());
  std::vector<Key> pool(1 + random() % (std::size_t{1} << random() % 14));
  const auto high_bits = static_cast<int>(random() % 64);
  for (Key& key : pool) key = {random() >> random() % 64, random() >> 1 >> (63 - high_bits)};
  if (random() % 3 == 0) {
    const std::uint64_t least = random();
    for (Key& key : pool) key = {least + random() % (2 * pool.size()), 0};
  }
  if (random() % 2 == 0) pool[0] = kNullKey;
  std::vector<Key> keys(random() % (std::size_t{1} << random() % 15));
  for (Key& key : keys) key = pool[random() % pool.size()];
  if (random() % 8 == 0) std::sort(keys.begin(), keys.end());
  return keys;
}

RC_GTEST_PROP(KeySorter, IsAStableSort, ()) {
  const std::vector<Key> keys = random_keys();
  std::vector<std::uint32_t> expected(keys.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
  KeySorter sorter;
  std::vector<std::uint32_t> sorted;
  for (const KeySorter::Item& item : sorter.sort(keys)) sorted.push_back(item.position);
  RC_ASSERT(sorted == expected);
}

RC_GTEST_PROP(Dictionary, CountsEachKeyAndKeepsEachRow, ()) {
  Dictionary dictionary(true);
  for (int use = 0; use < 2; ++use) {
    const std::vector<Key> rows = random_keys();
    dictionary.build(rows);
    std::map<Key, std::uint64_t> expected;
    for (const Key key : rows) ++expected[key];
    RC_ASSERT(dictionary.keys().size() == expected.size());
    std::size_t code = 0;
    for (const auto& [key, count] : expected) {
      RC_ASSERT(dictionary.keys()[code] == key);
      RC_ASSERT(dictionary.counts()[code] == count);
      ++code;
    }
    RC_ASSERT(std::ranges::equal(rows, dictionary.codes(), {}, {},
                                 [&](Code row) { return dictionary.keys()[row]; }));
  }
}

}  // namespace
}  // namespace spind::engine
