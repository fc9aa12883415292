#include "core/engine/nested/path.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/model/words.h"

namespace spind::nested {
namespace {

using namespace std::string_view_literals;
using model::Words;

// Names such as address2 and iso_639 have digits too, but ids have more.
constexpr std::ptrdiff_t kDigitsOfAnId = 4;
// Keys that look like names are data if there are this many, each in at most a fifth of the
// objects.
constexpr std::size_t kFewestRareKeys = 20;
constexpr std::uint64_t kObjectsPerRareKey = 5;

constexpr std::array kContainerWords = {"list"sv, "array"sv, "arr"sv,  "set"sv,
                                        "map"sv,  "json"sv,  "jsonb"sv};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Numbers, dates, uuids, codes such as SKU-1042, addresses, and names such as "J. Smith".
bool looks_like_data(std::string_view key) {
  if (key.starts_with('-')) key.remove_prefix(1);
  if (key.empty()) return false;
  return is_digit(key[0]) || std::count_if(key.begin(), key.end(), is_digit) >= kDigitsOfAnId ||
         key.find_first_of("@/", 1) != std::string_view::npos ||
         key.find(". ") != std::string_view::npos;
}

// Field names that differ only in a number, as user_7 and user_12 do, are ids with a prefix.
// Unless they count from the start, as line1 and line2 do.
bool are_prefixed_ids(std::span<const KeyUse> keys) {
  const auto prefix_of = [](std::string_view key) {
    return key.substr(0, key.find_last_not_of("0123456789") + 1);
  };
  const std::string_view prefix = prefix_of(keys[0].key);
  bool has_several_digits = false;
  for (const KeyUse& use : keys) {
    if (prefix_of(use.key) != prefix || use.key.size() == prefix.size()) return false;
    has_several_digits |= use.key.size() > prefix.size() + 1;
  }
  return keys.size() > 2 && has_several_digits;
}

bool are_rare_and_alike(std::span<const KeyUse> keys, std::uint64_t objects) {
  Kinds kinds = 0;
  for (const KeyUse& use : keys) {
    if (use.objects > objects / kObjectsPerRareKey) return false;
    kinds |= use.kinds;
  }
  return keys.size() >= kFewestRareKeys && std::popcount(static_cast<Kinds>(kinds & ~kNull)) <= 1;
}

model::Name name_of(const Words& words) { return model::column_name(words, {}); }

// tag_id_list and tag_ids are both a number of tag_id.
Words words_of_one(std::string_view name) {
  Words words = model::split_words(name);
  if (words.size() > 1 &&
      std::count(kContainerWords.begin(), kContainerWords.end(), words.back())) {
    words.pop_back();
  }
  if (words.empty() || !words.back().ends_with('s')) return words;
  Words singular = words;
  singular.back().pop_back();
  return name_of(singular).is_marked ? singular : words;
}

// stock_by_product and products are named after their keys, owner_ids after its values.
Words words_of_side(const Words& words, StepKind side) {
  const auto by = std::find_if(words.begin(), words.end(), [](const std::string& word) {
    return word == "by" || word == "per";
  });
  if (by != words.end() && by + 1 != words.end()) {
    return side == StepKind::kKey ? Words(by + 1, words.end()) : Words(words.begin(), by);
  }
  return name_of(words).is_marked == (side == StepKind::kValue) ? words : Words{};
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : "_") + word;
  return text;
}

}  // namespace

std::string spell(const Path& path) {
  if (path.empty()) return "->{scalar}";
  std::string text;
  for (const Step& step : path) {
    switch (step.kind) {
      case StepKind::kMember:
        text += "->'";
        for (const char c : step.key) text.append(c == '\'' ? 2 : 1, c);
        text += '\'';
        break;
      case StepKind::kElement:
        text += "[]";
        break;
      case StepKind::kKey:
        text += "->{key}";
        break;
      case StepKind::kValue:
        text += "->{value}";
        break;
    }
  }
  return text;
}

std::string subject_of(std::string_view column, const Path& path) {
  Words owner = words_of_one(column);
  Words subject = owner;
  for (const Step& step : path) {
    if (step.kind == StepKind::kMember) {
      Words own = words_of_one(step.key);
      // A bare "id" or "type" is that of whatever holds it.
      const model::Name name = name_of(own);
      if (name.is_marked ? name.stem.empty() : model::is_selector_word(name.stem)) {
        own.insert(own.begin(), owner.begin(), owner.end());
      }
      owner = subject = own;
    } else if (step.kind != StepKind::kElement) {
      subject = words_of_one(joined(words_of_side(subject, step.kind)));
      if (!subject.empty()) owner = subject;
    }
  }
  return joined(subject);
}

bool keys_are_data(std::span<const KeyUse> keys, std::uint64_t objects) {
  if (keys.empty()) return false;
  std::size_t like_data = 0;
  for (const KeyUse& use : keys) {
    if (use.key.size() > kLongestKey) return true;
    like_data += looks_like_data(use.key) ? 1 : 0;
  }
  return keys.size() > kMostKeys || 2 * like_data > keys.size() || are_prefixed_ids(keys) ||
         are_rare_and_alike(keys, objects);
}

}  // namespace spind::nested
