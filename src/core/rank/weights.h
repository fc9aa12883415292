// Every weight of the ranking.  They are natural logarithms of odds, which add up: 0 is an even
// chance, +2 is about 7 to 1 for, and -2 is 7 to 1 against.  docs/ranking.md explains the model.
#pragma once

#include "core/model/confidence.h"

namespace spind::rank::weight {

// Scores from which a suggestion is high, medium, or shown at all.
using model::kHighScore;
using model::kMediumScore;
inline constexpr double kLowScore = 0.3;

// No suggestion is high on fewer distinct values or rows.
inline constexpr double kFewestValues = 2;
inline constexpr unsigned kFewestRows = 3;
// The data alone make a suggestion high only with this much evidence, this many values, and this
// share of the parent in use.
inline constexpr double kSureEvidence = 6;
inline constexpr double kSureValues = 10;
inline constexpr double kSureUse = 0.25;
// A rival with these odds and as good a name also leaves a suggestion in doubt.
inline constexpr double kSeriousRival = 2;
// What is left of a score above medium where a suggestion is in doubt.
inline constexpr double kDoubtFactor = 0.6;

// Where the odds start, by how the column's name speaks of the parent.
inline constexpr double kNamesTable = 6;
inline constexpr double kNamesNeighbour = 5;
inline constexpr double kNamesKey = 4;
inline constexpr double kNamesUnprefixed = 3;
inline constexpr double kNamesRole = 3;
inline constexpr double kNamesRoleWord = 2;
inline constexpr double kNamesAbbreviation = 1.5;
inline constexpr double kNamesPart = 1;
inline constexpr double kNamesSharedWord = -2;
// Added in proportion to how much of the name the match explains.
inline constexpr double kNamesWholly = 1;
// For the weaker matches, times the logarithm of 1 + the sure links to the same key.
inline constexpr double kPopular = 0.5;
// With no help from the name, these odds are shared among all the keys that could be meant.
inline constexpr double kUnnamed = 0;
// The part of those odds that goes to a nullable column's own table.
inline constexpr double kSelfShare = 0.1;

inline constexpr double kNamesOtherTable = -4;
inline constexpr double kNamesMeasure = -4;
inline constexpr double kHasSelector = -5;
// The most that breaking one of the schema's habits can cost.
inline constexpr double kHabitLimit = -3;

// The values.  Evidence counts in full up to kPlainEvidence and only logarithmically beyond,
// since the model of chance is rough and values may also be mere copies.
inline constexpr double kPerText = 2;
inline constexpr double kPerUuid = 20;
inline constexpr double kPlainEvidence = 6;
inline constexpr double kDamping = 3;
inline constexpr double kEvidenceFloor = -2;
// Times the logarithm of the share of the parent that is used, where values have no order.
inline constexpr double kParentUse = 0.5;
// Times the share of rows that are orphans.
inline constexpr double kOrphanShare = -10;

// The parent's key.  Values that match a key of the weaker kinds count only by the factor.
inline constexpr double kAlternateKey = -2;
inline constexpr double kIncidentalKey = -4;
inline constexpr double kUnlikelyKeyType = -3;
inline constexpr double kBarePairs = -4;
inline constexpr double kWeakKeyFactor = 0.3;
inline constexpr double kGeneratedParent = 0.5;
inline constexpr double kOtherSchema = -2;

// The column itself.
inline constexpr double kOwnKey = -2;
inline constexpr double kOwnKeyOrphans = -2;
inline constexpr double kOwnCounter = -3;
inline constexpr double kGenerated = -8;
inline constexpr double kExtendsTable = -2;
inline constexpr double kIndexed = 1;

// Types.
inline constexpr double kSameDomain = 2;
inline constexpr double kOtherDomain = -1;
inline constexpr double kOtherType = -1;
inline constexpr double kOtherFamily = -2;

// The columns of a composite key.
inline constexpr double kSameRole = 2;
inline constexpr double kMixedRoles = -6;
inline constexpr double kPairDisagrees = -1.5;
inline constexpr double kSideBySide = 2;

// Conditions.  Values that fit with this much evidence back up a selector that has a telling name.
inline constexpr double kFairEvidence = 2;
// For each value of a selector that is believed.
inline constexpr double kSelected = 2;
inline constexpr double kSelectedWithoutName = -1;
// The orphans must gather in the deleted rows against these odds.
inline constexpr double kMarkEvidence = 10;
inline constexpr double kNamedMarkEvidence = 2;

// In a chain of keys, the nearer table wins if the column uses this share of it, and if staying
// within it would be this unlikely for a reference to the root.
inline constexpr double kNearerUse = 0.8;
inline constexpr double kNearerEvidence = 5;

}  // namespace spind::rank::weight
