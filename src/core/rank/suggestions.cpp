#include "core/rank/suggestions.h"

#include <algorithm>
#include <memory>
#include <set>
#include <span>
#include <utility>

#include "core/rank/shortlist.h"

namespace spind::rank {
namespace {

constexpr std::size_t kHintsPerColumn = 4;
constexpr std::size_t kMostWholeKeys = 10'000;
// Whole keys may cost this many tuples, and one more for every cell that was read.
constexpr std::uint64_t kFreeTuples = 5'000'000;

struct SidesView {
  std::span<const ColumnId> dep;
  std::span<const ColumnId> ref;
};

bool precedes(const SidesView& a, const SidesView& b) {
  if (a.dep.size() != b.dep.size()) return a.dep.size() < b.dep.size();
  for (std::size_t i = 0; i < a.dep.size(); ++i) {
    if (a.dep[i] != b.dep[i]) return a.dep[i] < b.dep[i];
    if (a.ref[i] != b.ref[i]) return a.ref[i] < b.ref[i];
  }
  return false;
}

WholeKeyBudget whole_key_budget(const engine::Discovery& discovery) {
  const engine::Report& report = discovery.report();
  return {.max_arity = discovery.options().max_arity,
          .candidates = kMostWholeKeys,
          .tuples = kFreeTuples + discovery.cells(),
          .levels_were_complete = !report.kept_likeliest && !report.stopped_at};
}

// The engine leaves out a candidate with no row to test, but a declared key must be listed.
std::vector<engine::Dependency> measure_declared(engine::Discovery& discovery,
                                                 std::vector<engine::Candidate> declared) {
  std::erase_if(declared, [&](const auto& each) { return !can_compare(discovery.schema(), each); });
  if (declared.empty()) return {};
  std::vector<engine::Dependency> measured = discovery.measure(declared, 0);
  std::set<std::pair<engine::Columns, engine::Columns>> counted;
  for (const engine::Dependency& each : measured) counted.emplace(each.dep, each.ref);
  for (const auto& [dep, ref] : declared) {
    if (!counted.contains({dep, ref}) &&
        (dep.size() == 1 || discovery.options().combines_columns())) {
      measured.push_back({dep, ref, {}, 0});
    }
  }
  return measured;
}

}  // namespace

Suggestions::Suggestions(const engine::Schema& schema, Catalog catalog, void (*check_interrupts)())
    : schema_(schema), catalog_(std::move(catalog)), check_interrupts_(check_interrupts) {}

engine::ParentHints Suggestions::parent_hints() const {
  return [this](const std::vector<std::vector<engine::Columns>>& keys) {
    const auto names = std::make_shared<Names>(schema_, catalog_);
    const auto shortlist = std::make_shared<Shortlist>(schema_, *names, keys);
    return [this, names, shortlist](engine::ColumnId column) {
      check_interrupts_();
      return shortlist->parents_of(column, kHintsPerColumn);
    };
  };
}

auto Suggestions::sides_of(const Scored& scored) const {
  const ColumnId* dep = &sides_[scored.start];
  return SidesView{{dep, scored.arity}, {dep + scored.arity, scored.arity}};
}

void Suggestions::rank(engine::Leader& leader, engine::Discovery& discovery,
                       const CountOthers& count_others) {
  leader.enter(engine::Phase::kRank);
  const engine::Findings& findings = findings_ = discovery.findings();
  const Ranker& ranker = ranker_.emplace(schema_, catalog_, findings, check_interrupts_);

  const std::vector<engine::Candidate> whole_keys =
      ranker.whole_key_candidates(whole_key_budget(discovery));
  std::vector<engine::Dependency> measured =
      measure_declared(discovery, ranker.declared_candidates());
  if (!whole_keys.empty()) {
    for (auto& each : discovery.measure(whole_keys, discovery.options().counting.threshold)) {
      measured.push_back(std::move(each));
    }
  }

  leader.enter(engine::Phase::kRank);
  for (auto& each : count_others(ranker.facts())) {
    std::erase_if(measured, [&](const auto& other) {
      return other.dep == each.dep && other.ref == each.ref;
    });
    measured.push_back(std::move(each));
  }
  if (ranking_hook != nullptr) ranking_hook(ranker.facts(), measured, model_);
  engine::ChunkSubsets subsets = discovery.subsets();
  Ranking ranking =
      ranker.rank(measured, &subsets, &named_parents_.emplace(ranker.facts(), model_), model_);
  evidence_ = std::move(ranking.evidence);
  into_keys_.reserve(findings.into_keys.size());
  sides_.reserve(2 * findings.into_keys.size());
  for (const engine::Dependency& each : findings.into_keys) {
    check_interrupts_();
    into_keys_.push_back({static_cast<std::uint32_t>(sides_.size()),
                          static_cast<std::uint32_t>(each.dep.size()),
                          ranking.scores[into_keys_.size()]});
    sides_.insert(sides_.end(), each.dep.begin(), each.dep.end());
    sides_.insert(sides_.end(), each.ref.begin(), each.ref.end());
  }
  std::sort(into_keys_.begin(), into_keys_.end(), [&](const Scored& a, const Scored& b) {
    check_interrupts_();
    return precedes(sides_of(a), sides_of(b));
  });
}

double Suggestions::fk_score(const engine::Candidate& sides, const engine::Counts& counts) const {
  if (counts.ref_is_unique) {
    const SidesView wanted{sides.dep, sides.ref};
    const auto found =
        std::partition_point(into_keys_.begin(), into_keys_.end(),
                             [&](const Scored& each) { return precedes(sides_of(each), wanted); });
    if (found != into_keys_.end() && !precedes(wanted, sides_of(*found))) return found->score;
  }
  return score_without_key(counts);
}

}  // namespace spind::rank
