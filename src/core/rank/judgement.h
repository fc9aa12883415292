// The links of a run, weighed in rounds and decided.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/rank/decide.h"
#include "core/rank/explanation.h"
#include "core/rank/model.h"
#include "core/rank/priors.h"

namespace spind::rank {

class Judgement {
 public:
  // The arguments must outlive this object.
  Judgement(const Facts& facts, std::span<const engine::Dependency> measured,
            const Rounds& weights);
  Judgement(const Judgement&) = delete;

  // Its names also know the words that this schema uses as others use "id".
  [[nodiscard]] const Facts& facts() const { return *facts_; }
  [[nodiscard]] const Habit& habit() const { return *habit_; }
  [[nodiscard]] const Priors& priors() const { return *priors_; }
  [[nodiscard]] const Contests& contests() const { return *contests_; }
  [[nodiscard]] const Decision& decision() const { return decision_; }
  [[nodiscard]] std::vector<double> take_scores() { return std::move(decision_.scores); }

  // The log odds that a link is a foreign key, before it meets its rivals.
  [[nodiscard]] double weigh(const Link& link) const;
  // Add the evidence to the reasons: all of it, or less what the column's name says.
  void explain(const Link& link, Reasons& reasons) const;
  void explain_without_names(const Link& link, Reasons& reasons) const;

 private:
  void start(const Facts& facts, const Names& names, std::span<const engine::Dependency> measured);
  Beliefs first_round();

  const Rounds& weights_;
  std::optional<Names> own_names_;
  std::optional<Facts> facts_;
  std::optional<Habit> habit_;
  std::optional<Priors> priors_;
  std::optional<Contests> contests_;
  Decision decision_;
};

}  // namespace spind::rank
