#include "core/rank/features.h"

#include <algorithm>
#include <cmath>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

using enum Feature;

// Evidence from the values counts in full up to here, and only logarithmically beyond.
constexpr double kPlainExtent = 4;
// Fewer values than this may well be all different, or all used, by chance.
constexpr double kSeveral = 8;
constexpr double kNearlyEveryKey = 0.95;

double flag(bool holds) { return holds ? 1 : 0; }

// Near 0 for one value, and near 1 for several.
double how_many(double values) { return std::min(1.0, (values - 1) / kSeveral); }

Feature feature_of(NameMatch match, bool is_self) {
  switch (match) {
    case NameMatch::kTable:
      return kNamesTable;
    case NameMatch::kNeighbour:
      return kNamesNeighbour;
    case NameMatch::kKey:
      return kNamesKey;
    case NameMatch::kUnprefixed:
      return kNamesUnprefixed;
    case NameMatch::kRole:
      return kNamesRole;
    case NameMatch::kRoleWord:
      return is_self ? kNamesHierarchy : kNamesPerson;
    case NameMatch::kAbbreviation:
      return kNamesAbbreviation;
    case NameMatch::kLeading:
      return kNamesLeading;
    case NameMatch::kPart:
      return kNamesPart;
    default:
      return kNamesSharedWord;
  }
}

class Observer {
 public:
  Observer(const Facts& facts, const Habit& habit, const Link& link, PerFeature& out)
      : facts_(facts),
        names_(facts.names),
        habit_(habit),
        link_(link),
        out_(out),
        dep_(link.anchor.dep),
        ref_(link.anchor.ref),
        key_(facts.keys[link.key]),
        child_(facts.table_of(dep_)),
        name_(names_.column(dep_)),
        is_self_(child_ == key_.table),
        is_unnamed_(link.naming.match == NameMatch::kNone),
        is_named_(link.naming.match >= NameMatch::kRole) {}

  void observe_names() {
    const NameMatch match = link_.naming.match;
    if (match != NameMatch::kNone) {
      out_[feature_of(match, is_self_)] = 1;
    } else {
      out_[kExtension] = flag(link_.is_extension);
    }
    out_[kAtLeastPart] = flag(match >= NameMatch::kPart);
    out_[kAtLeastRole] = flag(is_named_);
    out_[kAtLeastKey] = flag(match >= NameMatch::kKey);
    // "depart" need be no short form, and owner_type holds no owner.
    out_[kBareHint] =
        flag(!name_.is_marked &&
             (match == NameMatch::kAbbreviation ||
              (match == NameMatch::kRoleWord && model::is_selector_word(name_.last_word()))));
    out_[kNamesKinds] = flag(match == NameMatch::kSharedWord && name_.is_firmly_marked &&
                             !link_.better_named && model::is_selector_word(name_.last_word()) &&
                             name_.last_word() == names_.table(key_.table).last_word() &&
                             !habit_.is_link_table(key_.table));
    out_[kNamedAndMarked] = flag(is_named_ && name_.is_marked);
    out_[kOwnLookupTable] = flag(is_named_ && names_.extends(key_.table, child_));
    out_[kParentHoldsUsers] =
        flag(!is_named_ && name_.is_actor && names_.table(key_.table).is_users);
    out_[kNameExplained] = link_.naming.share;
    const NameMatch of_key = names_.of_key(dep_, ref_).match;
    if (!link_.is_own_key) {
      out_[kSameAsKey] = flag(of_key >= NameMatch::kKey);
      out_[kEndsAsKey] = flag(of_key == NameMatch::kRole);
    }
    const CommonWords common = names_.common_words(dep_, ref_);
    out_[kParentWordsShared] = common.of_column > 0 ? common.of_parent : 0;
    out_[kTableWordsShared] = common.of_tables;
    const bool extends = names_.extends(child_, key_.table);
    out_[kChildExtendsParent] = flag(extends);
    out_[kSideTable] =
        flag(extends && match <= NameMatch::kSharedWord && name_.is_marked && !link_.is_own_key &&
             !link_.better_named && !facts_.keys.containing(dep_).empty());
    out_[kParentExtendsChild] = flag(names_.extends(key_.table, child_));
    out_[kHintsAtOwnTable] =
        flag(is_self_ && match > NameMatch::kNone && match < NameMatch::kRoleWord);
    out_[kNamesOtherTable] = flag(link_.better_named.has_value());
    out_[kNamesOwnTable] = flag(!name_.stem.empty() && names_.is_identifier(dep_) &&
                                link_.table_naming <= names_.of_table(dep_, child_));
    out_[kMarked] = flag(name_.is_marked && !link_.is_own_key);
    out_[kFirmlyMarked] = flag(name_.is_firmly_marked && !link_.is_own_key);
    out_[kNamesMeasure] = flag(name_.is_measure);
    out_[kNamesFlag] = flag(name_.is_flag);
    out_[kHasSelector] =
        flag(match < NameMatch::kRole && names_.has_selector(dep_) && name_.is_marked);
    if (is_unnamed_) {
      out_[kUnnamedAmongMarked] = habit_.marked_keys();
      out_[kUnnamedPeople] = flag(names_.table(key_.table).is_people && name_.is_marked);
    }
  }

  void observe_values() {
    const Surprise& surprise = link_.surprise;
    const engine::Profile& profile = *link_.profile;
    const engine::Profile& parent = facts_.findings.profiles[ref_];
    const auto keys = static_cast<double>(std::max<std::uint64_t>(1, link_.counts().ref_distinct));
    const double use = std::log(surprise.matched / keys);
    const double extent = link_.extent();
    const double evidence = std::log1p(std::max(0.0, extent + surprise.hits));

    if (surprise.is_ordered) {
      out_[kExtent] = std::clamp(extent, -kPlainExtent, kPlainExtent);
      out_[kGreatExtent] = std::log1p(std::max(0.0, extent - kPlainExtent));
      out_[kMissesGaps] = std::log1p(std::max(0.0, surprise.hits));
      out_[kParentUse] = use;
      out_[kHuddles] = flag(surprise.huddles);
      out_[kZeroOrOne] = flag(profile.whole_min == 0 && profile.whole_max == 1);
    } else {
      out_[kText] = 1;
      out_[kTextValues] = std::log(std::min(surprise.matched, kSeveral * kSeveral));
      out_[kTextIdentifier] =
          flag(names_.column(ref_).is_firmly_marked && key_.grade == KeyGrade::kMain);
      out_[kUuid] = flag(surprise.is_uuid);
      out_[kTextParentUse] = use;
    }
    out_[kUnnamedEvidence] = flag(!is_named_) * evidence;
    out_[kRivals] = flag(!is_named_) * std::log1p(link_.rivals);
    out_[kUsesEveryKey] = flag(surprise.matched >= keys) * how_many(keys);
    out_[kTinyParent] = 1 / keys;
    out_[kHierarchyHasTop] =
        flag(is_self_ && (profile.null_rows > 0 || link_.dependency->placeholder_rows > 0));
    observe_orphans();
    if (link_.is_own_key && !link_.is_composite()) {
      out_[kOwnKeyOfText] = out_[kText];
      out_[kCounterStopsShort] =
          flag(link_.is_counter) * stops_short() *
          (is_named_ ? std::min(1.0, habit_.fellow_counters(link_.anchor) / 2) : 1);
      out_[kScatteredOwnKey] =
          flag(is_sparse(profile) && extent > kPlainExtent && link_.orphan_rows() == 0) *
          how_many(surprise.matched / 2);
    }
    if (!is_named_) {
      out_[kUnnamedExtent] = out_[kExtent];
      out_[kOneNumber] = flag(is_unnamed_ && surprise.huddles && surprise.matched < 2);
      out_[kBeyondChance] = flag(is_beyond_chance());
      out_[kUnnamedUse] = surprise.matched / keys * how_many(keys);
      out_[kUnnamedSkew] =
          static_cast<double>(profile.commonest_rows) / static_cast<double>(profile.rows);
      out_[kChildIsLarger] = std::clamp(
          std::log(static_cast<double>(profile.rows + profile.null_rows) / keys), -3.0, 3.0);
      if (surprise.is_ordered) {
        const auto mean = [](const engine::Profile& of) {
          return static_cast<double>(of.whole_sum) / static_cast<double>(of.whole_distinct);
        };
        out_[kOffCentre] =
            std::min(1.0, std::abs(mean(profile) - mean(parent)) /
                              (1 + mean(parent) - static_cast<double>(parent.whole_min)));
      }
      out_[kUnnamedLarge] = std::log(keys);
    }
    if (!link_.is_composite() && !link_.is_own_key && profile.is_unique()) {
      const double sure = how_many(surprise.matched);
      out_[kUnbrokenRun] = flag(link_.naming.match < NameMatch::kUnprefixed) * stops_short();
      out_[kMirrorsOwnKey] = sure * flag(is_self_ && profile.null_rows == 0);
    }
  }

  void observe_schema() {
    const ColumnFacts& dep = facts_.catalog.columns[dep_];
    const ColumnFacts& ref = facts_.catalog.columns[ref_];
    const engine::Table& table = facts_.schema.tables[child_];
    const bool stands_alone = facts_.schema.columns[dep_].stands_alone;
    out_[kSameTable] = flag(is_self_);
    out_[kAlternateKey] = flag(key_.grade == KeyGrade::kAlternate);
    out_[kIncidentalKey] = flag(key_.grade == KeyGrade::kIncidental);
    out_[kUnlikelyKeyType] =
        flag(is_unlikely_key_type(ref, facts_.findings.profiles[ref_])) * (is_named_ ? 0.5 : 1);
    out_[kLinkTable] = flag(link_.is_into_bare_pairs || habit_.is_link_table(key_.table));
    out_[kKeyNamesOtherTable] =
        flag(names_.better_named(ref_, names_.of_table(ref_, key_.table)).has_value());
    out_[kParentHasLabel] = flag(habit_.has_label(key_.table));
    out_[kParentWidth] =
        std::log2(std::clamp(facts_.schema.tables[key_.table].column_count, 4U, 32U)) - 2;

    out_[kOwnKey] = flag(link_.is_own_key);
    out_[kOwnCounter] = flag(link_.is_counter);
    out_[kOwnKeyNamesParent] = flag(link_.is_own_key && link_.naming.match >= NameMatch::kRole &&
                                    link_.table_naming.match >= NameMatch::kRole);
    const auto own_keys = facts_.keys.containing(dep_);
    out_[kPartOfOwnKey] = flag(!own_keys.empty() && !link_.is_own_key && !link_.is_composite() &&
                               facts_.keys[own_keys[0]].grade < KeyGrade::kIncidental &&
                               facts_.keys[own_keys[0]].columns.size() > 1);
    if (!stands_alone) out_[kPlaceInTable] = std::log1p(dep_ - table.first_column);
    // JSON has too few types for them to tell anything.
    if (dep.type != ref.type && !(dep.type == 0 && stands_alone)) {
      out_[kOtherType] = 1;
      out_[kOtherFamily] = flag(dep.family != ref.family);
      out_[kFractionalType] =
          flag(dep.family != ref.family && !name_.is_marked &&
               (dep.family == TypeFamily::kFloat || dep.family == TypeFamily::kNumeric));
    }
    out_[kFlawedAndUnnamed] =
        flag(!(is_named_ && name_.is_marked)) *
        (out_[kOtherType] + out_[kOtherFamily] + out_[kPlaceholders] + out_[kOrphans]);
  }

  void observe_pairs() {
    const Columns& dep = link_.dep();
    const Columns& own_key = facts_.catalog.tables[child_].primary_key;
    out_[kComposite] = 1;
    out_[kCompositeIsUsual] = habit_.composite_keys();
    out_[kOneRole] = flag(link_.has_one_role);
    out_[kMixedRoles] = flag(link_.has_mixed_roles);
    out_[kPairsDisagree] = link_.disagreeing_pairs;
    out_[kPairsAgree] =
        flag(link_.disagreeing_pairs == 0 && !link_.has_mixed_roles && !is_unnamed_);
    out_[kSideBySide] =
        flag(dep.back() - dep.front() + 1 == dep.size() && std::ranges::is_sorted(link_.ref()));
    out_[kCompositeAlternate] = flag(key_.grade != KeyGrade::kMain);
    out_[kCompositeOwnKey] = flag(link_.own_key != kNoKey);
    out_[kLeadsOwnKey] = flag(own_key.size() > dep.size() && is_within(dep, own_key));
  }

  void observe_habit() {
    const Habit::Votes votes = habit_.votes_on(link_);
    if (link_.naming.match < NameMatch::kRole) {
      out_[kPopularUnnamed] = std::log((1 + votes.references) / (1 + votes.all_references));
      out_[kCourted] = flag(name_.is_marked && !link_.is_own_key && !link_.better_named) *
                       std::log1p(votes.suitors);
    }
    if (!link_.is_composite() && !name_.stem.empty()) {
      out_[kNamesakesAgree] = votes.namesakes.here / (1 + votes.namesakes.columns);
      out_[kNamesakesDisagree] = flag(link_.naming.match < NameMatch::kNeighbour) *
                                 votes.namesakes.elsewhere / (1 + votes.namesakes.columns);
      out_[kEndingsAgree] = votes.endings.here / (1 + votes.endings.columns);
    }
    const Habit::Rarity& rarity = habit_.rarity();
    out_[kUnmarkedAgainstHabit] = flag(is_unmarked()) * rarity.unmarked;
    out_[kOrphansAgainstHabit] = out_[kOrphans] * rarity.orphaned;
    out_[kOtherTypeAgainstHabit] = out_[kOtherType] * rarity.retyped;
    out_[kCompositeAgainstHabit] = out_[kComposite] * rarity.composite;

    const Habit::Surroundings around = habit_.surroundings_of(link_);
    if (!is_named_) {
      out_[kAmongReferences] = around.among_references;
      out_[kSoleClaim] = out_[kUnnamedUse] * std::max(0.0, 1 - votes.references);
    }
    out_[kKeyIsReference] =
        around.key_is_reference * flag(link_.table_naming.match < NameMatch::kRole);
    if (link_.counts().ref_distinct > 0) {
      out_[kFillsNearerTable] = around.key_is_reference * how_many(link_.surprise.matched) *
                                link_.surprise.matched /
                                static_cast<double>(link_.counts().ref_distinct);
    }
    if (link_.is_own_key) out_[kOwnKeyIsReferenced] = std::log1p(habit_.references(link_.own_key));
    if (!is_named_) {
      out_[kParentRefers] = around.parent_refers;
      out_[kChildRefers] = around.child_refers;
    }
    out_[kParentPointsBack] = around.parent_points_back;
    if (link_.is_composite()) {
      out_[kSiblingTable] =
          flag(link_.own_key != kNoKey && link_.table_naming.match < NameMatch::kRole &&
               !names_.extends(child_, key_.table)) *
          (key_.grade == KeyGrade::kMain ? around.anchor_has_parent : 1);
      out_[kSingleKeySuffices] = around.neighbour_has_parent;
    } else {
      out_[kSecondCounter] = out_[kUnbrokenRun] * around.neighbour_has_parent;
      out_[kNeighbourHasParent] = around.neighbour_has_parent;
      out_[kAnchorsWiderKey] = around.anchors_wider_key;
      out_[kImpliedByWiderKey] = around.implied_by_wider_key;
      out_[kScopesWiderKey] = around.scopes_wider_key;
    }
  }

 private:
  // An unbroken run of numbers that covers only part of the parent is what any other counter gives.
  [[nodiscard]] double stops_short() const {
    const double matched = link_.surprise.matched;
    return how_many(matched) *
           flag(is_unbroken(*link_.profile) &&
                matched < kNearlyEveryKey * static_cast<double>(link_.counts().ref_distinct));
  }

  // Numbers must cover much of the parent or miss wide gaps; any few lie in some large table.
  [[nodiscard]] bool is_beyond_chance() const {
    const Surprise& surprise = link_.surprise;
    if (link_.profile->is_unique() || link_.has_weak_key || link_.is_composite() ||
        link_.better_named || is_self_) {
      return false;
    }
    const bool covers_much =
        link_.extent() + surprise.hits >= weight::kSureEvidence &&
        surprise.matched >= weight::kSureValues &&
        surprise.matched >= weight::kSureUse * static_cast<double>(link_.counts().ref_distinct);
    return covers_much || (surprise.hits >= 2 * weight::kSureEvidence &&
                           2 * surprise.matched > weight::kSureValues);
  }

  [[nodiscard]] bool is_unmarked() const {
    return !name_.is_marked && link_.naming.match != NameMatch::kRoleWord &&
           link_.naming.match != NameMatch::kKey;
  }

  void observe_orphans() {
    const auto rows = static_cast<double>(link_.counts().total);
    const auto placeholders = static_cast<double>(link_.dependency->placeholder_rows);
    out_[kPlaceholders] = flag(placeholders > 0);
    if (link_.orphan_rows() == 0) return;
    out_[kOrphans] = 1;
    out_[kOrphanShare] = static_cast<double>(link_.orphan_rows()) / (rows - placeholders);
    out_[kOwnKeyOrphans] = flag(link_.is_own_key);
  }

  const Facts& facts_;
  const Names& names_;
  const Habit& habit_;
  const Link& link_;
  PerFeature& out_;
  ColumnId dep_;
  ColumnId ref_;
  const Key& key_;
  TableId child_;
  const Name& name_;
  bool is_self_;
  bool is_unnamed_;
  bool is_named_;  // plainly
};

}  // namespace

PerFeature features_of(const Facts& facts, const Habit& habit, const Link& link) {
  PerFeature features;
  features[kAnyLink] = 1;
  Observer observer(facts, habit, link, features);
  observer.observe_names();
  if (link.counts().total > 0) observer.observe_values();
  observer.observe_schema();
  if (link.is_composite()) observer.observe_pairs();
  if (habit.has_beliefs()) observer.observe_habit();
  return features;
}

}  // namespace spind::rank
