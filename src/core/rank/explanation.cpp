#include "core/rank/explanation.h"

#include <array>
#include <cmath>
#include <string_view>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

constexpr std::array<std::string_view, kFeatureCount> kReasons = {
#define FEATURE(name, bound, reason) reason,
#include "core/rank/feature_list.h"
#undef FEATURE
};

constexpr Feature kFirstOfValues = Feature::kExtent;
constexpr double kLeastShown = 0.5;
// Evidence from the values that is worth a mention.
constexpr double kNotable = 3;

template <typename Test>
void list_features(const PerFeature& features, Feature first, Feature end, Test matters,
                   Reasons& reasons) {
  for (auto i = static_cast<std::size_t>(first); i < static_cast<std::size_t>(end); ++i) {
    if (features.numbers()[i] >= kLeastShown && !kReasons.at(i).empty() && matters(i)) {
      reasons.emplace_back(kReasons.at(i));
    }
  }
}

void explain_values(const Facts& facts, const Link& link, Reasons& reasons) {
  const engine::Counts& counts = link.counts();
  const Surprise& surprise = link.surprise;
  const std::uint64_t placeholders = link.dependency->placeholder_rows;
  const std::uint64_t rows = counts.total - placeholders;
  if (rows == 0) return;
  const char* row = facts.schema.columns[link.anchor.dep].stands_alone ? "value" : "row";

  reasons.push_back(
      (link.orphan_rows() == 0 ? "no orphans" : count_of(link.orphan_rows(), "orphan")) + " in " +
      count_of(rows, row));
  if (placeholders > 0) {
    reasons.push_back("a placeholder stands for \"none\" in " + count_of(placeholders, row));
  }
  if (counts.violations == counts.total) return;
  reasons.push_back((link.orphan_rows() == 0 ? "uses " : "uses about ") +
                    std::to_string(std::llround(surprise.matched)) + " of the parent's " +
                    count_of(counts.ref_distinct, "key"));
  if (link.extent() + surprise.hits >= kNotable) {
    reasons.emplace_back(surprise.hits >= link.extent()
                             ? "the values are too distinctive to match by chance"
                             : "the values spread over the parent like a sample of it");
  } else if (surprise.huddles) {
    reasons.emplace_back("the values huddle at the parent's low end, as any small numbers would");
  } else {
    reasons.emplace_back("such values could also match by chance");
  }
}

}  // namespace

void explain_names(const Facts& facts, const Link& link, const PerFeature& features,
                   Reasons& reasons) {
  if (link.naming.match == NameMatch::kNone && !link.is_extension) {
    reasons.emplace_back("the names do not match, so only the data support it");
  }
  list_features(
      features, Feature::kAnyLink, kFirstOfValues, [](std::size_t) { return true; }, reasons);
  if (link.better_named) {
    reasons.push_back("the name fits another table better, " +
                      facts.catalog.tables[*link.better_named].name);
  }
}

void explain_rest(const Facts& facts, const Link& link, const PerFeature& features,
                  const PerFeature& weights, Reasons& reasons) {
  explain_values(facts, link, reasons);
  const Key& key = facts.keys[link.key];
  if (key.grade == KeyGrade::kPresumed) {
    reasons.emplace_back(
        "the parent's column is named like its identifier, but is no key by itself");
  } else if (!facts.schema.tables[key.table].declares_key) {
    reasons.emplace_back("the parent declares no key, but these columns are unique in its data");
  }
  list_features(
      features, kFirstOfValues, Feature::kCount,
      [&](std::size_t i) { return weights.numbers()[i] != 0; }, reasons);
  if (link.is_composite() && link.disagreeing_pairs == 0) {
    reasons.emplace_back("the other columns' names match the rest of the parent's key");
  }
}

std::string verdict_on(const Facts& facts, const Link& link) {
  // Whoever reads this may read the link's two sides, but perhaps not a third table.
  const TableId parent = facts.keys[link.key].table;
  const bool is_same = link.rival != kNoKey && facts.keys[link.rival].table == parent;
  const std::string rival = is_same ? facts.catalog.tables[parent].name : "another table";
  switch (link.verdict) {
    case Verdict::kSettled:
      return "a declared foreign key already covers these columns";
    case Verdict::kReversed:
      return "the reference more likely runs the other way";
    case Verdict::kNotRoot:
      return "this table's key itself references " + rival + ", the likelier parent";
    case Verdict::kNotNearer:
      return "the values fit " + rival + " more closely, which shares this table's keys";
    case Verdict::kCovered:
      return "a wider foreign key to " + rival + " covers these columns";
    case Verdict::kOutranked:
      return "a foreign key to " + rival + " is likelier";
    default:
      return "the evidence is too weak for a suggestion";
  }
}

const char* doubt_about(const Link& link) {
  if (link.is_close_call || link.better_named) return "check it: another parent is possible";
  if (link.counts().total == 0) return "check it: only the names support it";
  if (link.has_weak_key) return "check it: the values may be copies, not references";
  if (link.has_few_values()) return "check it: there are too few values to go by";
  if (link.is_own_key) return "check it: both tables may take their keys from a third";
  return "check it: neither the names nor the values settle it";
}

std::string count_of(std::uint64_t count, const char* noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace spind::rank
