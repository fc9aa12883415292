// From the evidence of all current runs to one parent for each set of columns.
#pragma once

#include <vector>

#include "core/app/reader.h"
#include "core/plan/suggestion.h"

namespace spind::app {

// The reason of evidence that rests on nothing else.
inline constexpr const char* kDecidedByHand = "it was accepted or declared by hand";

struct Chosen {
  Id id;
  Binding binding;
  const Evidence* evidence;
};

// A parent that someone declared or accepted comes before the one that the ranking prefers.  Those
// that are settled are among these.
std::vector<Chosen> chosen_parents(Reader& reader);

// The broken first, and then by score.
std::vector<plan::Suggestion> suggestions(Reader& reader);

// With the counts of any later run or check, or those of its own run if that counted again.
Evidence up_to_date(Evidence evidence, const Reader::Tallies& later);

// "3 of 5 rows have a parent".
std::string rows_with_parent(const Relationship& relationship, const Tally& tally);

}  // namespace spind::app
