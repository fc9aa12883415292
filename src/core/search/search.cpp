#include "core/search/search.h"

#include <algorithm>
#include <set>

#include "core/search/trial.h"

namespace spind::search {
namespace {

constexpr std::size_t kShortlisted = 24;
constexpr std::size_t kMostTrials = 64;
// A trial can find a little more than sketches promise.
constexpr double kSlack = 0.3;

double perfect_score(const Example& example) {
  const double field = field_score({.name = 1, .overlap = 1, .agreement = 1});
  double score = 0;
  for (const Relation& relation : example)
    score += table_score({field * static_cast<double>(relation.fields.size()), 1, 1, 1});
  return score;
}

// Only the example can speak for such a join.
bool may_be_accident(const Plan& plan) {
  return std::ranges::any_of(plan.parts, [](const Part& part) {
    return std::ranges::any_of(
        part.route, [](const Step& step) { return step.link->confidence < kLeastConfidence; });
  });
}

}  // namespace

std::vector<Answer> find_answers(const Example& example, Shortlist& shortlist, Tables& tables,
                                 std::size_t k) {
  RowPool pool(tables);
  Plans open = shortlist.best(std::max(k, kShortlisted));
  std::set<Plan> tried;
  std::map<std::set<std::pair<std::size_t, TableId>>, Answer> by_tables;
  double best = 0;
  double best_promise = -HUGE_VAL;  // of a plan that reproduced all
  while (!open.empty() && tried.size() < std::max(k, kMostTrials)) {
    const auto next = open.extract(open.begin());
    const double promise = next.key();
    const Plan& plan = next.mapped();
    if (by_tables.size() >= k && promise + kSlack < best_promise) break;
    if (!tried.insert(plan).second) continue;
    std::optional<Answer> answer =
        try_plan(example, shortlist.matcher(), pool, plan, [&] { shortlist.poll(); });
    if (!answer) continue;
    answer->score += shortlist.join_score(answer->plan);
    const bool is_sound = answer->reproduced == 1 || !may_be_accident(answer->plan);
    if (is_sound) best = std::max(best, answer->score);
    if (answer->reproduced == 1) {
      best_promise = std::max(best_promise, promise);
    } else {
      shortlist.add_other_routes(open, plan, promise, best);
      shortlist.add_lookups(open, *answer, best);
    }
    if (!is_sound) continue;
    std::set<std::pair<std::size_t, TableId>> sources;
    for (const Pairing& column : answer->columns) {
      const Part& part = answer->plan.parts[column.part];
      sources.emplace(part.relation, part.table);
    }
    if (Answer& known = by_tables[sources]; answer->score > known.score) known = *answer;
  }

  std::vector<Answer> answers;
  for (auto& [sources, answer] : by_tables) {
    if (answer.score > 0) answers.push_back(std::move(answer));
  }
  std::ranges::stable_sort(answers, std::greater{}, &Answer::score);
  answers.resize(std::min(answers.size(), k));
  for (Answer& answer : answers)
    answer.score = std::min(1.0, answer.score / perfect_score(example));
  return answers;
}

}  // namespace spind::search
