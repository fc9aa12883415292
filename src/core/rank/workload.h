// What the joins in views, functions and statements say of a link.
#pragma once

#include <cstdint>
#include <vector>

#include "core/rank/link.h"

namespace spind::rank {

// So few calls are somebody trying things out, and count for nothing.
constexpr bool is_stray(std::uint64_t calls) { return calls < 5; }

// Among candidates, no name is as good as a join.
inline constexpr Naming kJoinedNaming{NameMatch::kTable, 2};

struct Joined {
  // In the order of the dependent table.
  engine::Candidate sides;
  JoinUses uses;
  // The same columns are also joined to another parent, or have a selector beside them.
  bool is_one_of_several = false;

  // Takes the link's log odds from all other evidence, and returns those with the join.
  [[nodiscard]] double weigh(double odds) const;
  // Whether it removes the doubts that would keep a suggestion from being high.
  [[nodiscard]] bool is_conclusive() const;
  // These name the kinds of source, and nothing of their text.
  [[nodiscard]] std::vector<const char*> reasons() const;
};

// A join speaks for the widest key that it covers, on either side.  It says nothing for that key's
// parts, nor for a key that it covers only in part.  Its other equalities are mere filters.
class Workload {
 public:
  explicit Workload(const Facts& facts);

  // Null if no join speaks for it.
  [[nodiscard]] const Joined* find(const Columns& dep, const Columns& ref) const;
  // Whether or not the values agree, or can be compared.
  [[nodiscard]] const std::vector<Joined>& all() const { return joined_; }

 private:
  std::vector<Joined> joined_;  // sorted by their sides
};

}  // namespace spind::rank
