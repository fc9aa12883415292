// Any flag, and any time that can be null, may mark the deleted rows.  It is believed if the live
// rows make a good link by themselves, and the orphans gather in the others beyond chance.
#include "core/rank/conditions/soft_deletes.h"

#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "core/rank/shortlist.h"
#include "core/rank/weights.h"

namespace spind::rank {
namespace {

constexpr std::size_t kNamedParents = 4;
constexpr std::uint64_t kMostStates = 16;
// Unless its name says so, a time marks no deletion if it leaves less than this share of the rows.
constexpr double kLeastLiveShare = 0.25;
// Orphans must be this many times as common in deleted rows as in live ones.
constexpr double kLeastContrast = 4;
// A reference that holds for all rows is narrowed only if the live ones have at most this share of
// its orphans.
constexpr double kMostLiveOrphans = 0.05;

struct Mark {
  Condition live;
  engine::Token value;
  std::uint64_t deleted_rows;
  bool is_named;
};

struct MarkTrial {
  engine::Split split;
  Lead lead = Lead::kHunch;
  Mark mark;
};

// For a column whose one value marks the deleted rows, or as with `deleted_at = 0`, the live ones.
std::optional<Mark> mark_by_value(const Search& search, ColumnId id, model::Liveness liveness) {
  const engine::Profile& profile = search.profile(id);
  const std::uint64_t rows = profile.rows + profile.null_rows;
  const bool is_flag = search.is_boolean(id) || (search.is_whole_number(id) &&
                                                 profile.whole_min >= 0 && profile.whole_max <= 1);
  const bool is_state = search.facts.schema.columns[id].value_class == engine::kTextClass &&
                        profile.distinct <= kMostStates && 2 * profile.distinct <= profile.rows;
  if (!is_flag && !is_state) {
    const bool is_zero_or_time = liveness == model::Liveness::kDeleted &&
                                 search.is_whole_number(id) && profile.whole_min == 0 &&
                                 profile.null_rows == 0;
    if (!is_zero_or_time) return std::nullopt;
    return Mark{{id, ConditionKind::kLiveIf, "0"}, engine::whole_token(0), rows, true};
  }

  for (const engine::Value& value : search.subsets.values_of(id)) {
    if (value.rows == rows) break;
    const bool is_named =
        is_flag ? liveness != model::Liveness::kUnknown
                : model::liveness_of(model::split_words(value.text)) == model::Liveness::kDeleted;
    const bool is_rare_answer = 2 * value.rows <= rows && profile.distinct <= 2 &&
                                (is_flag || liveness != model::Liveness::kUnknown);
    const bool marks = !is_named  ? is_rare_answer
                       : !is_flag ? true
                                  : (value.text == "1") == (liveness == model::Liveness::kDeleted);
    if (marks) {
      return Mark{{id, ConditionKind::kLiveUnless, value.text},
                  value.token,
                  value.rows,
                  is_named || liveness != model::Liveness::kUnknown};
    }
  }
  return std::nullopt;
}

std::optional<Mark> mark_in(const Search& search, ColumnId id) {
  const engine::Profile& profile = search.profile(id);
  const ColumnFacts& column = search.facts.catalog.columns[id];
  const model::Liveness liveness = model::liveness_of(model::split_words(column.name));
  if (profile.rows == 0) return std::nullopt;
  if (std::optional<Mark> mark = mark_by_value(search, id, liveness)) return mark;

  const bool is_named = liveness == model::Liveness::kDeleted && !search.is_boolean(id);
  const bool is_mostly_unset_time =
      column.family == TypeFamily::kTime &&
      static_cast<double>(profile.null_rows) >=
          kLeastLiveShare * static_cast<double>(profile.rows + profile.null_rows);
  if (profile.null_rows == 0 || !(is_named || is_mostly_unset_time)) return std::nullopt;
  return Mark{{id, ConditionKind::kLiveIfNull, ""}, engine::kNullToken, profile.rows, is_named};
}

std::uint64_t orphans_of(const engine::Dependency& dependency) {
  return dependency.counts.violations - dependency.placeholder_rows;
}

bool may_have_orphans(const Standing& standing) {
  return standing.is_open && !standing.is_in_composite &&
         (standing.suggestion == nullptr || orphans_of(standing.suggestion->dependency) > 0);
}

void propose(const Search& search, const Shortlist& shortlist, TableId table,
             std::vector<MarkTrial>& trials) {
  std::vector<std::pair<ColumnId, Columns>> with_parents;
  for (const ColumnId id : search.columns_of(table)) {
    if (!may_have_orphans(search.standings[id])) continue;
    search.facts.check_interrupts();
    Columns parents = shortlist.parents_of(id, kNamedParents);
    std::erase_if(parents, [&](ColumnId ref) {
      return search.facts.names.of_column(id, ref).match < NameMatch::kPart ||
             search.facts.keys.find({ref}) == kNoKey || search.facts.keys.find({id}) != kNoKey;
    });
    if (const Evidence* suggestion = search.standings[id].suggestion) {
      parents.push_back(suggestion->dependency.ref[0]);
    }
    if (!parents.empty() || search.looks_like_ids(id)) with_parents.emplace_back(id, parents);
  }
  if (with_parents.empty()) return;

  std::map<ColumnId, Mark> marks;
  Columns named;
  Columns unnamed;
  for (const ColumnId id : search.columns_of(table)) {
    if (std::optional<Mark> mark = mark_in(search, id)) {
      (mark->is_named ? named : unnamed).push_back(id);
      marks.emplace(id, std::move(*mark));
    }
  }
  for (const auto& [column, parents] : with_parents) {
    const Evidence* suggestion = search.standings[column].suggestion;
    const auto orphans = suggestion != nullptr ? orphans_of(suggestion->dependency) : 0;
    for (const Columns* group : {&named, &unnamed}) {
      for (const ColumnId by : nearest(*group, column)) {
        const Mark& mark = marks.at(by);
        if (2 * mark.deleted_rows < orphans) continue;
        const Lead lead = parents.empty() ? Lead::kHunch
                          : mark.is_named ? Lead::kStrong
                                          : Lead::kFair;
        const bool is_inverted = mark.live.kind == ConditionKind::kLiveUnless;
        trials.push_back({{column, by, {{mark.value, parents}}, is_inverted}, lead, mark});
      }
    }
  }
}

std::optional<Link> best_link(const Search& search, const engine::Subset& live) {
  std::vector<Link> links = search.links_of(live);
  for (Link& link : links) link.odds = search.judgement.weigh(link);
  share_scores(links);
  if (links.empty() || links[0].score < weight::kMediumScore) return std::nullopt;
  const bool is_plain =
      links[0].naming.match > NameMatch::kPart || search.is_proven_by_values(links[0]);
  return is_plain ? std::optional(links[0]) : std::nullopt;
}

// The log odds against so many of the orphans falling into the deleted rows by chance, if they are
// enough to set those rows apart.
std::optional<double> contrast(const Search& search, const MarkTrial& trial, const Link& live,
                               const engine::Dependency& all) {
  const auto rows = static_cast<double>(all.counts.total - all.placeholder_rows);
  const auto orphans = static_cast<double>(orphans_of(all));
  const auto live_rows =
      static_cast<double>(live.counts().total - live.dependency->placeholder_rows);
  const auto live_orphans = static_cast<double>(live.orphan_rows());
  if (orphans == live_orphans ||
      (orphans - live_orphans) / (rows - live_rows) < kLeastContrast * live_orphans / live_rows) {
    return std::nullopt;
  }
  const Evidence* whole = search.standings[trial.split.column].suggestion;
  if (whole != nullptr &&
      (whole->dependency.ref == all.ref ? live_orphans > kMostLiveOrphans * orphans
                                        : live.score <= whole->score)) {
    return std::nullopt;
  }
  const auto term = [&](double part, double part_rows) {
    return part == 0 ? 0 : part * std::log(part * rows / (orphans * part_rows));
  };
  const double odds =
      term(live_orphans, live_rows) + term(orphans - live_orphans, rows - live_rows);
  const double needed = trial.mark.is_named ? weight::kNamedMarkEvidence : weight::kMarkEvidence;
  return odds >= needed ? std::optional(odds) : std::nullopt;
}

void list(const Search& search, const MarkTrial& trial, const Link& live,
          const engine::Dependency& all, std::vector<Evidence>& evidence) {
  Evidence suggestion{*live.dependency, 1, true, live.score, {}, trial.mark.live};
  suggestion.null_rows = live.profile->null_rows;
  suggestion.deleted_violations = all.counts.violations - live.counts().violations;
  search.judgement.explain(live, suggestion.reasons);
  suggestion.reasons.push_back("it holds only for live rows: the condition leaves out " +
                               count_of(orphans_of(all) - live.orphan_rows(), "orphan") + " in " +
                               count_of(all.counts.total - live.counts().total, "row"));
  if (live.score < weight::kHighScore) suggestion.reasons.emplace_back(doubt_about(live));
  // A role that may not read the mark sees this too, so nothing in it tells of the live rows.
  evidence.push_back({all,
                      1,
                      false,
                      weight::kLowScore * weight::kMediumScore,
                      {"the evidence is too weak for a suggestion",
                       count_of(orphans_of(all), "orphan") + " in " +
                           count_of(all.counts.total - all.placeholder_rows, "row")}});
  evidence.push_back(std::move(suggestion));
}

}  // namespace

std::vector<Evidence> find_soft_deletes(const Search& search) {
  const Shortlist shortlist(search.facts.schema, search.facts.names, search.facts.findings.keys);
  std::vector<MarkTrial> trials;
  for (TableId table = 0; table < search.facts.schema.tables.size(); ++table) {
    propose(search, shortlist, table, trials);
  }
  const std::vector<std::vector<engine::Subset>> subsets = search.measure(trials);

  std::vector<std::pair<const MarkTrial*, Link>> linked;
  std::vector<engine::Candidate> candidates;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (const std::optional<Link> link = best_link(search, subsets[i][0])) {
      linked.emplace_back(&trials[i], *link);
      candidates.push_back({link->dep(), link->ref()});
    }
  }
  const std::vector<engine::Dependency> all_rows = search.subsets.measure_all_rows(candidates);

  // Of several marks, one that is named as such wins, and then the one that explains most.
  std::map<ColumnId, std::pair<std::pair<bool, double>, std::size_t>> best;
  for (std::size_t i = 0; i < linked.size(); ++i) {
    const auto& [trial, link] = linked[i];
    const std::optional<double> odds = contrast(search, *trial, link, all_rows[i]);
    if (!odds) continue;
    const std::pair merit(trial->mark.is_named, *odds);
    auto& entry = best.try_emplace(trial->split.column, merit, i).first->second;
    if (merit > entry.first) entry = {merit, i};
  }
  std::vector<Evidence> evidence;
  for (const auto& [column, entry] : best) {
    const std::size_t i = entry.second;
    list(search, *linked[i].first, linked[i].second, all_rows[i], evidence);
  }
  return evidence;
}

}  // namespace spind::rank
