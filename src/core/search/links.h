// The ways in which tables join, and how likely each is to be meant.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "core/search/index.h"
#include "core/search/labels.h"

namespace spind::search {

inline constexpr double kLeastConfidence = 0.05;

// Columns that reference a key.
struct Link {
  TableId dep = kNoTable;
  Attnums dep_attnums;
  TableId ref = kNoTable;
  Attnums ref_attnums;
  // 1 for a declared or accepted key, 0 for a rejected one, and else the ranking's score or a
  // guess.
  double confidence = 1;
  bool is_one_to_one = false;  // by an index
  double null_share = 0;

  [[nodiscard]] bool may_be_accident() const { return confidence < kLeastConfidence; }
};

// The confidence in a join of two columns that nobody has judged, if all the values of one are in
// the other.  Zero where that may well be an accident.
double guess_confidence(Labels& labels, const Column& a, const Column& b);

// Up a link to its key, or down to the rows that reference that.
struct Step {
  const Link* link = nullptr;
  bool is_down = false;

  [[nodiscard]] TableId from() const { return is_down ? link->ref : link->dep; }
  [[nodiscard]] TableId to() const { return is_down ? link->dep : link->ref; }
  [[nodiscard]] const Attnums& exit() const { return reversed().entry(); }
  [[nodiscard]] const Attnums& entry() const {
    return is_down ? link->dep_attnums : link->ref_attnums;
  }
  [[nodiscard]] bool fans_out() const { return is_down && !link->is_one_to_one; }
  [[nodiscard]] Step reversed() const { return {link, !is_down}; }

  auto operator<=>(const Step&) const = default;
};

using Route = std::vector<Step>;

// From the end of one route to that of another with the same start.
Route between(const Route& from, const Route& to);

class Links {
 public:
  // The shortest come first.
  using Routes = std::map<TableId, std::vector<Route>>;

  void add(Link link);
  // Whether it is known as well already, or may be an accident and its columns have a better link.
  [[nodiscard]] bool has_no_use_for(const Link& link) const;

  // A route goes down and then up.  Rows that only share a parent have little to do with each
  // other.  Valid until a link is added.
  const Routes& routes_from(TableId table);

 private:
  std::deque<Link> links_;
  std::unordered_map<TableId, std::vector<Step>> steps_;
  std::unordered_map<TableId, Routes> routes_;
};

}  // namespace spind::search
