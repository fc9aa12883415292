#include "core/search/shortlist.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <utility>

#include "core/model/relationship.h"

namespace spind::search {
namespace {

// An example that fits more tables than this says too little to choose among them.
constexpr std::size_t kMostMatches = 3000;
// Links are guessed from sketches between this many of each relation's best matches.
constexpr std::size_t kGuessedMatches = 5;
constexpr std::size_t kMostReadForGuesses = 100;
constexpr double kLeastGuessedContainment = 0.9;
constexpr double kConfidenceInAccident = kLeastConfidence / 5;
// The pairs of columns that are compared for two tables, the likeliest first.
constexpr std::size_t kMostGuessedPairs = 32;
// For one answer: the further tables whose sketches are read, and those that are then tried.
constexpr std::size_t kMostLookupsRead = 32;
constexpr std::size_t kMostLookups = 6;

}  // namespace

Shortlist::Shortlist(Index& index, const Example& example, TableId own_table,
                     std::vector<Link> links, Keys keys)
    : index_(index),
      example_(example),
      own_table_(own_table),
      keys_(std::move(keys)),
      matcher_(index, example) {
  for (Link& link : links) add_link(std::move(link));
  guess_links(0);
}

void Shortlist::admit_accidents() { guess_links(kConfidenceInAccident); }

void Shortlist::add_link(Link link) {
  for (std::size_t i = 0; i < link.dep_attnums.size(); ++i) {
    const Column* dep = matcher_.column_at({link.dep, link.dep_attnums[i]});
    const Column* ref = matcher_.column_at({link.ref, link.ref_attnums[i]});
    if (dep == nullptr || ref == nullptr || dep->outline.rows == 0 || ref->outline.rows == 0)
      return;
    link.null_share = std::max(link.null_share, 1 - static_cast<double>(dep->outline.rows) /
                                                        static_cast<double>(dep->table_rows));
  }
  for (auto [key, end] = keys_.equal_range(link.dep); key != end; ++key)
    link.is_one_to_one = link.is_one_to_one || model::is_within(key->second, link.dep_attnums);
  if (link.dep != own_table_ && link.ref != own_table_) links_.add(std::move(link));
}

// So that tables with no declared key, on which discovery has not run, can still be joined.
void Shortlist::guess_links(double least) {
  std::vector<std::vector<Candidate>> best;
  std::set<std::pair<TableId, TableId>> pairs;
  for (std::size_t relation = 0; relation < example_.size(); ++relation) {
    best.push_back(best_matches(*this, relation, kGuessedMatches, kMostReadForGuesses));
    for (const Candidate& parent : best[parent_of(relation)]) {
      for (const Candidate& child : best[relation])
        pairs.insert({{parent.table, child.table}, {child.table, parent.table}});
    }
  }
  for (const auto& [dep, ref] : pairs) guess_links(dep, ref, least);
}

void Shortlist::guess_links(TableId dep, TableId ref, double least) {
  std::multimap<double, std::pair<const Column*, const Column*>, std::greater<>> pairs;
  for (const Column& key : matcher_.columns_of(ref)) {
    if (!key.outline.is_unique()) continue;
    index_.poll();
    for (const Column& column : matcher_.columns_of(dep)) {
      const Outline& values = column.outline;
      if (&column == &key || values.rows == 0 ||
          !engine::comparable(values.value_class, key.outline.value_class) ||
          kLeastGuessedContainment * values.distinct > key.outline.distinct) {
        continue;
      }
      const double confidence =
          std::max(guess_confidence(matcher_.labels(), column, key),
                   values.is_unique() || matcher_.names_a_table(column) ? 0 : least);
      if (confidence == 0 || !index_.may_read(column.address) || !index_.may_read(key.address))
        continue;
      pairs.emplace(confidence, std::pair(&column, &key));
      if (pairs.size() > kMostGuessedPairs) pairs.erase(std::prev(pairs.end()));
    }
  }
  for (const auto& [confidence, columns] : pairs) {
    const auto [column, key] = columns;
    Link link{dep, {column->address.attnum}, ref, {key->address.attnum}, confidence};
    if (links_.has_no_use_for(link)) continue;
    std::vector<Sketch> sketches = index_.sketches_of(std::array{column->address, key->address});
    const double share =
        containment({column->outline, std::move(sketches[0])}, key->outline, sketches[1].sample);
    link.confidence *= share;
    if (share >= kLeastGuessedContainment) add_link(std::move(link));
  }
}

std::vector<Candidate> Shortlist::candidates(std::size_t relation) {
  std::vector<Candidate> candidates = matcher_.candidates(relation);
  std::erase_if(candidates, [&](const Candidate& other) { return other.table == own_table_; });
  return candidates;
}

std::optional<double> Shortlist::match(std::size_t relation, TableId table) {
  if (matched_.size() == kMostMatches && !matched_.contains({relation, table})) return std::nullopt;
  const double score = matcher_.match(relation, table).score;
  if (score == 0) return std::nullopt;
  matched_.emplace(relation, table);
  return score;
}

std::vector<TableId> Shortlist::neighbours(TableId table) {
  std::vector<TableId> tables;
  for (const auto& each : links_.routes_from(table)) tables.push_back(each.first);
  return tables;
}

std::optional<double> Shortlist::join(std::size_t relation, TableId parent, TableId child) {
  const auto all = routes(relation, parent, child);
  return all.empty() ? std::nullopt : std::optional(all.begin()->first);
}

double Shortlist::nesting(std::size_t relation, const Route& route) {
  Labels& labels = matcher_.labels();
  double name = 0;
  for (const Step& step : route) {
    const Column* dep = matcher_.column_at({step.link->dep, step.link->dep_attnums.back()});
    name = std::max(name,
                    similarity(labels.column(example_[relation].name), labels.column(dep->name)));
  }
  return nesting_score(route, name,
                       example_[relation].list == relation
                           ? std::ranges::any_of(route, &Step::is_down)
                           : std::ranges::none_of(route, &Step::fans_out));
}

std::multimap<double, Route, std::greater<>> Shortlist::routes(std::size_t relation, TableId parent,
                                                               TableId child) {
  std::multimap<double, Route, std::greater<>> scored;
  const Links::Routes& all = links_.routes_from(parent);
  if (!all.contains(child)) return scored;
  for (const Route& route : all.at(child)) {
    // With no step, an object merely groups some of its parent's columns.
    if (!route.empty() || example_[relation].list != relation)
      scored.emplace(route_score(route) + nesting(relation, route), route);
  }
  return scored;
}

bool Shortlist::multiplies(const Plan& plan) const {
  return std::ranges::any_of(plan.parts, [&](const Part& part) {
    return !plan.grain_of(example_, example_[part.relation].list);
  });
}

double Shortlist::join_score(const Plan& plan) {
  double score = 0;
  std::map<Route, bool> has_part;  // for the path to each table
  for (std::size_t part = 1; part < plan.parts.size(); ++part) {
    Route path = plan.path_to(part);
    for (has_part[path] = true; !path.empty(); path.pop_back()) has_part.try_emplace(path);
    const std::size_t relation = plan.parts[part].relation;
    if (plan.first_of(relation) == part) score += nesting(relation, plan.parts[part].route);
  }
  std::multiset<double> steps;  // so that the sum does not depend on addresses
  for (const auto& [path, is_part] : has_part) {
    if (!path.empty()) steps.insert(step_score(path.back()) + (is_part ? 0 : kConnectorScore));
  }
  return std::accumulate(steps.begin(), steps.end(), score);
}

Plans Shortlist::best(std::size_t count) {
  Plans plans;
  for (const Mapping& mapping : top_k(*this, count)) {
    Plan plan{{{0, mapping.tables[0]}}};
    for (std::size_t relation = 1; relation < example_.size(); ++relation) {
      const std::optional<std::size_t> from = plan.first_of(parent_of(relation));
      const TableId table = mapping.tables[relation];
      if (!from || table == kNoTable) continue;
      for (const auto& [score, route] : routes(relation, plan.parts[*from].table, table)) {
        plan.parts.push_back({relation, table, *from, route});
        if (!multiplies(plan)) break;
        plan.parts.pop_back();
      }
    }
    plans.emplace(mapping.score, std::move(plan));
  }
  return plans;
}

void Shortlist::add_other_routes(Plans& plans, const Plan& plan, double promise, double least) {
  promise -= join_score(plan);
  for (std::size_t part = 1; part < plan.parts.size(); ++part) {
    const auto& [relation, table, from, taken] = plan.parts[part];
    Plan other = plan;
    for (const auto& [score, route] : routes(relation, plan.parts[from].table, table)) {
      other.parts[part].route = route;
      if (const double its = promise + join_score(other); its > least && !multiplies(other))
        plans.emplace(its, other);
    }
  }
}

void Shortlist::add_lookups(Plans& plans, const Answer& answer, double least) {
  const std::vector<Part>& parts = answer.plan.parts;
  std::map<const Field*, double> scores;
  for (const Pairing& column : answer.columns) scores[column.field] = field_score(column.evidence);

  // A value that agrees already is not worth a join for a slightly smaller column.
  const auto gain_of = [&](double score, const Field& field) {
    constexpr double kLeastGain = 0.1;
    return score - scores[&field] > kLeastGain ? score - scores[&field] : 0;
  };
  const double rest = answer.score - join_score(answer.plan);
  Plans bounded;
  for (std::size_t from = 0; from < parts.size(); ++from) {
    const std::size_t relation = parts[from].relation;
    for (const auto& [table, routes] : links_.routes_from(parts[from].table)) {
      double gain = 0;
      const Field* field = example_[relation].fields.data();
      for (const float bound : matcher_.field_bounds(relation, table))
        gain += gain_of(bound, *field++);
      if (gain == 0 || answer.score + gain <= least) continue;
      index_.poll();
      for (const Route& route : routes) {
        Plan wider = answer.plan;
        wider.parts.push_back({relation, table, from, route});
        if (route.empty() || multiplies(wider)) continue;
        bounded.emplace(rest + gain + join_score(wider), std::move(wider));
        if (bounded.size() > kMostLookupsRead) bounded.erase(std::prev(bounded.end()));
        break;
      }
    }
  }

  Plans likeliest;
  for (auto& [bound, wider] : bounded) {
    std::vector<Pairing> pairings =
        matcher_.match(wider.parts.back().relation, wider.parts.back().table).pairings;
    std::erase_if(pairings, [&](const Pairing& pairing) {
      return !pairing.evidence.is_anchor() ||
             gain_of(field_score(pairing.evidence), *pairing.field) == 0;
    });
    assign(pairings);
    double promise = rest + join_score(wider);
    for (const Pairing& pairing : pairings)
      promise += gain_of(field_score(pairing.evidence), *pairing.field);
    if (promise > least) likeliest.emplace(promise, std::move(wider));
    if (likeliest.size() > kMostLookups) likeliest.erase(std::prev(likeliest.end()));
  }
  plans.merge(likeliest);
}

}  // namespace spind::search
