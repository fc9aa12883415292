// The correlated top-k search of Zhang, Chen and Ives, "Searching Data Lakes for Nested and Joined
// Data", section 4.
//
// An example is a tree of flat relations, and a mapping gives each of them a table.  Its score is
// the sum of the matches and of the joins from each table to its parent's.  A relation is left
// without a table, along with all below it, only if no table adds to the score there.
//
// Each relation has a stream of tables, in the order of an upper bound on their match.  The streams
// are read in turn, and each table is followed along its joins to every mapping that could enter
// the best k.  A mapping that has not been met then consists of unread tables, so the bounds at the
// heads of the streams add up to a bound on its score.  The search ends when the k-th reaches that.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/search/index.h"

namespace spind::search {

struct Candidate {
  TableId table = kNoTable;
  double bound = 0;
};

// What is searched.  Relation 0 is the root, and a parent comes before its children.
class Space {
 public:
  virtual ~Space() = default;

  [[nodiscard]] virtual std::size_t relations() const = 0;
  [[nodiscard]] virtual std::size_t parent_of(std::size_t relation) const = 0;
  // All tables that may match, in any order.
  virtual std::vector<Candidate> candidates(std::size_t relation) = 0;
  // Positive, and at most the bound.  Asked again and again.
  virtual std::optional<double> match(std::size_t relation, TableId table) = 0;
  // All tables that may join this one, as its parent or its child, without repeats.
  virtual std::vector<TableId> neighbours(TableId table) = 0;
  // At most zero.  Asked only of tables that match.
  virtual std::optional<double> join(std::size_t relation, TableId parent, TableId child) = 0;
  virtual void poll() = 0;
};

struct Mapping {
  double score = 0;
  std::vector<TableId> tables;  // by relation
};

// The best come first.
std::vector<Mapping> top_k(Space& space, std::size_t k);

// The best among a relation's first `most_read` matches, each with its score for a bound.
std::vector<Candidate> best_matches(Space& space, std::size_t relation, std::size_t count,
                                    std::size_t most_read);

}  // namespace spind::search
