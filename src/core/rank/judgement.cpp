#include "core/rank/judgement.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

// Of a column's links, only this many go on to the second round.
constexpr std::size_t kMostFinalists = 40;
constexpr double kLeastBelief = 0.03;

// It is marked as a reference, but to no table in particular.
bool is_suitor(const Facts& facts, std::span<const Link> contest) {
  return facts.names.column(contest[0].anchor.dep).is_firmly_marked &&
         std::ranges::none_of(contest, [](const Link& link) {
           return link.is_own_key || link.is_composite() || link.better_named ||
                  link.naming.match >= NameMatch::kRole;
         });
}

// The links have their odds.
void add_beliefs(const Facts& facts, const Priors& priors, std::span<const Link> contest,
                 Beliefs& beliefs) {
  double total = 0;
  bool is_known = false;
  for (const Link& link : contest) {
    total += std::exp(link.odds);
    is_known |= priors.known_probability(link) == 1;
  }
  const bool is_courting = is_suitor(facts, contest);
  for (const Link& link : contest) {
    const double odds = std::exp(link.odds);
    const double probability =
        priors.known_probability(link).value_or(is_known ? 0 : odds / (1 + total));
    const double preference = is_courting ? odds / total : 0;
    if (std::max(probability, preference) >= kLeastBelief) {
      beliefs.held.emplace_back(facts, link, probability, preference);
    }
    if (!link.is_composite()) {
      beliefs.fitting.emplace_back(facts.names.name_group(link.anchor.dep), link.key);
    }
  }
}

}  // namespace

Judgement::Judgement(const Facts& facts, std::span<const engine::Dependency> measured,
                     const Rounds& weights)
    : weights_(weights) {
  start(facts, facts.names, measured);
  Beliefs beliefs = first_round();
  if (const Words markers = learn_markers(facts, beliefs.held); !markers.empty()) {
    start(facts, own_names_.emplace(facts.schema, facts.catalog, markers), measured);
    beliefs = first_round();
  }
  habit_->learn(std::move(beliefs));
  decide(
      *facts_, *contests_, [&](const Link& link) { return weigh(link); }, decision_);
}

void Judgement::start(const Facts& facts, const Names& names,
                      std::span<const engine::Dependency> measured) {
  facts_.emplace(Facts{facts.schema, facts.catalog, facts.findings, names, facts.keys,
                       facts.check_interrupts});
  habit_.emplace(*facts_);
  priors_.emplace(*facts_);
  contests_.emplace(*facts_, measured);
  decision_.scores.assign(contests_->size(), 0);
}

Beliefs Judgement::first_round() {
  Beliefs beliefs;
  std::vector<bool> is_finalist(contests_->size());
  contests_->for_each(Contests::Entrants::kAll, [&](std::span<Link> contest) {
    std::vector<const Link*> ranked;
    double total = 1;
    for (Link& link : contest) {
      link.odds = weigh(link);
      total += std::exp(link.odds);
      ranked.push_back(&link);
    }
    add_beliefs(*facts_, *priors_, contest, beliefs);
    std::ranges::stable_sort(ranked, std::greater{}, &Link::odds);
    for (std::size_t place = 0; place < ranked.size(); ++place) {
      const Link& link = *ranked[place];
      is_finalist[link.number] = place < kMostFinalists || link.declared != nullptr;
      decision_.scores[link.number] = weight::kLowScore * std::exp(link.odds) / total;
    }
  });
  contests_->keep(is_finalist);
  return beliefs;
}

double Judgement::weigh(const Link& link) const {
  const PerFeature& weights = habit_->has_beliefs() ? weights_.second : weights_.first;
  return priors_->weigh(link, log_odds(features_of(*facts_, *habit_, link), weights));
}

void Judgement::explain(const Link& link, Reasons& reasons) const {
  const PerFeature features = features_of(*facts_, *habit_, link);
  explain_names(*facts_, link, features, reasons);
  explain_rest(*facts_, link, features, weights_.second, reasons);
  priors_->weigh(link, 0, &reasons);
}

void Judgement::explain_without_names(const Link& link, Reasons& reasons) const {
  explain_rest(*facts_, link, features_of(*facts_, *habit_, link), weights_.first, reasons);
  priors_->weigh(link, 0, &reasons);
}

}  // namespace spind::rank
