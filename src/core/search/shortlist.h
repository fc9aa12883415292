// Chooses the plans that are worth trying, by sketches and links alone.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/search/plan.h"
#include "core/search/top_k.h"

namespace spind::search {

// By the score that each promises.
using Plans = std::multimap<double, Plan, std::greater<>>;

// Those that an index enforces.
using Keys = std::multimap<TableId, Attnums>;

class Shortlist final : public Space {
 public:
  // The references must outlive it, and it its plans.  The example's own table, if it has one, is
  // not a match.
  Shortlist(Index& index, const Example& example, TableId own_table, std::vector<Link> links,
            Keys keys = {});

  // Each has one table for a relation, on the likeliest route.
  Plans best(std::size_t count);
  // Plans that differ from one by a route, and by a further table for what its answer lacks.  They
  // promise more than `least`.
  void add_other_routes(Plans& plans, const Plan& plan, double promise, double least);
  void add_lookups(Plans& plans, const Answer& answer, double least);
  // From now on any column may lead to a key that has its values.
  void admit_accidents();
  double join_score(const Plan& plan);

  Matcher& matcher() { return matcher_; }

  [[nodiscard]] std::size_t relations() const override { return example_.size(); }
  [[nodiscard]] std::size_t parent_of(std::size_t relation) const override {
    return example_[relation].parent;
  }
  std::vector<Candidate> candidates(std::size_t relation) override;
  std::optional<double> match(std::size_t relation, TableId table) override;
  std::vector<TableId> neighbours(TableId table) override;
  std::optional<double> join(std::size_t relation, TableId parent, TableId child) override;
  void poll() override { index_.poll(); }

 private:
  void add_link(Link link);
  void guess_links(double least);
  void guess_links(TableId dep, TableId ref, double least);
  double nesting(std::size_t relation, const Route& route);
  std::multimap<double, Route, std::greater<>> routes(std::size_t relation, TableId parent,
                                                      TableId child);
  [[nodiscard]] bool multiplies(const Plan& plan) const;

  Index& index_;
  const Example& example_;
  TableId own_table_;
  Keys keys_;
  Matcher matcher_;
  Links links_;
  std::set<std::pair<std::size_t, TableId>> matched_;
};

}  // namespace spind::search
