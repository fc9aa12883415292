#include "core/app/review/verdicts.h"

#include <cmath>
#include <deque>

#include "core/app/suggestions.h"
#include "core/model/confidence.h"
#include "core/model/subpath.h"
#include "core/plan/sql/queries.h"
#include "core/plan/sql/rows.h"
#include "core/rank/weights.h"

namespace spind::app {
namespace {

// These log odds add to a lead's.  They are stated, as the corpora have few broken references.
// The first two are times the logarithm of the share of rows that have a parent.
constexpr double kPerShareIfPlain = 0.5;
constexpr double kPerShare = 2;
constexpr double kDistinctiveValues = 2;
constexpr double kNothingToCompare = -1;
constexpr double kNoValueFits = -4;
constexpr double kLikeACount = -4;
constexpr double kVersionedParent = -1;
constexpr double kRepeatingParent = -4;
constexpr double kSurestLead = 0.98;

// Up to this share of a parent's rows, or this many, duplicates are a mishap and not its design.
constexpr double kFewDuplicatesShare = 0.1;
constexpr double kFewDuplicates = 3;
constexpr std::uint64_t kFewestDistinctive = 4;
// Whole numbers that fill less of their range than this seldom match by chance.
constexpr double kSparse = 0.1;

class Inquiry {
 public:
  Inquiry(Docket& docket, const Binding& binding, const Lead& lead)
      : docket_(docket),
        facts_(docket.facts),
        binding_(binding),
        lead_(lead),
        columns_(docket.ids.of(binding.relationship)),
        row_{.relationship = binding.relationship} {}

  // Asks the docket's batch what else the verdict needs.
  void start(const Tally& tally, bool is_queried) {
    is_counted_ = true;
    row_.tally = tally;
    row_.is_queried = is_queried;
    if (has_flawless_rival()) return;
    if (is_text() && tally.orphan_rows > 0 && lead_.probability > 0 && try_as_list()) return;
    count_near_misses();
  }

  // Nothing if there is no more to say than the ranking has said.
  std::optional<Evidence> verdict() && {
    if (!is_counted_) return std::nullopt;
    const Relationship& sides = row_.relationship;
    was_ranked_ = sides.is_plain() && row_.tally.reaches(docket_.threshold) && columns_ &&
                  facts_.keys.find(columns_->ref) != rank::kNoKey && !sees_heirs(binding_);
    row_.reasons = lead_.reasons;
    double score = was_ranked_ ? 0 : score_of_values();
    if (lead_.earlier_score > score && has_decayed()) {
      score = lead_.earlier_score.value_or(0);
      row_.reasons.emplace_back(kSuggestedEarlier);
    }
    if (lead_.is_approved) {
      score = 1;
      row_.reasons.emplace_back(kDecidedByHand);
    }
    // The selector's value may be only in rows that have no id.
    if (sides.is_polymorphic() && row_.tally.total == 0) score = 0;
    if (score == 0 && (lead_.probability == 0 || docket_.find(sides) != nullptr))
      return std::nullopt;
    describe_values();

    const Evidence* rival = rival_of(sides);
    row_.is_suggested =
        score >= rank::weight::kLowScore && (rival == nullptr || score > rival->score);
    row_.score = row_.is_suggested ? score : std::min(score, rank::weight::kLowScore / 2);
    row_.is_broken =
        row_.is_suggested && score >= kMediumScore && !row_.tally.reaches(docket_.threshold);
    if (!row_.is_suggested) row_.reasons.insert(row_.reasons.begin(), why_not(rival != nullptr));
    return std::move(row_);
  }

 private:
  [[nodiscard]] bool is_single() const { return columns_ && columns_->dep.size() == 1; }
  [[nodiscard]] const engine::Profile& profile(engine::ColumnId id) const {
    return facts_.findings.profiles[id];
  }
  [[nodiscard]] bool is_text() const {
    return is_single() && row_.relationship.is_plain() &&
           facts_.catalog.columns[columns_->dep[0]].family == rank::TypeFamily::kText;
  }

  // Then no other way to read the values is worth a query.
  [[nodiscard]] bool has_flawless_rival() const {
    const Evidence* rival = rival_of(row_.relationship);
    return rival != nullptr && rival->score >= kHighScore && rival->relationship.is_plain() &&
           rival->tally.total > 0 && rival->tally.orphan_rows == 0 && !lead_.earlier_score &&
           !lead_.is_approved;
  }

  // It has gained orphans, has too many, or has lost its parent's key.
  [[nodiscard]] bool has_decayed() const {
    return row_.tally.orphan_rows > lead_.earlier_orphans ||
           !row_.tally.reaches(docket_.threshold) ||
           (row_.relationship.is_plain() && !was_ranked_ && row_.tally.matched() > 0);
  }

  // A list has more items than rows, and many more of them have a parent.  Returns whether it asks.
  bool try_as_list() {
    Relationship sides = binding_.relationship;
    sides.subpath = kListItems;
    const std::optional<Binding> items = docket_.reader.bind(sides);
    if (!items || !type_mismatch(*items).empty() || !docket_.can_afford(*items)) return false;
    const auto take = [this, sides](const Tally& tally) {
      const Tally& rows = row_.tally;
      if (tally.total > rows.total && tally.coverage() > rows.coverage() &&
          4 * (tally.matched() - rows.matched()) > rows.orphan_rows) {
        row_ = {.relationship = sides, .tally = tally, .is_queried = true};
      }
      count_near_misses();
    };
    docket_.batch.count(*items, take, [this](const std::string&) { count_near_misses(); });
    return true;
  }

  void count_near_misses() {
    if (!row_.relationship.subpath.empty() || row_.tally.reaches(docket_.threshold)) return;
    const std::string is_near = plan::is_near_miss(binding_);
    if (is_near.empty() || !docket_.can_afford(binding_)) return;
    docket_.batch.ask(
        binding_,
        subst("SELECT count(*) FROM %s AS dep WHERE %s AND %s", plan::dependent_rows(binding_),
              plan::is_orphan(binding_), is_near),
        [this](const std::vector<Strings>& rows) { near_misses_ = std::stoll(rows.at(0).at(0)); });
  }

  [[nodiscard]] std::uint64_t duplicates() const {
    if (!is_single()) return 0;
    return profile(columns_->ref[0]).rows - profile(columns_->ref[0]).distinct;
  }

  [[nodiscard]] bool has_distinctive_values() const {
    if (row_.relationship.subpath == kListItems) return true;
    if (!is_single() || profile(columns_->dep[0]).distinct < kFewestDistinctive ||
        facts_.catalog.columns[columns_->dep[0]].family == rank::TypeFamily::kTime) {
      return false;
    }
    const engine::Profile& parent = profile(columns_->ref[0]);
    const double range =
        static_cast<double>(parent.whole_max) - static_cast<double>(parent.whole_min);
    return parent.distinct >= kFewestDistinctive &&
           (2 * parent.whole_distinct <= parent.distinct ||
            static_cast<double>(parent.whole_distinct) < kSparse * range);
  }

  // posts.comments says how many there are.
  [[nodiscard]] bool is_like_a_count() const {
    const Name& name = facts_.names.column(columns_->dep[0]);
    return !name.is_marked && name.text.ends_with('s') &&
           facts_.catalog.columns[columns_->dep[0]].family != rank::TypeFamily::kText;
  }

  [[nodiscard]] bool parent_has_times() const {
    const engine::Table& table = facts_.schema.tables[facts_.table_of(columns_->ref[0])];
    return std::ranges::any_of(
        std::span(facts_.catalog.columns).subspan(table.first_column, table.column_count),
        [](const rank::ColumnFacts& column) {
          return column.family == rank::TypeFamily::kTime || is_version(split_words(column.name));
        });
  }

  double score_of_values() {
    if (lead_.probability == 0 || !columns_) return 0;
    const double probability = std::min(lead_.probability, kSurestLead);
    double odds = std::log(probability / (1 - probability));
    const std::int64_t valued = row_.tally.total - row_.tally.placeholder_rows;
    const std::int64_t fitting = row_.tally.matched() + near_misses_;
    const std::uint64_t parents = profile(columns_->ref[0]).rows;
    if (fitting == 0) {
      if (!lead_.is_plain) return rank::weight::kLowScore / 2;
      odds += valued == 0 || parents == 0 ? kNothingToCompare : kNoValueFits;
    } else {
      odds += (lead_.is_plain ? kPerShareIfPlain : kPerShare) *
              std::log(static_cast<double>(fitting) / static_cast<double>(valued));
      odds += has_distinctive_values() ? kDistinctiveValues : (is_like_a_count() ? kLikeACount : 0);
    }
    if (static_cast<double>(duplicates()) >
        std::max(kFewDuplicates, kFewDuplicatesShare * static_cast<double>(parents))) {
      if (parent_has_times()) row_.finding = Finding::kRepeatedParent;
      odds += parent_has_times() ? kVersionedParent : kRepeatingParent;
    }
    return 1 / (1 + std::exp(-odds));
  }

  void describe_values() {
    Strings& reasons = row_.reasons;
    if (row_.relationship.subpath == kListItems) {
      reasons.emplace_back("the column holds lists, whose items are counted");
    }
    reasons.push_back(row_.tally.total == 0 ? "no row has a value to look up"
                                            : rows_with_parent(row_.relationship, row_.tally));
    if (near_misses_ > 0) {
      reasons.push_back(subst("%s from a parent only in case, blanks or leading zeros",
                              counted(near_misses_, "more differs", "more differ")));
    }
    if (duplicates() > 0) {
      reasons.push_back(subst("the parent has %s among %s rows",
                              counted(duplicates(), "duplicate", "duplicates"),
                              profile(columns_->ref[0]).rows));
    }
  }

  // The branches of a polymorphic reference are no rivals, and a list wins over its whole values.
  [[nodiscard]] const Evidence* rival_of(const Relationship& sides) const {
    const Evidence* best = nullptr;
    for (const Evidence& row : docket_.rows()[sides.dep]) {
      const Relationship& other = row.relationship;
      const bool is_same =
          other == sides || (sides.subpath == kListItems && other == sides.columns_only());
      const bool is_beside =
          shown_subpath(other.subpath) != shown_subpath(sides.subpath) ||
          (other.is_polymorphic() && sides.is_polymorphic() && other.condition != sides.condition);
      if (row.is_suggested && !is_same && !is_beside &&
          is_within(sides.dep_attnums, other.dep_attnums) &&
          (best == nullptr || row.score > best->score)) {
        best = &row;
      }
    }
    return best;
  }

  [[nodiscard]] const char* why_not(bool has_rival) const {
    if (!row_.tally.reaches(docket_.threshold)) return "too few rows have a parent here";
    if (duplicates() > 0 && !has_rival) return "the parent's column is no key";
    return has_rival ? "another reading of these columns is likelier"
                     : "the evidence is too weak for a suggestion";
  }

  Docket& docket_;
  const rank::Facts& facts_;
  const Binding& binding_;
  const Lead& lead_;
  std::optional<engine::Candidate> columns_;
  Evidence row_;
  std::int64_t near_misses_ = 0;
  bool is_counted_ = false;
  bool was_ranked_ = false;
};

bool is_answered(const Docket& docket, const Relationship& sides, const Lead& lead) {
  if (lead.earlier_score || lead.is_approved) return false;
  // A composite costs a sort, and a wider or conditional suggestion has its own counts.
  const auto has_better = [&](Attnum attnum) {
    const Evidence* best = docket.suggestion_for(sides.dep, attnum);
    if (best == nullptr || best->score < kMediumScore) return false;
    const Relationship& other = best->relationship;
    return other.dep_attnums == sides.dep_attnums
               ? !other.is_plain()
               : sides.dep_attnums.size() == 1 || other.ref == sides.ref;
  };
  if (sides.is_plain() && std::ranges::any_of(sides.dep_attnums, has_better)) return true;
  // What has orphans may yet be a list, or have been ranked below the threshold.
  const Evidence* known = docket.find(sides);
  return known != nullptr && (known->tally.orphan_rows == 0 || !sides.is_plain());
}

}  // namespace

void follow_leads(Docket& docket, Leads leads) {
  const plan::Registry& registry = docket.reader.registry();
  std::erase_if(leads, [&](const auto& each) {
    return is_answered(docket, each.first, each.second) || registry.is_rejected(each.first);
  });
  Oids tables;
  for (const auto& each : leads) add_sides(tables, each.first);
  docket.reader.load(std::move(tables));

  // The likeliest come first, and so get the budget.
  std::multimap<double, Binding, std::greater<>> open;
  std::vector<Relationship> for_engine;
  for (const auto& [sides, lead] : leads) {
    const std::optional<Binding> binding = docket.reader.bind(sides);
    if (!binding || is_enforced(*binding) || !type_mismatch(*binding).empty()) continue;
    open.emplace(lead.probability, *binding);
    if (sides.is_plain() && plan::engine_agrees(*binding) && docket.find(sides) == nullptr &&
        (sides.dep_attnums.size() == 1 || docket.can_afford(*binding))) {
      for_engine.push_back(sides);
    }
  }
  const std::map<Relationship, Tally> measured = docket.reading.measure(for_engine);

  std::deque<Inquiry> inquiries;
  for (const auto& [probability, binding] : open) {
    docket.facts.check_interrupts();
    const Lead& lead = leads.at(binding.relationship);
    Inquiry& inquiry = inquiries.emplace_back(docket, binding, lead);
    if (const Evidence* known = docket.find(binding.relationship)) {
      inquiry.start(known->tally, false);
    } else if (const auto found = measured.find(binding.relationship); found != measured.end()) {
      inquiry.start(found->second, false);
    } else if (lead.earlier_score || lead.is_approved || docket.can_afford(binding)) {
      docket.batch.count(binding, [&inquiry](const Tally& tally) { inquiry.start(tally, true); });
    }
  }
  docket.batch.run();
  for (Inquiry& inquiry : inquiries) {
    if (auto row = std::move(inquiry).verdict()) docket.enter(std::move(*row));
  }
}

}  // namespace spind::app
