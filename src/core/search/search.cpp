#include "core/search/search.h"

#include <algorithm>
#include <set>

#include "core/search/trial.h"

namespace spind::search {
namespace {

constexpr std::size_t kShortlisted = 24;
constexpr std::size_t kMostTrials = 64;  // in each of the two rounds
// A trial can find a little more than sketches promise.
constexpr double kSlack = 0.3;

double perfect_score(const Example& example) {
  const double field = field_score({.name = 1, .overlap = 1, .agreement = 1});
  double score = 0;
  for (const Relation& relation : example)
    score += table_score({field * static_cast<double>(relation.fields.size()), 1, 1, 1});
  return score;
}

double score_if_joined_rightly(const Answer& answer) {
  double score = answer.score;
  for (const Pairing& column : answer.columns) {
    FieldEvidence hoped = column.evidence;
    hoped.agreement = std::max(hoped.agreement, hoped.overlap);
    score += field_score(hoped) - field_score(column.evidence);
  }
  return score;
}

bool is_credible(const Example& example, const Answer& answer) {
  const std::vector<Part>& parts = answer.plan.parts;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const Part& own = parts[part];
    // Only the example can speak for such a link.
    if (!own.route.empty() && own.route[0].link->may_be_accident() &&
        !(answer.reproduced == 1 && answer.takes_from(part) && answer.takes_from(own.from))) {
      return false;
    }
    // A table that gives no field would repeat what is looked up from it, unless it pairs two
    // things.
    const auto is_looked_up = [&](const Part& other) {
      return &other != &own && other.from == part && example[other.relation].list == own.relation;
    };
    if (answer.plan.first_of(own.relation) == part && example[own.relation].list == own.relation &&
        !answer.takes_from(part) && std::ranges::count_if(parts, is_looked_up) == 1) {
      return false;
    }
  }
  return true;
}

class Searcher {
 public:
  Searcher(const Example& example, Shortlist& shortlist, Tables& tables, std::size_t k)
      : example_(example), shortlist_(shortlist), pool_(tables, example), k_(k) {}

  std::vector<Answer> run() && {
    try_the_best();
    if (!promise_kept_ && has_found_values_) {
      shortlist_.admit_accidents();
      try_the_best();
    }
    const double perfect = perfect_score(example_);
    std::vector<Answer> answers;
    for (auto& [sources, answer] : by_sources_) {
      answer.score = std::min(1.0, answer.score / perfect);
      if (answer.score > 0) answers.push_back(std::move(answer));
    }
    std::ranges::stable_sort(answers, std::greater{}, &Answer::score);
    answers.resize(std::min(answers.size(), k_));
    return answers;
  }

 private:
  void try_the_best() {
    const std::size_t most = tried_.size() + std::max(k_, kMostTrials);
    Plans open = shortlist_.best(std::max(k_, kShortlisted));
    for (const auto& [sources, answer] : by_sources_)
      shortlist_.add_lookups(open, answer, best_score_);
    while (!open.empty() && tried_.size() < most) {
      const auto [promise, plan] = *open.begin();
      open.erase(open.begin());
      if (by_sources_.size() >= k_ && promise + kSlack < promise_kept_) break;
      if (!tried_.insert(plan).second) continue;
      std::optional<Answer> answer =
          try_plan(example_, shortlist_.matcher(), pool_, plan, [&] { shortlist_.poll(); });
      if (!answer) continue;
      answer->score += shortlist_.join_score(answer->plan);
      for (std::size_t part = 0; part < answer->plan.parts.size(); ++part)
        answer->score += answer->takes_from(part) ? 0 : kConnectorScore;
      has_found_values_ = has_found_values_ || answer->reproduced > 0;
      if (is_credible(example_, *answer)) {
        keep(*answer);
        if (answer->reproduced == 1)
          promise_kept_ = std::max(promise_kept_.value_or(promise), promise);
      }
      if (answer->reproduced != 1) {
        shortlist_.add_other_routes(open, plan, std::max(promise, score_if_joined_rightly(*answer)),
                                    best_score_);
      }
      shortlist_.add_lookups(open, *answer, best_score_);
    }
  }

  void keep(const Answer& answer) {
    Sources sources;
    for (const Pairing& column : answer.columns) {
      const Part& part = answer.plan.parts[column.part];
      sources.emplace(part.relation, part.table);
    }
    if (Answer& known = by_sources_[sources]; answer.score > known.score) known = answer;
    best_score_ = std::max(best_score_, answer.score);
  }

  // Relations, each with a table that gives it a field.
  using Sources = std::set<std::pair<std::size_t, TableId>>;

  const Example& example_;
  Shortlist& shortlist_;
  RowPool pool_;
  std::size_t k_;
  std::set<Plan> tried_;
  std::map<Sources, Answer> by_sources_;
  double best_score_ = 0;
  bool has_found_values_ = false;
  std::optional<double> promise_kept_;  // the highest of a plan that reproduced all
};

}  // namespace

std::vector<Answer> find_answers(const Example& example, Shortlist& shortlist, Tables& tables,
                                 std::size_t k) {
  return Searcher(example, shortlist, tables, k).run();
}

}  // namespace spind::search
