// A split is believed on one of two grounds: the selector's values name tables that hold their
// subsets, or the subsets fit different tables too well for chance.  Where the whole column has a
// suggestion, the split must also explain the values better than that does.
#include "core/rank/conditions/polymorphic.h"

#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>

#include "core/rank/conditions/selectors.h"
#include "core/rank/weights.h"

namespace spind::rank {
namespace {

// Without names to go by, each value needs enough rows to show its parent.
constexpr std::uint64_t kMostUnnamedValues = 64;
constexpr std::uint64_t kLeastRowsPerValue = 4;
constexpr std::size_t kMostPlaces = 3;

struct Trial {
  engine::Split split;
  Lead lead = Lead::kHunch;
  const Selector* selector = nullptr;
  bool is_named_pair = false;
};

engine::Split split_of(const Search& search, ColumnId column, ColumnId by,
                       const Selector& selector) {
  engine::Split split{column, by, {}};
  const Evidence* suggestion = search.standings[column].suggestion;
  for (std::size_t i = 0; i < selector.values.size(); ++i) {
    Columns listed = suggestion != nullptr ? suggestion->dependency.ref : Columns{};
    for (const TableId table : selector.mentions[i].tables) {
      for (const Columns& key : search.facts.findings.keys[table]) {
        if (key.size() == 1) listed.push_back(key[0]);
      }
    }
    split.selections.push_back({selector.values[i].token, std::move(listed)});
  }
  return split;
}

class Proposer {
 public:
  Proposer(const Search& search, Selectors& selectors) : search_(search), selectors_(selectors) {}

  void add_table(TableId table, std::vector<Trial>& trials) {
    Columns open = search_.columns_of(table);
    Columns possible = open;
    std::erase_if(open, [&](ColumnId id) { return !search_.standings[id].is_open; });
    std::erase_if(possible, [&](ColumnId id) { return !selectors_.may_select(id); });

    // A selector that is named for a column, and names tables, is taken.
    Columns free;
    for (const ColumnId by : possible) {
      search_.facts.check_interrupts();
      bool is_taken = false;
      for (const ColumnId column : open) {
        if (!selectors_.is_named_for(by, column)) continue;
        is_taken |= selectors_.describe(by).names_tables;
        propose(column, by, true, trials);
      }
      if (!is_taken && 2 * search_.profile(by).distinct <= search_.profile(by).rows) {
        free.push_back(by);
      }
    }
    for (const ColumnId column : open) {
      if (search_.standings[column].has_named_parent ||
          !(search_.facts.names.column(column).is_marked || search_.looks_like_ids(column))) {
        continue;
      }
      for (const ColumnId by : nearest(free, column)) {
        if (!selectors_.is_named_for(by, column)) propose(column, by, false, trials);
      }
    }
  }

 private:
  void propose(ColumnId column, ColumnId by, bool is_named_pair, std::vector<Trial>& trials) {
    const Selector& selector = selectors_.describe(by);
    const std::uint64_t values = selector.values.size();
    const bool data_may_tell = !search_.standings[column].has_named_parent && values > 1 &&
                               values <= kMostUnnamedValues && search_.looks_like_ids(column) &&
                               values * kLeastRowsPerValue <= search_.profile(column).rows;
    if (!selector.names_tables && !data_may_tell) return;
    const Lead lead = selector.names_tables && is_named_pair   ? Lead::kStrong
                      : selector.names_tables || is_named_pair ? Lead::kFair
                                                               : Lead::kHunch;
    trials.push_back({split_of(search_, column, by, selector), lead, &selector, is_named_pair});
  }

  const Search& search_;
  Selectors& selectors_;
};

// The fitted model leans on the column's name and namesakes, which say nothing of a branch.
double weigh_subset(const Search& search, const Link& link) {
  const PerFeature features = features_of(search.facts, search.judgement.habit(), link);
  const double evidence = damped(link.surprise.total());
  using enum Feature;
  return evidence * (evidence > 0 && link.has_weak_key ? weight::kWeakKeyFactor : 1) +
         weight::kParentUse * features[kTextParentUse] +
         weight::kOrphanShare * features[kOrphanShare] +
         weight::kFlaw * (features[kOrphans] + features[kOtherType] + features[kOtherFamily] +
                          2 * features[kAlternateKey] + 4 * features[kIncidentalKey] +
                          3 * features[kUnlikelyKeyType]);
}

// One value of the selector.
struct Branch {
  const engine::Value* value;
  const Mention* mention;
  const engine::Profile* profile;
  std::vector<Link> links;  // the best first
};

// What some of a split's branches say for it.
struct Support {
  std::set<KeyId> parents;
  std::size_t branches = 0;
  std::uint64_t rows = 0;
  double evidence = 0;
  // How much better the values fit these parents than the one of the whole column.
  double gain = 0;
};

class Hearing {
 public:
  Hearing(const Search& search, const Trial& trial, std::span<const engine::Subset> subsets)
      : search_(search), trial_(trial), standing_(search.standings[trial.split.column]) {
    for (std::size_t i = 0; i < subsets.size(); ++i) {
      const engine::Profile& profile = subsets[i].profile;
      const std::uint64_t rows = profile.rows - std::reduce(profile.placeholder_rows.begin(),
                                                            profile.placeholder_rows.end());
      if (rows == 0) continue;
      rows_ += rows;
      Branch branch{&trial.selector->values[i], &trial.selector->mentions[i], &profile,
                    search.links_of(subsets[i])};
      for (Link& link : branch.links) link.odds = weigh(branch, link, nullptr);
      share_scores(branch.links);
      branches_.push_back(std::move(branch));
    }
  }

  // How strongly the split is believed, if it is.
  [[nodiscard]] std::optional<double> strength() const {
    const Support named = support([&](const Branch& branch, const Link& best) {
      return is_mentioned(branch, best) && trial_.selector->names_tables;
    });
    if (names_convince(named)) {
      return named.evidence + weight::kNamesTable * static_cast<double>(named.branches);
    }
    const Support fitting = support([&](const Branch& /*branch*/, const Link& best) {
      return best.score >= weight::kMediumScore &&
             (search_.is_proven_by_values(best) ||
              (trial_.is_named_pair && best.surprise.total() >= weight::kFairEvidence));
    });
    return values_convince(fitting) ? std::optional(fitting.evidence) : std::nullopt;
  }

  void list(std::vector<Evidence>& evidence) {
    for (Branch& branch : branches_) {
      // The column is now known to be a reference.  But where the other values name their tables,
      // one that names none is likely not to have any.
      for (Link& link : branch.links) {
        link.odds += is_mentioned(branch, link) || !trial_.selector->names_tables
                         ? weight::kSelected
                         : weight::kSelectedWithoutName;
      }
      share_scores(branch.links);
      for (std::size_t place = 0; place < std::min(kMostPlaces, branch.links.size()); ++place) {
        evidence.push_back(evidence_for(branch, place));
        if (place == 0 && !evidence.back().is_suggested) break;
      }
    }
  }

 private:
  [[nodiscard]] bool is_mentioned(const Branch& branch, const Link& link) const {
    return contains(branch.mention->tables, search_.facts.keys[link.key].table);
  }

  double weigh(const Branch& branch, const Link& link, std::vector<std::string>* reasons) const {
    double odds = 0;
    const char* reason = nullptr;
    if (is_mentioned(branch, link)) {
      odds = branch.mention->is_whole ? weight::kNamesTable : weight::kNamesKey;
      reason = trial_.selector->is_indirect
                   ? "another column selects the parent, and its value stands for the parent's name"
                   : "another column selects the parent, and its value names the parent";
    } else {
      const Habit::Votes votes = search_.judgement.habit().votes_on(link);
      odds = std::log((1 + votes.references) / (1 + votes.all_references)) +
             (branch.mention->tables.empty() ? 0 : weight::kNamesOtherTable);
      reason = branch.mention->tables.empty()
                   ? "another column selects the parent, and only the data say that it is this one"
                   : "another column selects the parent, but its value names another table";
    }
    if (reasons != nullptr) {
      reasons->emplace_back(reason);
      search_.judgement.explain_without_names(link, *reasons);
    }
    return search_.judgement.priors().weigh(link, odds + weigh_subset(search_, link));
  }

  [[nodiscard]] const Link* link_to_whole_parent(const Branch& branch) const {
    const auto found =
        std::find_if(branch.links.begin(), branch.links.end(), [&](const Link& link) {
          return standing_.suggestion != nullptr &&
                 link.ref() == standing_.suggestion->dependency.ref;
        });
    return found == branch.links.end() ? nullptr : &*found;
  }

  template <typename Counts>
  [[nodiscard]] Support support(Counts counts) const {
    Support support;
    for (const Branch& branch : branches_) {
      if (branch.links.empty() || !counts(branch, branch.links[0])) continue;
      const Link& best = branch.links[0];
      const double evidence = damped(best.surprise.total());
      const Link* whole = link_to_whole_parent(branch);
      support.parents.insert(best.key);
      ++support.branches;
      support.rows += best.counts().total - best.dependency->placeholder_rows;
      support.evidence += evidence;
      support.gain +=
          whole != nullptr ? evidence - damped(whole->surprise.total()) : weight::kSureEvidence;
    }
    return support;
  }

  // Subtypes share out the keys of one table, which is then the right parent of all rows.
  [[nodiscard]] bool are_subtypes() const {
    std::uint64_t distinct = 0;
    for (const Branch& branch : branches_) {
      if (link_to_whole_parent(branch) == nullptr) return false;
      distinct += branch.profile->distinct;
    }
    return distinct <= search_.profile(trial_.split.column).distinct;
  }

  [[nodiscard]] bool names_convince(const Support& named) const {
    if (named.branches == 0 || (2 * named.branches < branches_.size() && 2 * named.rows < rows_)) {
      return false;
    }
    const bool is_meant_so =
        trial_.is_named_pair ||
        (trial_.selector->is_indirect && search_.facts.names.column(trial_.split.column).is_marked);
    const double needed = named.parents.size() > 1 ? weight::kFairEvidence : weight::kSureEvidence;
    if (!is_meant_so && named.evidence < needed) return false;
    if (standing_.suggestion == nullptr || (is_meant_so && !standing_.has_named_parent))
      return true;
    return named.parents.size() > 1 && named.gain >= 0 && !are_subtypes();
  }

  // A column whose values mostly lead to the same tables is not there to choose among them.
  [[nodiscard]] bool values_convince(const Support& fitting) const {
    const Support likely = support(
        [](const Branch& /*branch*/, const Link& best) { return best.score >= weight::kLowScore; });
    return fitting.parents.size() > 1 && 2 * likely.parents.size() > likely.branches &&
           2 * fitting.rows >= rows_ && !standing_.has_named_parent &&
           (standing_.suggestion == nullptr ||
            (fitting.gain >= weight::kSureEvidence && !are_subtypes()));
  }

  [[nodiscard]] Evidence evidence_for(const Branch& branch, std::size_t place) const {
    const Link& link = branch.links[place];
    // Ids that the named table lacks are orphans, wherever else they may lie.
    const bool is_misnamed = trial_.selector->names_tables && !branch.mention->tables.empty() &&
                             !is_mentioned(branch, link);
    Evidence evidence{
        *link.dependency,
        static_cast<int>(place) + 1,
        place == 0 && !is_misnamed && link.score >= weight::kLowScore,
        link.score,
        {},
        Condition{trial_.split.selector, ConditionKind::kSelects, branch.value->text}};
    evidence.null_rows = branch.profile->null_rows;
    if (!evidence.is_suggested) {
      evidence.score = std::min(link.score, weight::kLowScore * branch.links[0].score);
      evidence.reasons.emplace_back(place == 0 ? "the evidence is too weak for a suggestion"
                                               : "another parent is likelier for this value");
    }
    weigh(branch, link, &evidence.reasons);
    if (const char* doubt = doubt_about(branch, link); doubt != nullptr && evidence.is_suggested) {
      evidence.score = held_to_medium(link.score);
      evidence.reasons.emplace_back(doubt);
    }
    return evidence;
  }

  [[nodiscard]] const char* doubt_about(const Branch& branch, const Link& link) const {
    if (link.has_few_values()) return "check it: there are too few values to go by";
    if (is_mentioned(branch, link) || search_.is_proven_by_values(link)) return nullptr;
    return "check it: neither the names nor the values settle it";
  }

  const Search& search_;
  const Trial& trial_;
  const Standing& standing_;
  std::vector<Branch> branches_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::vector<Evidence> find_polymorphic(const Search& search) {
  Selectors selectors(search);
  std::vector<Trial> trials;
  for (TableId table = 0; table < search.facts.schema.tables.size(); ++table) {
    Proposer(search, selectors).add_table(table, trials);
  }
  const std::vector<std::vector<engine::Subset>> subsets = search.measure(trials);

  std::vector<std::tuple<Lead, double, std::size_t>> believed;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (const std::optional<double> strength = Hearing(search, trials[i], subsets[i]).strength()) {
      believed.emplace_back(trials[i].lead, -*strength, i);
    }
  }
  std::sort(believed.begin(), believed.end());

  // A column has one selector, and a selector one column unless it is named for several.
  std::vector<Evidence> evidence;
  std::set<ColumnId> used;
  std::set<ColumnId> selecting;
  for (const auto& [lead, weakness, i] : believed) {
    const engine::Split& split = trials[i].split;
    if (used.contains(split.column) || selecting.contains(split.column) ||
        (selecting.contains(split.selector) && !trials[i].is_named_pair)) {
      continue;
    }
    used.insert(split.column);
    selecting.insert(split.selector);
    Hearing(search, trials[i], subsets[i]).list(evidence);
  }
  return evidence;
}

}  // namespace spind::rank
