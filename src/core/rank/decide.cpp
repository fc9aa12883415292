// The decision has four steps.
//
// 1. Keys that reference keys form chains, which settles the direction of one-to-one pairs.
// 2. Where a column lies in several keys of one chain, one of them stands for the chain.
// 3. The links that remain for a column share its probability with "no foreign key at all".
// 4. Where a winner's columns are part of another's, one of the two may give way.
#include "core/rank/decide.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <vector>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

// Chains are followed no further, so that thousands of tables with equal keys stay cheap.
constexpr int kLongestChain = 16;

void turn_down(Link& link, Verdict verdict, const Link* rival) {
  link.verdict = verdict;
  link.rival = rival != nullptr ? rival->key : kNoKey;
}

class Chains {
 public:
  Chains(const Facts& facts, const Contests& contests, const Weigh& weigh)
      : parent_(facts.keys.size(), kNoKey) {
    struct Step {
      double odds;
      KeyId from;
      KeyId to;
      std::uint32_t order;
      bool is_declared;
    };
    std::vector<Step> steps;
    steps.reserve(contests.size());
    contests.for_each(Contests::Entrants::kFromKeys, [&](std::span<Link> contest) {
      for (const Link& link : contest) {
        const Step step{weigh(link), link.own_key, link.key,
                        static_cast<std::uint32_t>(steps.size()), link.declared != nullptr};
        if (step.is_declared || step.odds > 0) steps.push_back(step);
      }
    });
    // Between equals, the table with more columns is taken for the parent.
    const auto strength = [&](const Step& step) {
      return std::tuple(step.is_declared, step.odds,
                        facts.schema.tables[facts.keys[step.to].table].column_count, ~step.to,
                        ~step.order);
    };
    std::sort(steps.begin(), steps.end(), [&](const Step& a, const Step& b) {
      facts.check_interrupts();
      return strength(a) > strength(b);
    });
    for (const Step& step : steps) {
      if (parent_[step.from] == kNoKey && !leads_to(step.to, step.from)) {
        parent_[step.from] = step.to;
      }
    }
  }

  [[nodiscard]] bool leads_to(KeyId from, KeyId to) const {
    for (int i = 0; i < kLongestChain && from != kNoKey && from != to; ++i) from = parent_[from];
    return from == to;
  }

  // The link to the furthest key up this one's chain.  The links are sorted by key.
  [[nodiscard]] Link* root_of(Link& link, std::span<Link> links) const {
    Link* root = &link;
    KeyId key = parent_[link.key];
    for (int i = 0; i < kLongestChain && key != kNoKey; ++i, key = parent_[key]) {
      const auto found = std::partition_point(links.begin(), links.end(),
                                              [&](const Link& other) { return other.key < key; });
      if (found != links.end() && found->key == key && found->verdict == Verdict::kOpen) {
        root = &*found;
      }
    }
    return root;
  }

 private:
  std::vector<KeyId> parent_;
};

// The claim of one table in a chain against the root's, from the best to the worst.
enum class Claim : std::uint8_t {
  kNamed,   // the column is named after it
  kFilled,  // the column stays within it, and uses nearly all of it
  kRoot,
  kNone,
};

Claim claim_of(const Facts& facts, const Link& link, const Link& root) {
  if (&link == &root) return Claim::kRoot;
  if (link.counts().violations > root.counts().violations) return Claim::kNone;
  const Naming naming = link.table_naming;
  if (naming.match >= NameMatch::kRoleWord && naming > root.table_naming) {
    return Claim::kNamed;
  }
  const auto size = static_cast<double>(link.counts().ref_distinct);
  const double evidence =
      link.surprise.matched * std::log(static_cast<double>(root.counts().ref_distinct) / size);
  const bool fills = facts.keys[link.key].grade == KeyGrade::kMain &&
                     evidence >= weight::kNearerEvidence &&
                     link.surprise.matched >= weight::kNearerUse * size;
  return fills ? Claim::kFilled : Claim::kNone;
}

// The links all have the same columns.
void choose_within_chains(const Facts& facts, const Chains& chains, std::span<Link> links) {
  std::map<Link*, std::vector<Link*>> by_root;
  for (Link& link : links) {
    if (link.verdict != Verdict::kOpen) continue;
    if (Link* root = chains.root_of(link, links); root != &link) by_root[root].push_back(&link);
  }
  for (auto& [root, chain] : by_root) {
    chain.push_back(root);
    const auto claim = [&, top = root](const Link* link) {
      return std::pair(claim_of(facts, *link, *top), link->counts().ref_distinct);
    };
    Link* chosen = *std::min_element(chain.begin(), chain.end(),
                                     [&](Link* a, Link* b) { return claim(a) < claim(b); });
    const bool is_named = chosen->table_naming.match > NameMatch::kPart;
    const double own_odds = chosen->odds;
    chosen->is_close_call = claim(chosen).first == Claim::kFilled;
    for (Link* link : chain) {
      if (link == chosen) continue;
      chosen->is_close_call |=
          !is_named && link->counts().ref_distinct == chosen->counts().ref_distinct;
      chosen->odds = std::log(std::exp(chosen->odds) + std::exp(link->odds));
      turn_down(*link, chosen == root ? Verdict::kNotRoot : Verdict::kNotNearer, chosen);
    }
    chosen->own_part = std::exp(own_odds - chosen->odds);
  }
}

// Links that are out of the contest keep a small score, to order them among the runners-up.
void share_probability(std::span<Link> contest) {
  Link* best = nullptr;
  double total = 1;
  double all = 0;
  for (Link& link : contest) {
    all += std::exp(link.odds);
    if (link.verdict != Verdict::kOpen) continue;
    total += std::exp(link.odds);
    if (best == nullptr || link.odds > best->odds) best = &link;
  }
  for (Link& link : contest) {
    const double odds = std::exp(link.odds);
    link.score = link.verdict == Verdict::kOpen ? odds / total : odds / (total + odds);
    // A chain's odds can make a suggestion of it, but only its own can make it sure.
    link.score = std::max(link.score * link.own_part, std::min(link.score, weight::kMostByChain));
    link.probability = link.verdict == Verdict::kOpen ? link.score : odds / (1 + all);
    if (link.declared != nullptr) link.score = 1;
  }
  if (best == nullptr || best->score < weight::kLowScore) return;
  for (Link& link : contest) {
    if (link.verdict != Verdict::kOpen || &link == best) continue;
    best->is_close_call |= link.score >= weight::kSeriousRival;
    turn_down(link, Verdict::kOutranked, best);
  }
  turn_down(*best, Verdict::kSuggested, nullptr);
}

// Whatever was turned down ranks below every suggestion.
void lower_if_turned_down(Link& link) {
  if (link.verdict != Verdict::kSuggested && link.verdict != Verdict::kOpen) {
    link.score *= weight::kLowScore;
  }
}

// The links all have the same columns.  Only a suggestion has runners-up, but that of a composite
// key may come from another contest.
void keep_leading(std::span<const Link> links, Decision& decision) {
  std::vector<const Link*> kept;
  std::vector<const Link*> others;
  for (const Link& link : links) {
    if (link.verdict == Verdict::kSuggested) {
      kept.push_back(&link);
    } else if (is_worth_explaining(link)) {
      others.push_back(&link);
    }
  }
  const std::ptrdiff_t places = kept.empty() && !links[0].is_composite() ? 1 : kMostPlaces;
  const auto last = others.begin() + std::min(places, std::ssize(others));
  std::partial_sort(others.begin(), last, others.end(), [](const Link* a, const Link* b) {
    return std::pair(-a->score, a) < std::pair(-b->score, b);
  });
  kept.insert(kept.end(), others.begin(), last);
  std::sort(kept.begin(), kept.end());
  for (const Link* link : kept) {
    decision.leading.emplace_back(*link).dependency =
        &decision.their_dependencies.emplace_back(*link->dependency);
  }
}

// The winners, by dependent table.
class Overlaps {
 public:
  Overlaps(const Facts& facts, std::span<Link> links)
      : facts_(facts), winners_(facts.schema.tables.size()) {
    for (Link& link : links) {
      if (link.verdict == Verdict::kSuggested) winners_[table_of(link)].push_back(&link);
    }
  }

  void resolve() {
    for (const std::vector<Link*>& winners : winners_) {
      for (Link* wide : winners) {
        if (!wide->is_composite()) continue;
        for (Link* narrow : winners) {
          if (narrow != wide && is_within(narrow->dep(), wide->dep())) resolve(*narrow, *wide);
        }
      }
      for (Link* link : winners) lower_if_turned_down(*link);
    }
  }

 private:
  [[nodiscard]] TableId table_of(const Link& link) const {
    return facts_.table_of(link.anchor.dep);
  }

  static ColumnId partner(const Link& link, ColumnId dep) {
    return link.ref()[std::find(link.dep().begin(), link.dep().end(), dep) - link.dep().begin()];
  }

  // Whether the wide link's parent passes the same columns on to the narrow link's parent.
  [[nodiscard]] bool implies(const Link& wide, const Link& narrow, int steps = 2) const {
    Columns passed;
    for (const ColumnId dep : narrow.dep()) passed.push_back(partner(wide, dep));
    return leads_to(passed, narrow.key, steps);
  }

  [[nodiscard]] bool leads_to(const Columns& columns, KeyId key, int steps) const {
    if (facts_.keys.find(columns) == key) return true;
    if (steps == 0) return false;
    const std::vector<Link*>& onward = winners_[facts_.table_of(columns[0])];
    return std::any_of(onward.begin(), onward.end(), [&](const Link* link) {
      if (!is_within(columns, link->dep())) return false;
      Columns passed;
      for (const ColumnId dep : columns) passed.push_back(partner(*link, dep));
      return leads_to(passed, key, steps - 1);
    });
  }

  // A tenant column deserves a foreign key of its own.  It leads the wide key, the rest of which
  // references nothing, and it is part of its own table's key or is named after its parent.
  [[nodiscard]] bool is_tenant(const Link& narrow, const Link& wide) const {
    const Key& key = facts_.keys[wide.key];
    if (narrow.is_composite() || narrow.anchor.dep == wide.anchor.dep ||
        partner(wide, narrow.anchor.dep) != key.columns[0] ||
        facts_.keys[narrow.key].table == key.table) {
      return false;
    }
    const auto own_keys = facts_.keys.containing(narrow.anchor.dep);
    if (own_keys.empty() && narrow.table_naming.match < NameMatch::kAbbreviation) return false;
    return std::none_of(winners_[key.table].begin(), winners_[key.table].end(),
                        [&](const Link* link) { return link->anchor.dep == wide.anchor.ref; });
  }

  void resolve(Link& narrow, Link& wide) const {
    if (wide.verdict == Verdict::kOutranked || narrow.verdict != Verdict::kSuggested) return;
    if (is_tenant(narrow, wide)) return;
    const bool is_same_set = narrow.dep().size() == wide.dep().size();
    const bool is_implied = !is_same_set && implies(wide, narrow);
    const bool shares_anchor = contains(narrow.dep(), wide.anchor.dep);
    if (narrow.declared != nullptr) {
      if (wide.declared == nullptr && shares_anchor &&
          (!is_implied || facts_.keys[narrow.key].table == facts_.keys[wide.key].table)) {
        turn_down(wide, Verdict::kOutranked, &narrow);
      }
    } else if (wide.declared != nullptr) {
      turn_down(narrow, Verdict::kCovered, &wide);
    } else if (is_implied && wide.score >= weight::kMediumScore) {
      // The narrower key still matters if rows escape the wider one by a null, or if the wider
      // one merely pairs up columns that are named after other tables.
      if (narrow.counts().total <= wide.counts().total && !wide.better_named) {
        turn_down(narrow, Verdict::kCovered, &wide);
      }
    } else if (shares_anchor && narrow.odds > wide.odds) {
      turn_down(wide, Verdict::kOutranked, &narrow);
    } else if (shares_anchor) {
      turn_down(narrow, is_same_set ? Verdict::kOutranked : Verdict::kCovered, &wide);
    }
  }

  const Facts& facts_;
  std::vector<std::vector<Link*>> winners_;
};

// `keys` are the declared foreign keys that the link's anchor is part of.
void settle_declared(Link& link, std::span<const ForeignKey* const> keys) {
  if (link.declared != nullptr) {
    link.verdict = Verdict::kSuggested;
    return;
  }
  for (const ForeignKey* key : keys) {
    // Where the parent is read, Overlaps deals with the narrower and wider links.
    const bool is_covered = is_within(link.dep(), key->dep);
    if (key->ref.empty() ? is_covered || key->dep.size() == 1
                         : is_covered && key->dep.size() == link.dep().size()) {
      link.verdict = Verdict::kSettled;
    }
  }
}

}  // namespace

void decide(const Facts& facts, const Contests& contests, const Weigh& weigh, Decision& decision) {
  std::vector<std::vector<const ForeignKey*>> declared(facts.schema.columns.size());
  for (const ForeignKey& key : facts.catalog.foreign_keys) {
    for (const ColumnId id : key.dep) declared[id].push_back(&key);
  }
  const Chains chains(facts, contests, weigh);
  const auto same_columns = [](const Link& a, const Link& b) { return a.dep() == b.dep(); };

  contests.for_each(Contests::Entrants::kAll, [&](std::span<Link> contest) {
    for (Link& link : contest) {
      link.odds = weigh(link);
      settle_declared(link, declared[link.anchor.dep]);
      if (link.verdict == Verdict::kOpen && link.own_key != kNoKey &&
          chains.leads_to(link.key, link.own_key)) {
        link.verdict = Verdict::kReversed;
      }
    }
    for_each_group(contest, same_columns,
                   [&](std::span<Link> alike) { choose_within_chains(facts, chains, alike); });
    share_probability(contest);
    for (Link& link : contest) {
      lower_if_turned_down(link);
      decision.scores[link.number] = link.score;
    }
    for_each_group(contest, same_columns,
                   [&](std::span<Link> alike) { keep_leading(alike, decision); });
  });
  Overlaps(facts, decision.leading).resolve();
}

}  // namespace spind::rank
