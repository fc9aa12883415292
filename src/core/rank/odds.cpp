#include "core/rank/odds.h"

#include <algorithm>
#include <cmath>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

using std::string;

struct NameTerm {
  double odds;
  const char* reason;
};

NameTerm term_of(NameMatch match, bool is_self) {
  switch (match) {
    case NameMatch::kTable:
      return {weight::kNamesTable, "the column is named after the parent table"};
    case NameMatch::kNeighbour:
      return {weight::kNamesNeighbour, "the column is named after a table with a related name"};
    case NameMatch::kKey:
      return {weight::kNamesKey, "the column has the same name as the parent's key"};
    case NameMatch::kUnprefixed:
      return {weight::kNamesUnprefixed, "the column is named after the parent, less its prefix"};
    case NameMatch::kRole:
      return {weight::kNamesRole, "the column's name ends in that of the parent or its key"};
    case NameMatch::kRoleWord:
      return {weight::kNamesRoleWord,
              is_self ? "the column's name suggests another row of the same table"
                      : "the column's name suggests a person, and the parent holds people"};
    case NameMatch::kAbbreviation:
      return {weight::kNamesAbbreviation, "one of the names abbreviates the other"};
    case NameMatch::kPart:
      return {weight::kNamesPart, "one of the names is part of the other"};
    default:
      return {weight::kNamesSharedWord, "the column's name shares a word with the parent's"};
  }
}

}  // namespace

double held_to_medium(double score) {
  return std::min(score,
                  weight::kMediumScore + (score - weight::kMediumScore) * weight::kDoubtFactor);
}

string count_of(std::uint64_t count, const char* noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

// The running sum for one link.  Text is built only when someone will read it.
class Scales::Tally {
 public:
  Tally(const Link& weighed, std::vector<string>* reasons) : link(weighed), reasons_(reasons) {}

  void add(double odds) { odds_ += odds; }
  void add(double odds, const char* reason) {
    add(odds);
    say([&] { return reason; });
  }
  template <typename Reason>
  void say(Reason reason) {
    if (reasons_ != nullptr) reasons_->emplace_back(reason());
  }
  [[nodiscard]] double odds() const { return odds_; }

  const Link& link;

 private:
  std::vector<string>* reasons_;
  double odds_ = 0;
};

Scales::Scales(const Facts& facts) : facts_(facts), workload_(facts) {}

double Scales::weigh(const Link& link, const Habit& habit, std::vector<string>* reasons) const {
  Tally tally(link, reasons);
  weigh_name(tally, habit);
  return weigh_rest(tally, habit);
}

double Scales::weigh_without_names(const Link& link, const Habit& habit,
                                   std::vector<string>* reasons) const {
  Tally tally(link, reasons);
  return weigh_rest(tally, habit);
}

double Scales::weigh_rest(Tally& tally, const Habit& habit) const {
  const Link& link = tally.link;
  weigh_values(tally, habit);
  weigh_parent(tally);
  weigh_column(tally);
  weigh_types(tally);
  if (link.is_composite()) weigh_pairs(tally, habit);
  const Joined* joined = workload_.find(link.dep(), link.ref());
  if (joined == nullptr) return tally.odds();
  for (const char* reason : joined->reasons()) tally.add(0, reason);
  return joined->weigh(tally.odds());
}

const char* Scales::doubt_about(const Link& link) const {
  const Surprise& surprise = link.surprise;
  const Joined* joined = workload_.find(link.dep(), link.ref());
  if (joined != nullptr && joined->is_conclusive()) return nullptr;
  if (link.is_close_call || link.better_named) return "check it: another parent is possible";
  if (link.has_weak_key) return "check it: the values may be copies, not references";
  if (surprise.matched < weight::kFewestValues || link.counts().total < weight::kFewestRows) {
    return "check it: there are too few values to go by";
  }
  if (link.is_own_key) {
    const bool is_named = std::min(link.naming.match, link.table_naming.match) >= NameMatch::kRole;
    return is_named ? nullptr : "check it: both tables may take their keys from a third";
  }
  if (link.naming.match > NameMatch::kPart || surprise.is_uuid) return nullptr;
  const bool is_sure =
      surprise.total() >= weight::kSureEvidence && surprise.matched >= weight::kSureValues &&
      surprise.matched >= weight::kSureUse * static_cast<double>(link.counts().ref_distinct) &&
      !(surprise.starts_low && link.profile->is_unique());
  return is_sure ? nullptr : "check it: neither the names nor the values settle it";
}

void Scales::weigh_name(Tally& tally, const Habit& habit) const {
  const Link& link = tally.link;
  const ColumnId dep = link.anchor.dep;
  const Name& name = facts_.names.column(dep);
  const TableId parent = facts_.keys[link.key].table;
  const NameMatch match = link.naming.match;

  if (match != NameMatch::kNone) {
    const NameTerm term = term_of(match, parent == facts_.table_of(dep));
    tally.add(term.odds + weight::kNamesWholly * link.naming.share, term.reason);
    // Of several tables that a name only hints at, a well used one is the likeliest.
    if (match < NameMatch::kRole) tally.add(weight::kPopular * std::log1p(habit.others(link)));
  } else if (link.is_extension) {
    tally.add(weight::kExtendsTable, "the table is named after the parent and has the same keys");
  } else {
    weigh_missing_name(tally, habit);
  }
  if (link.better_named) {
    tally.add(weight::kNamesOtherTable);
    tally.say([&] {
      return "the name fits another table better, " +
             facts_.catalog.tables[*link.better_named].name;
    });
  }
  if (match >= NameMatch::kUnprefixed) return;

  if (!name.is_marked && match != NameMatch::kRoleWord) tally.add(habit.unmarked);
  if (name.is_measure)
    tally.add(weight::kNamesMeasure, "the name suggests an amount or a position");
  if (match < NameMatch::kRole && facts_.names.has_selector(dep) && name.is_marked) {
    tally.add(weight::kHasSelector, "another column seems to say which table this one points to");
  }
}

void Scales::weigh_missing_name(Tally& tally, const Habit& habit) const {
  const Link& link = tally.link;
  double share = share_of_parents(facts_, habit, link);
  if (facts_.keys[link.key].table == facts_.table_of(link.anchor.dep)) {
    // A hierarchy has a top.
    const bool has_top = link.profile->null_rows > 0 || link.dependency->placeholder_rows > 0;
    share = has_top ? std::max(share, weight::kSelfShare) : share * weight::kSelfShare;
  }
  tally.add(weight::kUnnamed + std::log(share) + habit.unnamed,
            "the names do not match, so only the data support it");
}

void Scales::weigh_values(Tally& tally, const Habit& habit) const {
  const Link& link = tally.link;
  const engine::Counts& counts = link.counts();
  const Surprise& surprise = link.surprise;
  const std::uint64_t rows = counts.total - link.dependency->placeholder_rows;
  if (rows == 0) return;
  const char* row = facts_.schema.columns[link.anchor.dep].stands_alone ? "value" : "row";

  if (link.orphan_rows() == 0) {
    tally.say([&] { return "no orphans in " + count_of(rows, row); });
  } else {
    tally.add(habit.orphaned + weight::kOrphanShare * static_cast<double>(link.orphan_rows()) /
                                   static_cast<double>(rows));
    tally.say(
        [&] { return count_of(link.orphan_rows(), "orphan") + " in " + count_of(rows, row); });
  }
  if (const std::uint64_t placeholders = link.dependency->placeholder_rows; placeholders > 0) {
    tally.say(
        [&] { return "a placeholder stands for \"none\" in " + count_of(placeholders, row); });
  }
  if (counts.violations == counts.total) return;
  tally.say([&] {
    return string(link.orphan_rows() == 0 ? "uses " : "uses about ") +
           std::to_string(std::llround(surprise.matched)) + " of the parent's " +
           count_of(counts.ref_distinct, "key");
  });

  const double extent = link.is_counter ? std::min(surprise.extent, 0.0) : surprise.extent;
  const double evidence = damped(extent + surprise.hits);
  tally.add(evidence > 0 && link.has_weak_key ? evidence * weight::kWeakKeyFactor : evidence);
  if (!surprise.is_ordered || link.is_composite()) {
    tally.add(weight::kParentUse *
              std::log(surprise.matched / static_cast<double>(counts.ref_distinct)));
  }
  if (evidence >= weight::kPlainEvidence / 2) {
    tally.add(0, surprise.hits >= extent ? "the values are too distinctive to match by chance"
                                         : "the values spread over the parent like a sample of it");
  } else if (surprise.huddles) {
    tally.add(0, "the values huddle at the parent's low end, as any small numbers would");
  } else {
    tally.add(0, "such values could also match by chance");
  }
}

void Scales::weigh_parent(Tally& tally) const {
  const Link& link = tally.link;
  const Key& key = facts_.keys[link.key];
  const ColumnFacts& column = facts_.catalog.columns[link.anchor.ref];
  if (key.grade == KeyGrade::kPresumed) {
    tally.add(0, "the parent's column is named like its identifier, but is no key by itself");
  } else if (!facts_.schema.tables[key.table].declares_key) {
    tally.add(key.grade == KeyGrade::kMain ? 0 : weight::kIncidentalKey,
              "the parent declares no key, but these columns are unique in its data");
  } else if (key.grade != KeyGrade::kMain) {
    tally.add(weight::kAlternateKey, "the parent's key is unique, but not its primary key");
  }
  if (is_unlikely_key_type(column, facts_.findings.profiles[link.anchor.ref])) {
    tally.add(weight::kUnlikelyKeyType, "values of this type are seldom keys");
  }
  if (link.is_into_bare_pairs) tally.add(weight::kBarePairs, "the parent only links other tables");
  if (column.is_generated) tally.add(weight::kGeneratedParent);
  const TableId child = facts_.table_of(link.anchor.dep);
  if (facts_.catalog.tables[child].schema != facts_.catalog.tables[key.table].schema) {
    tally.add(weight::kOtherSchema, "the parent is in another schema");
  }
}

void Scales::weigh_column(Tally& tally) const {
  const Link& link = tally.link;
  const ColumnFacts& column = facts_.catalog.columns[link.anchor.dep];
  // A reference is sometimes declared serial by mistake, but then its values repeat.
  if (column.is_generated && facts_.findings.profiles[link.anchor.dep].is_unique()) {
    tally.add(weight::kGenerated, "the column generates its own values");
  }
  if (link.is_own_key) {
    tally.add(weight::kOwnKey, "it is its own table's key, so the tables would be one-to-one");
    if (link.is_counter && link.naming.match == NameMatch::kNone) tally.add(weight::kOwnCounter);
  }
  if (link.is_own_key && link.orphan_rows() > 0) tally.add(weight::kOwnKeyOrphans);
  if (column.is_indexed) tally.add(weight::kIndexed, "the column has an index");
}

void Scales::weigh_types(Tally& tally) const {
  const ColumnFacts& dep = facts_.catalog.columns[tally.link.anchor.dep];
  const ColumnFacts& ref = facts_.catalog.columns[tally.link.anchor.ref];
  if (dep.domain != 0 && dep.domain == ref.domain) {
    tally.add(weight::kSameDomain, "both columns have the same domain");
  } else if (dep.domain != 0 && ref.domain != 0) {
    tally.add(weight::kOtherDomain, "the columns have different domains");
  }
  // JSON has too few types for them to tell anything.
  const bool is_in_json =
      dep.type == 0 && facts_.schema.columns[tally.link.anchor.dep].stands_alone;
  if (dep.type != ref.type && !is_in_json) {
    tally.add(dep.family == ref.family ? weight::kOtherType : weight::kOtherFamily,
              "the columns have different types");
  }
}

void Scales::weigh_pairs(Tally& tally, const Habit& habit) const {
  const Link& link = tally.link;
  if (link.has_one_role) tally.add(weight::kSameRole, "the columns' names share a prefix");
  if (link.has_mixed_roles) {
    tally.add(weight::kMixedRoles, "the columns' names have different prefixes");
  }
  if (link.disagreeing_pairs == 0) {
    tally.add(0, "the other columns' names match the rest of the parent's key");
    return;
  }
  tally.add(weight::kPairDisagrees * link.disagreeing_pairs + habit.unnamed,
            "not all of the columns' names match the parent's key");
  if (link.dep().back() - link.dep().front() + 1 == link.dep().size() &&
      std::is_sorted(link.ref().begin(), link.ref().end())) {
    tally.add(weight::kSideBySide, "the columns stand side by side, in the parent's order");
  }
}

}  // namespace spind::rank
