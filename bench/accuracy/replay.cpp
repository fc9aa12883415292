// usage: replay features | replay examples|suggestions RECORDING <WEIGHTS
// Ranks a recorded run again, and prints lines of tab-separated fields.
//
//   features     each feature's name, the bound on its weight, and its first round
//   examples     a sample of the links that reach the second round: the contest's number, the link,
//                log odds to add, and the features that are not 0, each as its number and value
//   suggestions  the link and its score
//
// A link is four fields: each side's table and columns.  A recording with no rows is judged by
// names. Examples always include the links that are listed, a line each, in RECORDING.keys.
#include <cmath>
#include <fstream>
#include <iostream>
#include <random>
#include <set>

#include "core/rank/blank_schema.h"
#include "core/rank/judgement.h"
#include "core/rank/ranking.h"
#include "recording.h"
#include "weights_file.h"

namespace spind::bench {
namespace {

// A link with one over this probability is always in the sample, and others in proportion.
constexpr double kSampleRate = 30;
// However unlikely a link seems to the weights so far, it has this chance.
constexpr double kLeastChance = 0.02;

std::string spell(const rank::Facts& facts, const engine::Dependency& dependency) {
  std::string text;
  for (const engine::Columns* side : {&dependency.dep, &dependency.ref}) {
    text += (text.empty() ? "" : "\t") + facts.catalog.tables[facts.table_of(side->front())].name;
    for (const engine::ColumnId id : *side) {
      text += (id == side->front() ? '\t' : ',') + facts.catalog.columns[id].name;
    }
  }
  return text;
}

void print_features() {
  std::size_t i = 0;
#define FEATURE(name, bound, reason)  \
  std::cout << #name "\t" #bound "\t" \
            << (i++ < static_cast<std::size_t>(rank::kFirstOfHabit) ? 1 : 2) << '\n';
#include "core/rank/feature_list.h"
#undef FEATURE
}

void print_examples(const rank::Judgement& judgement, const std::string& keys_path) {
  const rank::Facts& facts = judgement.facts();
  std::set<std::string> listed;
  std::ifstream keys(keys_path);
  for (std::string line; std::getline(keys, line);) listed.insert(line);

  std::size_t number = 0;
  const auto print_contest = [&](std::span<rank::Link> contest) {
    double total = 1;
    for (rank::Link& link : contest) total += std::exp(link.odds = judgement.weigh(link));
    ++number;
    for (const rank::Link& link : contest) {
      const std::string sides = spell(facts, *link.dependency);
      const bool is_listed = listed.contains(sides);
      // A listed key always leads into a real one, so the corpora cannot speak for these.
      if (facts.keys[link.key].grade == rank::KeyGrade::kPresumed && !is_listed) continue;
      const double chance =
          is_listed ? 1 : std::clamp(kSampleRate * std::exp(link.odds) / total, kLeastChance, 1.0);
      std::seed_seq seed(sides.begin(), sides.end());
      std::uint32_t draw = 0;
      seed.generate(&draw, &draw + 1);
      if (std::ldexp(draw, -32) >= chance) continue;
      std::cout << number << '\t' << sides << '\t'
                << judgement.priors().weigh(link, 0) - std::log(chance) << '\t';
      const rank::PerFeature features = rank::features_of(facts, judgement.habit(), link);
      for (std::size_t i = 0; i < rank::kFeatureCount; ++i) {
        if (features.numbers()[i] != 0) std::cout << i << ' ' << features.numbers()[i] << ' ';
      }
      std::cout << '\n';
    }
  };
  judgement.contests().for_each(rank::Contests::Entrants::kAll, print_contest);
}

void replay(std::string_view command, const std::string& path) {
  const rank::Model model = read_model(std::cin);
  Recording run;
  std::ifstream file(path);
  Tape(file).move(run);
  if (!file) throw std::runtime_error("cannot read " + path);
  run.findings.into_keys = {run.into_keys.size(), [&](std::size_t i) { return run.into_keys[i]; }};
  const rank::Ranker ranker(run.schema, run.catalog, run.findings);
  const rank::Facts facts = ranker.facts();

  if (command == "suggestions") {
    const rank::NamedParents named(facts, model);
    for (const rank::Evidence& each : ranker.rank(run.measured, nullptr, &named, model).evidence) {
      if (!each.is_suggested) continue;
      std::cout << spell(facts, each.dependency) << '\t' << each.score << '\t'
                << each.dependency.counts.total << '\n';
    }
  } else if (std::ranges::any_of(run.findings.profiles, &engine::Profile::rows)) {
    print_examples({facts, run.measured, model.with_values(facts.names)}, path + ".keys");
  } else {
    const rank::BlankSchema blank(facts);
    print_examples({blank.facts(), blank.proposed(), model.by_names}, path + ".keys");
  }
}

}  // namespace
}  // namespace spind::bench

int main(int argc, char** argv) try {
  std::ios::sync_with_stdio(false);
  if (argc == 3) {
    spind::bench::replay(argv[1], argv[2]);
  } else {
    spind::bench::print_features();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "replay: " << error.what() << '\n';
  return 1;
}
