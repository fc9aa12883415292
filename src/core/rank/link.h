// A dependency into a key, seen as a possible foreign key.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/rank/catalog.h"
#include "core/rank/chance.h"
#include "core/rank/keys.h"
#include "core/rank/names.h"

namespace spind::rank {

// All that is known about a run's tables.
struct Facts {
  const engine::Schema& schema;
  const Catalog& catalog;
  const engine::Findings& findings;
  const Names& names;
  const Keys& keys;
  // Called often in long loops.  It may throw.
  void (*check_interrupts)();

  [[nodiscard]] TableId table_of(ColumnId id) const { return schema.columns[id].table; }
};

enum class Verdict : std::uint8_t {
  kOpen,
  kSuggested,
  kSettled,    // a declared foreign key covers the columns
  kReversed,   // the parent references these columns
  kNotRoot,    // the parent itself references the rival's parent
  kNotNearer,  // the rival's parent references this one, and fits better
  kCovered,    // the rival is a wider key that covers the columns
  kOutranked,  // the rival accounts for the columns better
};

struct Link {
  const engine::Dependency* dependency = nullptr;
  const ForeignKey* declared = nullptr;
  // Its place in Contests.
  std::uint32_t number = 0;
  // How many other links its contest began with.
  std::uint32_t rivals = 0;
  KeyId key = kNoKey;
  // The key of the dependent table that the columns form, if they form one.
  KeyId own_key = kNoKey;
  // The pair of columns that picks out the parent's row.  In a composite key, the others narrow
  // down where to look, as a tenant does.
  engine::ColumnPair anchor;
  // Of the anchor's dependent column, in the rows that the link is about.
  const engine::Profile* profile = nullptr;
  // How the anchor's name speaks of the parent table, and of that table or its key.
  Naming table_naming;
  Naming naming;
  std::optional<TableId> better_named;
  Surprise surprise;

  bool is_own_key = false;          // the columns are their table's main key
  bool is_extension = false;        // the table is named after the parent and has the same keys
  bool is_counter = false;          // an own key that counts up, as unrelated ones would too
  bool is_into_bare_pairs = false;  // the parent only links other tables
  bool has_weak_key = false;        // values that match such a key are more often copies

  // Of a composite key's pairs: those whose names differ, and whether the dependent names add
  // one role to the key's (ship_country, ship_zip) or several (ship_country, bill_zip).
  std::uint8_t disagreeing_pairs = 0;
  bool has_one_role = false;
  bool has_mixed_roles = false;

  // Another parent has nearly as good a claim.
  bool is_close_call = false;
  Verdict verdict = Verdict::kOpen;
  KeyId rival = kNoKey;
  double odds = 0;
  // The part of the odds that is its own, where it stands for a chain of keys.
  double own_part = 1;
  // Its share of its contest, whatever is declared and whatever other columns reference.
  double probability = 0;
  double score = 0;

  [[nodiscard]] const Columns& dep() const { return dependency->dep; }
  [[nodiscard]] const Columns& ref() const { return dependency->ref; }
  [[nodiscard]] const engine::Counts& counts() const { return dependency->counts; }
  [[nodiscard]] bool is_composite() const { return dep().size() > 1; }
  // Two counters fill each other whether or not they are related.
  [[nodiscard]] double extent() const {
    return is_counter ? std::min(surprise.extent, 0.0) : surprise.extent;
  }
  [[nodiscard]] bool has_few_values() const { return surprise.matched < 2 || counts().total < 3; }
  [[nodiscard]] std::uint64_t orphan_rows() const {
    return counts().violations - dependency->placeholder_rows;
  }
};

// Fills in what the names and the values say.  The dependency must outlive the link, and so must
// the profile that is given if it covers only a subset of a single column's rows.
Link make_link(const Facts& facts, const engine::Dependency& dependency, KeyId key,
               const engine::Profile* subset = nullptr);

// As make_link() chooses it.
engine::ColumnPair anchor_of(const Facts& facts, const engine::Dependency& dependency);

// Calls visit with each longest span of neighbours that are the same.
template <typename T, typename Same, typename Visit>
void for_each_group(std::span<T> items, Same same, Visit visit) {
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && same(items[begin], items[end])) ++end;
    visit(items.subspan(begin, end - begin));
  }
}

}  // namespace spind::rank
