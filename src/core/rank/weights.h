// The numbers of the ranking that are stated, not fitted.  Weights are natural logarithms of odds,
// which add up: +2 is about 7 to 1 for, and -2 is 7 to 1 against.  docs/ranking.md has the model.
#pragma once

#include "core/model/confidence.h"

namespace spind::rank::weight {

// Scores from which a suggestion is high, medium, or shown at all.
using model::kHighScore;
using model::kMediumScore;
inline constexpr double kLowScore = 0.3;
// A rival with this score is worth a warning.
inline constexpr double kSeriousRival = 0.1;

// Evidence that the corpora lack; see priors.h.
inline constexpr double kIndexed = 1;
inline constexpr double kGenerated = -8;
inline constexpr double kGeneratedParent = 0.5;
inline constexpr double kSameDomain = 2;
inline constexpr double kOtherDomain = -1;
inline constexpr double kOtherSchema = -2;
inline constexpr double kOtherTenant = -16;
inline constexpr double kCopy = -16;
inline constexpr double kInCopy = -3;
// For, or against, the parent that another column of the same name is known to have, or to lack.
inline constexpr double kTaught = 6;

// The corpora list no key whose parent is not unique.  This much of a name's probability is left
// for such a parent, if the column is plainly named after its table and if it is not.
inline constexpr double kNoKeyButNamed = 0.8;
inline constexpr double kNoKey = 0.2;

// What one matching value is worth.  Evidence counts in full up to kPlainEvidence and only
// logarithmically beyond, since the model of chance is rough and values may also be mere copies.
inline constexpr double kPerText = 2;
inline constexpr double kPerUuid = 20;
inline constexpr double kPlainEvidence = 6;
inline constexpr double kDamping = 3;
inline constexpr double kEvidenceFloor = -2;

// The data alone prove a parent with this much evidence, this many values, and this share of it.
inline constexpr double kSureEvidence = 6;
inline constexpr double kSureValues = 10;
inline constexpr double kSureUse = 0.25;

// In a chain of keys, the nearer table wins if the column uses this share of it, and if staying
// within it would be this unlikely for a reference to the root.
inline constexpr double kNearerUse = 0.8;
inline constexpr double kNearerEvidence = 5;
// The most that a table scores on the strength of the others in its chain.
inline constexpr double kMostByChain = 0.75;

// The rest is for conditions, which the corpora do not list.

// Values that fit with this much evidence back up a selector that has a telling name.
inline constexpr double kFairEvidence = 2;
// A selector's value names the parent wholly, or less its prefix, or names another table.
inline constexpr double kNamesTable = 6;
inline constexpr double kNamesKey = 4;
inline constexpr double kNamesOtherTable = -4;
// For each value of a selector that is believed.
inline constexpr double kSelected = 2;
inline constexpr double kSelectedWithoutName = -1;
// Times the logarithm of the share of the parent that is used, where values have no order.
inline constexpr double kParentUse = 0.5;
// Times the share of rows that are orphans.
inline constexpr double kOrphanShare = -10;
// For orphans, unlike types, or a lesser key.  Values that match a weak key count by the factor.
inline constexpr double kFlaw = -1;
inline constexpr double kWeakKeyFactor = 0.3;
// What is left of a score above medium where a branch is in doubt.
inline constexpr double kDoubtFactor = 0.6;
// The orphans must gather in the deleted rows against these odds.
inline constexpr double kMarkEvidence = 10;
inline constexpr double kNamedMarkEvidence = 2;

}  // namespace spind::rank::weight
